//! Where in the reviewed head a finding is.

use serde::{Deserialize, Serialize};

/// The place of a finding. Paths start at the repository's root.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Location {
    /// The change as a whole.
    #[default]
    Nowhere,
    File(String),
    Lines(String, LineRange),
}

impl Location {
    /// Reads the separate fields of a stored format. A line without a path, or an end without a start, is ignored.
    pub fn from_parts(path: Option<String>, line: Option<u32>, end_line: Option<u32>) -> Self {
        match (path, line) {
            (None, _) => Self::Nowhere,
            (Some(path), None) => Self::File(path),
            (Some(path), Some(start)) => Self::Lines(path, LineRange { start, end: end_line.unwrap_or(start) }),
        }
    }

    /// `path:line`, or as much of it as is known.
    pub fn label(&self) -> Option<String> {
        match self {
            Self::Nowhere => None,
            Self::File(path) => Some(path.clone()),
            Self::Lines(path, lines) => Some(format!("{path}:{}", lines.start)),
        }
    }

    /// The file's path, to change when the file is renamed.
    pub fn path_mut(&mut self) -> Option<&mut String> {
        match self {
            Self::Nowhere => None,
            Self::File(path) | Self::Lines(path, _) => Some(path),
        }
    }
}

/// A range of lines, counted from 1, with both ends included.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct LineRange {
    pub start: u32,
    pub end: u32,
}

impl LineRange {
    /// The range of one line.
    pub fn single(line: u32) -> Self {
        Self { start: line, end: line }
    }

    /// The lines that both ranges hold, if there are any.
    pub fn intersection(self, other: Self) -> Option<Self> {
        let start = self.start.max(other.start);
        let end = self.end.min(other.end);
        (start <= end).then_some(Self { start, end })
    }
}
