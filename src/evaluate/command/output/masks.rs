//! Masks known secrets in a command's output, and gathers those that the command itself declares.

use aho_corasick::AhoCorasick;

use super::lines::raw_lines;
use crate::process::{Offsets, Recording};
use crate::redact;

/// The most values of `::add-mask::` that are kept for one run.
const MAX_ADDED_MASKS: usize = 1000;

/// Makes a searcher for all these texts at once. `None` where there are none.
pub fn finder(texts: &[impl AsRef<[u8]>]) -> Option<AhoCorasick> {
    if texts.is_empty() { None } else { AhoCorasick::new(texts).ok() }
}

/// Masks each occurrence of the `secrets`, also where they overlap.
pub(super) fn mask_occurrences(text: &str, secrets: Option<&AhoCorasick>) -> String {
    let spans = secrets.iter().flat_map(|secrets| secrets.find_overlapping_iter(text)).map(|found| found.range());
    redact::cover(text, spans.collect()).into_owned()
}

/// The values of `::add-mask::` lines. GitHub's runner never sees those as commands, so they are masked here.
#[derive(Default)]
pub struct AddedMasks {
    values: Vec<String>,
    /// How far the recording has been searched.
    searched: Offsets,
}

impl AddedMasks {
    /// Searches what has been printed since the last call, and returns all the values up to now.
    pub fn so_far(&mut self, recording: &Recording) -> Vec<String> {
        const COMMAND: &str = "::add-mask::";
        let end = recording.end();
        let start = std::mem::replace(&mut self.searched, end);
        let lines = (0..2).flat_map(|stream| raw_lines(recording.part(stream, start[stream]..end[stream]), 1 << 16));
        let commands = lines.filter(|line| line.trim_ascii_start().starts_with(COMMAND.as_bytes()));
        let values =
            commands.map(|line| String::from_utf8_lossy(&line.trim_ascii()[COMMAND.len()..]).trim().to_owned());
        let room = MAX_ADDED_MASKS - self.values.len();
        self.values.extend(values.filter(|value| !value.is_empty()).take(room));
        self.values.clone()
    }
}
