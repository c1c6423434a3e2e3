//! How much context a diff gets.

use crate::agent::diff_chunk::{DiffChunk, Numbering};
use crate::domain::LineRange;

/// The size that a prompt aims at, in hundredths of the plain diff's.
const PROMPT_PERCENT: usize = 290;
/// The bytes of context that even the smallest change may have.
const FLOOR: usize = 5000;
/// The unchanged lines that a plain diff has on each side of a change.
const PLAIN_CONTEXT_LINES: u32 = 3;
/// The bytes of a file's header in a plain diff, its names aside.
const PLAIN_HEADER_BYTES: usize = 90;

/// The bytes of context for these chunks, in a prompt that has `other_bytes` besides them. At most `limit`.
///
/// Line numbers play no part, so that code which only moves gets the same context.
pub fn budget_for(chunks: &[&DiffChunk], other_bytes: usize, limit: usize) -> usize {
    let plain: usize = chunks.iter().map(|chunk| plain_bytes(chunk)).sum();
    let shown: usize = chunks.iter().map(|chunk| chunk.render(Numbering::Zeroed).len()).sum();
    (plain * PROMPT_PERCENT / 100).saturating_sub(shown + other_bytes).max(FLOOR).min(limit)
}

/// About how many bytes `git diff` would take for a chunk.
fn plain_bytes(chunk: &DiffChunk) -> usize {
    let text = &chunk.text;
    let is_near_change = |&line: &u32| {
        let near = LineRange { start: line.saturating_sub(PLAIN_CONTEXT_LINES), end: line + PLAIN_CONTEXT_LINES };
        let next = text.hunks.partition_point(|hunk| hunk.new_start + hunk.added <= near.start);
        text.hunks.get(next).is_some_and(|hunk| hunk.new_start <= near.end)
    };
    let head = chunk.head_lines().filter(is_near_change).map(|line| text.new.line(line));
    let removed = chunk.removed_lines().map(|(line, _)| text.old.line(line));
    PLAIN_HEADER_BYTES + 4 * text.path.len() + head.chain(removed).map(|line| line.len() + 2).sum::<usize>()
}
