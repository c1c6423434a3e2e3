//! Where in the repository a check applies, and a warning where that is nowhere.

use super::{Check, Origin};
use crate::change::Change;
use crate::domain::Result;
use crate::globs::PathSet;

#[derive(Clone, Default)]
pub struct Territory {
    /// The folder that its globs, its command and that command's output start from. It is empty or ends in `/`.
    pub root: String,
    /// Further globs that a path has to match, each with the folder that they start from.
    pub limits: Vec<(String, PathSet)>,
}

impl Territory {
    /// A path as this folder's own rules spell it.
    pub fn within<'p>(&self, path: &'p str) -> &'p str {
        path.strip_prefix(&self.root).unwrap_or(path)
    }
}

impl Check {
    pub fn covers(&self, path: &str) -> bool {
        let is_in = |root: &str, globs: &PathSet| path.strip_prefix(root).is_some_and(|rest| globs.contains(rest));
        is_in(&self.territory.root, &self.settings.paths)
            && self.namespace_paths.contains(path)
            && self.territory.limits.iter().all(|(root, globs)| is_in(root, globs))
    }

    /// Its own globs, as they would be written from the repository's root.
    pub fn rooted_paths(&self) -> Vec<String> {
        let (root, written) = (&self.territory.root, self.settings.paths.written());
        let from_root = |glob: &String| {
            let (sign, bare) = glob.strip_prefix('!').map_or(("", glob.as_str()), |bare| ("!", bare));
            let depth = if bare.trim_end_matches('/').contains('/') || bare == "**" { "" } else { "**/" };
            format!("{sign}{root}{depth}{}", bare.trim_start_matches("./").trim_start_matches('/'))
        };
        if root.is_empty() {
            return written.to_vec();
        }
        let whole = written.iter().all(|glob| glob.starts_with('!')).then(|| format!("{root}**"));
        whole.into_iter().chain(written.iter().map(from_root)).collect()
    }

    fn may_cover_under(&self, folder: &str) -> bool {
        let starts = self.settings.paths.literal_starts();
        starts
            .iter()
            .map(|start| format!("{}{start}", self.territory.root))
            .any(|start| start.starts_with(folder) || folder.starts_with(&start))
    }
}

/// A check whose paths hold no file can never fail, which is most likely a slip.
pub(super) fn warn_of_empty(checks: &[Check], change: &Change<'_>, warnings: &mut Vec<String>) -> Result<()> {
    let is_narrowed = |check: &&Check| !(check.rooted_paths().is_empty() && check.namespace_paths.written().is_empty());
    let mut unmatched: Vec<_> =
        checks.iter().filter(|check| check.origin == Origin::Team && check.off.is_none()).filter(is_narrowed).collect();
    unmatched.retain(|check| !change.files.iter().any(|file| file.within(|path| check.covers(path)).is_some()));
    if let Some(commit) = change.repo.commit_under(change.target).filter(|_| !unmatched.is_empty()) {
        change.repo.walk(commit, |path, is_folder| {
            unmatched.retain(|check| is_folder || !check.covers(path));
            if is_folder { unmatched.iter().any(|check| check.may_cover_under(path)) } else { !unmatched.is_empty() }
        })?;
    }
    unmatched.dedup_by(|one, other| one.file.name == other.file.name && one.rooted_paths() == other.rooted_paths());
    warnings.extend(unmatched.iter().map(|check| {
        let globs = [check.rooted_paths(), check.namespace_paths.written().to_vec()].concat().join(", ");
        format!(
            "{}: the paths of `{}` ({globs}) match no file in the repository; mend them, or it never runs",
            check.source(),
            check.id
        )
    }));
    Ok(())
}
