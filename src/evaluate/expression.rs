//! Finds where a regular expression matches in a text.

use std::ops::Range;

use regex::Captures;

use crate::checks::{Expression, Patterns};
use crate::domain::LineRange;
use crate::text::{self, Lines};

/// Each match's bytes in `text`, with its captures. An expression for single lines tries only `lines`.
pub(super) fn matches<'t>(
    expression: &Expression,
    text: &'t Lines,
    lines: impl Iterator<Item = u32>,
) -> Vec<(Range<usize>, Captures<'t>)> {
    let whole = text.as_str();
    if !expression.regex.is_match(whole) {
        return Vec::new();
    }
    let haystacks: Vec<_> = if expression.spans_lines {
        std::iter::once(0..whole.len()).collect()
    } else {
        lines.map(|line| text.span_of(LineRange::single(line))).collect()
    };
    let mut found = Vec::new();
    for haystack in haystacks {
        let mut had_empty = false;
        for captures in expression.regex.captures_iter(&whole[haystack.clone()]) {
            let span = captures.get_match().range();
            // An expression such as `x*` matches nothing at every position: once a line says it all.
            if span.is_empty() && !expression.spans_lines && std::mem::replace(&mut had_empty, true) {
                continue;
            }
            found.push((haystack.start + span.start..haystack.start + span.end, captures));
        }
    }
    found
}

pub(super) fn spans(expression: &Expression, text: &Lines) -> Vec<Range<usize>> {
    matches(expression, text, 1..=text.count()).into_iter().map(|(span, _)| span).collect()
}

/// A text with blanks for the escapes that touch a word, as in `"a\nWORD"` and `%3DWORD`, where `\b` sees no boundary.
pub(super) struct Unescaped<'t> {
    original: &'t str,
    blanked: Lines,
}

impl<'t> Unescaped<'t> {
    /// `None` where it has no such escape.
    pub fn of(original: &'t str) -> Option<Self> {
        // A terminal's colour, in any spelling; a string's escape; a URL's.
        text::static_regex!(
            ESCAPE,
            r"(?-u)((?:\x1B|\\(?:u001[bB]|x1[bB]|033|e))\[[0-9;]*m|\\(?:u[0-9a-fA-F]{4}|x[0-9a-fA-F]{2}|[nrtbfv0])|%(?:25)?[0-9a-fA-F]{2})\w[\w=:.-]{7}"
        );
        let mut escapes = ESCAPE.captures_iter(original).filter_map(|found| found.get(1)).peekable();
        escapes.peek()?;
        let mut blanked = original.to_owned();
        escapes.for_each(|escape| blanked.replace_range(escape.range(), &" ".repeat(escape.len())));
        Some(Self { original, blanked: Lines::new(blanked) })
    }

    /// The matches that start just after one of those escapes.
    pub fn spans(&self, expression: &Expression) -> Vec<Range<usize>> {
        let last_byte = |text: &str, span: &Range<usize>| text.as_bytes()[..span.start].last().copied();
        let mut found = spans(expression, &self.blanked);
        found.retain(|span| last_byte(self.original, span) != last_byte(self.blanked.as_str(), span));
        found
    }
}

/// Drops the `found` that overlap a match of `### Except`.
pub(super) fn drop_excepted<T>(
    found: &mut Vec<T>,
    span_of: fn(&T) -> &Range<usize>,
    patterns: &Patterns,
    text: &Lines,
) {
    for exception in &patterns.exceptions {
        if found.is_empty() {
            return;
        }
        let excepted = spans(exception, text);
        found.retain(|item| {
            let span = span_of(item);
            let next = excepted.get(excepted.partition_point(|other| other.end <= span.start));
            next.is_none_or(|other| other.start >= span.end.max(span.start + 1))
        });
    }
}
