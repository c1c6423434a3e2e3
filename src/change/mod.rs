//! The change under review: which files differ, and how.

mod content;
mod diff;
mod fetch;
mod generated;
mod renames;
mod replica;
mod repo;
mod scratch;
mod snapshot;
mod trees;
mod workspace;

use std::borrow::Cow;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

use content::Hunk;
pub use content::{Content, TextChange, unified_diff};
pub use fetch::{Base, Remote};
pub use generated::Generated;
pub use git2::Oid;
pub use replica::Replica;
pub use repo::{Access, Commit, Repo, is_outside_git};
pub use scratch::Scratch;
pub use snapshot::{Entry, Snapshot};
pub use workspace::{Checked, Workspace};

use crate::domain::{FileChange, FileStatus, Fingerprint, Problem, REVIEWS_FOLDER, Result};
use crate::globs::PathSet;

/// The side of the change that is reviewed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    WorkingTree,
    Index,
    Commit(Oid),
}

/// What a person asked to review.
#[derive(Clone, Debug, Default)]
pub struct Selection {
    pub base: Option<String>,
    pub head: Option<String>,
    pub staged: bool,
    pub all: bool,
}

pub struct Change<'a> {
    pub repo: &'a Repo,
    /// `None` where everything counts as added.
    pub base: Option<Oid>,
    pub target: Target,
    /// Sorted by path.
    pub files: Vec<ChangedFile>,
    /// What the configuration has taken out of `files`, likewise sorted.
    pub excluded: Vec<ChangedFile>,
}

#[derive(Clone, Debug)]
pub struct ChangedFile {
    old: Option<Version>,
    new: Option<Version>,
    /// The new name, or the old one of a deleted file.
    pub path: String,
    /// The earlier name of a renamed file.
    pub old_path: Option<String>,
    /// Whether it is renamed, and otherwise untouched.
    pub is_pure_rename: bool,
}

/// One side of a changed file.
#[derive(Clone, Debug)]
struct Version {
    /// The name as the file system knows it, which need not be UTF-8.
    raw_path: PathBuf,
    /// `None` for what has to be read from the working tree.
    blob: Option<Oid>,
    form: Form,
    /// Known only where there is a blob.
    executable: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Form {
    File,
    Symlink,
    Submodule,
}

impl Version {
    /// `None` for a folder.
    fn stored(path: &Path, blob: Oid, mode: i32) -> Option<Self> {
        Some(Self {
            raw_path: path.into(),
            blob: Some(blob),
            form: diff::form_of(mode)?,
            executable: mode & 0o100 != 0,
        })
    }

    fn on_disk(raw_path: PathBuf, form: Form) -> Self {
        Self { raw_path, blob: None, form, executable: false }
    }
}

impl<'a> Change<'a> {
    pub fn select(repo: &'a Repo, selection: &Selection) -> Result<Self> {
        let target = match &selection.head {
            Some(head) => Target::Commit(repo.resolve(head, "--head")?),
            None if selection.staged => Target::Index,
            None => Target::WorkingTree,
        };
        let head = repo.commit_under(target);
        let base = match (&selection.base, head) {
            _ if selection.all => None,
            (Some(base), _) => Some(fork_point(repo, base, head)?),
            (None, Some(_)) if target != Target::Index => Some(fork_point(repo, &repo.default_branch()?, head)?),
            (None, _) => head,
        };
        Self::between(repo, base, target)
    }

    pub fn between(repo: &'a Repo, base: Option<Oid>, target: Target) -> Result<Self> {
        let mut files = diff::changed_files(repo, base, target)?;
        files.retain(|file| !is_review_output(&file.path));
        let mut files = renames::pair(repo, files)?;
        for file in files.iter_mut().filter(|file| file.old_path.is_some()) {
            let new = file.new.as_ref().map(|version| content::blob_id(repo, version)).transpose()?;
            file.is_pure_rename = new == file.old.as_ref().and_then(|old| old.blob);
        }
        files.sort_by(|left, right| left.path.cmp(&right.path));
        Ok(Self { repo, base, target, files, excluded: Vec::new() })
    }

    pub fn exclude(&mut self, excluded: &PathSet) {
        self.excluded = self.files.extract_if(.., |file| excluded.contains(&file.path)).collect();
        for file in &mut self.files {
            // What comes out of an excluded folder has never been reviewed.
            if file.old_path.as_ref().is_some_and(|old| excluded.contains(old)) {
                *file = file.as_added();
            }
        }
    }

    pub fn file(&self, path: &str) -> Option<&ChangedFile> {
        [&self.files, &self.excluded]
            .into_iter()
            .find_map(|files| files.get(files.binary_search_by(|file| file.path.as_str().cmp(path)).ok()?))
    }

    /// `None` for a deleted file.
    pub fn content_id(&self, file: &ChangedFile) -> Result<Option<Oid>> {
        file.new.as_ref().map(|version| content::blob_id(self.repo, version)).transpose()
    }

    pub fn on_disk(&self, file: &ChangedFile) -> PathBuf {
        self.repo.root().join(file.new.as_ref().map_or(Path::new(&file.path), |version| &version.raw_path))
    }

    /// Every file of the reviewed tree, as if it were new.
    pub fn whole_tree(&self) -> Result<Self> {
        Self::between(self.repo, None, self.target)
    }

    /// A hash of both sides of every changed file. Committing them, or moving them to a like base, keeps it.
    pub fn digest(&self) -> Result<Fingerprint> {
        let mut parts = Vec::new();
        for file in &self.files {
            parts.push(file.path.clone());
            for version in [&file.old, &file.new] {
                let id = version.as_ref().map(|version| content::blob_id(self.repo, version)).transpose()?;
                parts.push(id.map(|id| id.to_string()).unwrap_or_default());
            }
        }
        Ok(Fingerprint::of(&parts.iter().map(String::as_str).collect::<Vec<_>>()))
    }

    /// The change's own commits, oldest first.
    pub fn commits(&self) -> Result<Vec<Commit>> {
        match (self.base, self.repo.commit_under(self.target)) {
            (Some(base), Some(head)) => self.repo.commits_between(base, head),
            _ => Ok(Vec::new()),
        }
    }

    /// Earlier names to later ones.
    pub fn renames(&self) -> HashMap<String, String> {
        self.files.iter().filter_map(|file| Some((file.old_path.clone()?, file.path.clone()))).collect()
    }
}

fn is_review_output(path: &str) -> bool {
    path.strip_prefix(REVIEWS_FOLDER).is_some_and(|rest| rest.starts_with('/'))
}

fn fork_point(repo: &Repo, base: &str, head: Option<Oid>) -> Result<Oid> {
    let tip = repo.resolve(base, "--base")?;
    let Some(head) = head else { return Ok(tip) };
    repo.merge_base(tip, head)?.ok_or_else(|| {
        let help = if repo.is_shallow() {
            "this clone is shallow: run `git fetch --unshallow`"
        } else {
            "pass `--base` a ref that the head branched from, or review every file with `--all`"
        };
        Problem::new(format!("`{base}` and the head have no commit in common"), help)
    })
}

impl ChangedFile {
    fn new(old: Option<Version>, new: Option<Version>) -> Self {
        let name = |version: &Option<Version>| {
            version.as_ref().map(|version| crate::text::escape_bytes(version.raw_path.as_os_str().as_encoded_bytes()))
        };
        let path = name(&new).or_else(|| name(&old)).unwrap_or_default();
        let old_path = name(&old).filter(|old_path| *old_path != path);
        Self { old, new, path, old_path, is_pure_rename: false }
    }

    fn as_added(&self) -> Self {
        Self::new(None, self.new.clone())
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
