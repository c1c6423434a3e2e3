//! The file system: temporary folders, atomic writes, and what differs between Unix and Windows.

use std::hash::{BuildHasher, RandomState};
use std::io::{self, Write};
#[cfg(unix)]
use std::os::unix::fs::PermissionsExt;
use std::path::{Component, Path, PathBuf};
use std::sync::LazyLock;

use tempfile::{Builder, NamedTempFile, TempDir};

use crate::domain::{Problem, Result};

/// What the names of this run's temporary files start with, and no other run's.
static TEMPORARY_PREFIX: LazyLock<String> =
    LazyLock::new(|| format!("tiercel-{:08x}", RandomState::new().hash_one(()) >> 32));

/// Replaces `file` in one step, so that no reader sees half of it.
pub fn replace(file: &Path, content: &[u8]) -> io::Result<()> {
    put(file, content, None)
}

/// The same for a user's file, which keeps its mode.
pub fn rewrite(file: &Path, content: &[u8]) -> io::Result<()> {
    put(file, content, Some(file.metadata()?.permissions()))
}

fn put(file: &Path, content: &[u8], mode: Option<std::fs::Permissions>) -> io::Result<()> {
    let mut draft = NamedTempFile::new_in(file.parent().unwrap_or(Path::new(".")))?;
    draft.write_all(content)?;
    mode.map_or(Ok(()), |mode| draft.as_file().set_permissions(mode))?;
    draft.persist(file).map(drop).map_err(|error| error.error)
}

/// Makes a folder that other users cannot enter.
pub fn private_folder<'a>() -> Builder<'a, 'a> {
    let mut builder = Builder::new();
    builder.prefix(TEMPORARY_PREFIX.as_str());
    #[cfg(unix)]
    builder.permissions(std::fs::Permissions::from_mode(0o700));
    builder
}

pub fn temporary_folder() -> Result<TempDir> {
    private_folder().tempdir().map_err(no_temporary_room)
}

pub fn temporary_file(suffix: &str) -> io::Result<NamedTempFile> {
    Builder::new().prefix(TEMPORARY_PREFIX.as_str()).suffix(suffix).tempfile()
}

/// Removes this run's temporary files and folders, for a process that is about to end without dropping them.
pub fn remove_temporary_files() {
    for entry in std::env::temp_dir().read_dir().into_iter().flatten().flatten() {
        if entry.file_name().to_string_lossy().starts_with(TEMPORARY_PREFIX.as_str()) {
            // Nothing more can be done about one that will not go.
            let _ = std::fs::remove_file(entry.path()).or_else(|_| std::fs::remove_dir_all(entry.path()));
        }
    }
}

pub fn no_temporary_room(error: io::Error) -> Problem {
    let variable = if cfg!(windows) { "TMP" } else { "TMPDIR" };
    Problem::new(format!("no temporary file could be made: {error}"), format!("point {variable} at a writable folder"))
}

/// Whether a path that somebody wrote leads down from its folder, and never out of it.
pub fn stays_inside(path: &str) -> bool {
    Path::new(path).components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir))
}

/// Follows symlinks. Unlike `Path::canonicalize`, it gives no `\\?\` path, which Windows programs do not understand.
pub fn real_path(path: impl AsRef<Path>) -> io::Result<PathBuf> {
    dunce::canonicalize(path)
}

/// A path as git, `sh` and reports spell it.
pub fn with_slashes(path: &Path) -> PathBuf {
    if cfg!(windows) { path.to_string_lossy().replace('\\', "/").into() } else { path.into() }
}

/// The same for a path that a model or a tool has printed.
pub fn slashed(path: &str) -> String {
    with_slashes(path.as_ref()).to_string_lossy().into_owned()
}

/// Where `file` really is under `root`. `None` if a symlink leads it elsewhere.
pub fn real_path_under(root: &Path, file: impl AsRef<Path>) -> Option<PathBuf> {
    let real = root.join(file).canonicalize().ok().filter(|real| real.is_file())?;
    real.strip_prefix(root.canonicalize().ok()?).ok().map(with_slashes)
}

/// A path in a git tree.
pub fn path_of_bytes(name: &[u8]) -> PathBuf {
    #[cfg(unix)]
    return <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(name).into();
    #[cfg(windows)]
    crate::text::escape_bytes(name).replace('\\', "%5C").into()
}

pub fn is_executable(file: &Path) -> bool {
    #[cfg(unix)]
    return file.metadata().is_ok_and(|metadata| metadata.permissions().mode() & 0o100 != 0);
    // Windows has no such bit. Git's `sh` goes by the first line.
    #[cfg(windows)]
    std::fs::read(file).is_ok_and(|bytes| bytes.starts_with(b"#!"))
}

pub fn symlink(original: &Path, link: &Path) -> io::Result<()> {
    #[cfg(unix)]
    return std::os::unix::fs::symlink(original, link);
    #[cfg(windows)]
    match original.is_dir() {
        true => std::os::windows::fs::symlink_dir(original, link),
        false => std::os::windows::fs::symlink_file(original, link),
    }
}
