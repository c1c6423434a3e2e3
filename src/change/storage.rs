//! Where a repository keeps its refs and its objects, as its configuration says.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Mutex;

use git2::{Odb, Oid, Repository};

use crate::process::lock;

/// How a repository stores its refs.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum RefStorage {
    Files,
    /// Or any later format, none of which libgit2 reads.
    Reftable,
}

impl RefStorage {
    /// What the repository's configuration says.
    pub fn of(git: &Repository) -> Self {
        match git.config().and_then(|config| config.get_string("extensions.refStorage")) {
            Ok(format) if format != "files" => Self::Reftable,
            _ => Self::Files,
        }
    }
}

/// The remote that has promised a partial clone its missing objects.
pub(super) struct Promisor {
    pub remote: String,
    /// The commits whose trees are all known to be here.
    pub complete: Mutex<HashSet<Oid>>,
}

impl Promisor {
    /// `None` for a clone that has all its objects.
    pub fn of(git: &Repository) -> Option<Self> {
        let config = git.config().ok()?;
        let is_promisor = |name: &String| config.get_bool(&format!("remote.{name}.promisor")).unwrap_or(false);
        let remotes = git.remotes().ok()?;
        let named = remotes.iter_bytes().map(|name| String::from_utf8_lossy(name).into_owned()).find(is_promisor);
        let remote = named.or_else(|| config.get_string("extensions.partialClone").ok())?;
        Some(Self { remote, complete: Mutex::default() })
    }
}

/// Handles on a repository's objects. One handle inflates only one object at a time.
pub(super) struct ObjectReaders {
    folder: PathBuf,
    idle: Mutex<Vec<Repository>>,
}

impl ObjectReaders {
    pub fn of(git: &Repository) -> Self {
        Self { folder: git.commondir().join("objects"), idle: Mutex::default() }
    }

    /// Calls `read` with a handle that no other thread has.
    pub fn with<T>(&self, read: impl FnOnce(&Repository) -> Result<T, git2::Error>) -> Result<T, git2::Error> {
        let idle = lock(&self.idle).pop();
        let handle = idle.map_or_else(|| self.open(), Ok)?;
        let result = read(&handle);
        lock(&self.idle).push(handle);
        result
    }

    fn open(&self) -> Result<Repository, git2::Error> {
        let objects = Odb::new()?;
        objects.add_disk_alternate(&self.folder.to_string_lossy())?;
        Repository::from_odb(objects)
    }
}
