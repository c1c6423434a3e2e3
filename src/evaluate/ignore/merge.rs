//! Ignore comments that the base has added or removed since the head left it.
//!
//! A command runs on the merge of the two, so the comment over one of its findings may not be the head's.

use super::directive::{DIRECTIVE, comment_for};
use crate::change::{CommandFile, TextChange};
use crate::checks::Check;
use crate::domain::LineRange;
use crate::text::Lines;

/// How the merge differs from the head in the comment over a finding.
pub enum CommentInMerge {
    /// The base has added one, with this reason.
    Gained(String),
    /// The merge has none, whatever the head has.
    Lost,
}

/// What the merge says of a finding on its `line`. `None` where the head's comment, or its lack of one, holds.
pub fn in_merge(check: &Check, file: &CommandFile, line: u32) -> Option<CommentInMerge> {
    let Some(reason) = reason_at(check, &file.path, file.in_merge.as_ref()?, line) else {
        return Some(CommentInMerge::Lost);
    };
    let head_decides = file.in_head.as_ref().is_some_and(|head| match file.line_in_head(line) {
        Some(line) => {
            head.adds_any_of(LineRange::single(line)) || reason_at(check, &file.path, &head.new, line).is_some()
        }
        // Above a line that only the base has, the comment may still be the head's own.
        None => adds_comment(head, &reason),
    });
    (!head_decides).then_some(CommentInMerge::Gained(reason))
}

/// The reason in the comment for a finding of `check` on `line`, if there is such a comment and it gives one.
fn reason_at(check: &Check, path: &str, text: &Lines, line: u32) -> Option<String> {
    if !(1..=text.count()).contains(&line) {
        return None;
    }
    let comment = comment_for(check, path, text, text.span_of(LineRange::single(line)).start)?;
    Some(comment.reason).filter(|reason| !reason.is_empty())
}

/// Whether the change adds an ignore comment with this reason, anywhere in the file.
fn adds_comment(text: &TextChange, reason: &str) -> bool {
    text.added_lines().map(|line| text.new.line(line)).any(|line| line.contains(DIRECTIVE) && line.contains(reason))
}
