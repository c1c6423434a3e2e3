//! Reads a `tiercel-ignore: ID reason` comment from a line of code, in any language.

use super::notebook;
use crate::checks::Check;
use crate::text::{self, Lines};

/// The word that starts an ignore comment.
pub(super) const DIRECTIVE: &str = "tiercel-ignore:";
/// What starts a comment, or a line of one, in some language.
const COMMENT_OPENERS: [&str; 10] = ["//", "#", "/*", "*", "--", ";", "%", "<!--", "'", "REM"];
/// What ends a comment in some language, and is no part of the reason.
const COMMENT_CLOSERS: [&str; 5] = ["*/}", "*/", "-->", "#}", "%>"];

/// An ignore comment that names a finding's check.
pub(super) struct Comment {
    pub line: u32,
    /// Empty where it gives none.
    pub reason: String,
}

/// The comment for a finding of `check` that starts at the byte `at`: on its line, or alone on the line above.
pub(super) fn comment_for(check: &Check, path: &str, text: &Lines, at: usize) -> Option<Comment> {
    let candidates = if notebook::is_one(path) {
        notebook::lines_at(text, at)
    } else {
        let own = text.line_at(at);
        [own, own - 1].into_iter().filter(|&line| line > 0).map(|line| (line, text.line(line).into())).collect()
    };
    candidates.into_iter().enumerate().find_map(|(lines_above, (line, code))| {
        let (before, rest) = code.split_once(DIRECTIVE)?;
        let opener = comment_opener(before)?;
        // A comment at the end of the line above is about that line.
        if lines_above > 0 && !stands_alone(before, opener) {
            return None;
        }
        let (mut ids, reason) = ids_and_reason(rest);
        ids.any(|id| check.has_name(id)).then(|| Comment { line, reason: text::clip(reason, 300).into_owned() })
    })
}

/// The mark that `before` ends with, if a comment starts there.
pub(super) fn comment_opener(before: &str) -> Option<&'static str> {
    let opener =
        COMMENT_OPENERS.into_iter().find(|opener| before.trim_end().trim_end_matches('!').ends_with(opener))?;
    let in_string = before.matches('"').count() % 2 == 1 || (opener == "'" && !stands_alone(before, opener));
    (!in_string).then_some(opener)
}

/// Whether no code precedes the `opener` that `before` ends with.
fn stands_alone(before: &str, opener: &str) -> bool {
    !before.trim_end().trim_end_matches(opener).contains(char::is_alphanumeric)
}

/// Splits what follows the directive into the checks' IDs and the reason.
pub(super) fn ids_and_reason(rest: &str) -> (impl Iterator<Item = &str>, &str) {
    let (ids, reason) = rest.trim().split_once(char::is_whitespace).unwrap_or((rest.trim(), ""));
    let reason = COMMENT_CLOSERS.iter().fold(reason.trim(), |reason, closer| reason.trim_end_matches(closer).trim());
    (ids.split(',').map(|id| id.trim_end_matches(':')), reason.trim_start_matches(['-', '—', ':', ' ']))
}
