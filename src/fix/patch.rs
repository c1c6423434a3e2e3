//! The fix of one file, which can be shown as a diff or written to disk.

use std::path::PathBuf;

use crate::domain::Result;
use crate::{change, files, process};

/// One file as it is, and as it would be.
pub struct Patch {
    pub path: String,
    pub(super) on_disk: PathBuf,
    pub(super) old: Version,
    pub(super) new: Version,
    /// How many edits make the difference.
    pub edits: usize,
}

/// A file's content, both in its own encoding and decoded.
pub(super) struct Version {
    pub bytes: Vec<u8>,
    pub text: String,
}

/// A unified diff of several patches.
#[derive(Default)]
pub struct Diff {
    /// In the files' own bytes, as `git apply` wants it.
    pub exact: Vec<u8>,
    /// For a terminal.
    pub readable: String,
}

impl Patch {
    /// Appends this file's part to `diff`.
    pub fn add_to(&self, diff: &mut Diff) -> Result<()> {
        diff.exact.extend(change::unified_diff(&self.path, &self.old.bytes, &self.new.bytes)?);
        let readable = change::unified_diff(&self.path, self.old.text.as_bytes(), self.new.text.as_bytes())?;
        diff.readable += &String::from_utf8_lossy(&readable);
        Ok(())
    }

    /// Rewrites the file, unless it has changed since it was read. An error says why it was left alone.
    pub fn apply(&self) -> Result<(), String> {
        if std::fs::read(&self.on_disk).ok().as_ref() != Some(&self.old.bytes) {
            return Err(changed_meanwhile(&self.path));
        }
        process::uninterrupted(|| files::rewrite(&self.on_disk, &self.new.bytes))
            .map_err(|error| format!("{} could not be written: {error}", self.path))
    }
}

/// The warning for a file that someone else has edited while it was reviewed.
pub(super) fn changed_meanwhile(path: &str) -> String {
    format!("{path} is left alone, since it changed during the review")
}
