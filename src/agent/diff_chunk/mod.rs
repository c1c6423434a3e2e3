//! The part of a file's diff that one request shows.

mod condense;
mod rows;
mod surroundings;

use std::fmt::Write;
use std::sync::Arc;

use super::overflow::Halve;
use super::tools::RepoTools;
use crate::change::{ChangedFile, TextChange};
use crate::domain::{Keyword, LineRange, Scope};
use crate::redact::Redactor;
use crate::text::Lines;
use condense::Shrunk;
use rows::{Row, Rows};
use surroundings::shown_lines;

/// The bytes of source in one chunk. A longer diff is split between lines, never cut.
const MAX_BYTES: usize = 24_000;

/// Rows of one file's diff, with secrets masked.
#[derive(Clone)]
pub struct DiffChunk {
    /// The whole file's change, not masked.
    pub text: Arc<TextChange>,
    masked: Arc<MaskedText>,
    rows: Vec<Row>,
    scope: Scope,
}

/// Both sides of a file as a model may read them. Offsets and lines are those of the real text.
struct MaskedText {
    old: Lines,
    new: Lines,
    /// The words of each `Row::Note`.
    notes: Vec<String>,
}

/// How line numbers are written.
#[derive(Clone, Copy)]
pub enum Numbering {
    /// As they are, for a model.
    Real,
    /// All as 0, for a cache key.
    Zeroed,
}

impl Numbering {
    /// The number to write for `line`.
    pub fn apply(self, line: u32) -> u32 {
        match self {
            Self::Real => line,
            Self::Zeroed => 0,
        }
    }
}

impl DiffChunk {
    /// Splits a file's diff, with its context, into chunks. Each has a row that a finding may be on.
    pub fn split(text: Arc<TextChange>, scope: Scope, redactor: &Redactor) -> Vec<Self> {
        Self::split_without(&Shrunk::default(), text, scope, redactor)
    }

    /// Splits the diff of each file of a change. A row marked `~` stands for lines that cannot change the meaning: new
    /// layout, sorted imports and moved functions. That is not for a rule, which may be about just those.
    pub fn split_condensed(texts: Vec<Arc<TextChange>>, tools: &RepoTools<'_>) -> Vec<Vec<Self>> {
        let (shrunk, redactor) = (condense::shrink(&texts, tools), tools.redactor);
        texts.into_iter().zip(&shrunk).map(|(text, it)| Self::split_without(it, text, Scope::Added, redactor)).collect()
    }

    /// Splits a file's diff, with notes in place of the `shrunk` lines.
    fn split_without(shrunk: &Shrunk, text: Arc<TextChange>, scope: Scope, redactor: &Redactor) -> Vec<Self> {
        let shown = shown_lines(&text, &shrunk.remainder(&text.hunks), scope);
        let all = Self::new(Rows::of(&text, &shown, shrunk), text, scope, redactor);
        let mut chunks = Vec::new();
        let mut start = 0;
        let mut size = 0;
        for (index, &row) in all.rows.iter().enumerate() {
            let length = all.source(row).len() + 8;
            if size > 0 && size + length > MAX_BYTES {
                chunks.push(all.with_rows(&all.rows[start..index]));
                start = index;
                size = 0;
            }
            size += length;
        }
        chunks.push(all.with_rows(&all.rows[start..]));
        chunks.retain(|chunk| chunk.rows.iter().any(|row| chunk.is_in_scope(*row)));
        chunks
    }

    /// All of a file and what the change removes from it, to look for a quote in.
    pub(super) fn whole(text: Arc<TextChange>, redactor: &Redactor) -> Self {
        let shown = vec![true; text.new.count() as usize + 1];
        Self::new(Rows::of(&text, &shown, &Shrunk::default()), text, Scope::File, redactor)
    }

    /// One chunk of all these rows.
    fn new(Rows { rows, notes }: Rows, text: Arc<TextChange>, scope: Scope, redactor: &Redactor) -> Self {
        let masked = MaskedText {
            old: redactor.mask_for_model(&text.old),
            new: redactor.mask_for_model(&text.new),
            notes: notes.iter().map(|note| redactor.mask(&note.words()).into_owned()).collect(),
        };
        Self { rows, text, masked: Arc::new(masked), scope }
    }

    /// The head's text, as a model is shown it.
    pub fn masked_new(&self) -> &Lines {
        &self.masked.new
    }

    /// The base's text, as a model is shown it.
    pub fn masked_old(&self) -> &Lines {
        &self.masked.old
    }

    /// The head's line at which it starts.
    pub fn first_line(&self) -> u32 {
        self.rows
            .first()
            .map_or(0, |(Row::Kept(line) | Row::Added(line) | Row::Removed(_, line) | Row::Note(_, line))| *line)
    }

    /// The rows as text, each with its number and sign, and `...` where lines are left out.
    pub fn render(&self, numbering: Numbering) -> String {
        let mut diff = String::new();
        let mut expected = None;
        for &row in &self.rows {
            let (number, sign, position, next) = match row {
                Row::Kept(line) => (line, ' ', line, line + 1),
                Row::Added(line) => (line, '+', line, line + 1),
                Row::Removed(line, next) => (line, '-', next, next),
                Row::Note(_, line) => (line, '~', line, line),
            };
            if expected.is_some_and(|expected| expected != position) {
                diff.push_str("...\n");
            }
            expected = Some(next);
            let _ = writeln!(diff, "{:>4} {sign} {}", numbering.apply(number), self.source(row));
        }
        diff.pop();
        diff
    }

    /// The lines of the head that it shows.
    pub(super) fn head_lines(&self) -> impl Iterator<Item = u32> {
        self.rows.iter().filter_map(|&row| match row {
            Row::Kept(line) | Row::Added(line) => Some(line),
            Row::Removed(..) | Row::Note(..) => None,
        })
    }

    /// The removed lines that it shows, each with the head's line that follows the gap.
    pub(super) fn removed_lines(&self) -> impl Iterator<Item = (u32, u32)> {
        self.rows.iter().filter_map(|&row| match row {
            Row::Removed(line, next) => Some((line, next)),
            Row::Kept(_) | Row::Added(_) | Row::Note(..) => None,
        })
    }

    /// Whether a finding may be on these lines of the head.
    pub(super) fn are_in_scope(&self, lines: LineRange) -> bool {
        self.scope == Scope::File || self.text.adds_any_of(lines)
    }

    /// Whether a finding may be on this row.
    fn is_in_scope(&self, row: Row) -> bool {
        self.scope == Scope::File || !matches!(row, Row::Kept(_))
    }

    /// The masked text of a row.
    fn source(&self, row: Row) -> &str {
        match row {
            Row::Kept(line) | Row::Added(line) => self.masked.new.line(line),
            Row::Removed(line, _) => self.masked.old.line(line),
            Row::Note(index, _) => &self.masked.notes[index],
        }
    }

    /// A chunk of the same file with other rows.
    fn with_rows(&self, rows: &[Row]) -> Self {
        let masked = Arc::clone(&self.masked);
        Self { text: Arc::clone(&self.text), masked, rows: rows.to_vec(), scope: self.scope }
    }
}

/// Each half gets half of the rows that a finding may be on.
impl Halve for DiffChunk {
    fn halves(&self) -> Option<[Self; 2]> {
        let in_scope: Vec<_> = (0..self.rows.len()).filter(|&index| self.is_in_scope(self.rows[index])).collect();
        if in_scope.len() < 2 {
            return None;
        }
        let (first, second) = self.rows.split_at(in_scope[in_scope.len() / 2]);
        Some([self.with_rows(first), self.with_rows(second)])
    }
}

/// A changed file as a model is told of it: "src/b.rs (renamed from src/a.rs)".
pub fn describe_file(file: &ChangedFile) -> String {
    let earlier = file.old_path.as_ref().map(|old| format!(" from {old}")).unwrap_or_default();
    format!("{} ({}{earlier})", file.path, file.status().word())
}
