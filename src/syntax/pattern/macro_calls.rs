//! Respells a pattern's Rust macro calls as function calls, which is how `search/macros.rs` respells a file's.

use crate::text;

/// The letter that takes the place of a macro's `!`, so that `dbg!(a)` parses as the call `dbgZ(a)`.
pub const BANG_LETTER: &str = "Z";

text::static_regex!(
    /// A macro's name, and the bracket that opens its arguments.
    CALL, r"([a-z][a-z0-9_]*)!([(\[])"
);

/// Whether `pattern` calls a macro.
pub fn occur_in(pattern: &str) -> bool {
    pattern.contains('!') && CALL.is_match(pattern)
}

/// The pattern with function calls for its macro calls. `None` where it has no macro call, or no variable.
pub(super) fn as_function_calls(pattern: &str) -> Option<String> {
    text::static_regex!(SQUARE_BRACKETS, r"([a-z][a-z0-9_]*)!\[([^\[\];]*)\]");
    if !occur_in(pattern) || !pattern.contains('$') {
        return None;
    }
    let with_parentheses = SQUARE_BRACKETS.replace_all(pattern, "$1!($2)");
    Some(CALL.replace_all(&with_parentheses, format!("${{1}}{BANG_LETTER}$2")).into_owned())
}
