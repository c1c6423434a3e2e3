//! Decides whether a `tiercel-ignore: ID reason` comment, on a finding's line or the line above, covers that finding.

mod directive;
mod line_index;
mod merge;
pub(super) mod mistakes;
mod notebook;

use std::collections::HashMap;
use std::ops::Range;

use directive::{Comment, comment_for};
use line_index::LineIndex;
pub(super) use merge::{CommentInMerge, in_merge};

use super::statement;
use crate::change::{Change, Content, TextChange};
use crate::checks::Check;
use crate::domain::{CheckId, Ignore, Kind, LineRange};
use crate::text::Lines;

/// What the ignore comment over a finding amounts to.
#[derive(Clone)]
pub(super) enum CommentStatus {
    Valid(Ignore),
    /// The comment on this line gives no reason, and so has no effect.
    WithoutReason(u32),
    /// The comment on this line is the base's, and the finding is not.
    ForOtherCode(u32),
}

/// All that the comment for a finding depends on.
#[derive(PartialEq)]
struct Question {
    check: CheckId,
    path: String,
    lines: LineRange,
    /// Where in a notebook's line the finding starts, since that line may hold several of code.
    offset: Option<usize>,
    is_new: bool,
}

/// Finds ignore comments, and holds each against what it stood on in the base.
pub(super) struct IgnoreComments<'a> {
    change: &'a Change<'a>,
    largest_file: usize,
    /// The base's and the head's lines of each changed file that has had one.
    indexes: HashMap<String, [LineIndex; 2]>,
    /// The latest answer, since a minified line may hold thousands of findings.
    latest: Option<(Question, Option<CommentStatus>)>,
}

impl<'a> IgnoreComments<'a> {
    pub fn new(change: &'a Change<'a>, largest_file: usize) -> Self {
        Self { change, largest_file, indexes: HashMap::new(), latest: None }
    }

    /// Finds the comment for a finding on `span`. `masked` is the head's text with its secrets masked, and `is_new`
    /// says that the base lacks the finding.
    pub fn find(
        &mut self,
        check: &Check,
        text: &TextChange,
        masked: &Lines,
        span: &Range<usize>,
        is_new: bool,
    ) -> Option<CommentStatus> {
        let lines = text.new.lines_of(span);
        let offset = notebook::is_one(&text.path).then_some(span.start);
        let question = Question { check: check.id.clone(), path: text.path.clone(), lines, offset, is_new };
        let status = match self.latest.take() {
            Some((asked, status)) if asked == question => status,
            _ => self.look_up(check, text, masked, span.start, &question),
        };
        self.latest.insert((question, status)).1.clone()
    }

    /// Reads the comment for a finding that starts at the byte `at`.
    fn look_up(
        &mut self,
        check: &Check,
        text: &TextChange,
        masked: &Lines,
        at: usize,
        &Question { lines, is_new, .. }: &Question,
    ) -> Option<CommentStatus> {
        let Comment { line, reason } =
            ast_grep_comment(check, text, lines.start).or_else(|| comment_for(check, &text.path, masked, at))?;
        if reason.is_empty() {
            return Some(CommentStatus::WithoutReason(line));
        }
        // A comment from the base holds only while the code that it stands over is as it was there.
        let end = if check.kind() == Kind::Judgment { lines.end } else { statement::whole(&text.new, lines).end };
        let covered = LineRange { start: line, end };
        let next_hunk = text.hunks.get(text.hunks.partition_point(|hunk| hunk.new_start <= lines.start));
        let loses_a_line = next_hunk.is_some_and(|hunk| hunk.new_start <= end);
        let is_as_in_base = !(text.adds_any_of(covered) || loses_a_line) || self.has_only_moved(text, covered);
        let added = !is_as_in_base && text.adds_any_of(LineRange::single(line));
        Some(if added || (is_as_in_base && !is_new) {
            CommentStatus::Valid(Ignore { reason, added })
        } else {
            CommentStatus::ForOtherCode(line)
        })
    }

    /// Whether the base has these lines, indentation aside, as often as the head does.
    fn has_only_moved(&mut self, text: &TextChange, lines: LineRange) -> bool {
        let read = || match self.change.file(&text.path).map(|file| self.change.content(file, self.largest_file)) {
            Some(Ok(Content::Text(whole))) => whole.old,
            _ => Lines::default(),
        };
        let index = || [LineIndex::of(&read()), LineIndex::of(&text.new)];
        let [old, new] = self.indexes.entry(text.path.clone()).or_insert_with(index);
        let wanted: Vec<_> = text.new.get(lines).lines().map(str::trim).collect();
        let in_base = old.count(&wanted);
        in_base > 0 && (1..=in_base).contains(&new.count(&wanted))
    }
}

/// Finds an `ast-grep-ignore`, on the line or alone on the one above, that is for all imported rules or lists this one.
fn ast_grep_comment(check: &Check, text: &TextChange, line: u32) -> Option<Comment> {
    let id = check.patterns()?.suppressed_as.as_ref()?;
    let is_listed = |ids: &str| ids.replace(',', " ").split_whitespace().any(|listed| listed == id);
    let silences = |&number: &u32| {
        text.new.line(number).split_once("ast-grep-ignore").is_some_and(|(before, after)| {
            (number == line || !before.contains(char::is_alphanumeric))
                && after.trim_start().strip_prefix(':').is_none_or(is_listed)
        })
    };
    let number = [line, line - 1].into_iter().filter(|&number| number > 0).find(silences)?;
    Some(Comment { line: number, reason: "ast-grep-ignore".into() })
}

/// Whether a comment that the base has too stands over a finding of `check` on these lines.
pub(super) fn has_old_comment(check: &Check, text: &TextChange, lines: LineRange) -> bool {
    comment_for(check, &text.path, &text.new, text.new.span_of(lines).start).is_some_and(|Comment { line, .. }| {
        !text.adds_any_of(LineRange::single(line)) || text.old.as_str().contains(text.new.line(line).trim())
    })
}
