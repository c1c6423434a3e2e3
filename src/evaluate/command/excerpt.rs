//! Chooses the part of an output that states the cause.

use std::collections::{BTreeSet, HashMap};

use crate::text;
use crate::tool_output::wording;

const MOST_LINES: usize = 40;
const MOST_BYTES: usize = 2600;
const LONGEST_LINE: usize = 300;
/// Lines shown above and below one that matters.
const CONTEXT: (usize, usize) = (3, 4);
const TAIL: usize = 8;

/// `wanted` lines come first, and then any that look like a cause. Only lines for which `may_show` holds are added to
/// them. `mask` comes before the cut, since half a secret has no shape to be known by.
pub(super) fn cause(
    lines: &[impl AsRef<str>],
    wanted: &[usize],
    may_show: impl Fn(usize) -> bool,
    mask: impl Fn(&str) -> String,
) -> Option<String> {
    let line = |at: usize| lines[at].as_ref();
    let candidates: Vec<_> = (0..lines.len()).filter(|&at| may_show(at) && !line(at).trim().is_empty()).collect();
    let telling = if wanted.is_empty() { ranked(&candidates, line) } else { ranked(wanted, line) };
    let around = |at: usize| (at + 1..=at + CONTEXT.1).chain((at.saturating_sub(CONTEXT.0)..at).rev());
    let context = |count: usize| telling.iter().take(count).flat_map(move |&at| around(at));
    let context = |count| context(count).filter(|at| candidates.binary_search(at).is_ok());
    let last = candidates.iter().rev().copied().filter(|_| wanted.is_empty());
    let by_need = (telling.iter().copied().take(3).chain(context(2)))
        .chain(last.clone().take(TAIL))
        .chain(telling.iter().copied().take(MOST_LINES / 2))
        .chain(context(6))
        .chain(last);

    let (mut chosen, mut room) = (BTreeSet::new(), MOST_BYTES);
    for at in by_need {
        let size = line(at).len().min(LONGEST_LINE) + 3;
        if chosen.len() == MOST_LINES || size > room {
            break;
        }
        room -= if chosen.insert(at) { size } else { 0 };
    }
    let (mut shown, mut next) = (Vec::new(), None);
    for at in chosen {
        let skipped = next.map_or(0..0, |next| next..at);
        if !skipped.is_empty() {
            shown.push(if skipped.into_iter().all(|at| line(at).trim().is_empty()) { "" } else { "…" }.to_owned());
        }
        shown.push(text::clip(mask(line(at)).trim_end(), LONGEST_LINE).into_owned());
        next = Some(at + 1);
    }
    Some(shown.join("\n")).filter(|shown| !shown.is_empty())
}

/// What lines of one kind have in common: their words, less any with a digit or a path in it.
fn gist(line: &str) -> String {
    let words = line.split_whitespace().take(20);
    words.filter(|word| !word.contains(|character: char| character.is_ascii_digit() || character == '/')).collect()
}

/// The likeliest causes first: a plain error, a sign of a crash, a word of failure. A line that has many like it is noise.
pub(super) fn ranked<'a>(lines: &[usize], line: impl Fn(usize) -> &'a str) -> Vec<usize> {
    let mut alike: HashMap<String, (usize, usize)> = HashMap::new();
    for &at in lines {
        alike.entry(gist(line(at))).or_insert((at, 0)).1 += 1;
    }
    let rank = |&(at, count): &(usize, usize)| {
        let text = line(at).trim();
        let is_frame = text.starts_with("at ") || text.starts_with("from ") || text.starts_with("Traceback");
        let is_plain = wording::plainly_reports_failure(text) || text.contains("Error: ") || text.contains("FAIL");
        let signs = [
            is_plain,
            !is_frame && wording::stop_in(text).is_some(),
            wording::may_report_failure(text) && !is_frame,
            !wording::is_harmless(text),
        ];
        (count > MOST_LINES, signs.iter().position(|sign| *sign).unwrap_or(signs.len()), at)
    };
    let mut ranked: Vec<_> = alike.into_values().map(|entry| rank(&entry)).collect();
    ranked.sort_unstable();
    ranked.into_iter().map(|(.., at)| at).collect()
}
