//! Code that Python and Node load before a script. It notes errors in a file, where no `2>/dev/null` hides them.

use std::io::Read;
use std::path::Path;

use super::boundary::Boundary;
use super::layout::{HOME, Layout, OWN_FOLDER};
use crate::files;

/// The folder of the hooks and their notes, in the home folder.
const FOLDER: &str = ".hooks";
/// How many bytes of notes are read.
const LARGEST_NOTES: u64 = 200_000;

/// An error that an interpreter has met, whether or not the script let it be printed.
pub struct NotedError {
    /// The file that may have caught it. `None` if it ended the interpreter.
    pub seen_in: Option<String>,
    /// As the interpreter would print it.
    pub text: String,
}

/// Adds the hooks to the layout.
pub(super) fn add(layout: &mut Layout, boundary: &Boundary<'_>) {
    layout.write(".hooks/sitecustomize.py", include_str!("sitecustomize.py"));
    layout.append("PYTHONPATH", Path::new(HOME).join(FOLDER));
    layout.set("SANDBOX_CHECKOUT", boundary.root.to_string_lossy());
    layout.write(".hooks/preload.cjs", include_str!("preload.cjs"));
    layout.set("NODE_OPTIONS", format!("--require \"{OWN_FOLDER}/{HOME}/{FOLDER}/preload.cjs\""));
}

/// The errors that were noted while a script ran in `folder`. A note is a line with a file's name or none, the error's
/// text, and a zero byte.
pub fn noted_errors(folder: &Path) -> Vec<NotedError> {
    let mut bytes = Vec::new();
    // The script may have put a symlink there, to what it could not read itself, or a pipe that never opens.
    if let Some(notes) = files::real_path_under(folder, Path::new(HOME).join(FOLDER).join("errors"))
        && folder.join(&notes).is_file()
        && let Ok(file) = std::fs::File::open(folder.join(notes))
        && file.take(LARGEST_NOTES).read_to_end(&mut bytes).is_err()
    {
        return Vec::new();
    }
    let read = |note: &str| {
        let (file, text) = note.split_once('\n')?;
        Some(NotedError { seen_in: (!file.is_empty()).then(|| file.to_owned()), text: text.to_owned() })
    };
    String::from_utf8_lossy(&bytes).split('\0').filter_map(read).collect()
}
