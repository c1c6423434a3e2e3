//! What a command printed, as lines of text, in bounded memory.

use std::cell::OnceCell;
use std::collections::VecDeque;
use std::io::{BufRead, BufReader, Read};
use std::ops::Range;

use aho_corasick::AhoCorasick;

use crate::evaluate::redact::{self, Redactor};
use crate::process::{Offsets, Recording};
use crate::text::static_regex;
use crate::tool_output::{self, Custom, Reading};

/// Lines kept before and after a sign of failure, in the middle of an output that is over the limit.
const AROUND_A_SIGN: (usize, usize) = (5, 60);
const MOST_ADDED_MASKS: usize = 1000;

// The first is how runners start a failed test or its list, and the second is a word that other lines may have too.
static_regex!(
    TEST_SIGN,
    r"FAIL|= ERRORS =|^ *(?:_{3,} |● |---- .* stdout|[0-9]+\) |Failures:|failures:|running [0-9]+ test|test result:|rspec )"
);
static_regex!(FAILURE_SIGN, r"(?i-u)error|fatal|panic|exception|traceback|fail");

#[derive(Default)]
pub(super) struct Output {
    /// Stdout's, then stderr's, without colours.
    pub lines: Vec<String>,
    stderr_from: usize,
    /// Whether a stream was over the limit, so that only its start, its end and its signs of failure are here.
    pub is_abridged: bool,
    /// What the command has asked GitHub to mask.
    added_masks: Vec<String>,
    secrets: OnceCell<Option<AhoCorasick>>,
}

impl Output {
    /// `limit` is in bytes, for each stream.
    pub fn of(recording: &Recording, parts: &[Range<Offsets>], limit: usize, added_masks: Vec<String>) -> Self {
        let mut output = Self { added_masks, ..Self::default() };
        for stream in 0..2 {
            output.stderr_from = output.lines.len();
            let mut kept = Abridger::new(limit);
            for part in parts {
                lines_of(recording.part(stream, part.start[stream]..part.end[stream]), limit)
                    .for_each(|line| kept.push(line));
            }
            output.is_abridged |= kept.tail_size > 0;
            output.lines.extend(kept.lines.into_iter().chain(kept.tail));
        }
        output
    }

    pub fn read(&self, formats: &[Custom]) -> Reading {
        tool_output::read(&self.lines.iter().map(String::as_str).collect::<Vec<_>>(), self.stderr_from, formats)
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
        redactor.mask(&cover(excerpt, secrets.as_ref())).into_owned()
    }
}

pub(super) fn finder(secrets: &[impl AsRef<[u8]>]) -> Option<AhoCorasick> {
    (!secrets.is_empty()).then(|| AhoCorasick::new(secrets).ok())?
}

pub(super) fn cover(text: &str, secrets: Option<&AhoCorasick>) -> String {
    let spans = secrets.iter().flat_map(|secrets| secrets.find_overlapping_iter(text)).map(|found| found.range());
    redact::cover(text, spans.collect()).into_owned()
}

/// The values of `::add-mask::` lines. The runner never sees those as commands, so they are masked here.
#[derive(Default)]
pub(super) struct AddedMasks {
    values: Vec<String>,
    searched: Offsets,
}

impl AddedMasks {
    pub fn so_far(&mut self, recording: &Recording) -> Vec<String> {
        const COMMAND: &str = "::add-mask::";
        let end = recording.end();
        let start = std::mem::replace(&mut self.searched, end);
        let lines = (0..2).flat_map(|stream| raw_lines(recording.part(stream, start[stream]..end[stream]), 1 << 16));
        let commands = lines.filter(|line| line.trim_ascii_start().starts_with(COMMAND.as_bytes()));
        let values =
            commands.map(|line| String::from_utf8_lossy(&line.trim_ascii()[COMMAND.len()..]).trim().to_owned());
        let room = MOST_ADDED_MASKS - self.values.len();
        self.values.extend(values.filter(|value| !value.is_empty()).take(room));
        self.values.clone()
    }
}

/// A line of more than `longest` bytes comes in pieces.
fn raw_lines(stream: impl Read, longest: usize) -> impl Iterator<Item = Vec<u8>> {
    let mut stream = BufReader::with_capacity(1 << 16, stream);
    std::iter::from_fn(move || {
        let mut line = Vec::new();
        let length = stream.by_ref().take(longest as u64 + 1).read_until(b'\n', &mut line).ok()?;
        (length > 0).then_some(line)
    })
}

/// A carriage return, with which a progress bar overwrites itself, also ends a line.
pub(super) fn lines_of(stream: impl Read, longest: usize) -> impl Iterator<Item = String> {
    raw_lines(stream, longest).flat_map(|bytes| {
        let line = String::from_utf8_lossy(&bytes);
        // Line by line, so that an escape sequence that is never closed hides no more than that.
        let bare = |part: &str| anstream::adapter::strip_str(part).to_string();
        line.trim_end_matches(['\n', '\r']).split('\r').map(bare).collect::<Vec<_>>()
    })
}

/// What a line counts for against the limit. Even an empty one takes memory.
fn size(line: &str) -> usize {
    (line.len() + 1).max(8)
}

/// Keeps the start and the end of a stream, and in between the lines around signs of failure.
struct Abridger {
    limit: usize,
    lines: Vec<String>,
    /// The bytes left for the start, for what follows signs of tests, and for what follows other signs.
    room: [usize; 3],
    /// The room that the next lines are kept in, and how many.
    following: (usize, usize),
    before: VecDeque<String>,
    tail: VecDeque<String>,
    tail_size: usize,
}

impl Abridger {
    fn new(limit: usize) -> Self {
        let (before, tail) = Default::default();
        Self { limit, lines: Vec::new(), room: [limit; 3], following: (0, 0), before, tail, tail_size: 0 }
    }

    fn push(&mut self, line: String) {
        if self.tail_size == 0 && size(&line) <= self.room[0] {
            self.room[0] -= size(&line);
            return self.lines.push(line);
        }
        self.tail_size += size(&line);
        self.tail.push_back(line);
        while self.tail_size > self.limit && self.tail.len() > 1 {
            let oldest = self.tail.pop_front().unwrap_or_default();
            self.tail_size -= size(&oldest);
            self.sift(oldest);
        }
    }

    fn sift(&mut self, line: String) {
        let signs = [(1, &TEST_SIGN), (2, &FAILURE_SIGN)];
        if let Some((room, _)) = signs.iter().find(|(room, sign)| self.room[*room] > 0 && sign.is_match(&line)) {
            self.following = (*room, AROUND_A_SIGN.1);
        }
        self.before.push_back(line);
        let (room, count) = &mut self.following;
        if *count > 0 && self.room[*room] > 0 {
            *count -= 1;
            for line in self.before.drain(..) {
                self.room[*room] = self.room[*room].saturating_sub(size(&line));
                self.lines.push(line);
            }
        } else if self.before.len() > AROUND_A_SIGN.0 {
            self.before.pop_front();
        }
    }
}
