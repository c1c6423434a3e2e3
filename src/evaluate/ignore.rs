//! `tiercel-ignore: ID reason`, in a comment on a finding's line or the line above.

use crate::change::TextChange;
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
}

/// `masked` is the head's text with its secrets masked.
pub(super) fn find(check: &Check, text: &TextChange, masked: &Lines, line: u32) -> Option<Directive> {
    ast_greps_own(check, text, line).map(Directive::Valid).or_else(|| ours(check, text, masked, line))
}

/// `ast-grep-ignore`, on the line or alone on the one above, for all imported rules or those that it lists.
fn ast_greps_own(check: &Check, text: &TextChange, line: u32) -> Option<Ignore> {
    let id = check.patterns()?.suppressed_as.as_ref()?;
    let is_listed = |ids: &str| ids.replace(',', " ").split_whitespace().any(|listed| listed == id);
    let silences = |&number: &u32| {
        text.new.line(number).split_once("ast-grep-ignore").is_some_and(|(before, after)| {
            (number == line || !before.contains(char::is_alphanumeric))
                && after.trim_start().strip_prefix(':').is_none_or(is_listed)
        })
    };
    let number = [line, line - 1].into_iter().filter(|&number| number > 0).find(silences)?;
    Some(Ignore { reason: "ast-grep-ignore".into(), added: text.adds_any_of(LineRange::single(number)) })
}

fn ours(check: &Check, text: &TextChange, masked: &Lines, line: u32) -> Option<Directive> {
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
        Some(if reason.is_empty() {
            Directive::WithoutReason(number)
        } else {
            Directive::Valid(Ignore {
                reason: text::clip(reason, 300).into_owned(),
                added: text.adds_any_of(LineRange::single(number)),
            })
        })
    })
}
