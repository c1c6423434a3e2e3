//! Finds where a regular expression matches in a text, line by line or across lines.

use std::ops::Range;

use regex::{Captures, Regex};

use crate::domain::LineRange;
use crate::text::{self, Lines};

/// From this many lines on, one search of the whole text is quicker than one of each.
const FEW_LINES: usize = 16;

/// A regular expression that knows how it is to be applied.
pub trait SearchPattern {
    /// The compiled expression.
    fn regex(&self) -> &Regex;
    /// Whether it is matched against the whole text, not against each line.
    fn spans_lines(&self) -> bool;
}

/// Each match's bytes in `text`, with its captures. An expression for single lines tries only `lines`.
pub fn matches<'t>(
    expression: &impl SearchPattern,
    text: &'t Lines,
    lines: impl Iterator<Item = u32>,
) -> Vec<(Range<usize>, Captures<'t>)> {
    let whole = text.as_str();
    let haystacks: Vec<_> = if expression.spans_lines() {
        std::iter::once(0..whole.len()).collect()
    } else {
        let mut lines = lines.map(|line| text.span_of(LineRange::single(line)));
        let first: Vec<_> = lines.by_ref().take(FEW_LINES).collect();
        if first.len() == FEW_LINES && !expression.regex().is_match(whole) {
            return Vec::new();
        }
        first.into_iter().chain(lines).collect()
    };
    let mut found = Vec::new();
    for haystack in haystacks.into_iter().filter(|span| expression.regex().is_match(&whole[span.clone()])) {
        let mut had_empty = false;
        for captures in expression.regex().captures_iter(&whole[haystack.clone()]) {
            let span = captures.get_match().range();
            // An expression such as `x*` has an empty match at every position. One for each line is enough.
            if span.is_empty() && !expression.spans_lines() {
                if had_empty {
                    continue;
                }
                had_empty = true;
            }
            found.push((haystack.start + span.start..haystack.start + span.end, captures));
        }
    }
    found
}

/// The bytes of each match in the whole of `text`.
pub fn spans(expression: &impl SearchPattern, text: &Lines) -> Vec<Range<usize>> {
    matches(expression, text, 1..=text.count()).into_iter().map(|(span, _)| span).collect()
}

/// A text with blanks for the escapes that touch a word, as in `"a\nWORD"` and `%3DWORD`, where `\b` sees no boundary.
pub struct Unescaped<'t> {
    original: &'t str,
    blanked: Lines,
}

impl<'t> Unescaped<'t> {
    /// Blanks the escapes in `original`. `None` where it has no such escape.
    pub fn of(original: &'t str) -> Option<Self> {
        // An ANSI colour code in any spelling, a string's escape or a URL's, and then the start of a word.
        text::static_regex!(
            ESCAPE,
            r"(?-u)((?:\x1B|\\(?:u001[bB]|x1[bB]|033|e))\[[0-9;]*m|\\(?:u[0-9a-fA-F]{4}|x[0-9a-fA-F]{2}|[nrtbfv0])|%(?:25)?[0-9a-fA-F]{2})\w[\w=:.-]{7}"
        );
        let mut escapes = ESCAPE.captures_iter(original).filter_map(|found| found.get(1)).peekable();
        escapes.peek()?;
        let mut blanked = original.to_owned();
        for escape in escapes {
            blanked.replace_range(escape.range(), &" ".repeat(escape.len()));
        }
        Some(Self { original, blanked: Lines::new(blanked) })
    }

    /// The matches that start just after one of those escapes.
    pub fn spans(&self, expression: &impl SearchPattern) -> Vec<Range<usize>> {
        let last_byte = |text: &str, span: &Range<usize>| text.as_bytes()[..span.start].last().copied();
        let mut found = spans(expression, &self.blanked);
        found.retain(|span| last_byte(self.original, span) != last_byte(self.blanked.as_str(), span));
        found
    }
}
