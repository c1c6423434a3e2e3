//! Writing files that other runs may be reading.

use std::io::{self, Write};
use std::path::Path;

/// Replaces `file` in one step, so that no reader sees half of it.
pub fn replace(file: &Path, content: &[u8]) -> io::Result<()> {
    let mut draft = tempfile::NamedTempFile::new_in(file.parent().unwrap_or(Path::new(".")))?;
    draft.write_all(content)?;
    draft.persist(file).map(drop).map_err(|error| error.error)
}
