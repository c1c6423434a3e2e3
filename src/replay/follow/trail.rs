//! One finding while it is followed, and where an edit of its file takes its lines.

use crate::change::{Hunk, Oid, TextChange};
use crate::domain::LineRange;
use crate::replay::record::{CheckRecord, Fate};

/// Some lines of a file.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Position {
    pub path: String,
    pub lines: LineRange,
}

/// A finding that is still there.
pub(super) struct Trail {
    /// The index of its check's record.
    pub check: usize,
    /// The index of its commit among that record's hits.
    pub hit: usize,
    finding: usize,
    pub at: Position,
}

impl Trail {
    /// One for each of a record's findings that has lines of its own, with the commit that raised it.
    pub fn all_of(check: usize, record: &CheckRecord) -> impl Iterator<Item = (Oid, Self)> {
        record.hits.iter().enumerate().flat_map(move |(hit, found)| {
            found.findings.iter().enumerate().filter_map(move |(finding, it)| {
                let at = Position { path: it.path.clone()?, lines: it.lines().filter(|_| !it.is_about_removal)? };
                Some((found.commit.commit, Self { check, hit, finding, at }))
            })
        })
    }

    /// Writes its fate into the records.
    pub fn end(self, records: &mut [CheckRecord], fate: Fate, commit: Option<Oid>) {
        let finding = &mut records[self.check].hits[self.hit].findings[self.finding];
        (finding.fate, finding.gone_in) = (fate, commit.map(|commit| commit.to_string()));
    }

    /// Whether a change removes one of its lines, or adds any between them.
    pub fn is_touched_by(&self, text: &TextChange) -> bool {
        self.hunks_in(text).next().is_some()
    }

    /// The hunks that touch it.
    pub fn hunks_in<'t>(&self, text: &'t TextChange) -> impl Iterator<Item = &'t Hunk> + use<'t> {
        let LineRange { start, end } = self.at.lines;
        let first = text.hunks.partition_point(|hunk| hunk.old_start + hunk.removed <= start);
        text.hunks[first..].iter().take_while(move |hunk| hunk.old_start <= end)
    }

    /// The new lines that stand where it stood. They end before they start if all are gone.
    pub fn region_in(&self, text: &TextChange) -> LineRange {
        let in_head = |line: u32| match text.hunks[..text.hunks.partition_point(|it| it.old_start <= line)].last() {
            Some(hunk) if line < hunk.old_start + hunk.removed => hunk.added_range(),
            Some(hunk) => {
                let same = hunk.new_start + hunk.added + (line - hunk.old_start - hunk.removed);
                same..same + 1
            }
            None => line..line + 1,
        };
        LineRange { start: in_head(self.at.lines.start).start, end: in_head(self.at.lines.end).end - 1 }
    }
}
