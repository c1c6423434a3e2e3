//! The one error type, and the files that an error can point into.

use std::fmt;
use std::ops::Range;

/// A result whose error is a `Problem` unless another is named.
pub type Result<T, E = Problem> = std::result::Result<T, E>;

/// Why a run could not finish: what is wrong, where, and what to do about it.
#[derive(Clone, Debug)]
pub struct Problem {
    pub message: String,
    pub help: String,
    pub place: Option<Box<Place>>,
}

/// The line of a file that a problem points at.
#[derive(Clone, Debug)]
pub struct Place {
    pub file: String,
    pub line: usize,
    pub text: String,
    /// The bytes of `text` to underline.
    pub span: Range<usize>,
}

impl Problem {
    pub fn new(message: impl Into<String>, help: impl Into<String>) -> Self {
        Self { message: message.into(), help: help.into(), place: None }
    }

    /// The place and the fault, for where there is room for one line only.
    pub fn headline(&self) -> String {
        match &self.place {
            Some(place) => format!("{}:{}: {}", place.file, place.line, self.message),
            None => self.message.clone(),
        }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}; {}", self.headline(), self.help)
    }
}

/// A file that a user wrote, kept so that a problem can point into it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SourceFile {
    pub name: String,
    pub text: String,
}

impl SourceFile {
    /// The line that holds this byte, counted from 1.
    pub fn line_at(&self, offset: usize) -> usize {
        self.text.bytes().take(offset).filter(|byte| *byte == b'\n').count() + 1
    }

    /// The first line below `after` that contains `text`, or else the line just below `after`.
    pub fn line_holding(&self, text: &str, after: usize) -> usize {
        after + 1 + self.text.lines().skip(after).position(|line| line.contains(text)).unwrap_or(0)
    }

    /// A problem that points at `culprit` on a line counted from 1, or at the whole line if it is not there.
    pub fn problem(&self, line: usize, culprit: &str, message: impl Into<String>, help: impl Into<String>) -> Problem {
        let text = self.text.lines().nth(line.saturating_sub(1)).unwrap_or_default();
        let culprit = if culprit.is_empty() || !text.contains(culprit) { text.trim() } else { culprit };
        let start = text.find(culprit).unwrap_or(0);
        let span = start..start + culprit.len();
        let place = Place { file: self.name.clone(), line, text: text.to_owned(), span };
        Problem { place: Some(Box::new(place)), ..Problem::new(message, help) }
    }
}
