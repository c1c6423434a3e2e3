//! Finds a file and line in a model's prose.

use std::borrow::Cow;

use regex::Regex;

use crate::repo_path::RepoPath;
use crate::text::static_regex;

/// The first path and line that the text names, as in `src/a.rs:12` or "line 12 of src/a.rs".
pub(super) fn location_in(text: &str) -> Option<(String, u32)> {
    static_regex!(LINE_THEN_PATH, r"\b[Ll]ines? ([0-9]+)(?:-[0-9]+)? (?:of|in) `?([\w./\\@+-]*\.[A-Za-z]\w*)");
    let (path, line) = if let Some(found) = path_then_line().captures(text) {
        (found.get(1)?, found.get(2)?)
    } else {
        let found = LINE_THEN_PATH.captures(text)?;
        (found.get(2)?, found.get(1)?)
    };
    Some((RepoPath::normalize(path.as_str()).as_str().to_owned(), line.as_str().parse().unwrap_or(0)))
}

/// The text with a space for each `path:line`, whose words say nothing of the finding.
pub(super) fn without_locations(text: &str) -> Cow<'_, str> {
    path_then_line().replace_all(text, " ")
}

/// Matches `src/a.rs:12` or `Makefile:12`, but no time of day, which has no letter.
fn path_then_line() -> &'static Regex {
    static_regex!(
        PATH_THEN_LINE,
        r"([\w./\\@+-]*(?:\.[A-Za-z]\w*|/[\w-]+|file))`?(?::|#L|,? \(?(?:at |on )?[Ll]ines? )([0-9]+)"
    );
    &PATH_THEN_LINE
}
