//! One version of a file: where its bytes are, and what kind of file it is.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use git2::Oid;

use crate::domain::Result;
use crate::text;

/// A file as one commit, the index or the working tree has it.
#[derive(Clone, Debug)]
pub(super) struct FileVersion {
    /// The name as the file system knows it, which need not be UTF-8.
    pub raw_path: PathBuf,
    /// `None` for what has to be read from the working tree.
    pub blob: Option<Oid>,
    pub kind: FileKind,
    /// Known only where there is a blob.
    pub executable: bool,
    /// The index's blob, where the file on disk is known not to differ from it.
    pub same_in_index: Option<Oid>,
    /// What git makes of the file on disk, cached since it takes a process to find out.
    pub converted: Arc<OnceLock<Result<Vec<u8>>>>,
}

/// What an entry of a git tree is, if it is not a folder.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum FileKind {
    File,
    Symlink,
    Submodule,
}

impl FileKind {
    /// Reads a git file mode. `None` for a folder.
    pub fn of_mode(mode: i32) -> Option<Self> {
        match mode & 0o170_000 {
            0o100_000 => Some(Self::File),
            0o120_000 => Some(Self::Symlink),
            0o160_000 => Some(Self::Submodule),
            _ => None,
        }
    }
}

impl FileVersion {
    /// The version that an entry of a tree or of the index names. `None` for a folder.
    pub fn stored(path: &Path, blob: Oid, mode: i32) -> Option<Self> {
        let kind = FileKind::of_mode(mode)?;
        Some(Self { blob: Some(blob), executable: mode & 0o100 != 0, ..Self::on_disk(path.into(), kind) })
    }

    /// The version in the working tree.
    pub fn on_disk(raw_path: PathBuf, kind: FileKind) -> Self {
        Self { raw_path, blob: None, kind, executable: false, same_in_index: None, converted: Arc::default() }
    }

    /// The name as reports spell it, with bytes that are not UTF-8 escaped.
    pub fn path(&self) -> String {
        text::escape_bytes(self.raw_path.as_os_str().as_encoded_bytes())
    }
}
