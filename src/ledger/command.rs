//! The `/tiercel` commands in people's comments.

use super::Selection;
use crate::domain::FindingId;
use crate::markdown;
use crate::text::{self, split_word};

/// The word that starts a command.
const PREFIX: &str = "/tiercel";

/// A command as it was written, before anybody's permissions are checked.
#[derive(Clone, Debug, PartialEq)]
pub enum Command {
    /// Accepts findings. Without IDs it means the findings of the check that its reason starts with, or else those of
    /// the thread that it is in.
    Justify {
        selection: Selection,
        reason: String,
    },
    /// Clears the blockers and errors of the commit `sha`.
    Override {
        sha: String,
        reason: String,
    },
    /// Tells the adversarial reviewer something. Without an ID it is about the finding of its thread, if any.
    Answer {
        ids: Vec<FindingId>,
        text: String,
    },
    /// Allows more adversarial rounds.
    Continue,
    /// Lets the last round's findings count for the commit `sha`.
    Accept {
        sha: String,
    },
    /// Commits fixes. `rest` is what follows the IDs, which may name checks.
    Fix {
        selection: Selection,
        rest: String,
    },
    /// Asks about a finding. Without an ID it is about that of its thread.
    Explain {
        selection: Selection,
        question: String,
    },
    Review,
    Help,
    /// A line that looks like a command, where none counts.
    Misplaced,
    Unknown(String),
}

impl Command {
    /// Parses a comment's commands. They count only if the comment starts with one, so that quoting a command never
    /// gives it.
    pub fn all_in(comment: &str) -> Vec<Self> {
        let comment = comment.trim_start();
        if !comment.to_ascii_lowercase().contains(PREFIX) {
            return Vec::new();
        }
        let blocks = markdown::blocks(comment, 0);
        let mut commands: Vec<String> = Vec::new();
        let mut has_misplaced = false;
        let mut offset = 0;
        for line in comment.split_inclusive('\n') {
            let start = offset;
            offset += line.len();
            let (first, rest) = split_word(line);
            // A command that is copied with its backticks fills its line.
            let is_in_backticks = line.trim_end().ends_with('`') && line.matches('`').count() == 2;
            let first = first.strip_prefix('`').filter(|_| is_in_backticks).unwrap_or(first);
            let looks_like_one = first.eq_ignore_ascii_case(PREFIX)
                && !markdown::is_fenced(&blocks, start + line.len() - line.trim_start().len());
            let is_hidden = || comment[..start].rfind("\n<!--") > comment[..start].rfind("-->");
            if looks_like_one && line.starts_with('/') && !is_hidden() && (start == 0 || !commands.is_empty()) {
                commands.push(rest.to_owned());
                continue;
            }
            has_misplaced |= looks_like_one && !line.starts_with("    ") && !line.starts_with('\t');
            if let Some(last) = commands.last_mut() {
                last.extend([" ", line]);
            }
        }
        commands.iter().map(|words| Self::parse(words)).chain(has_misplaced.then_some(Self::Misplaced)).collect()
    }

    /// Whether it asks for something to be done once, and has no bearing on the ledger.
    pub fn is_request(&self) -> bool {
        matches!(self, Self::Fix { .. } | Self::Explain { .. })
    }

    /// Parses the words that follow `/tiercel`.
    fn parse(words: &str) -> Self {
        text::static_regex!(QUOTED_MAIL, r"(?:^| )On (?:[A-Z][a-z]{2},? |[0-9]).{5,200}? wrote: >.*");
        let (verb, rest) = split_word(words);
        let reason = |text: &str| {
            let line = text::collapse_whitespace(text.trim_start_matches([':', '-', '—', ' ']));
            text::clip(&QUOTED_MAIL.replace(&line, ""), 300).into_owned()
        };
        let (sha, after_sha) = split_word(rest);
        let sha = sha.trim_matches(['`', ':']).to_lowercase();
        let long = |text: &str| text::clip(&text::collapse_whitespace(text), 2000).into_owned();
        let (selection, after_ids) = Selection::leading(rest);
        match verb.trim_end_matches([':', '.', '?', '!']).to_lowercase().as_str() {
            "justify" => Self::Justify { selection, reason: reason(after_ids) },
            "answer" => {
                let text = long(if selection.ranges.is_empty() { after_ids } else { rest });
                Self::Answer { ids: selection.ids, text }
            }
            "fix" => Self::Fix { selection, rest: reason(after_ids) },
            "explain" => Self::Explain { selection, question: long(after_ids) },
            "override" => Self::Override { sha, reason: reason(after_sha) },
            "accept" => Self::Accept { sha },
            "continue" => Self::Continue,
            "review" => Self::Review,
            "help" | "" => Self::Help,
            _ => Self::Unknown(text::clip(verb, 40).into_owned()),
        }
    }
}
