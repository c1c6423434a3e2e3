//! Validates the code that a model suggests. It is repaired where its meaning is plain, and otherwise not offered.

mod indentation;
mod markup;

use std::ops::Range;

use crate::domain::LineRange;
use crate::syntax;
use crate::text::{self, Lines, static_regex};

/// How many lines on each side a suggestion may repeat.
const MAX_REPEATED_LINES: usize = 40;
/// The distance within which a neighbouring line that the suggestion also has, though not at its edge, would be
/// doubled.
const NEIGHBOUR_DISTANCE: usize = 3;
/// How like a neighbour a line has to be, from 0 to 1, to count as that neighbour with an edit.
const MIN_EDIT_SIMILARITY: f64 = 0.7;

/// The lines that a suggestion replaces, and those around them that are not blank, the nearest first.
struct Site<'a> {
    original: Vec<&'a str>,
    above: Vec<&'a str>,
    below: Vec<&'a str>,
}

/// The text to put in place of the whole lines that `quote` is on. `None` if the suggestion is not safe to offer.
pub(super) fn validate(suggested: &str, path: &str, source: &Lines, quote: &Range<usize>) -> Option<String> {
    let range = source.lines_of(quote);
    let site = Site::of(source, range);
    // This character stands for bytes that are not UTF-8, which the suggestion would destroy.
    if site.original.iter().chain([&suggested]).any(|text| text.contains(char::REPLACEMENT_CHARACTER)) {
        return None;
    }
    let lines = markup::strip(suggested, &site.original, range)?;
    if is_elided(&lines, &site) || replaces_only_quote(&source.as_str()[quote.clone()], &lines, &site) {
        return None;
    }

    let (repeated_above, lines) = site.aligned(&lines, source)?;
    let lines = &lines[repeated_above..];
    let span = source.span_of(range);
    let fits = |kept: &&[String]| {
        let after = [&source.as_str()[..span.start], &kept.join("\n"), &source.as_str()[span.end..]].concat();
        brackets_left_open(kept) == brackets_left_open(&site.original)
            && !syntax::is_broken_by(path, source.as_str(), &after)
    };
    // A closing line may be the one below again, or may close what the suggestion opens.
    let repeats_below = |&count: &usize| site.repeats_below(&lines[lines.len() - count..]);
    let kept = (0..lines.len()).rev().filter(repeats_below).map(|count| &lines[..lines.len() - count]).find(fits)?;
    let kept = without_blank_edges(kept);
    let is_safe = !kept.is_empty()
        && kept != site.original
        && !site.would_duplicate(kept)
        && indentation::keeps_blocks(kept, &site.original);
    is_safe.then(|| kept.join("\n"))
}

impl<'a> Site<'a> {
    /// Collects the lines of `range` and their neighbours.
    fn of(source: &'a Lines, range: LineRange) -> Self {
        let unless_blank = |line| Some(source.line(line)).filter(|text| !text.trim().is_empty());
        Self {
            original: (range.start..=range.end).map(|line| source.line(line)).collect(),
            above: (1..range.start).rev().filter_map(unless_blank).take(MAX_REPEATED_LINES).collect(),
            below: (range.end + 1..=source.count()).filter_map(unless_blank).take(MAX_REPEATED_LINES).collect(),
        }
    }

    /// The lines indented for this place, and how many at their start repeat what stands above.
    fn aligned(&self, lines: &[String], source: &Lines) -> Option<(usize, Vec<String>)> {
        let non_blank: Vec<_> = (0..lines.len()).filter(|&index| !lines[index].trim().is_empty()).collect();
        let repeats = |&count: &usize| {
            let start = non_blank[..count].iter().map(|&index| lines[index].trim());
            start.eq(self.above[..count].iter().rev().map(|line| line.trim()))
        };
        let count = (1..=non_blank.len().min(self.above.len())).rev().find(repeats);
        let Some(count) = count else { return Some((0, indentation::align(lines, self.original[0], source)?)) };
        // Where the original starts as the line above does, nothing tells which of the two is meant.
        if self.original[0].trim() == lines[0].trim() {
            return None;
        }
        let aligned = indentation::align(lines, self.above[count - 1], source)?;
        let first = *non_blank.get(count)?;
        let is_level = indentation::of(&aligned[first]) == indentation::of(self.original[0]);
        is_level.then_some((first, aligned))
    }

    /// Whether `tail` is what stands below, at the same depth. An empty `tail` always is.
    fn repeats_below(&self, tail: &[String]) -> bool {
        let tail: Vec<_> = tail.iter().map(|line| line.trim_end()).filter(|line| !line.is_empty()).collect();
        let is_own = tail.last().is_some_and(|last| self.original.iter().any(|line| line.trim_end() == *last));
        !is_own && self.below.iter().map(|line| line.trim_end()).take(tail.len()).eq(tail)
    }

    /// Whether `lines` still hold a close neighbour, or an edited one at their edge, which would then stand twice.
    fn would_duplicate(&self, lines: &[String]) -> bool {
        let is_statement = |line: &&String| {
            line.chars().filter(|character| character.is_alphanumeric()).count() > 4
                && self.original.iter().all(|original| original.trim() != line.trim())
        };
        // In a block that the suggestion opens, what follows may well be done early.
        let is_level = |line: &&String| indentation::of(line) == indentation::of(&lines[0]);
        let is_among =
            |line: &str, side: &[&str]| side.iter().take(NEIGHBOUR_DISTANCE).any(|other| other.trim() == line.trim());
        let is_duplicate =
            |line: &String| is_among(line, &self.above) || (is_level(&line) && is_among(line, &self.below));
        let is_edit_of = |line: Option<&String>, side: &[&str]| {
            let likeness = |one: &str, other: &str| {
                strsim::normalized_levenshtein(&text::clip(one.trim(), 200), &text::clip(other.trim(), 200))
            };
            line.filter(is_statement).filter(is_level).zip(side.first()).is_some_and(|(line, neighbour)| {
                let to_neighbour = likeness(line, neighbour);
                to_neighbour >= MIN_EDIT_SIMILARITY
                    && self.original.iter().all(|own| likeness(line, own) < to_neighbour)
            })
        };
        let has_grown = lines.len() > self.original.len();
        lines.iter().filter(is_statement).any(is_duplicate)
            || (has_grown && (is_edit_of(lines.first(), &self.above) || is_edit_of(lines.last(), &self.below)))
    }
}

/// Whether the suggestion leaves code out, as in `// ... rest unchanged`.
fn is_elided(lines: &[String], site: &Site<'_>) -> bool {
    static_regex!(ELISION, r"^\s*(?:(?:#|//|/\*|--|<!--)\s*(?:\.\.\.|…).*|\.\.\.|…)\s*$");
    lines.iter().any(|line| ELISION.is_match(line) && site.original.iter().all(|own| own.trim() != line.trim()))
}

/// Whether the suggestion was written for the quoted words alone, so that the rest of their line would be lost.
fn replaces_only_quote(quote: &str, lines: &[String], site: &Site<'_>) -> bool {
    let quote = text::collapse_whitespace(quote);
    let whole = text::collapse_whitespace(&site.original.join(" "));
    let code = lines.join(" ");
    let Some((before, after)) = whole.split_once(&quote) else { return false };
    let is_lost = |rest: &str| {
        let mut words = rest.split(|character: char| !character.is_alphanumeric()).filter(|word| !word.is_empty());
        words.clone().next().is_some() && words.all(|word| !code.contains(word))
    };
    // A trailing comment is no code, and may well be meant to go.
    let after = after.split("//").flat_map(|part| part.split('#')).next().unwrap_or_default();
    is_lost(before) || is_lost(after)
}

/// How many more brackets the lines open than they close, outside strings.
fn brackets_left_open(lines: &[impl AsRef<str>]) -> isize {
    static_regex!(STRING, r#""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'"#);
    let balance = |line: &str| {
        let code = STRING.replace_all(line, "");
        code.matches(['(', '[', '{']).count() as isize - code.matches([')', ']', '}']).count() as isize
    };
    lines.iter().map(|line| balance(line.as_ref())).sum()
}

/// The lines without the blank ones at their start and end.
fn without_blank_edges(lines: &[String]) -> &[String] {
    let is_non_blank = |line: &String| !line.trim().is_empty();
    match (lines.iter().position(is_non_blank), lines.iter().rposition(is_non_blank)) {
        (Some(first), Some(last)) => &lines[first..=last],
        _ => &[],
    }
}
