//! What git ignores. git itself is asked, since libgit2 drops a `!` line that undoes a line in another file.

use std::path::PathBuf;

use git2::{Delta, DiffOptions};

use super::Repo;
use crate::domain::{Problem, Result};
use crate::files;

impl Repo {
    /// The files that git neither tracks nor ignores.
    pub(super) fn untracked(&self) -> Result<Vec<PathBuf>> {
        if let Ok(listed) =
            self.run_local_git(&["ls-files", "-z", "--others", "--exclude-standard"].map(AsRef::as_ref), &[])
        {
            // Another repository inside this one is listed as a folder.
            let folders = listed.split(|&byte| byte == 0).filter(|name| name.ends_with(b"/"));
            self.nested_repositories.get_or_init(|| folders.map(crate::text::escape_bytes).collect());
            let is_file = |name: &&[u8]| !name.is_empty() && !name.ends_with(b"/");
            return Ok(listed.split(|&byte| byte == 0).filter(is_file).map(files::path_of_bytes).collect());
        }
        // git is not installed.
        let git = self.git();
        let mut options = DiffOptions::new();
        options.include_untracked(true).recurse_untracked_dirs(true).include_unreadable(true);
        let listed = git.diff_index_to_workdir(None, Some(&mut options))?;
        let untracked = listed.deltas().filter(|delta| delta.status() == Delta::Untracked);
        Ok(untracked.filter_map(|delta| delta.new_file().path_bytes().map(files::path_of_bytes)).collect())
    }

    /// The file, line and pattern that make git ignore a path, whether or not it is tracked: `.gitignore:3:.claude/`.
    pub fn ignore_rule(&self, path: &str) -> Option<String> {
        let arguments = ["check-ignore", "--no-index", "--verbose", "--", path];
        let printed = self.run_local_git(&arguments.map(AsRef::as_ref), &[]).ok()?;
        let printed = String::from_utf8_lossy(&printed);
        let (rule, _) = printed.split_once('\t')?;
        // It also prints a line that un-ignores the path.
        (!rule.contains(":!")).then(|| rule.to_owned())
    }

    /// Like `ignore_rule`, but only for an untracked file, which `git add -A` would pass over because of the rule.
    pub fn rule_that_hides(&self, path: &str) -> Option<String> {
        let is_tracked = self.git().index().is_ok_and(|index| index.get_path(path.as_ref(), 0).is_some());
        if is_tracked { None } else { self.ignore_rule(path) }
    }

    /// Tells git that an ignored file is to be tracked, and stages nothing of it.
    pub fn intend_to_add(&self, path: &str) -> Result<()> {
        let arguments = ["add", "--force", "--intent-to-add", "--", path];
        self.run_local_git(&arguments.map(AsRef::as_ref), &[]).map(drop).map_err(|cause| {
            Problem::new(format!("git ignores {path}: {cause}"), format!("run `git add --force {path}`"))
        })
    }
}
