//! What can be wrong with a rule: an error that keeps it from compiling, or a flaw in one that compiles.

/// A part of a rule that does not do what it seems to.
#[derive(Clone, PartialEq)]
pub enum Flaw {
    /// A mistake in the pattern `text`. `is_fatal` says that the whole rule can never match.
    Pattern { text: String, cause: String, help: &'static str, is_fatal: bool },
    /// The fix uses this variable, which the rule does not define, and so the rule has no fix.
    UnknownVariable(String),
}

/// Why a rule does not compile.
pub struct RuleError {
    pub cause: String,
    /// Counted from 1 within the rule's text.
    pub line: usize,
    /// A remedy that is particular to the cause.
    pub help: Option<&'static str>,
}

impl RuleError {
    /// Takes the first line of `cause`. In some languages ast-grep has put `µ` for `$`, which is undone.
    pub(super) fn new(cause: &str) -> Self {
        let cause = cause.lines().next().unwrap_or_default().trim_end_matches('.').replace('µ', "$");
        Self { cause, line: 1, help: None }
    }

    /// Takes a JSON or YAML parser's message, without the position at its end.
    pub(super) fn from_parser(message: &str) -> Self {
        Self::new(message.split(" at line ").next().unwrap_or_default())
    }
}
