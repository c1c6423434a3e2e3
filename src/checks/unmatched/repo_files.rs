//! Lists the repository's files as they are after a change.

use std::collections::HashSet;

use crate::change::{Change, ChangedFile};
use crate::checks::Check;
use crate::domain::{FileStatus, Result};

/// The repository's files, under the names that a change gives them.
pub(super) struct RepoFiles<'a> {
    change: &'a Change<'a>,
    /// The earlier names of the files that are renamed.
    gone: HashSet<&'a str>,
}

impl<'a> RepoFiles<'a> {
    /// The files as they are after `change`.
    pub fn after(change: &'a Change<'a>) -> Self {
        let mut gone: HashSet<_> = change.unfiltered().iter().filter_map(|file| file.old_path.as_deref()).collect();
        // Beside a move, a file that is deleted may only have changed too much to be known again.
        if !gone.is_empty() {
            let deleted = change.unfiltered().iter().filter(|file| file.status() == FileStatus::Deleted);
            gone.extend(deleted.map(|file| file.path.as_str()));
        }
        Self { change, gone }
    }

    /// A file that the change has moved out of the paths of `check`.
    pub fn moved_out_of(&self, check: &Check) -> Option<&'a ChangedFile> {
        let has_left = |file: &&ChangedFile| {
            file.old_path.as_ref().is_some_and(|old| check.covers(old)) && !check.covers(&file.path)
        };
        self.change.unfiltered().iter().find(has_left)
    }

    /// Gives `visit` each path, and whether it is a folder. For a folder, `visit` returns whether to enter it; for a
    /// file, whether to go on.
    pub fn walk(&self, mut visit: impl FnMut(&str, bool) -> bool) -> Result<()> {
        let remains =
            |file: &&ChangedFile| file.status() != FileStatus::Deleted || !self.gone.contains(file.path.as_str());
        let goes_on = self.change.unfiltered().iter().filter(remains).all(|file| visit(&file.path, false));
        match self.change.repo.commit_under(self.change.target) {
            Some(commit) if goes_on => {
                self.change.repo.walk(commit, |path, is_folder| self.gone.contains(path) || visit(path, is_folder))
            }
            _ => Ok(()),
        }
    }
}
