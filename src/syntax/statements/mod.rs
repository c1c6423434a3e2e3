//! Finds a file's statements without a parser, so that those far from a change can be left out.
//!
//! A scan knows its language's strings, comments and brackets, and gives up at any doubt. It may take several
//! statements for one, but never cuts one in two.

mod braces;
mod javascript;
mod python;
mod scanner;

use std::ops::Range;

use super::Language;
use scanner::Scanner;

/// A statement, with the comments after it.
pub(super) struct Statement {
    pub span: Range<usize>,
    /// Whether it is whole lines, and neither first nor last in a block. Without it the rest parses as before, and every
    /// node around it keeps its kind, its start and its end.
    pub is_removable: bool,
}

/// The statements in the order of their ends, inner ones first. `None` where the scan is unsure, or has no rules for
/// the language.
pub(super) fn scan(text: &str, language: Language) -> Option<Vec<Statement>> {
    use Language::{Go, Java, JavaScript, Python, Rust, Tsx, TypeScript};
    let scan = match language {
        Python => Scanner::python_file,
        Go | Java | JavaScript | Rust | Tsx | TypeScript => Scanner::file_with_braces,
        _ => return None,
    };
    if has_unusual_line_end(text) {
        return None;
    }
    let mut scanner = Scanner::new(text, language);
    scan(&mut scanner)?;
    Some(scanner.statements)
}

/// Whether the text has something other than LF and CRLF that ends a line, or the file, for some grammars.
fn has_unusual_line_end(text: &str) -> bool {
    let bytes = text.as_bytes();
    memchr::memchr3_iter(b'\r', 0, 0xE2, bytes).any(|at| match bytes[at] {
        b'\r' => bytes.get(at + 1) != Some(&b'\n'),
        0 => true,
        _ => text[at..].starts_with(['\u{2028}', '\u{2029}']),
    })
}
