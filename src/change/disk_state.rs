//! What the tracked files on disk hold, so that a later look can tell which of them a command has rewritten.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::time::SystemTime;

use git2::{DiffOptions, Oid};

use super::{ChangedFile, FileKind, FileVersion, Repo, stored};
use crate::domain::Result;
use crate::files;

/// The tracked files as `git add` would store them, so an edit that git would not see is none.
pub struct DiskState {
    /// The checked-out commit, if there is one.
    commit: Option<Oid>,
    /// The blob ID of each file that differs from that commit, by path. `None` for one that cannot be read.
    uncommitted: BTreeMap<String, Option<Oid>>,
    taken: SystemTime,
}

impl DiskState {
    /// The state of the working tree now.
    pub fn of(repo: &Repo) -> Result<Self> {
        Self::against(repo, repo.head())
    }

    /// Whether the file was as the checked-out commit has it.
    pub fn is_committed(&self, path: &str) -> bool {
        !self.uncommitted.contains_key(path)
    }

    /// The files that hold something else by now, whether or not that has been staged.
    pub fn rewritten_since(&self, repo: &Repo) -> Result<BTreeSet<String>> {
        let now = Self::against(repo, self.commit)?.uncommitted;
        let paths = self.uncommitted.keys().chain(now.keys());
        Ok(paths.filter(|path| self.uncommitted.get(*path) != now.get(*path)).cloned().collect())
    }

    /// The tracked and `changed` files that have been written to or taken away since, whatever they hold by now, and
    /// their folders that have been moved.
    pub fn written_since(&self, repo: &Repo, changed: &[ChangedFile]) -> Result<BTreeSet<String>> {
        // Missing files come first, so that one which comes back meanwhile is seen by its time.
        let mut written = self.rewritten_since(repo)?;
        let is_missing =
            |file: &&ChangedFile| !file.is_stored() && repo.root().join(&file.path).symlink_metadata().is_err();
        written.extend(changed.iter().filter(is_missing).map(|file| file.path.clone()));

        let tracked = repo.tracked();
        let paths = tracked.iter().chain(changed.iter().map(|file| &file.path));
        let with_folders: BTreeSet<_> = paths.flat_map(|path| Path::new(path).ancestors()).collect();
        let is_written = |path: &&Path| {
            let time = files::last_change(&repo.root().join(path));
            time.is_some_and(|time| (self.taken..=SystemTime::now()).contains(&time))
        };
        written.extend(with_folders.into_iter().filter(is_written).map(|path| path.to_string_lossy().into_owned()));
        Ok(written)
    }

    /// Hashes the files that git does not know to be as in `commit`.
    fn against(repo: &Repo, commit: Option<Oid>) -> Result<Self> {
        let taken = SystemTime::now();
        repo.refresh_index();
        if let Some(commit) = commit {
            repo.fetch_trees(commit)?;
        }
        let candidates: Vec<_> = {
            let git = repo.git();
            let tree = commit.map(|commit| git.find_commit(commit)?.tree()).transpose()?;
            let mut options = DiffOptions::new();
            let edits = git.diff_tree_to_workdir_with_index(tree.as_ref(), Some(options.ignore_submodules(true)))?;
            let candidate = |delta: git2::DiffDelta<'_>| {
                let kind = FileKind::of_mode(delta.new_file().mode().into()).unwrap_or(FileKind::File);
                Some((FileVersion::on_disk(delta.new_file().path()?.into(), kind), delta.old_file().id()))
            };
            edits.deltas().filter_map(candidate).collect()
        };
        let mut uncommitted = BTreeMap::new();
        for (on_disk, committed) in candidates {
            let id = stored::blob_id(repo, &on_disk).ok();
            if id != Some(committed) {
                uncommitted.insert(on_disk.path(), id);
            }
        }
        Ok(Self { commit, uncommitted, taken })
    }
}
