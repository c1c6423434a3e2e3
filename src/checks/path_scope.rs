//! Where in the repository a check applies.

use crate::globs::PathSet;
use crate::repo_path::RepoPath;

/// The folder that a check applies to, and the limits on its paths that come from outside its own `paths:`.
#[derive(Clone, Default)]
pub struct PathScope {
    /// The folder that its globs, its command and that command's output start from. It is empty or ends in `/`.
    pub root: String,
    /// The earlier name of `root`, where the folder has moved since the merge base.
    pub moved_from: Option<String>,
    /// Further globs that a path has to match, each with the folder that they start from.
    pub limits: Vec<(String, PathSet)>,
}

impl PathScope {
    /// `path` relative to the folder, or unchanged if it is outside.
    pub fn within<'p>(&self, path: &'p str) -> &'p str {
        self.relative(path).unwrap_or(path)
    }

    /// `path` relative to the folder, by either of its names. `None` if it is outside.
    pub fn relative<'p>(&self, path: &'p str) -> Option<&'p str> {
        // Comparing with an empty string is slow on some processors, and this is asked for each check and file.
        if self.root.is_empty() && self.moved_from.is_none() {
            return Some(path);
        }
        self.root_names().filter_map(|root| path.strip_prefix(root.as_str())).min_by_key(|rest| rest.len())
    }

    /// What the folder is called at the merge base.
    pub fn root_at_base(&self) -> &String {
        self.moved_from.as_ref().unwrap_or(&self.root)
    }

    /// The folder's name, and its earlier one if it has moved.
    pub(super) fn root_names(&self) -> impl Iterator<Item = &String> {
        [&self.root].into_iter().chain(&self.moved_from)
    }

    /// Whether `path` matches each of `limits`.
    pub(super) fn is_within_limits(&self, path: &str) -> bool {
        self.limits.iter().all(|(root, globs)| path.strip_prefix(root).is_some_and(|relative| globs.contains(relative)))
    }

    /// Rewrites globs that start from the folder so that they start from the repository's root.
    pub(super) fn globs_from_repo_root(&self, globs: &[String]) -> Vec<String> {
        let root = &self.root;
        if root.is_empty() {
            return globs.to_vec();
        }
        let mut rooted = Vec::new();
        if globs.iter().all(|glob| glob.starts_with('!')) {
            rooted.push(format!("{root}**"));
        }
        for glob in globs {
            let (sign, bare) = glob.strip_prefix('!').map_or(("", glob.as_str()), |bare| ("!", bare));
            let depth = if bare.trim_end_matches('/').contains('/') || bare == "**" { "" } else { "**/" };
            rooted.push(format!("{sign}{root}{depth}{}", RepoPath::normalize(bare).as_str().trim_start_matches('/')));
        }
        rooted
    }
}
