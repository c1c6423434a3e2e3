//! One changed file, and its two sides.

use std::borrow::Cow;
use std::sync::Arc;

use super::FileVersion;
use crate::domain::{FileChange, FileStatus};

/// A file that a change adds, deletes, edits or renames.
#[derive(Clone, Debug)]
pub struct ChangedFile {
    /// The sides are shared, so that a copy of the file is small.
    pub(super) old: Option<Arc<FileVersion>>,
    pub(super) new: Option<Arc<FileVersion>>,
    /// The new name, or the old one of a deleted file.
    pub path: String,
    /// The earlier name of a renamed file.
    pub old_path: Option<String>,
    /// Whether it is renamed, and otherwise untouched.
    pub is_pure_rename: bool,
}

impl ChangedFile {
    pub(super) fn new(old: Option<FileVersion>, new: Option<FileVersion>) -> Self {
        Self::of_shared(old.map(Arc::new), new.map(Arc::new))
    }

    pub(super) fn of_shared(old: Option<Arc<FileVersion>>, new: Option<Arc<FileVersion>>) -> Self {
        let path = new.as_deref().or(old.as_deref()).map(FileVersion::path).unwrap_or_default();
        let old_path = old.as_deref().map(FileVersion::path).filter(|old_path| *old_path != path);
        Self { old, new, path, old_path, is_pure_rename: false }
    }

    /// The same file without its old side, so that every line is new.
    pub(super) fn as_added(&self) -> Self {
        Self::of_shared(None, self.new.clone())
    }

    /// A renamed file as it looks from the place that it has left.
    pub fn as_deleted(&self) -> Self {
        Self::of_shared(self.old.clone(), None)
    }

    /// Whether git has its new side, if it has one, so that nothing can alter that.
    pub fn is_stored(&self) -> bool {
        self.new.as_ref().is_none_or(|version| version.blob.or(version.same_in_index).is_some())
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

    /// Whether it is added, deleted, renamed or modified.
    pub fn status(&self) -> FileStatus {
        match (&self.old, &self.new) {
            (None, _) => FileStatus::Added,
            (_, None) => FileStatus::Deleted,
            _ if self.old_path.is_some() => FileStatus::Renamed,
            _ => FileStatus::Modified,
        }
    }

    /// Its names and status, as a result stores them.
    pub fn summary(&self) -> FileChange {
        FileChange { path: self.path.clone(), status: self.status(), old_path: self.old_path.clone() }
    }
}
