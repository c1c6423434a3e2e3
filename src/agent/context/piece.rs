//! A piece of code that may be worth showing.

use crate::symbols::FileId;

/// Lines of one file, with why they matter and how much.
pub(super) struct Piece {
    pub file: FileId,
    pub excerpt: Excerpt,
    /// Why it is shown, such as "uses `save`".
    pub reason: String,
    /// About 1 for what a reviewer cannot do without, and near 0 for what merely fills the room.
    pub score: f32,
}

/// The numbers of a piece's lines, in order, in a long form and a short one.
pub(super) struct Excerpt {
    pub whole: Vec<u32>,
    /// A signature or a small window, for when there is no room for the whole.
    pub short: Vec<u32>,
    /// The line in both forms that opens the type around the others, if there is one.
    pub type_line: Option<u32>,
}

impl Excerpt {
    pub fn new(whole: Vec<u32>, short: Vec<u32>) -> Self {
        Self { whole, short, type_line: None }
    }

    /// The line that it is known by.
    pub fn first_line(&self) -> Option<u32> {
        self.short.iter().chain(&self.whole).copied().find(|line| self.type_line != Some(*line))
    }
}

/// What is left of a score for the piece at this position in a list of like ones, the first being 0.
pub(super) fn decay(position: usize) -> f32 {
    1.0 / (1.0 + 0.4 * position as f32)
}
