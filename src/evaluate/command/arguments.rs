//! The changed files that a script gets as `"$@"`.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use crate::files;

/// Bytes of file names in one run: well under every system's limit.
const BATCH_SIZE: usize = if cfg!(windows) { 7_000 } else { 100_000 };

/// Splits the files into batches that fit a command line, each named from the folder `root`. A script that takes no
/// files has one empty batch.
pub(super) fn batches(script: &str, root: &str, names: &[PathBuf]) -> Vec<Vec<OsString>> {
    if !takes_files(script) {
        return vec![Vec::new()];
    }
    let mut batches: Vec<Vec<OsString>> = Vec::new();
    let mut room = 0;
    for name in names.iter().filter_map(|name| name.strip_prefix(root).map(Path::to_path_buf).ok()) {
        // Tools read `-x` as an option and `@x` as a file of options.
        let is_risky = matches!(name.as_os_str().as_encoded_bytes().first(), Some(b'-' | b'@' | b'+'));
        let argument = files::with_slashes(&if is_risky { Path::new(".").join(name) } else { name }).into_os_string();
        if argument.len() >= room {
            batches.push(Vec::new());
            room = BATCH_SIZE;
        }
        room = room.saturating_sub(argument.len() + 1);
        if let Some(batch) = batches.last_mut() {
            batch.push(argument);
        }
    }
    batches
}

/// Whether a script uses its arguments.
fn takes_files(script: &str) -> bool {
    // `for name; do` loops over the arguments without naming them.
    let words: Vec<_> = script
        .split(|character: char| character.is_whitespace() || character == ';')
        .filter(|word| !word.is_empty())
        .collect();
    ["$@", "${@", "$*", "${*"].iter().any(|spelling| script.contains(spelling))
        || words.windows(3).any(|three| three[0] == "for" && three[2] == "do")
}
