//! Masks secrets in everything that leaves a run, whichever check came across them.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::ops::Range;

use aho_corasick::AhoCorasick;
use regex::Regex;

use crate::regex_search::{self, SearchPattern, Unescaped};
use crate::text::Lines;

/// Shorter texts occur by chance, and masking them everywhere would garble the report.
const SHORTEST_SECRET: usize = 6;

/// Knows a run's secrets, by value and by shape, and masks them in any text.
pub struct Redactor {
    /// Those of the caller, and of the checks that the base has.
    established: Secrets,
    /// Those of a pull request's own checks, which must not be able to hide code from a model.
    proposed: Secrets,
}

/// A set of secrets to mask.
pub struct Secrets {
    shapes: Vec<SecretShape>,
    values: Option<AhoCorasick>,
}

/// A regular expression whose every match is a secret.
pub struct SecretShape {
    pub regex: Regex,
    /// Whether it is matched against the whole text, not against each line.
    pub spans_lines: bool,
}

impl SearchPattern for SecretShape {
    fn regex(&self) -> &Regex {
        &self.regex
    }

    fn spans_lines(&self) -> bool {
        self.spans_lines
    }
}

impl Redactor {
    /// Masks both sets in output, and only the `established` one in what a model reads.
    pub fn new(established: Secrets, proposed: Secrets) -> Self {
        Self { established, proposed }
    }

    /// Puts `*` over each secret, byte for byte, so that offsets and lines stay true.
    pub fn mask<'t>(&self, text: &'t str) -> Cow<'t, str> {
        cover(text, [self.established.spans(text), self.proposed.spans(text)].concat())
    }

    /// The secrets in a text, line by line, so that each can be known again in an excerpt.
    pub fn secrets_in<'t>(&self, text: &'t str) -> Vec<&'t str> {
        let spans = [self.established.spans(text), self.proposed.spans(text)].concat();
        let lines = spans.into_iter().flat_map(|span| text[span].lines()).map(str::trim);
        lines.filter(|line| line.len() >= SHORTEST_SECRET).collect()
    }

    /// Masks `text` and cuts it to `limit`, in that order, since half a secret has no shape to be known by.
    pub fn clip(&self, text: &str, limit: usize) -> String {
        crate::text::clip(&self.mask(text), limit).into_owned()
    }

    /// Masks source that a model is to read.
    pub fn mask_for_model(&self, lines: &Lines) -> Lines {
        Lines::new(cover(lines.as_str(), self.established.spans(lines.as_str())).into_owned())
    }
}

impl Secrets {
    /// The matches of `shapes`, and those of `values` that are long enough not to occur by chance.
    pub fn new(shapes: Vec<SecretShape>, mut values: BTreeSet<&str>) -> Self {
        values.retain(|value| value.len() >= SHORTEST_SECRET);
        let values = if values.is_empty() { None } else { AhoCorasick::new(values).ok() };
        Self { shapes, values }
    }

    /// The bytes of each secret in `text`. They may overlap.
    fn spans(&self, text: &str) -> Vec<Range<usize>> {
        let mut spans: Vec<_> = self
            .values
            .iter()
            .flat_map(|values| values.find_overlapping_iter(text))
            .map(|found| found.range())
            .collect();
        let mut lines = None;
        for shape in self.shapes.iter().filter(|shape| shape.regex.is_match(text)) {
            spans.extend(regex_search::spans(shape, lines.get_or_insert_with(|| Lines::new(text.to_owned()))));
        }
        if !self.shapes.is_empty()
            && let Some(unescaped) = Unescaped::of(text)
        {
            spans.extend(self.shapes.iter().flat_map(|shape| unescaped.spans(shape)));
        }
        spans
    }
}

/// Puts `*` over each byte of `spans` but line breaks.
pub fn cover(text: &str, spans: Vec<Range<usize>>) -> Cow<'_, str> {
    if spans.is_empty() {
        return text.into();
    }
    let mut bytes = text.as_bytes().to_vec();
    for span in spans {
        for byte in &mut bytes[span] {
            if !matches!(byte, b'\n' | b'\r') {
                *byte = b'*';
            }
        }
    }
    String::from_utf8_lossy(&bytes).into_owned().into()
}
