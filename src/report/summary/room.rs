//! Keeps the parts of a summary within the size of a comment.

use crate::report::rule;

/// The most bytes in a summary. With the ledger's marker it stays inside GitHub's limit for a comment.
pub const MAX_SIZE: usize = 25_000;
/// The most items in each list that is not folded.
pub const MAX_LISTED: usize = 8;

/// The bytes that are left for a part of the summary.
pub struct Room(pub usize);

impl Room {
    /// Uses up `size` bytes, if that many are left. Returns whether they were.
    pub fn take(&mut self, size: usize) -> bool {
        let fits = size <= self.0;
        if fits {
            self.0 -= size;
        }
        fits
    }
}

/// The first items of a collapsed list, and a count of the rest.
pub fn first_that_fit(items: Vec<String>) -> Vec<String> {
    let total = items.len();
    let mut room = Room(MAX_SIZE / 4);
    let mut shown: Vec<_> = items.into_iter().take_while(|item| room.take(item.len())).collect();
    if shown.len() < total {
        shown.push(format!("- … and {} more, which the FINDINGS file lists", total - shown.len()));
    }
    shown
}

/// A collapsed section, unless there are no lines for it.
pub fn folded(label: &str, lines: Vec<String>) -> Option<String> {
    (!lines.is_empty()).then(|| rule::folded(label, &lines.join("\n")))
}
