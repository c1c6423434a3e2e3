//! `tiercel-ignore: ID reason`, in a comment on a finding's line or the line above.

mod notebook;
pub(super) mod slips;

use std::collections::HashMap;
use std::ops::Range;

use super::statement;
use crate::change::{Change, Checked, Content, TextChange};
use crate::checks::Check;
use crate::domain::{Ignore, Kind, LineRange};
use crate::syntax;
use crate::text::{self, Lines};

const DIRECTIVE: &str = "tiercel-ignore:";
const COMMENT_OPENERS: [&str; 10] = ["//", "#", "/*", "*", "--", ";", "%", "<!--", "'", "REM"];
const COMMENT_CLOSERS: [&str; 5] = ["*/}", "*/", "-->", "#}", "%>"];

pub(super) enum Directive {
    Valid(Ignore),
    /// On this line.
    WithoutReason(u32),
    /// The comment on this line is the base's, and the finding is not.
    ForOtherCode(u32),
}

/// A command sees the merge, where the base may have changed the comment over one of its findings.
pub(super) enum CommentInMerge {
    /// With this reason.
    Gained(String),
    Lost,
}

/// Finds ignore comments, and holds each against what it stood on in the base.
pub(super) struct Comments<'a> {
    change: &'a Change<'a>,
    largest_file: usize,
    /// The base's text of each changed file that has had one.
    in_base: HashMap<String, Lines>,
}

impl<'a> Comments<'a> {
    pub fn new(change: &'a Change<'a>, largest_file: usize) -> Self {
        Self { change, largest_file, in_base: HashMap::new() }
    }

    /// `masked` is the head's text with its secrets masked. `is_new` says that the base lacks the finding.
    pub fn find(
        &mut self,
        check: &Check,
        text: &TextChange,
        masked: &Lines,
        span: &Range<usize>,
        is_new: bool,
    ) -> Option<Directive> {
        let lines = text.new.lines_of(span);
        let (line, reason) =
            ast_greps_own(check, text, lines.start).or_else(|| ours(check, &text.path, masked, span.start))?;
        if reason.is_empty() {
            return Some(Directive::WithoutReason(line));
        }
        let end = if check.kind() == Kind::Judgment { lines.end } else { statement::whole(&text.new, lines).end };
        let covered = LineRange { start: line, end };
        let loses_a_line = text.hunks.iter().any(|hunk| (lines.start + 1..=end).contains(&hunk.new_start));
        let is_as_in_base = !(text.adds_any_of(covered) || loses_a_line) || self.has_only_moved(text, covered);
        let added = !is_as_in_base && text.adds_any_of(LineRange::single(line));
        Some(if added || (is_as_in_base && !is_new) {
            Directive::Valid(Ignore { reason, added })
        } else {
            Directive::ForOtherCode(line)
        })
    }

    /// Whether the base has these lines, indentation aside, as often as the head does.
    fn has_only_moved(&mut self, text: &TextChange, lines: LineRange) -> bool {
        let read = || match self.change.file(&text.path).map(|file| self.change.content(file, self.largest_file)) {
            Some(Ok(Content::Text(whole))) => whole.old,
            _ => Lines::default(),
        };
        let old = self.in_base.entry(text.path.clone()).or_insert_with(read);
        let wanted: Vec<_> = text.new.get(lines).lines().map(str::trim).collect();
        let count_in = |file: &Lines| {
            let all: Vec<_> = file.as_str().lines().map(str::trim).collect();
            all.windows(wanted.len().max(1)).filter(|window| **window == wanted).count()
        };
        (1..=count_in(old)).contains(&count_in(&text.new))
    }
}

/// `ast-grep-ignore`, on the line or alone on the one above, for all imported rules or those that it lists.
fn ast_greps_own(check: &Check, text: &TextChange, line: u32) -> Option<(u32, String)> {
    let id = check.patterns()?.suppressed_as.as_ref()?;
    let is_listed = |ids: &str| ids.replace(',', " ").split_whitespace().any(|listed| listed == id);
    let silences = |&number: &u32| {
        text.new.line(number).split_once("ast-grep-ignore").is_some_and(|(before, after)| {
            (number == line || !before.contains(char::is_alphanumeric))
                && after.trim_start().strip_prefix(':').is_none_or(is_listed)
        })
    };
    let number = [line, line - 1].into_iter().filter(|&number| number > 0).find(silences)?;
    Some((number, "ast-grep-ignore".into()))
}

/// Whether a comment that the base has too stands over a finding of `check` on these lines.
pub(super) fn has_old_comment(check: &Check, text: &TextChange, lines: LineRange) -> bool {
    ours(check, &text.path, &text.new, text.new.span_of(lines).start).is_some_and(|(line, _)| {
        !text.adds_any_of(LineRange::single(line)) || text.old.as_str().contains(text.new.line(line).trim())
    })
}

/// `line` is the finding's in the merge. None where the head's comment, or its lack of one, holds.
pub(super) fn in_merge(check: &Check, file: &Checked, line: u32) -> Option<CommentInMerge> {
    let reason_at = |text: &Lines, line| {
        let start = (1..=text.count()).contains(&line).then(|| text.span_of(LineRange::single(line)).start)?;
        ours(check, &file.path, text, start).map(|(_, reason)| reason).filter(|reason| !reason.is_empty())
    };
    let (merged, in_head) = (file.in_merge.as_ref()?, file.in_head.as_ref().zip(file.line_in_head(line)));
    match (reason_at(merged, line), in_head) {
        (None, _) => Some(CommentInMerge::Lost),
        (_, Some((text, line)))
            if text.adds_any_of(LineRange::single(line)) || reason_at(&text.new, line).is_some() =>
        {
            None
        }
        // Above a line that only the base has, the comment may still be the head's own.
        (Some(reason), None) if file.in_head.as_ref().is_some_and(|text| adds_comment(text, &reason)) => None,
        (Some(reason), _) => Some(CommentInMerge::Gained(reason)),
    }
}

fn adds_comment(text: &TextChange, reason: &str) -> bool {
    text.added_lines().map(|line| text.new.line(line)).any(|line| line.contains(DIRECTIVE) && line.contains(reason))
}

/// The line and the reason of the comment for a finding that starts at the byte `at`.
fn ours(check: &Check, path: &str, masked: &Lines, at: usize) -> Option<(u32, String)> {
    let own = masked.line_at(at);
    let candidates = if syntax::ending_of(path).as_deref() == Some("ipynb") {
        notebook::lines_at(masked, at)
    } else {
        [own, own - 1].into_iter().filter(|&line| line > 0).map(|line| (line, masked.line(line).into())).collect()
    };
    candidates.into_iter().enumerate().find_map(|(above, (number, line))| {
        let (before, rest) = line.split_once(DIRECTIVE)?;
        let (mut ids, reason) = parts_of(rest);
        // A comment at the end of the line above is about that line.
        let is_for_it = comment_opener(before).is_some_and(|opener| above == 0 || stands_alone(before, opener));
        (is_for_it && ids.any(|id| check.answers_to(id))).then(|| (number, text::clip(reason, 300).into_owned()))
    })
}

/// The mark that `before` ends with, if a comment starts there.
fn comment_opener(before: &str) -> Option<&'static str> {
    let opener =
        COMMENT_OPENERS.into_iter().find(|opener| before.trim_end().trim_end_matches('!').ends_with(opener))?;
    let in_string = before.matches('"').count() % 2 == 1 || (opener == "'" && !stands_alone(before, opener));
    (!in_string).then_some(opener)
}

fn stands_alone(before: &str, opener: &str) -> bool {
    !before.trim_end().trim_end_matches(opener).contains(char::is_alphanumeric)
}

/// The IDs and the reason in what follows the directive.
fn parts_of(rest: &str) -> (impl Iterator<Item = &str>, &str) {
    let (ids, reason) = rest.trim().split_once(char::is_whitespace).unwrap_or((rest.trim(), ""));
    let reason = COMMENT_CLOSERS.iter().fold(reason.trim(), |reason, closer| reason.trim_end_matches(closer).trim());
    (ids.split(',').map(|id| id.trim_end_matches(':')), reason.trim_start_matches(['-', '—', ':', ' ']))
}
