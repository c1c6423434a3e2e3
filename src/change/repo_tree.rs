//! Lists, reads and parses the files of a commit, the index or the working tree, each lazily and once.
//!
//! This is the code under review, so the rules of docs/coverage.md apply: a symlink is not followed, and what git
//! stores encrypted is not read. Configuration is read with `FileSource`, which follows symlinks and lists nothing.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock};

use super::reading::{self, SideContent};
use super::text_file::TextFile;
use super::version::FileVersion;
use super::{Repo, Target, diff, reports};
use crate::domain::Result;
use crate::process::lock;

/// Every file of a commit, the index or the working tree, but for Tiercel's own reports. Threads can share one.
///
/// The configuration's `exclude` does not apply: it says what is reviewed, not what may be looked up.
pub struct RepoTree<'a> {
    repo: &'a Repo,
    target: Target,
    /// Sorted by path.
    files: OnceLock<Result<Vec<TreeFile>>>,
    /// The texts that are kept in memory, by path.
    texts: Mutex<HashMap<String, Arc<TextFile>>>,
}

/// A file that a `RepoTree` lists.
pub struct TreeFile {
    pub path: String,
    version: FileVersion,
    /// The size limit of the first read, and what that read gave.
    cached: OnceLock<(usize, Result<FileContent>)>,
}

/// What reading a file of a `RepoTree` gives.
#[derive(Clone)]
pub enum FileContent {
    Text(Arc<TextFile>),
    /// A binary or encrypted file, a symlink, a submodule and the like.
    NotText,
    /// It may be text, but is too large, or is in Git LFS and not fetched.
    Unread,
}

impl FileContent {
    /// The text, for a reader to whom it does not matter why there is none.
    pub fn into_text(self) -> Option<Arc<TextFile>> {
        match self {
            Self::Text(text) => Some(text),
            Self::NotText | Self::Unread => None,
        }
    }
}

impl<'a> RepoTree<'a> {
    /// Reads nothing yet. Where there is a `Change`, share its `tree()` instead.
    pub fn new(repo: &'a Repo, target: Target) -> Self {
        Self { repo, target, files: OnceLock::new(), texts: Mutex::default() }
    }

    /// All files, sorted by path.
    pub fn files(&self) -> Result<&[TreeFile]> {
        self.files.get_or_init(|| self.list()).as_deref().map_err(Clone::clone)
    }

    /// Gets the files that a partial clone lacks in one request, for a caller that is about to read them all.
    pub fn fetch_all(&self) -> Result<()> {
        self.repo.fetch_blobs(self.files()?.iter().map(|file| &file.version));
        Ok(())
    }

    /// The file with exactly this path.
    pub fn file(&self, path: &str) -> Result<Option<&TreeFile>> {
        let files = self.files()?;
        Ok(files.binary_search_by(|file| file.path.as_str().cmp(path)).ok().map(|index| &files[index]))
    }

    /// Reads a file of at most `limit` bytes, and keeps it for the next reader.
    pub fn read(&self, file: &TreeFile, limit: usize) -> Result<FileContent> {
        file.cached.get_or_init(|| (limit, self.load(file, limit, |text| self.share(&file.path, text))));
        self.read_without_keeping(file, limit)
    }

    /// Like `read`, but keeps nothing new in memory. For a search, which passes over every file.
    pub fn read_without_keeping(&self, file: &TreeFile, limit: usize) -> Result<FileContent> {
        match file.cached.get() {
            Some((cached_limit, content)) if *cached_limit == limit => content.clone(),
            _ => self.load(file, limit, |text| Arc::new(TextFile::new(&file.path, text))),
        }
    }

    /// The one `TextFile` for a text that the caller has read already, so that it is parsed once. Lists nothing.
    pub fn share(&self, path: &str, text: String) -> Arc<TextFile> {
        let mut texts = lock(&self.texts);
        // A command may have rewritten the file on disk between two reads.
        if let Some(known) = texts.get(path).filter(|known| known.lines().as_str() == text) {
            return Arc::clone(known);
        }
        let file = Arc::new(TextFile::new(path, text));
        texts.insert(path.into(), Arc::clone(&file));
        file
    }

    /// Asks git for the files.
    fn list(&self) -> Result<Vec<TreeFile>> {
        let mut files: Vec<_> = diff::all_files(self.repo, self.target)?
            .into_iter()
            .filter(|version| !reports::is_report(self.repo, version, reports::default_folder()))
            .map(|version| TreeFile { path: version.path(), version, cached: OnceLock::new() })
            .collect();
        files.sort_by(|left, right| left.path.cmp(&right.path));
        Ok(files)
    }

    /// Reads a file from git or from the disk. `wrap` is given its text, if it has any.
    fn load(&self, file: &TreeFile, limit: usize, wrap: impl FnOnce(String) -> Arc<TextFile>) -> Result<FileContent> {
        Ok(match reading::read(self.repo, &file.version, limit)? {
            SideContent::Text(text) => FileContent::Text(wrap(text)),
            SideContent::NotText | SideContent::Omitted(_) => FileContent::NotText,
            SideContent::Unread(_) => FileContent::Unread,
        })
    }
}
