//! Finds a notebook's lines of code, which stand inside JSON strings.

use crate::domain::LineRange;
use crate::text::{Lines, static_regex};

pub(super) fn is_one(path: &str) -> bool {
    crate::syntax::file_extension(path).as_deref() == Some("ipynb")
}

/// The line of code that holds the byte `at`, and the one above it in its cell, each with its line of the file.
pub(super) fn lines_at(notebook: &Lines, at: usize) -> Vec<(u32, String)> {
    static_regex!(STRING, r#""(?:[^"\\]|\\.)*""#);
    static_regex!(CODE_LINE, r"(?:[^\\]|\\[^n])*\\n|(?:[^\\]|\\[^n])+");
    let line = notebook.line_at(at);
    let span = notebook.span_of(LineRange { start: line.saturating_sub(1).max(1), end: line });
    let mut above = None;
    for string in STRING.find_iter(&notebook.as_str()[span.clone()]) {
        for piece in CODE_LINE.find_iter(&string.as_str()[1..string.len() - 1]) {
            let end = span.start + string.start() + 1 + piece.end();
            let code: String = serde_json::from_str(&format!("\"{}\"", piece.as_str())).unwrap_or_default();
            if end > at {
                return [(line, code)].into_iter().chain(above).collect();
            }
            above = code.ends_with('\n').then(|| (notebook.line_at(end), code));
        }
    }
    Vec::new()
}
