//! The file system: temporary folders, atomic writes, and what differs between Unix and Windows.

use std::io::{self, Write};
#[cfg(unix)]
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use tempfile::{Builder, TempDir};

use crate::domain::{Problem, Result};

/// Replaces `file` in one step, so that no reader sees half of it.
pub fn replace(file: &Path, content: &[u8]) -> io::Result<()> {
    put(file, content, None)
}

/// The same for a user's file, which keeps its mode.
pub fn rewrite(file: &Path, content: &[u8]) -> io::Result<()> {
    put(file, content, Some(file.metadata()?.permissions()))
}

fn put(file: &Path, content: &[u8], mode: Option<std::fs::Permissions>) -> io::Result<()> {
    let mut draft = tempfile::NamedTempFile::new_in(file.parent().unwrap_or(Path::new(".")))?;
    draft.write_all(content)?;
    mode.map_or(Ok(()), |mode| draft.as_file().set_permissions(mode))?;
    draft.persist(file).map(drop).map_err(|error| error.error)
}

/// Makes a folder that other users cannot enter.
pub fn private_folder<'a>() -> Builder<'a, 'a> {
    let mut builder = Builder::new();
    builder.prefix("tiercel-");
    #[cfg(unix)]
    builder.permissions(std::fs::Permissions::from_mode(0o700));
    builder
}

pub fn temporary_folder() -> Result<TempDir> {
    private_folder().tempdir().map_err(|error| {
        Problem::new(format!("no temporary folder could be made: {error}"), "point TMPDIR at a writable folder")
    })
}

/// Follows symlinks. Unlike `Path::canonicalize`, it gives no `\\?\` path, which Windows programs do not understand.
pub fn real_path(path: impl AsRef<Path>) -> io::Result<PathBuf> {
    dunce::canonicalize(path)
}

/// A path as git, `sh` and reports spell it.
pub fn with_slashes(path: &Path) -> PathBuf {
    if cfg!(windows) { path.to_string_lossy().replace('\\', "/").into() } else { path.into() }
}

/// Where `file` really is under `root`, which is a real path. `None` if a symlink leads it elsewhere.
pub fn real_path_under(root: &Path, file: impl AsRef<Path>) -> Option<PathBuf> {
    let real = real_path(root.join(file)).ok().filter(|real| real.is_file())?;
    real.strip_prefix(root).ok().map(with_slashes)
}

/// A name in a git tree.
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
