//! The `/tiercel` commands in people's comments.

use crate::domain::FindingId;
use crate::{markdown, text};

/// The word that starts a command.
const PREFIX: &str = "/tiercel";

/// A command as it was written, before anybody's permissions are checked.
#[derive(Clone, Debug, PartialEq)]
pub enum Command {
    /// Accepts findings. Without IDs it means the finding of the thread that it is in.
    Justify {
        ids: Vec<FindingId>,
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
    Review,
    Help,
    Unknown(String),
}

impl Command {
    /// Parses a comment's commands. A comment has some only if it starts with one, so that quoting a command never
    /// gives it.
    pub fn all_in(comment: &str) -> Vec<Self> {
        let mut commands: Vec<String> = Vec::new();
        let comment = comment.trim_start();
        let mut offset = 0;
        let blocks = if comment.starts_with('/') { markdown::blocks(comment, 0) } else { Vec::new() };
        for line in comment.split_inclusive('\n') {
            let start = offset;
            offset += line.len();
            let (first, rest) = split_word(line);
            if first.eq_ignore_ascii_case(PREFIX) && line.starts_with('/') && !markdown::is_fenced(&blocks, start) {
                commands.push(rest.to_owned());
            } else if let Some(last) = commands.last_mut() {
                last.extend([" ", line]);
            } else {
                break;
            }
        }
        commands.iter().map(|words| Self::parse(words)).collect()
    }

    /// Parses the words that follow `/tiercel`.
    fn parse(words: &str) -> Self {
        let (verb, rest) = split_word(words);
        let reason = |text: &str| {
            text::clip(&text::collapse_whitespace(text.trim_start_matches([':', '-', '—', ' '])), 300).into_owned()
        };
        let (sha, after_sha) = split_word(rest);
        let sha = sha.trim_matches(['`', ':']).to_lowercase();
        match verb.trim_end_matches([':', '.']).to_lowercase().as_str() {
            "justify" => {
                let (ids, rest) = leading_ids(rest);
                Self::Justify { ids, reason: reason(rest) }
            }
            "answer" => {
                let (ids, rest) = leading_ids(rest);
                Self::Answer { ids, text: text::clip(&text::collapse_whitespace(rest), 2000).into_owned() }
            }
            "override" => Self::Override { sha, reason: reason(after_sha) },
            "accept" => Self::Accept { sha },
            "continue" => Self::Continue,
            "review" => Self::Review,
            "help" | "" => Self::Help,
            _ => Self::Unknown(text::clip(verb, 40).into_owned()),
        }
    }
}

/// Splits the IDs at the start of a text from the rest.
fn leading_ids(mut text: &str) -> (Vec<FindingId>, &str) {
    let mut ids = Vec::new();
    loop {
        let (word, after) = split_word(text);
        let named = word.split(',').map(|id| id.trim_matches(['`', ':', '*'])).filter(|id| !id.is_empty());
        match named.map(str::parse).collect::<Result<Vec<FindingId>, _>>() {
            Ok(named) if !named.is_empty() => ids.extend(named),
            _ => return (ids, text),
        }
        text = after;
    }
}

/// Splits a text's first word from the rest.
fn split_word(text: &str) -> (&str, &str) {
    let text = text.trim_start();
    text.split_once(char::is_whitespace).unwrap_or((text, ""))
}
