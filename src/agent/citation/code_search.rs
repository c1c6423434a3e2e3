//! Finds a quote in a diff, whatever its white space.

use std::ops::Range;

use super::Searchable;
use crate::agent::diff_chunk::DiffChunk;
use crate::domain::LineRange;
use crate::text::Lines;

/// Where a quote stands in a diff.
pub enum Quoted {
    /// Bytes of the head.
    Head(Range<usize>),
    /// In removed text: its whole lines, masked, and the head's line that follows the gap.
    Removed { lines: String, next_line: u32 },
}

impl Searchable for DiffChunk {
    type Position = Quoted;

    fn find(&self, quote: &str, near: u32) -> Option<Quoted> {
        let find = |quote: &str| find_in_head(self, quote, near).or_else(|| find_in_removed(self, quote, near));
        find(quote).or_else(|| find(&without_gutters(quote)))
    }
}

/// The lines of each place in the head that `find` may give for `quote`.
pub(super) fn copies(chunk: &DiffChunk, quote: &str) -> Vec<LineRange> {
    let mut spans = spans_in_head(chunk, quote);
    if spans.is_empty() {
        spans = spans_in_head(chunk, &without_gutters(quote));
    }
    spans.iter().map(|span| chunk.masked_new().lines_of(span)).collect()
}

/// The copy of `quote` in the head that is nearest to the line `near`.
fn find_in_head(chunk: &DiffChunk, quote: &str, near: u32) -> Option<Quoted> {
    let span = nearest(spans_in_head(chunk, quote), chunk.masked_new(), near)?;
    // A mask is a `*` for each byte, so a span in it may end inside a character of the real text.
    let real = chunk.text.new.as_str();
    Some(Quoted::Head(real.floor_char_boundary(span.start)..real.ceil_char_boundary(span.end)))
}

/// The copy of `quote` among the removed lines that is nearest to the line `near`.
fn find_in_removed(chunk: &DiffChunk, quote: &str, near: u32) -> Option<Quoted> {
    let old = chunk.masked_old();
    let span = nearest(occurrences(old, chunk.removed_lines().map(|(line, _)| line), quote), old, near)?;
    let lines = old.lines_of(&span);
    let (_, next_line) = chunk.removed_lines().find(|(line, _)| *line == lines.start)?;
    Some(Quoted::Removed { lines: old.get(lines).to_owned(), next_line })
}

/// Each copy of `quote` on lines of the head that a finding may be on.
fn spans_in_head(chunk: &DiffChunk, quote: &str) -> Vec<Range<usize>> {
    let new = chunk.masked_new();
    let mut spans = occurrences(new, chunk.head_lines(), quote);
    spans.retain(|span| chunk.are_in_scope(new.lines_of(span)));
    spans
}

/// The span that starts nearest to the line `near`.
fn nearest(spans: Vec<Range<usize>>, text: &Lines, near: u32) -> Option<Range<usize>> {
    spans.into_iter().min_by_key(|span| text.line_at(span.start).abs_diff(near))
}

/// Where `quote` stands within runs of consecutive `lines`, white space aside.
fn occurrences(text: &Lines, lines: impl Iterator<Item = u32>, quote: &str) -> Vec<Range<usize>> {
    let needle: String = quote.split_whitespace().collect();
    if needle.is_empty() {
        return Vec::new();
    }
    let mut haystack = String::new();
    // For each byte of the haystack, its offset in the text.
    let mut offsets = Vec::new();
    let mut previous = 0;
    for line in lines {
        let start = text.span_of(LineRange::single(line)).start;
        if line != previous + 1 {
            // No quote can cross this, since a needle has no white space.
            haystack.push('\n');
            offsets.push(start);
        }
        previous = line;
        for (offset, character) in text.line(line).char_indices().filter(|(_, character)| !character.is_whitespace()) {
            haystack.push(character);
            offsets.extend(start + offset..start + offset + character.len_utf8());
        }
    }
    haystack.match_indices(&needle).map(|(at, _)| offsets[at]..offsets[at + needle.len() - 1] + 1).collect()
}

/// The quote without each row's number and sign, which some models copy along with its text.
fn without_gutters(quote: &str) -> String {
    let rows = quote.lines().map(|row| {
        let after_number = row.trim_start().trim_start_matches(|it: char| it.is_ascii_digit()).trim_start();
        after_number.strip_prefix(['+', '-']).unwrap_or(after_number)
    });
    rows.collect::<Vec<_>>().join("\n")
}
