//! `{{number}}` in a required expression or in prose, which stands for the pull request's number.

use crate::text::static_regex;

static_regex!(PLACEHOLDER, r"\{\{ ?number ?\}\}");
/// What the placeholder is compiled to until the number is known.
const ANY_NUMBER: &str = "(?:[0-9]{1,21})";

/// Whether a line of a `regex` fence has the placeholder.
pub(super) fn is_in(written: &str) -> bool {
    PLACEHOLDER.is_match(written)
}

/// The line, with any number allowed where it has the placeholder.
pub(super) fn with_any(written: &str) -> String {
    PLACEHOLDER.replace_all(written, ANY_NUMBER).into_owned()
}

/// Prose or an example, with `number` where it has the placeholder.
pub fn with_number(text: &str, number: u64) -> String {
    PLACEHOLDER.replace_all(text, number.to_string()).into_owned()
}

/// An expression that `with_any` has made, for one pull request: as it is compiled, and as a message shows it. Number
/// 12 is not found in 123 or in 412.
pub(super) fn with_one(any: &str, number: u64) -> (String, String) {
    static_regex!(LETTER_AT_END, r"(?:^|[^\\])[A-Za-z_]$");
    let pieces: Vec<_> = any.split(ANY_NUMBER).collect();
    let mut source = pieces[0].to_owned();
    for pair in pieces.windows(2) {
        // A letter that is written next to it bounds it already, and is no word boundary.
        let start = if LETTER_AT_END.is_match(pair[0]) { "" } else { r"\b{start-half}" };
        let has_letter_after = pair[1].starts_with(|next: char| next.is_ascii_alphabetic() || next == '_');
        let end = if has_letter_after { "" } else { r"\b{end-half}" };
        source += &format!("(?:{start}{number}{end}){}", pair[1]);
    }
    (source, pieces.join(&number.to_string()))
}
