//! Temporary folders, and writing files that other runs may be reading.

use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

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
    builder.prefix("tiercel-").permissions(std::fs::Permissions::from_mode(0o700));
    builder
}

pub fn temporary_folder() -> Result<TempDir> {
    private_folder().tempdir().map_err(|error| {
        Problem::new(format!("no temporary folder could be made: {error}"), "point TMPDIR at a writable folder")
    })
}
