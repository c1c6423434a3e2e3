//! Chooses the part of an output that states the cause.

use std::collections::{BTreeSet, HashMap};

use crate::text;
use crate::tool_output::wording;

/// The most lines in an excerpt.
const MAX_LINES: usize = 40;
/// The most bytes in an excerpt.
const MAX_BYTES: usize = 2600;
/// The length at which a line is cut.
const MAX_LINE_LENGTH: usize = 300;
/// How many lines are shown above one that matters.
const LINES_ABOVE: usize = 3;
/// How many are shown below it.
const LINES_BELOW: usize = 4;
/// How many of the output's last lines are preferred, where no lines are wanted.
const TAIL_LINES: usize = 8;

/// An excerpt of `lines`, or `None` if it would be empty. `wanted` lines come first, or else any that look like a
/// cause. Only lines for which `may_show` holds are added to them. `mask` comes before the cut, since half a secret has
/// no shape to be known by.
pub fn cause(
    lines: &[impl AsRef<str>],
    wanted: &[usize],
    may_show: impl Fn(usize) -> bool,
    mask: impl Fn(&str) -> String,
) -> Option<String> {
    let line = |at: usize| lines[at].as_ref();
    let candidates: Vec<_> = (0..lines.len()).filter(|&at| may_show(at) && !line(at).trim().is_empty()).collect();
    let mut shown = Vec::new();
    let mut next = None;
    for at in choose(&candidates, wanted, line) {
        let skipped = next.map_or(0..0, |next| next..at);
        if !skipped.is_empty() {
            shown.push(if skipped.into_iter().all(|at| line(at).trim().is_empty()) { "" } else { "…" }.to_owned());
        }
        shown.push(text::clip(mask(line(at)).trim_end(), MAX_LINE_LENGTH).into_owned());
        next = Some(at + 1);
    }
    Some(shown.join("\n")).filter(|shown| !shown.is_empty())
}

/// Chooses lines until the excerpt is full: the likeliest causes, the lines around them, and the output's end.
fn choose<'a>(candidates: &[usize], wanted: &[usize], line: impl Fn(usize) -> &'a str) -> BTreeSet<usize> {
    let causes = ranked(if wanted.is_empty() { candidates } else { wanted }, &line);
    let around = |at: usize| (at + 1..=at + LINES_BELOW).chain((at.saturating_sub(LINES_ABOVE)..at).rev());
    let context = |count: usize| {
        causes.iter().take(count).flat_map(move |&at| around(at)).filter(|at| candidates.binary_search(at).is_ok())
    };
    let ending = if wanted.is_empty() { candidates } else { &[] };
    let last_first = ending.iter().rev().copied();
    let by_priority = (causes.iter().copied().take(3).chain(context(2)))
        .chain(last_first.clone().take(TAIL_LINES))
        .chain(causes.iter().copied().take(MAX_LINES / 2))
        .chain(context(6))
        .chain(last_first);

    let mut chosen = BTreeSet::new();
    let mut room = MAX_BYTES;
    for at in by_priority {
        let size = line(at).len().min(MAX_LINE_LENGTH) + 3;
        if chosen.len() == MAX_LINES || size > room {
            break;
        }
        if chosen.insert(at) {
            room -= size;
        }
    }
    chosen
}

/// What lines of one kind have in common: their words, less any with a digit or a path in it.
fn shape(line: &str) -> String {
    let words = line.split_whitespace().take(20);
    words.filter(|word| !word.contains(|character: char| character.is_ascii_digit() || character == '/')).collect()
}

/// One line of each kind, the likeliest causes first: a plain error, a sign of a crash, a word of failure. A line that
/// has many like it is noise.
pub fn ranked<'a>(lines: &[usize], line: impl Fn(usize) -> &'a str) -> Vec<usize> {
    let mut alike: HashMap<String, (usize, usize)> = HashMap::new();
    for &at in lines {
        alike.entry(shape(line(at))).or_insert((at, 0)).1 += 1;
    }
    let rank = |&(at, count): &(usize, usize)| {
        let text = line(at).trim();
        let is_frame = text.starts_with("at ") || text.starts_with("from ") || text.starts_with("Traceback");
        let is_plain = wording::plainly_reports_failure(text) || text.contains("Error: ") || text.contains("FAIL");
        let signs = [
            is_plain,
            !is_frame && wording::incomplete_reason(text).is_some(),
            wording::may_report_failure(text) && !is_frame,
            !wording::is_harmless(text),
        ];
        (count > MAX_LINES, signs.iter().position(|sign| *sign).unwrap_or(signs.len()), at)
    };
    let mut ranked: Vec<_> = alike.into_values().map(|entry| rank(&entry)).collect();
    ranked.sort_unstable();
    ranked.into_iter().map(|(.., at)| at).collect()
}
