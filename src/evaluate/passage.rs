//! The part of a file's diff that one request shows, and the search for a quote in it.

use std::fmt::Write;
use std::ops::Range;
use std::sync::Arc;

use crate::change::{ChangedFile, TextChange};
use crate::domain::{Keyword, LineRange, Scope};
use crate::redact::Redactor;
use crate::syntax::{self, Tree};
use crate::text::Lines;

/// Lines shown on each side of a change that is in no function or class, or in a very long one.
const CONTEXT: u32 = 10;
const LONGEST_DEFINITION: u32 = 150;
/// Bytes of source in one request. A longer diff is split between lines, never cut.
const SIZE: usize = 24_000;

#[derive(Clone)]
pub struct DiffChunk {
    pub text: Arc<TextChange>,
    /// The old and the new text, with secrets masked.
    masked: Arc<(Lines, Lines)>,
    rows: Vec<Row>,
    scope: Scope,
}

#[derive(Clone, Copy, PartialEq)]
enum Row {
    Kept(u32),
    Added(u32),
    /// A line of the old text, and the head's line that follows the gap.
    Removed(u32, u32),
}

pub enum Quoted {
    Head(Range<usize>),
    Removed { lines: String, next_line: u32 },
}

impl DiffChunk {
    pub fn split(text: Arc<TextChange>, scope: Scope, redactor: &Redactor) -> Vec<Self> {
        let masked = Arc::new((redactor.mask_for_model(&text.old), redactor.mask_for_model(&text.new)));
        let empty = || Self { text: Arc::clone(&text), masked: Arc::clone(&masked), rows: Vec::new(), scope };
        let mut passages = vec![empty()];
        let mut size = 0;
        for row in rows(&text, &shown_lines(&text, scope)) {
            let length = passages[0].source(row).len() + 8;
            if size > 0 && size + length > SIZE {
                passages.push(empty());
                size = 0;
            }
            size += length;
            passages.last_mut().into_iter().for_each(|passage| passage.rows.push(row));
        }
        passages.retain(|passage| passage.rows.iter().any(|row| passage.counts(*row)));
        passages
    }

    /// All of a file and what the change removes from it, to look for a quote in.
    pub fn whole(text: Arc<TextChange>, redactor: &Redactor) -> Self {
        let masked = Arc::new((redactor.mask_for_model(&text.old), redactor.mask_for_model(&text.new)));
        Self { rows: rows(&text, &vec![true; text.new.count() as usize + 1]), text, masked, scope: Scope::File }
    }

    /// Whether a finding may be on this row.
    fn counts(&self, row: Row) -> bool {
        self.scope == Scope::File || !matches!(row, Row::Kept(_))
    }

    fn source(&self, row: Row) -> &str {
        match row {
            Row::Kept(line) | Row::Added(line) => self.masked.1.line(line),
            Row::Removed(line, _) => self.masked.0.line(line),
        }
    }

    /// Two passages that show the same changed rows, unless there is only one.
    pub fn halves(&self) -> Option<[Self; 2]> {
        let counting: Vec<_> = (0..self.rows.len()).filter(|&index| self.counts(self.rows[index])).collect();
        let (first, second) = self.rows.split_at(*counting.get(counting.len() / 2).filter(|_| counting.len() > 1)?);
        Some([first, second].map(|rows| Self {
            text: Arc::clone(&self.text),
            masked: Arc::clone(&self.masked),
            rows: rows.to_vec(),
            scope: self.scope,
        }))
    }

    /// Lines of the head, as a model is shown them.
    pub fn masked_lines(&self, lines: LineRange) -> &str {
        self.masked.1.get(lines)
    }

    /// The same for lines of the base.
    pub fn masked_old_lines(&self, lines: LineRange) -> &str {
        self.masked.0.get(lines)
    }

    pub fn first_line(&self) -> u32 {
        self.rows.first().map_or(0, |(Row::Kept(line) | Row::Added(line) | Row::Removed(_, line))| *line)
    }

    pub fn render(&self, numbered: bool) -> String {
        let mut diff = String::new();
        let mut expected = None;
        for &row in &self.rows {
            let (number, sign, position, next) = match row {
                Row::Kept(line) => (line, ' ', line, line + 1),
                Row::Added(line) => (line, '+', line, line + 1),
                Row::Removed(line, next) => (line, '-', next, next),
            };
            if expected.replace(next).is_some_and(|expected| expected != position) {
                diff.push_str("...\n");
            }
            let _ = writeln!(diff, "{:>4} {sign} {}", if numbered { number } else { 0 }, self.source(row));
        }
        diff.pop();
        diff
    }

    /// Finds `quote` whatever its white space, nearest to the line that the model gave.
    pub fn find(&self, quote: &str, near: u32) -> Option<Quoted> {
        // Some models copy the row's number and sign along with its text.
        let bare: Vec<_> = quote.lines().map(without_gutter).collect();
        self.find_exactly(quote, near).or_else(|| self.find_exactly(&bare.join("\n"), near))
    }

    /// The lines of each place in the head that `find` may give.
    pub fn copies(&self, quote: &str) -> Vec<LineRange> {
        let spans = Some(self.in_head(quote)).filter(|spans| !spans.is_empty());
        let bare = || self.in_head(&quote.lines().map(without_gutter).collect::<Vec<_>>().join("\n"));
        spans.unwrap_or_else(bare).iter().map(|span| self.masked.1.lines_of(span)).collect()
    }

    fn in_head(&self, quote: &str) -> Vec<Range<usize>> {
        let in_head = self.rows.iter().filter_map(|&row| match row {
            Row::Kept(line) | Row::Added(line) => Some(line),
            Row::Removed(..) => None,
        });
        let new = &self.masked.1;
        let counts = |span: &Range<usize>| self.scope == Scope::File || self.text.adds_any_of(new.lines_of(span));
        occurrences(new, in_head, quote).into_iter().filter(counts).collect()
    }

    fn find_exactly(&self, quote: &str, near: u32) -> Option<Quoted> {
        let (old, new) = &*self.masked;
        let distance = |text: &Lines, span: &Range<usize>| text.line_at(span.start).abs_diff(near);
        if let Some(span) = self.in_head(quote).into_iter().min_by_key(|span| distance(new, span)) {
            let whole = self.text.new.as_str();
            return Some(Quoted::Head(whole.floor_char_boundary(span.start)..whole.ceil_char_boundary(span.end)));
        }
        let removed = || {
            self.rows
                .iter()
                .filter_map(|&row| if let Row::Removed(line, next) = row { Some((line, next)) } else { None })
        };
        let span = occurrences(old, removed().map(|(line, _)| line), quote)
            .into_iter()
            .min_by_key(|span| distance(old, span))?;
        let lines = old.lines_of(&span);
        let (_, next_line) = removed().find(|(line, _)| *line == lines.start)?;
        Some(Quoted::Removed { lines: old.get(lines).to_owned(), next_line })
    }
}

/// "src/b.rs (renamed from src/a.rs)".
pub fn describe_file(file: &ChangedFile) -> String {
    let earlier = file.old_path.as_ref().map(|old| format!(" from {old}")).unwrap_or_default();
    format!("{} ({}{earlier})", file.path, file.status().word())
}

/// For each line of the head, whether it is shown: each change within the function or class that holds it.
fn shown_lines(text: &TextChange, scope: Scope) -> Vec<bool> {
    let last = text.new.count();
    let mut shown = vec![scope == Scope::File; last as usize + 1];
    let tree = syntax::language_of(&text.path).and_then(|language| Tree::parse(text.new.as_str(), language).ok());
    let mut show = |start: u32, end: u32| (start..=end.min(last)).for_each(|line| shown[line as usize] = true);
    for hunk in &text.hunks {
        // A removal belongs to the line above it.
        let start = if hunk.added == 0 { hunk.new_start.saturating_sub(1).max(1) } else { hunk.new_start };
        let end = start + hunk.added.saturating_sub(1);
        let (span, source) = (text.new.span_of(LineRange { start, end }), text.new.get(LineRange { start, end }));
        let code = span.end - source.trim_start().len()..span.start + source.trim_end().len();
        let around = tree.iter().flat_map(|tree| tree.definitions_around(&code)).map(|span| text.new.lines_of(&span));
        // A definition that the change is the whole of says nothing of its surroundings.
        let around: Vec<_> = around.filter(|lines| lines.end - lines.start > end - start).collect();
        around.iter().for_each(|lines| show(lines.start, lines.start));
        match around.last().filter(|lines| lines.end - lines.start < LONGEST_DEFINITION) {
            Some(lines) => show(lines.start.min(start.saturating_sub(3)), lines.end.max(end + 3)),
            None => show(start.saturating_sub(CONTEXT), end + CONTEXT),
        }
    }
    shown
}

fn rows(text: &TextChange, shown: &[bool]) -> Vec<Row> {
    let kept = |lines: Range<u32>| lines.filter(|&line| shown.get(line as usize) == Some(&true)).map(Row::Kept);
    let (mut rows, mut next) = (Vec::new(), 1);
    for hunk in &text.hunks {
        rows.extend(kept(next..hunk.new_start));
        rows.extend((hunk.old_start..hunk.old_start + hunk.removed).map(|line| Row::Removed(line, hunk.new_start)));
        next = hunk.new_start + hunk.added;
        rows.extend((hunk.new_start..next).map(Row::Added));
    }
    rows.extend(kept(next..text.new.count() + 1));
    rows
}

/// Where `quote` stands within runs of consecutive `lines`, white space aside.
fn occurrences(text: &Lines, lines: impl Iterator<Item = u32>, quote: &str) -> Vec<Range<usize>> {
    let needle: String = quote.split_whitespace().collect();
    if needle.is_empty() {
        return Vec::new();
    }
    let (mut haystack, mut offsets, mut previous) = (String::new(), Vec::new(), 0);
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

fn without_gutter(row: &str) -> &str {
    let after_number = row.trim_start().trim_start_matches(|character: char| character.is_ascii_digit()).trim_start();
    after_number.strip_prefix(['+', '-']).unwrap_or(after_number)
}
