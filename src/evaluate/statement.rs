//! How far a statement goes on, and what holds it. Most tools name only its first line, whichever part they object to.

use crate::domain::LineRange;
use crate::text::{self, Lines, static_regex};

const MOST_LINES: u32 = 100;
const LONGEST_DEFINITION: usize = 1000;

/// The first line of the function or class that holds `line`. It goes by indentation, since a parse would cost more
/// than all else that a finding does.
pub(super) fn opening_of_definition(text: &Lines, line: u32) -> Option<&str> {
    static_regex!(
        CONTROL,
        r"^[\s})\]]*(?:(?:if|elif|elsif|else|unless|for|foreach|while|until|loop|do|begin|try|catch|except|rescue|finally|with|using|match|switch|select|case|when|default)\b|$)"
    );
    let mut depth = indent(text.line(line));
    for above in (1..line).rev().take(LONGEST_DEFINITION).map(|above| text.line(above)) {
        if depth == 0 {
            break;
        }
        // A brace by itself, or the end of a long signature, stands as far out as the opening line.
        if indent(above) < depth && above.trim_start().starts_with(|first: char| !"{)#/".contains(first)) {
            depth = indent(above);
            if !CONTROL.is_match(above) {
                return Some(above);
            }
        }
    }
    None
}

fn indent(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

/// The lines of the statement that follow `lines`, white space aside.
pub(super) fn rest(text: &Lines, lines: LineRange) -> Option<String> {
    let rest = text::squeeze(text.get(LineRange { start: lines.end + 1, ..whole(text, lines) }));
    (!rest.is_empty()).then_some(rest)
}

/// `lines`, and the rest of the statement that they leave open. The body of a function or another block is no part
/// of the line that opens it.
pub(super) fn whole(text: &Lines, lines: LineRange) -> LineRange {
    static_regex!(STRING_OR_COMMENT, r#""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|(?:^|\s)(?:#\s|//|--\s).*|/\*.*?\*/"#);
    static_regex!(OPENS_BLOCK, r"^\s*\{$|(?:\)[^(=]*|=>\s*|\|\s*|^[^=(]*\s|^\s*(?:if|for|while|match|switch)\b.*)\{$");
    static_regex!(OPENS_VALUE, r"(?:\breturn|\bimport|\bexport|[:,])\s*\{$");
    static_regex!(GOES_ON, r"(?:\\|[=+%]|[)\s]\.|&&|\|\|?|\b(?:and|or))$");
    static_regex!(CONTINUES, r"^\s*(?:\??\.[A-Za-z_]|&&|\|\||\|>|[+?:]\s)");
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
        // A sentence ends in a dot too, but the line after it is not indented.
        let starts_chain = code.ends_with('.') && indent(text.line(end + 1)) > indent(line);
        let goes_on = starts_chain || (GOES_ON.is_match(code) && !code.ends_with("++"));
        let is_open = in_long_string || depth > 0 || goes_on || CONTINUES.is_match(text.line(end + 1));
        if end >= lines.end && (!is_open || (OPENS_BLOCK.is_match(code) && !OPENS_VALUE.is_match(code))) {
            break;
        }
        end += 1;
    }
    LineRange { start: lines.start, end: end.max(lines.end) }
}
