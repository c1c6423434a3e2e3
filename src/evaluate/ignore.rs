//! `tiercel-ignore: ID reason`, in a comment on a finding's line or the line above.

use std::collections::HashMap;

use crate::change::{Change, Content, TextChange};
use crate::checks::Check;
use crate::domain::{Ignore, LineRange};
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
        lines: LineRange,
        is_new: bool,
    ) -> Option<Directive> {
        let (line, reason) = ast_greps_own(check, text, lines.start).or_else(|| ours(check, masked, lines.start))?;
        if reason.is_empty() {
            return Some(Directive::WithoutReason(line));
        }
        let covered = LineRange { start: line, end: lines.end };
        let is_as_in_base = !text.adds_any_of(covered) || self.has_only_moved(text, covered);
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

/// The comment's line, and its reason.
fn ours(check: &Check, masked: &Lines, line: u32) -> Option<(u32, String)> {
    [line, line - 1].into_iter().filter(|&number| number > 0).find_map(|number| {
        let (before, rest) = masked.line(number).split_once(DIRECTIVE)?;
        let opener =
            COMMENT_OPENERS.iter().find(|opener| before.trim_end().trim_end_matches(['!']).ends_with(**opener))?;
        // A comment at the end of the line above is about that line.
        let stands_alone = !before.trim_end().trim_end_matches(*opener).contains(char::is_alphanumeric);
        let in_string = before.matches('"').count() % 2 == 1 || (*opener == "'" && !stands_alone);
        let (ids, reason) = rest.trim().split_once(char::is_whitespace).unwrap_or((rest.trim(), ""));
        if in_string
            || (number != line && !stands_alone)
            || !ids.split(',').any(|id| check.answers_to(id.trim_end_matches(':')))
        {
            return None;
        }
        let reason =
            COMMENT_CLOSERS.iter().fold(reason.trim(), |reason, closer| reason.trim_end_matches(closer).trim());
        let reason = reason.trim_start_matches(['-', '—', ':', ' ']);
        Some((number, text::clip(reason, 300).into_owned()))
    })
}
