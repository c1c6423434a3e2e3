//! Finds how far a statement goes on, and which definition holds it, without a parser.
//!
//! Most tools name only a statement's first line, whichever part of it they object to.

use crate::domain::LineRange;
use crate::text::{self, Lines, static_regex};

/// How far past a finding its statement is followed.
const MAX_STATEMENT_LINES: u32 = 100;
/// How far above a finding the start of its definition is looked for.
const MAX_DEFINITION_LINES: usize = 1000;

/// The first line of the function or class that holds `line`. It goes by indentation, since a parse would cost more
/// than all else that a finding does.
pub(super) fn opening_of_definition(text: &Lines, line: u32) -> Option<&str> {
    static_regex!(
        CONTROL,
        r"^[\s})\]]*(?:(?:if|elif|elsif|else|unless|for|foreach|while|until|loop|do|begin|try|catch|except|rescue|finally|with|using|match|switch|select|case|when|default)\b|$)"
    );
    let mut depth = indent(text.line(line));
    for above in (1..line).rev().take(MAX_DEFINITION_LINES).map(|above| text.line(above)) {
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

/// The number of bytes of white space that start a line.
fn indent(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

/// The lines of the statement that follow `lines`, with their white space collapsed. `None` where there are none.
pub(super) fn rest(text: &Lines, lines: LineRange) -> Option<String> {
    let rest = text::collapse_whitespace(text.get(LineRange { start: lines.end + 1, ..whole(text, lines) }));
    (!rest.is_empty()).then_some(rest)
}

/// `lines`, and the rest of the statement that they leave open. The body of a function or another block is no part
/// of the line that opens it.
pub(super) fn whole(text: &Lines, lines: LineRange) -> LineRange {
    static_regex!(STRING_OR_COMMENT, r#""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|(?:^|\s)(?:#\s|//|--\s).*|/\*.*?\*/"#);
    static_regex!(OPENS_BLOCK, r"^\s*\{$|(?:\)[^(=]*|=>\s*|\|\s*|^[^=(]*\s|^\s*(?:if|for|while|match|switch)\b.*)\{$");
    static_regex!(OPENS_VALUE, r"(?:\breturn|\bimport|\bexport|[:,])\s*\{$");
    static_regex!(ENDS_IN_OPERATOR, r"(?:\\|[=+%]|[)\s]\.|&&|\|\|?|\b(?:and|or))$");
    static_regex!(STARTS_WITH_OPERATOR, r"^\s*(?:\??\.[A-Za-z_]|&&|\|\||\|>|[+?:]\s)");
    let mut depth = 0;
    let mut in_long_string = false;
    let mut end = lines.start;
    while end < text.count().min(lines.end.saturating_add(MAX_STATEMENT_LINES)) {
        let line = text.line(end);
        if toggles_long_string(line) {
            in_long_string = !in_long_string;
        }
        let code = STRING_OR_COMMENT.replace_all(line, " ");
        let code = code.trim_end();
        depth = bracket_depth_after(code, depth);
        // A sentence ends in a dot too, but the line after it is not indented.
        let starts_chain = code.ends_with('.') && indent(text.line(end + 1)) > indent(line);
        let goes_on = starts_chain || (ENDS_IN_OPERATOR.is_match(code) && !code.ends_with("++"));
        let is_open = in_long_string || depth > 0 || goes_on || STARTS_WITH_OPERATOR.is_match(text.line(end + 1));
        let opens_block = || OPENS_BLOCK.is_match(code) && !OPENS_VALUE.is_match(code);
        if end >= lines.end && (!is_open || opens_block()) {
            break;
        }
        end += 1;
    }
    LineRange { start: lines.start, end: end.max(lines.end) }
}

/// Whether a line opens or closes a string that can span lines.
fn toggles_long_string(line: &str) -> bool {
    let delimiters: usize = ["\"\"\"", "'''", "`"].iter().map(|mark| line.matches(mark).count()).sum();
    delimiters % 2 == 1
}

/// How many brackets are open after `code`, where `depth` were before it.
fn bracket_depth_after(code: &str, depth: usize) -> usize {
    code.chars().fold(depth, |depth, character| match character {
        '(' | '[' | '{' => depth + 1,
        ')' | ']' | '}' => depth.saturating_sub(1),
        _ => depth,
    })
}
