//! What a command printed, as lines of text, in bounded memory.

pub mod excerpt;
mod lines;
pub mod log;
mod masks;
mod truncate;

use std::cell::OnceCell;
use std::ops::Range;

use aho_corasick::AhoCorasick;
pub use masks::{AddedMasks, finder};
use truncate::Truncator;

use crate::process::{Offsets, Recording};
use crate::redact::Redactor;
use crate::tool_output::{self, CustomFormat, ParsedOutput};

/// The output of one command.
#[derive(Default)]
pub struct Output {
    /// Stdout's, then stderr's, without colours.
    pub lines: Vec<String>,
    stderr_from: usize,
    /// Whether a stream was over the limit, so that only its start, its end and its signs of failure are here.
    pub is_truncated: bool,
    /// What the command has asked GitHub to mask.
    added_masks: Vec<String>,
    /// Finds those, and the secrets that the whole output holds.
    secrets: OnceCell<Option<AhoCorasick>>,
}

impl Output {
    /// Reads these parts of a recording. `limit` is in bytes, for each stream.
    pub fn of(recording: &Recording, parts: &[Range<Offsets>], limit: usize, added_masks: Vec<String>) -> Self {
        let mut output = Self { added_masks, ..Self::default() };
        for stream in 0..2 {
            output.stderr_from = output.lines.len();
            let mut truncator = Truncator::new(limit);
            for part in parts {
                for line in lines::lines_of(recording.part(stream, part.start[stream]..part.end[stream]), limit) {
                    truncator.push(line);
                }
            }
            output.is_truncated |= truncator.is_over_limit();
            output.lines.extend(truncator.into_lines());
        }
        output
    }

    /// Runs the check's own `formats` and the built-in readers over the lines.
    pub fn parse(&self, formats: &[CustomFormat]) -> ParsedOutput {
        tool_output::read(&self.lines.iter().map(String::as_str).collect::<Vec<_>>(), self.stderr_from, formats)
    }

    /// Whether one of the check's own `formats` matches, whatever the built-in readers would find.
    pub fn has_match_of(&self, formats: &[CustomFormat]) -> bool {
        let lines: Vec<_> = self.lines.iter().map(String::as_str).collect();
        let parsed = tool_output::read_with(&lines, self.stderr_from, |output| {
            for format in formats {
                format.read(output);
            }
        });
        !parsed.diagnostics.is_empty()
    }

    /// Masks a text that was taken from this output, also where it holds only a part of a secret.
    pub fn mask(&self, excerpt: &str, redactor: &Redactor) -> String {
        let secrets = self.secrets.get_or_init(|| {
            let whole = self.lines.join("\n");
            let mut secrets = redactor.secrets_in(&whole);
            secrets.extend(self.added_masks.iter().map(String::as_str));
            secrets.sort_unstable();
            secrets.dedup();
            finder(&secrets)
        });
        redactor.mask(&masks::mask_occurrences(excerpt, secrets.as_ref())).into_owned()
    }
}
