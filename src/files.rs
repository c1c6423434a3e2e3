//! The file system: temporary folders, atomic writes, and what differs between Unix and Windows.

use std::hash::{BuildHasher, RandomState};
use std::io::{self, Write};
#[cfg(unix)]
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use tempfile::{Builder, NamedTempFile, TempDir};

use crate::domain::{Problem, Result};
use crate::repo_path::RepoPath;

/// What the names of this run's temporary files start with, and no other run's.
static TEMPORARY_PREFIX: LazyLock<String> =
    LazyLock::new(|| format!("tiercel-{:08x}", RandomState::new().hash_one(()) >> 32));

/// Replaces `file` in one step, so that no reader sees half of it.
pub fn replace(file: &Path, content: &[u8]) -> io::Result<()> {
    put(file, content, None)
}

/// Like `replace`, for a user's file, which keeps its mode.
pub fn rewrite(file: &Path, content: &[u8]) -> io::Result<()> {
    put(file, content, Some(file.metadata()?.permissions()))
}

/// Writes a temporary file beside `file`, and renames it over that.
fn put(file: &Path, content: &[u8], mode: Option<std::fs::Permissions>) -> io::Result<()> {
    let mut draft = NamedTempFile::new_in(file.parent().unwrap_or(Path::new(".")))?;
    draft.write_all(content)?;
    if let Some(mode) = mode {
        draft.as_file().set_permissions(mode)?;
    }
    draft.persist(file).map(drop).map_err(|error| error.error)
}

/// A builder for a temporary folder that other users cannot enter.
pub fn private_folder<'a>() -> Builder<'a, 'a> {
    let mut builder = Builder::new();
    builder.prefix(TEMPORARY_PREFIX.as_str());
    #[cfg(unix)]
    builder.permissions(std::fs::Permissions::from_mode(0o700));
    builder
}

/// Makes a private folder that is removed when it is dropped.
pub fn temporary_folder() -> Result<TempDir> {
    private_folder().tempdir().map_err(no_temporary_room)
}

/// Makes a file whose name ends in `suffix`, and that is removed when it is dropped.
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

/// The problem for a temporary file that could not be made.
pub fn no_temporary_room(error: io::Error) -> Problem {
    let variable = if cfg!(windows) { "TMP" } else { "TMPDIR" };
    Problem::new(format!("no temporary file could be made: {error}"), format!("point {variable} at a writable folder"))
}

/// Follows symlinks. Unlike `Path::canonicalize`, it gives no `\\?\` path, which Windows programs do not understand.
pub fn real_path(path: impl AsRef<Path>) -> io::Result<PathBuf> {
    dunce::canonicalize(path)
}

/// A path as git, `sh` and reports spell it.
pub fn with_slashes(path: &Path) -> PathBuf {
    if cfg!(windows) { RepoPath::forward_slashes(&path.to_string_lossy()).into() } else { path.into() }
}

/// Where `file` really is under `root`. `None` if a symlink leads it elsewhere.
pub fn real_path_under(root: &Path, file: impl AsRef<Path>) -> Option<PathBuf> {
    let real = root.join(file).canonicalize().ok().filter(|real| real.is_file())?;
    real.strip_prefix(root.canonicalize().ok()?).ok().map(with_slashes)
}

/// The file system's name for a path in a git tree, which need not be UTF-8.
pub fn path_of_bytes(name: &[u8]) -> PathBuf {
    #[cfg(unix)]
    return <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(name).into();
    #[cfg(windows)]
    crate::text::escape_bytes(name).replace('\\', "%5C").into()
}

/// Whether the file can be run as a program.
pub fn is_executable(file: &Path) -> bool {
    #[cfg(unix)]
    return file.metadata().is_ok_and(|metadata| metadata.permissions().mode() & 0o100 != 0);
    // Windows has no such bit. Git's `sh` goes by the first line.
    #[cfg(windows)]
    std::fs::read(file).is_ok_and(|bytes| bytes.starts_with(b"#!"))
}

/// Makes `link` a symlink to `original`, which may be a file or a folder.
pub fn symlink(original: &Path, link: &Path) -> io::Result<()> {
    #[cfg(unix)]
    return std::os::unix::fs::symlink(original, link);
    #[cfg(windows)]
    match original.is_dir() {
        true => std::os::windows::fs::symlink_dir(original, link),
        false => std::os::windows::fs::symlink_file(original, link),
    }
}

/// When a file was last written or moved, or a folder moved. `None` where that is not known.
pub fn last_change(path: &Path) -> Option<std::time::SystemTime> {
    let metadata = path.symlink_metadata().ok()?;
    let modified = metadata.modified().ok()?;
    // Unlike the time of the content, no program can set this one back.
    #[cfg(unix)]
    let changed = {
        use std::os::unix::fs::MetadataExt;
        let (seconds, nanoseconds) = (metadata.ctime().try_into().ok()?, metadata.ctime_nsec().try_into().ok()?);
        std::time::UNIX_EPOCH + std::time::Duration::new(seconds, nanoseconds)
    };
    #[cfg(windows)]
    let changed = modified;
    // A new entry in a folder sets both of its times.
    (!metadata.is_dir() || changed != modified).then_some(changed)
}
