//! A breach of the plan format, by its code.

use std::fmt;

use crate::domain::Strictness;

/// One place where a plan breaks a rule of its format.
#[derive(Clone)]
pub struct Violation {
    /// Such as `E001`. Its letter gives the class.
    pub code: &'static str,
    pub line: u32,
    pub message: String,
}

impl Violation {
    /// Whether it is an error, which is reported at every level.
    pub fn is_error(&self) -> bool {
        self.code.starts_with('E')
    }

    /// Whether it is about a line that the parser nearly understood.
    pub fn is_diagnostic(&self) -> bool {
        self.code.starts_with('P')
    }

    /// Whether it fails the skeleton gate.
    pub fn is_fatal(&self) -> bool {
        self.is_error() || self.is_diagnostic()
    }

    /// Its message up to another line's number, which stays the same when lines shift.
    pub(super) fn without_lines(&self) -> &str {
        self.message.split(" on line ").next().unwrap_or_default()
    }

    /// Its class, and the level from which it is reported.
    pub(super) fn class(&self) -> (&'static str, Strictness) {
        match &self.code[..1] {
            "E" => ("error", Strictness::Lenient),
            "P" => ("diagnostic", Strictness::Normal),
            "W" => ("warning", Strictness::Normal),
            _ => ("info", Strictness::Strict),
        }
    }
}

impl fmt::Display for Violation {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}[{}]: line {}: {}", self.class().0, self.code, self.line, self.message)
    }
}
