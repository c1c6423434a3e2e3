//! How far a statement goes on. Most tools name only its first line, whichever part they object to.

use crate::domain::LineRange;
use crate::text::{self, Lines, constant};

const MOST_LINES: u32 = 100;

/// The lines of the statement that follow `lines`, white space aside.
pub(super) fn rest(text: &Lines, lines: LineRange) -> Option<String> {
    let rest = text::squeeze(text.get(LineRange { start: lines.end + 1, ..whole(text, lines) }));
    (!rest.is_empty()).then_some(rest)
}

/// `lines`, and the rest of the statement that they leave open. The body of a function or another block is no part
/// of the line that opens it.
pub(super) fn whole(text: &Lines, lines: LineRange) -> LineRange {
    constant!(STRING_OR_COMMENT, r#""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|(?:^|\s)(?:#\s|//|--\s).*|/\*.*?\*/"#);
    constant!(OPENS_BLOCK, r"^\s*\{$|(?:\)[^(=]*|=>\s*|\|\s*|^[^=(]*\s|^\s*(?:if|for|while|match|switch)\b.*)\{$");
    constant!(OPENS_VALUE, r"(?:\breturn|\bimport|\bexport|[:,])\s*\{$");
    constant!(GOES_ON, r"(?:\\|[=+%.]|&&|\|\|?|\b(?:and|or))$");
    constant!(CONTINUES, r"^\s*(?:\??\.[A-Za-z_]|&&|\|\||\|>|[+?:]\s)");
    let (mut depth, mut in_long_string, mut end) = (0_usize, false, lines.start);
    while end < text.count().min(lines.end.saturating_add(MOST_LINES)) {
        let line = text.line(end);
        in_long_string ^= ["\"\"\"", "'''", "`"].iter().map(|mark| line.matches(mark).count()).sum::<usize>() % 2 == 1;
        let code = STRING_OR_COMMENT.replace_all(line, " ");
        let code = code.trim_end();
        for character in code.chars() {
            match character {
                '(' | '[' | '{' => depth += 1,
                ')' | ']' | '}' => depth = depth.saturating_sub(1),
                _ => {}
            }
        }
        let goes_on = GOES_ON.is_match(code) && !code.ends_with("++");
        let is_open = in_long_string || depth > 0 || goes_on || CONTINUES.is_match(text.line(end + 1));
        if end >= lines.end && (!is_open || (OPENS_BLOCK.is_match(code) && !OPENS_VALUE.is_match(code))) {
            break;
        }
        end += 1;
    }
    LineRange { start: lines.start, end: end.max(lines.end) }
}
