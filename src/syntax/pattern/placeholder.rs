//! Real code that stands in for a pattern's variables while the pattern is parsed.
//!
//! `$NAME` is not code, and a parser may trip over it. A pattern that is set in a context has a placeholder in each
//! variable's place instead, such as a name or a string, which is turned back into the variable once parsed.

use crate::text;

/// The text before and after a placeholder's name that makes it a name, a string, a statement and so on.
pub(super) const FORMS: [(&str, &str); 10] = [
    ("", ""),
    ("\"", "\""),
    ("", ";"),
    ("X", ""),
    ("$", ""),
    ("{", ";}"),
    ("\"", "\":0"),
    ("", ":0;"),
    ("int ", ""),
    ("", "=0"),
];

/// The index in [`FORMS`] of a plain name.
pub(super) const NAME_FORM: usize = 0;
/// The index in [`FORMS`] of a string.
pub(super) const STRING_FORM: usize = 1;

text::static_regex!(
    /// A placeholder's name holds the index of its form, the variable's number of `$` signs, and the variable's name.
    PLACEHOLDER, r"tiercel([0-9])_([123])_([A-Z0-9_]*)"
);

/// The code that stands in for `variable`, in the form with this index.
pub(super) fn for_variable(variable: &str, form: usize) -> String {
    let name = variable.trim_start_matches('$');
    let (before, after) = FORMS[form];
    format!("{before}tiercel{form}_{}_{name}{after}", variable.len() - name.len())
}

/// The variable that `code` stands in for, if it is one whole placeholder.
pub(super) fn to_variable(code: &str) -> Option<String> {
    let parts = PLACEHOLDER.captures(code)?;
    let form: usize = parts[1].parse().ok().filter(|form| *form < FORMS.len())?;
    let variable = "$".repeat(parts[2].parse().ok()?) + &parts[3];
    (for_variable(&variable, form) == code).then_some(variable)
}

/// Whether a placeholder's name occurs anywhere in `code`.
pub(super) fn occurs_in(code: &str) -> bool {
    PLACEHOLDER.is_match(code)
}
