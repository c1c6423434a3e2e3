//! A warning about a part of a check file that looks meant for Tiercel, and is not used as it stands.

use crate::domain::{Problem, SourceFile};

/// A warning that still has its line as a number, so that a file's warnings can be sorted.
pub(super) struct Warning {
    pub line: usize,
    text: Text,
}

/// The text of a warning.
enum Text {
    /// What is wrong and how to fix it, without the place.
    Bare(String),
    /// The complete warning, with its file and line.
    Placed(String),
}

impl Warning {
    /// A warning that says what is wrong on `line`, and how to fix it.
    pub fn new(line: usize, message: impl Into<String>, help: impl Into<String>) -> Self {
        Self { line, text: Text::Bare(format!("{}; {}", message.into(), help.into())) }
    }

    /// A warning whose `text` already names its place, which is at or below `line`.
    pub fn placed(line: usize, text: String) -> Self {
        Self { line, text: Text::Placed(text) }
    }

    /// A warning that the fence on `line` is neither run nor matched.
    pub fn unused_fence(line: usize, help: &str) -> Self {
        Self::new(line, "this fence is read as prose", help)
    }

    /// Downgrades an error in something that may be prose, and so must not stop a review.
    pub fn from_error(problem: Problem) -> Self {
        let line = problem.place.as_ref().map_or(1, |place| place.line);
        Self::new(line, format!("{}, so this is read as prose", problem.message), problem.help)
    }

    /// The warning as the user sees it, starting with `file:line`.
    pub fn render(&self, file: &SourceFile) -> String {
        match &self.text {
            Text::Bare(text) => format!("{}:{}: {text}", file.name, self.line),
            Text::Placed(text) => text.clone(),
        }
    }
}
