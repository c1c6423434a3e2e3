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
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Excerpt {
    pub whole: Vec<u32>,
    /// A signature or a small window, for when there is no room for the whole.
    pub short: Vec<u32>,
}

/// What is left of a score for the piece at this position in a list of like ones, the first being 0.
pub(super) fn decay(position: usize) -> f32 {
    1.0 / (1.0 + 0.4 * position as f32)
}
