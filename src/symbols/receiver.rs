//! What stands before a name, as `store` does in `store.get`, and what type that has.

use super::words::{is_word_part, occurrences};
use crate::text::static_regex;

/// The receiver, type or module through which a name is reached.
#[derive(Clone, Copy)]
pub struct Qualifier<'a> {
    /// Empty after a bracket, as in `load().get`.
    pub word: &'a str,
    /// Whether `.` follows it, rather than `::`.
    pub is_dotted: bool,
}

impl<'a> Qualifier<'a> {
    /// The qualifier of the name at `offset`. `None` for a bare name.
    pub fn before(text: &'a str, offset: usize) -> Option<Self> {
        let before = text[..offset].trim_end();
        let is_dotted = before.ends_with('.');
        let before = before.strip_suffix(if is_dotted { "." } else { "::" })?;
        // A range or a spread.
        if before.ends_with('.') {
            return None;
        }
        let before = before.trim_end().trim_end_matches(['?', '!']);
        let start = before.trim_end_matches(is_word_part).len();
        Some(Self { word: &before[start..], is_dotted })
    }
}

/// Whether `text` declares `variable` with this type, or assigns it a new value of that type.
pub fn has_type(text: &str, variable: &str, type_name: &str) -> bool {
    static_regex!(
        BINDS,
        r"^(?:\??: ?| :?= | )(?:&(?:'\w+ )?|mut |\*|new |(?:Option|Optional|Arc|Rc|Box)[<\[]|[a-z_]+(?:\.|::))*(\w+)(\[)?"
    );
    let is_bound = |offset: usize| {
        BINDS
            .captures(&text[offset + variable.len()..])
            .is_some_and(|found| &found[1] == type_name && found.get(2).is_none())
    };
    !variable.is_empty() && occurrences(text, variable).any(is_bound)
}

/// The type that is made just before the member at `offset`: `Store` in `new Store(1).get` or `Store.new.get`.
pub(super) fn constructed_type(text: &str, offset: usize) -> Option<&str> {
    static_regex!(
        MADE,
        r"(?-u)\b(?:new +(?:\w+\.)*([A-Z]\w*)(?:<[\w ,<>?]*>)?\((?u:[^()])*\)|([A-Z]\w*)\.new(?:\((?u:[^()])*\))?)\s*\.$"
    );
    let before = &text[text.ceil_char_boundary(offset.saturating_sub(200))..offset];
    let found = before.contains("new").then(|| MADE.captures(before))??;
    found.get(1).or_else(|| found.get(2)).map(|name| name.as_str())
}
