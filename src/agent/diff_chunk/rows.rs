//! Lays a file's diff out in rows, with a note in place of the lines that are left out.

use std::ops::Range;

use super::condense::{Reason, Shrunk};
use crate::change::TextChange;

/// One line of a diff, by its number.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Row {
    Kept(u32),
    Added(u32),
    /// A line of the old text, and the head's line that follows the gap.
    Removed(u32, u32),
    /// A note's place in the file's list, and the head's line at which it stands.
    Note(usize, u32),
}

/// All rows of a file.
#[derive(Default)]
pub(super) struct Rows {
    pub rows: Vec<Row>,
    pub notes: Vec<Note>,
}

/// What stands for some changed lines.
pub(super) struct Note {
    reason: Reason,
    /// From the first to the last line that it stands for, on the base and on the head.
    removed: Range<u32>,
    added: Range<u32>,
}

impl Rows {
    /// Every changed row that is not `shrunk`, and each unchanged line that `shown` marks.
    pub fn of(text: &TextChange, shown: &[bool], shrunk: &Shrunk) -> Self {
        let is_shown = |line: &u32| shown.get(*line as usize) == Some(&true);
        let mut all = Self::default();
        let mut next = 1;
        for hunk in &text.hunks {
            all.rows.extend((next..hunk.new_start).filter(is_shown).map(Row::Kept));
            for line in hunk.removed_range() {
                match shrunk.removed.get(&line) {
                    Some(reason) => include(&mut all.note(reason, hunk.new_start).removed, line),
                    None => all.rows.push(Row::Removed(line, hunk.new_start)),
                }
            }
            for line in hunk.added_range() {
                let Some(reason) = shrunk.added.get(&line) else {
                    all.rows.push(Row::Added(line));
                    continue;
                };
                include(&mut all.note(reason, line).added, line);
                // The code around a real change is needed, whatever has happened to its layout.
                if *reason == Reason::Layout && is_shown(&line) {
                    all.rows.push(Row::Kept(line));
                }
            }
            next = hunk.added_range().end;
        }
        all.rows.extend((next..text.new.count() + 1).filter(is_shown).map(Row::Kept));
        all
    }

    /// The last note, if it has this reason and no changed row has come since. Otherwise a new one, at `line`.
    fn note(&mut self, reason: &Reason, line: u32) -> &mut Note {
        let last_change = self.rows.iter().rfind(|row| !matches!(row, Row::Kept(_)));
        let index = match last_change {
            Some(Row::Note(index, _)) if self.notes[*index].reason == *reason => *index,
            _ => {
                self.rows.push(Row::Note(self.notes.len(), line));
                self.notes.push(Note { reason: reason.clone(), removed: 0..0, added: 0..0 });
                self.notes.len() - 1
            }
        };
        &mut self.notes[index]
    }
}

impl Note {
    /// What has happened, and where: "(lines 3-9: only white space changes…)".
    pub fn words(&self) -> String {
        let (side, lines) = if self.added.is_empty() { ("the base's ", &self.removed) } else { ("", &self.added) };
        let place = match lines.len() {
            1 => format!("line {}", lines.start),
            _ => format!("lines {}-{}", lines.start, lines.end - 1),
        };
        format!("({side}{place}: {})", self.reason.describe())
    }
}

/// Makes `lines` reach as far as `line`.
fn include(lines: &mut Range<u32>, line: u32) {
    *lines = if lines.start == lines.end { line } else { lines.start }..line + 1;
}
