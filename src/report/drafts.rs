//! The patch of `tiercel learn` and `tiercel distill`, under lines of comment that `git apply` passes over.

use super::escape::log_line;
use super::replay::sentences;
use crate::drafts::{Draft, Drafts};
use crate::text::{collapse_whitespace, count};

/// What was drafted and why, what was refused, and the patch.
pub fn render(all: &Drafts) -> String {
    let mut paragraphs = vec![vec![match all.drafts.len() {
        0 => "Nothing to offer.".to_owned(),
        number => format!(
            "{} to review. `git apply` takes this text as it is, at the repository's root.",
            count(number, "draft")
        ),
    }]];
    paragraphs.extend(all.drafts.iter().map(|draft| describe(draft, all.commits)));
    paragraphs.push(all.refused.iter().map(|it| format!("Refused for {}: {}", it.check, it.reason)).collect());
    paragraphs.push(all.notes.clone());
    paragraphs.retain(|lines| !lines.is_empty());
    let comment = |lines: &Vec<String>| lines.iter().map(|line| format!("# {}\n", log_line(line))).collect::<String>();
    let comments = paragraphs.iter().map(comment).collect::<Vec<_>>().join("#\n");
    if all.patch.is_empty() { comments } else { format!("{comments}\n{}", all.patch) }
}

/// A draft's summary, sources, examples and record.
fn describe(draft: &Draft, commits: usize) -> Vec<String> {
    let mut lines = vec![format!("{}: {}", draft.check, collapse_whitespace(&draft.summary))];
    lines.extend(draft.sources.iter().map(|source| format!("  Source: {}: \"{}\"", source.place, source.quote)));
    lines.extend(match (draft.examples_passed, draft.examples_not_run) {
        (0, 0) => None,
        (passed, 0) => Some(format!("  Examples: {passed} passed.")),
        (passed, not_run) => {
            Some(format!("  Examples: {passed} passed; `tiercel test` with a model tries {not_run} more."))
        }
    });
    if let Some(record) = &draft.replay {
        lines.push(format!("  Replay: {}. {}", record.advice.words(), sentences(record, commits).join(" ")));
    }
    lines
}
