//! Where in the repository a check applies.

use std::collections::BTreeMap;

use super::{Catalog, Check};
use crate::change::{Change, Entry, FileSource, Target};
use crate::domain::Result;
use crate::globs::PathSet;
use crate::text;

#[derive(Clone, Default)]
pub struct PathScope {
    /// The folder that its globs, its command and that command's output start from. It is empty or ends in `/`.
    pub root: String,
    /// Its earlier name, where it has moved since the merge base.
    pub moved_from: Option<String>,
    /// Further globs that a path has to match, each with the folder that they start from.
    pub limits: Vec<(String, PathSet)>,
}

impl PathScope {
    /// A path as this folder's own rules spell it.
    pub fn within<'p>(&self, path: &'p str) -> &'p str {
        self.relative(path).unwrap_or(path)
    }

    /// The same, or `None` for a path outside the folder, by either of its names.
    pub fn relative<'p>(&self, path: &'p str) -> Option<&'p str> {
        self.names().filter_map(|root| path.strip_prefix(root.as_str())).min_by_key(|rest| rest.len())
    }

    /// What the folder is called at the merge base.
    pub fn root_at_base(&self) -> &String {
        self.moved_from.as_ref().unwrap_or(&self.root)
    }

    fn names(&self) -> impl Iterator<Item = &String> {
        [&self.root].into_iter().chain(&self.moved_from)
    }
}

impl Check {
    pub fn covers(&self, path: &str) -> bool {
        let territory = &self.territory;
        let Some(rest) = territory.relative(path).filter(|rest| self.settings.paths.contains(rest)) else {
            return false;
        };
        let is_within_limits = |path: &str| {
            let holds =
                |(root, globs): &(String, PathSet)| path.strip_prefix(root).is_some_and(|it| globs.contains(it));
            self.namespace_paths.contains(path) && territory.limits.iter().all(holds)
        };
        match territory.moved_from {
            None => is_within_limits(path),
            // Those globs may be written for either name of the folder.
            Some(_) => territory.names().any(|root| is_within_limits(&format!("{root}{rest}"))),
        }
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

    pub(super) fn may_cover_under(&self, folder: &str) -> bool {
        let starts = self.settings.paths.literal_starts();
        starts
            .iter()
            .map(|start| format!("{}{start}", self.territory.root))
            .any(|start| start.starts_with(folder) || folder.starts_with(&start))
    }
}

/// Keeps each check with its folder where that has moved, so that the move neither escapes the check nor makes
/// old lines new to it.
pub(super) fn follow_moves(catalog: &mut Catalog, change: &Change<'_>) -> Result<()> {
    let Some(base) = change.base else { return Ok(()) };
    let is_new =
        |folder: &str| FileSource::Commit(change.repo, base).get(folder).map(|it| matches!(it, Entry::Missing));
    let mut on_base_branch = None;
    let mut by_folder: BTreeMap<String, Vec<&mut Check>> = BTreeMap::new();
    for check in catalog.checks.iter_mut().filter(|check| !check.territory.root.is_empty()) {
        by_folder.entry(check.territory.root.clone()).or_default().push(check);
    }

    for (folder, checks) in by_folder {
        if let Some(destination) = change.destination_of(&folder)? {
            let ids: Vec<_> = checks.iter().map(|check| check.id.as_str()).collect();
            let (ids, shown) = (text::name_some(&ids), if destination.is_empty() { "./" } else { &destination });
            catalog.notices.push(format!("`{folder}` has moved to `{shown}`, and so has {ids} for this review."));
            for check in checks {
                (check.territory.root, check.territory.moved_from) = (destination.clone(), Some(folder.clone()));
            }
        } else if is_new(&folder)? {
            // The rules know the new name already: the change has moved them along, or the base branch has.
            let mut origin = change.origin_of(&folder)?;
            let tip = catalog.commit.filter(|tip| *tip != base && origin.is_none());
            if let Some(tip) = tip {
                if on_base_branch.is_none() {
                    on_base_branch = Some(Change::between(change.repo, Some(base), Target::Commit(tip))?);
                }
                origin = on_base_branch.as_ref().map(|since| since.origin_of(&folder)).transpose()?.flatten();
            }
            for check in checks.into_iter().filter(|check| tip.is_some() || change.touches(&check.file.name)) {
                check.territory.moved_from.clone_from(&origin);
            }
        }
    }
    Ok(())
}
