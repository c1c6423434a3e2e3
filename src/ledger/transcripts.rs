//! The transcript of each adversarial round, kept under the git directory beside the branch's ledger.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::file_name;
use super::marker::refuse_newer;
use crate::domain::{Problem, Result, Transcript};

/// The version of the stored format.
const VERSION: u32 = 1;

/// Stores a transcript under the next free number.
pub fn save(folder: &Path, branch: &str, transcript: &Transcript) -> Result<()> {
    let folder = folder_of(folder, branch);
    let mut stored = json!(transcript);
    stored["version"] = VERSION.into();
    let file = folder.join(format!("{}.json", numbers(&folder).last().map_or(1, |last| last + 1)));
    let written =
        fs::create_dir_all(&folder).and_then(|()| crate::files::replace(&file, stored.to_string().as_bytes()));
    written.map_err(|error| {
        Problem::new(format!("{} cannot be written: {error}", file.display()), "make the git directory writable")
    })
}

/// Reads a branch's transcripts, the oldest first.
pub fn read_all(folder: &Path, branch: &str) -> Result<Vec<Transcript>> {
    let folder = folder_of(folder, branch);
    let read = |number| {
        let file = folder.join(format!("{number}.json"));
        let damaged =
            |cause: String| Problem::new(format!("{} cannot be read: {cause}", file.display()), "move it away");
        let bytes = fs::read(&file).map_err(|error| damaged(error.to_string()))?;
        let stored: Value = serde_json::from_slice(&bytes).map_err(|error| damaged(error.to_string()))?;
        refuse_newer(&file.to_string_lossy(), stored["version"].as_u64().unwrap_or(0), VERSION)?;
        serde_json::from_value(stored).map_err(|error| damaged(error.to_string()))
    };
    numbers(&folder).into_iter().map(read).collect()
}

/// Moves the transcripts of a renamed branch. They are only a record, so a failure is ignored.
pub(super) fn rename(folder: &Path, old: &str, new: &str) {
    _ = fs::rename(folder_of(folder, old), folder_of(folder, new));
}

/// The folder of a branch's transcripts, under Tiercel's `folder` in the git directory.
fn folder_of(folder: &Path, branch: &str) -> PathBuf {
    folder.join("rounds").join(file_name::of_branch(branch))
}

/// The numbers of the transcripts in a folder, in ascending order.
fn numbers(folder: &Path) -> Vec<u32> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut numbers: Vec<_> =
        entries.filter_map(|entry| entry.file_name().to_str()?.strip_suffix(".json")?.parse().ok()).collect();
    numbers.sort_unstable();
    numbers
}
