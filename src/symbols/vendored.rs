//! Tells the files that nobody in the project edits, which only get in the way of a reader.

use crate::change::is_lock_file;
use crate::repo_path::RepoPath;
use crate::text::Lines;

/// The folders that hold other people's code, or a build's output. `build` and `out` are too often source to be here.
const FOLDERS: [&str; 12] = [
    "node_modules",
    "bower_components",
    ".yarn",
    "vendor",
    "_vendor",
    "vendored",
    "third_party",
    "third-party",
    "site-packages",
    "Pods",
    "dist",
    "__generated__",
];
/// The folders below which a name such as `vendor` is one of the project's own packages.
const SOURCE_ROOTS: [&str; 5] = ["java", "kotlin", "models", "controllers", "views"];
/// How the names of built files end.
const ENDINGS: [&str; 7] = [".min.js", ".min.mjs", ".min.css", ".bundle.js", ".js.map", ".mjs.map", ".css.map"];

/// Whether a path is that of vendored code, a build's output, a minified file or a lock file.
pub fn is_vendored_or_built(path: &str) -> bool {
    let mut folders = RepoPath::new(path).parent().split('/').take_while(|folder| !SOURCE_ROOTS.contains(folder));
    folders.any(|folder| FOLDERS.contains(&folder))
        || ENDINGS.iter().any(|ending| path.ends_with(ending))
        || is_lock_file(path)
}

/// Whether a text's lines are far longer than a person would write them.
pub fn is_minified(lines: &Lines) -> bool {
    lines.as_str().len() > 300 * (lines.count() as usize + 10)
}
