//! Searches a text with a pattern check's expressions, less its exceptions.

use std::ops::Range;

use regex::Regex;

use crate::checks::{Expression, Patterns};
use crate::regex_search::{SearchPattern, spans};
use crate::text::Lines;

impl SearchPattern for Expression {
    fn regex(&self) -> &Regex {
        &self.regex
    }

    fn spans_lines(&self) -> bool {
        self.spans_lines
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
