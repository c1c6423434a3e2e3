//! A breach of the plan format, by its code.

use std::fmt;

use crate::domain::Strictness;

#[derive(Clone)]
pub struct Violation {
    pub code: &'static str,
    pub line: u32,
    pub message: String,
}

impl Violation {
    pub fn is_error(&self) -> bool {
        self.code.starts_with('E')
    }

    pub fn is_diagnostic(&self) -> bool {
        self.code.starts_with('P')
    }

    pub fn fails_the_gate(&self) -> bool {
        self.is_error() || self.is_diagnostic()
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
