//! The part of a file's diff that one request shows.

use std::fmt::Write;
use std::ops::Range;
use std::sync::Arc;

use super::overflow::Halve;
use crate::change::{ChangedFile, TextChange};
use crate::domain::{Keyword, LineRange, Scope};
use crate::redact::Redactor;
use crate::syntax::{self, Tree};
use crate::text::Lines;

/// The lines shown on each side of a change that is in no function or class, or in a very long one.
const CONTEXT_LINES: u32 = 10;
/// The most lines of a function or class that is shown whole.
const MAX_DEFINITION_LINES: u32 = 150;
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
}

/// One line of a diff, by its number.
#[derive(Clone, Copy, PartialEq)]
enum Row {
    Kept(u32),
    Added(u32),
    /// A line of the old text, and the head's line that follows the gap.
    Removed(u32, u32),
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
        let all = Self::new(&shown_lines(&text, scope), text, scope, redactor);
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
        Self::new(&vec![true; text.new.count() as usize + 1], text, Scope::File, redactor)
    }

    /// One chunk of every changed row, and of each unchanged line that `shown` marks.
    fn new(shown: &[bool], text: Arc<TextChange>, scope: Scope, redactor: &Redactor) -> Self {
        let masked = MaskedText { old: redactor.mask_for_model(&text.old), new: redactor.mask_for_model(&text.new) };
        Self { rows: rows(&text, shown), text, masked: Arc::new(masked), scope }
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
        self.rows.first().map_or(0, |(Row::Kept(line) | Row::Added(line) | Row::Removed(_, line))| *line)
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
            Row::Removed(..) => None,
        })
    }

    /// The removed lines that it shows, each with the head's line that follows the gap.
    pub(super) fn removed_lines(&self) -> impl Iterator<Item = (u32, u32)> {
        self.rows.iter().filter_map(|&row| match row {
            Row::Removed(line, next) => Some((line, next)),
            Row::Kept(_) | Row::Added(_) => None,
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

/// For each line of the head, whether it is shown: each change within the function or class that holds it.
fn shown_lines(text: &TextChange, scope: Scope) -> Vec<bool> {
    let last = text.new.count();
    let mut shown = vec![scope == Scope::File; last as usize + 1];
    let tree = syntax::language_of(&text.path).and_then(|language| Tree::parse(text.new.as_str(), language).ok());
    let mut show = |start: u32, end: u32| {
        for line in start..=end.min(last) {
            shown[line as usize] = true;
        }
    };
    for hunk in &text.hunks {
        // A removal belongs to the line above it.
        let start = if hunk.added == 0 { hunk.new_start.saturating_sub(1).max(1) } else { hunk.new_start };
        let end = start + hunk.added.saturating_sub(1);
        let definitions = match &tree {
            Some(tree) => definitions_around(tree, &text.new, LineRange { start, end }),
            None => Vec::new(),
        };
        for definition in &definitions {
            show(definition.start, definition.start);
        }
        match definitions.last().filter(|lines| lines.end - lines.start < MAX_DEFINITION_LINES) {
            Some(lines) => show(lines.start.min(start.saturating_sub(3)), lines.end.max(end + 3)),
            None => show(start.saturating_sub(CONTEXT_LINES), end + CONTEXT_LINES),
        }
    }
    shown
}

/// The lines of each definition that holds the `changed` lines, the innermost last.
fn definitions_around(tree: &Tree, source: &Lines, changed: LineRange) -> Vec<LineRange> {
    let span = source.span_of(changed);
    let changed_text = source.get(changed);
    let code = span.end - changed_text.trim_start().len()..span.start + changed_text.trim_end().len();
    let around = tree.definitions_around(&code).into_iter().map(|span| source.lines_of(&span));
    // A definition that the change is the whole of says nothing of its surroundings.
    around.filter(|lines| lines.end - lines.start > changed.end - changed.start).collect()
}

/// Every changed row, and each unchanged line that `shown` marks.
fn rows(text: &TextChange, shown: &[bool]) -> Vec<Row> {
    let kept = |lines: Range<u32>| lines.filter(|&line| shown.get(line as usize) == Some(&true)).map(Row::Kept);
    let mut rows = Vec::new();
    let mut next = 1;
    for hunk in &text.hunks {
        rows.extend(kept(next..hunk.new_start));
        rows.extend((hunk.old_start..hunk.old_start + hunk.removed).map(|line| Row::Removed(line, hunk.new_start)));
        next = hunk.new_start + hunk.added;
        rows.extend((hunk.new_start..next).map(Row::Added));
    }
    rows.extend(kept(next..text.new.count() + 1));
    rows
}
