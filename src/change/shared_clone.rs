//! A temporary clone that reads the real repository's objects, and writes only its own.

use std::fs;
use std::path::PathBuf;

use git2::build::CheckoutBuilder;
use git2::{Oid, Repository, RepositoryInitOptions};
use tempfile::TempDir;

use super::first_parents::Step;
use super::{Change, Repo, RepoAccess, Target};
use crate::domain::Result;
use crate::{files, process};

/// A folder in which one past commit after another is checked out. It goes with this value, or with the process.
pub struct SharedClone {
    pub repo: Repo,
    /// What git ignores in the original, such as installed packages.
    pub ignored: Vec<PathBuf>,
    _folder: TempDir,
}

impl SharedClone {
    /// Makes one with nothing checked out, and none of the original's configuration or hooks.
    pub fn of(original: &Repo) -> Result<Self> {
        let ignored = original.ignored()?;
        process::uninterrupted(|| {
            let folder = files::temporary_folder()?;
            Repository::init_opts(folder.path(), RepositoryInitOptions::new().external_template(false))?;
            let (theirs, own) = (original.git().commondir().to_owned(), folder.path().join(".git"));
            let objects = files::real_path(theirs.join("objects")).map_err(files::no_temporary_room)?;
            fs::write(own.join("objects/info/alternates"), objects.as_os_str().as_encoded_bytes())
                .map_err(files::no_temporary_room)?;
            if original.is_shallow() {
                fs::copy(theirs.join("shallow"), own.join("shallow")).map_err(files::no_temporary_room)?;
            }
            Ok(Self { repo: Repo::open(folder.path(), RepoAccess::default())?, ignored, _folder: folder })
        })
    }

    /// Puts a commit's files on disk, in place of all that git does not ignore.
    pub fn check_out(&self, original: &Repo, step: Step) -> Result<()> {
        // Only the original knows where a partial clone's missing files are.
        if original.promisor.is_some() {
            for commit in step.parent.into_iter().chain([step.commit]) {
                Change::between(original, None, Target::Commit(commit))?;
            }
        }
        process::uninterrupted(|| self.switch_to(step.commit))
    }

    /// Checks a commit out by force.
    fn switch_to(&self, commit: Oid) -> Result<()> {
        let git = self.repo.git();
        git.index()?.read(true)?;
        let mut options = CheckoutBuilder::new();
        git.checkout_tree(git.find_commit(commit)?.as_object(), Some(options.force().remove_untracked(true)))?;
        Ok(git.set_head_detached(commit)?)
    }
}
