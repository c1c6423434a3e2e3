//! A part of a file that looks meant for Tiercel, and is not used as it stands.

use crate::domain::{Problem, SourceFile};

pub(super) struct Warning {
    pub line: usize,
    text: Text,
}

enum Text {
    /// What is wrong and the remedy.
    Bare(String),
    /// The same, behind a file and a line.
    Placed(String),
}

impl Warning {
    pub fn new(line: usize, message: impl Into<String>, help: impl Into<String>) -> Self {
        Self { line, text: Text::Bare(format!("{}; {}", message.into(), help.into())) }
    }

    /// One that names its own place, at or below `line`.
    pub fn placed(line: usize, text: String) -> Self {
        Self { line, text: Text::Placed(text) }
    }

    /// For a fault in something that may be prose, and so must not stop a review.
    pub fn instead_of(problem: Problem) -> Self {
        let line = problem.place.as_ref().map_or(1, |place| place.line);
        Self::new(line, format!("{}, so this is read as prose", problem.message), problem.help)
    }

    pub fn shown(&self, file: &SourceFile) -> String {
        match &self.text {
            Text::Bare(text) => format!("{}:{}: {text}", file.name, self.line),
            Text::Placed(text) => text.clone(),
        }
    }
}
