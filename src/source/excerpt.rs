//! Cuts out the text at and around a finding, to show it and to recognise it later.

use std::ops::Range;

use crate::domain::{Excerpt, LineRange};
use crate::text::{self, Lines};

/// The most lines that an excerpt shows.
const EXCERPT_LINES: u32 = 8;
/// The bytes of an excerpt kept before the offending text, and from its start on.
pub const EXCERPT_REACH: (usize, usize) = (200, 800);

/// The nearest lines above and below `span` that have a letter or a digit.
pub fn neighbours(text: &Lines, span: &Range<usize>) -> [String; 2] {
    const MAX_DISTANCE: usize = 10;
    let lines = text.lines_of(span);
    let with_words = |line| {
        Some(text::collapse_whitespace(&text::clip(text.line(line), 200)))
            .filter(|line| line.contains(char::is_alphanumeric))
    };
    let above = (1..lines.start).rev().take(MAX_DISTANCE).find_map(with_words);
    let below = (lines.end + 1..=text.count()).take(MAX_DISTANCE).find_map(with_words);
    [above.unwrap_or_default(), below.unwrap_or_default()]
}

/// The bytes of the lines that hold `span`: at most `max_lines`, and cut to `EXCERPT_REACH` where they are very long.
pub fn surroundings(text: &Lines, span: &Range<usize>, max_lines: u32) -> Range<usize> {
    let lines = text.lines_of(span);
    let whole =
        text.span_of(LineRange { start: lines.start, end: lines.end.min(lines.start.saturating_add(max_lines - 1)) });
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
