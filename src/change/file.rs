//! One changed file, and its two sides.

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use git2::Oid;

use super::{Repo, diff};
use crate::domain::{FileChange, FileStatus, Result};

#[derive(Clone, Debug)]
pub struct ChangedFile {
    pub(super) old: Option<Version>,
    pub(super) new: Option<Version>,
    /// The new name, or the old one of a deleted file.
    pub path: String,
    /// The earlier name of a renamed file.
    pub old_path: Option<String>,
    /// Whether it is renamed, and otherwise untouched.
    pub is_pure_rename: bool,
}

/// One side of a changed file.
#[derive(Clone, Debug)]
pub(super) struct Version {
    /// The name as the file system knows it, which need not be UTF-8.
    pub(super) raw_path: PathBuf,
    /// `None` for what has to be read from the working tree.
    pub(super) blob: Option<Oid>,
    pub(super) form: Form,
    /// Known only where there is a blob.
    pub(super) executable: bool,
    /// The index's blob, where the file on disk is known not to differ from it.
    pub(super) same_in_index: Option<Oid>,
    /// What git makes of the file on disk, kept since it takes a process to find out.
    pub(super) converted: Arc<OnceLock<Result<Vec<u8>>>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Form {
    File,
    Symlink,
    Submodule,
}

impl Version {
    /// `None` for a folder.
    pub(super) fn stored(path: &Path, blob: Oid, mode: i32) -> Option<Self> {
        let form = diff::form_of(mode)?;
        Some(Self { blob: Some(blob), executable: mode & 0o100 != 0, ..Self::on_disk(path.into(), form) })
    }

    pub(super) fn on_disk(raw_path: PathBuf, form: Form) -> Self {
        Self { raw_path, blob: None, form, executable: false, same_in_index: None, converted: Arc::default() }
    }

    pub(super) fn is_executable(&self, repo: &Repo) -> bool {
        match self.blob {
            Some(_) => self.executable,
            None => crate::files::is_executable(&repo.root().join(&self.raw_path)),
        }
    }
}

impl ChangedFile {
    pub(super) fn new(old: Option<Version>, new: Option<Version>) -> Self {
        let name = |version: &Option<Version>| {
            version.as_ref().map(|version| crate::text::escape_bytes(version.raw_path.as_os_str().as_encoded_bytes()))
        };
        let path = name(&new).or_else(|| name(&old)).unwrap_or_default();
        let old_path = name(&old).filter(|old_path| *old_path != path);
        Self { old, new, path, old_path, is_pure_rename: false }
    }

    pub(super) fn as_added(&self) -> Self {
        Self::new(None, self.new.clone())
    }

    /// A renamed file as it looks from the place that it has left.
    pub fn as_deleted(&self) -> Self {
        Self::new(self.old.clone(), None)
    }

    /// Its name at the base, or its only one.
    pub fn base_path(&self) -> &str {
        self.old_path.as_ref().unwrap_or(&self.path)
    }

    /// The file as seen by a check that `covers` some paths: by either name, and wholly added if it moves in.
    pub fn within(&self, covers: impl Fn(&str) -> bool) -> Option<Cow<'_, Self>> {
        match (covers(&self.path), self.old_path.as_deref().map(covers)) {
            (true, Some(false)) => Some(Cow::Owned(self.as_added())),
            (true, _) | (false, Some(true)) => Some(Cow::Borrowed(self)),
            (false, _) => None,
        }
    }

    /// Its name, after the earlier one if it is renamed.
    pub fn names(&self) -> impl Iterator<Item = &String> {
        self.old_path.iter().chain([&self.path])
    }

    pub fn status(&self) -> FileStatus {
        match (&self.old, &self.new) {
            (None, _) => FileStatus::Added,
            (_, None) => FileStatus::Deleted,
            _ if self.old_path.is_some() => FileStatus::Renamed,
            _ => FileStatus::Modified,
        }
    }

    pub fn summary(&self) -> FileChange {
        FileChange { path: self.path.clone(), status: self.status(), old_path: self.old_path.clone() }
    }
}
