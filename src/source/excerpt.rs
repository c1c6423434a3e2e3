//! Cuts out the text at and around a finding, to show it and to know it again.

use std::ops::Range;

use crate::domain::{Excerpt, LineRange};
use crate::text::{self, Lines};

/// The most lines that an excerpt shows.
const EXCERPT_LINES: u32 = 8;
/// The bytes of an excerpt kept before the offending text, and from its start on.
pub const EXCERPT_REACH: (usize, usize) = (200, 800);

/// The nearest lines above and below that say something: not blank, and more than a brace.
pub fn neighbours(text: &Lines, span: &Range<usize>) -> [String; 2] {
    const REACH: usize = 10;
    let lines = text.lines_of(span);
    let telling = |line| {
        Some(text::squeeze(&text::clip(text.line(line), 200))).filter(|line| line.contains(char::is_alphanumeric))
    };
    let above = (1..lines.start).rev().take(REACH).find_map(telling);
    let below = (lines.end + 1..=text.count()).take(REACH).find_map(telling);
    [above.unwrap_or_default(), below.unwrap_or_default()]
}

/// The lines around `span`, cut where they are so long that no person wrote them.
pub fn surroundings(text: &Lines, span: &Range<usize>, most_lines: u32) -> Range<usize> {
    let lines = text.lines_of(span);
    let whole =
        text.span_of(LineRange { start: lines.start, end: lines.end.min(lines.start.saturating_add(most_lines - 1)) });
    let start = text.as_str().ceil_char_boundary(whole.start.max(span.start.saturating_sub(EXCERPT_REACH.0)));
    let end = text.as_str().floor_char_boundary(whole.end.min(span.start + EXCERPT_REACH.1));
    start.min(end)..end
}

/// The source to show for a finding on `span`. `text` has been masked.
pub fn excerpt(text: &Lines, span: &Range<usize>) -> Excerpt {
    let kept = surroundings(text, span, EXCERPT_LINES);
    let within = |offset: usize| offset.clamp(kept.start, kept.end) - kept.start;
    Excerpt { text: text.as_str()[kept.clone()].to_owned(), start: within(span.start), end: within(span.end) }
}
