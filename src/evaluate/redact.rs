//! Masks secrets in everything that leaves a run, whichever check came across them.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use aho_corasick::AhoCorasick;

use super::{CheckOutput, Place, expression};
use crate::checks::{Catalog, Expression};
use crate::domain::CheckId;
use crate::text::Lines;

/// Shorter texts occur by chance, and masking them everywhere would garble the report.
const SHORTEST_SECRET: usize = 6;

pub struct Redactor {
    established: Secrets,
    /// Those of a pull request's own checks, which must not be able to hide code from a model.
    proposed: Secrets,
}

#[derive(Default)]
struct Secrets {
    shapes: Vec<Expression>,
    values: Option<AhoCorasick>,
}

impl Redactor {
    pub(super) fn new(catalog: &Catalog, matched: &BTreeMap<CheckId, CheckOutput>, known: &[String]) -> Self {
        let gather = |proposed: bool, mut shapes: Vec<Expression>, known: &[String]| {
            let mut values: BTreeSet<&str> = known.iter().map(String::as_str).collect();
            for check in catalog.checks.iter().filter(|check| check.settings.redact && check.proposed == proposed) {
                shapes.extend(
                    check
                        .patterns()
                        .filter(|_| !check.is_built_in())
                        .into_iter()
                        .flat_map(|patterns| patterns.expressions.clone()),
                );
                for raw_finding in matched.get(&check.id).into_iter().flat_map(|attempt| &attempt.raw_findings) {
                    // Line by line, since a tool may print one line of a key.
                    if let Place::Span(text, span) = &raw_finding.place {
                        values.extend(text.new.as_str()[span.clone()].lines().map(str::trim));
                    }
                }
            }
            values.retain(|value| value.len() >= SHORTEST_SECRET);
            Secrets { shapes, values: (!values.is_empty()).then(|| AhoCorasick::new(values).ok()).flatten() }
        };
        Self {
            established: gather(false, catalog.secret_shapes.clone(), known),
            proposed: gather(true, Vec::new(), &[]),
        }
    }

    /// For text that no check has been run on.
    pub fn of_known_shapes(catalog: &Catalog, known: &[String]) -> Self {
        Self::new(catalog, &BTreeMap::new(), known)
    }

    /// Puts `*` over each secret, byte for byte, so that offsets and lines stay true.
    pub fn mask<'t>(&self, text: &'t str) -> Cow<'t, str> {
        cover(text, [self.established.spans(text), self.proposed.spans(text)].concat())
    }

    /// The secrets in a text, line by line, so that each can be known again in an excerpt.
    pub(super) fn secrets_in<'t>(&self, text: &'t str) -> Vec<&'t str> {
        let spans = [self.established.spans(text), self.proposed.spans(text)].concat();
        let lines = spans.into_iter().flat_map(|span| text[span].lines()).map(str::trim);
        lines.filter(|line| line.len() >= SHORTEST_SECRET).collect()
    }

    /// Masks before it cuts, since half a secret has no shape to be known by.
    pub fn clip(&self, text: &str, limit: usize) -> String {
        crate::text::clip(&self.mask(text), limit).into_owned()
    }

    pub fn mask_for_model(&self, lines: &Lines) -> Lines {
        Lines::new(cover(lines.as_str(), self.established.spans(lines.as_str())).into_owned())
    }
}

impl Secrets {
    fn spans(&self, text: &str) -> Vec<Range<usize>> {
        let mut spans: Vec<_> = self
            .values
            .iter()
            .flat_map(|values| values.find_overlapping_iter(text))
            .map(|found| found.range())
            .collect();
        let mut lines = None;
        for shape in self.shapes.iter().filter(|shape| shape.regex.is_match(text)) {
            spans.extend(expression::spans(shape, lines.get_or_insert_with(|| Lines::new(text.to_owned()))));
        }
        if let Some(unescaped) = (!self.shapes.is_empty()).then(|| expression::Unescaped::of(text)).flatten() {
            spans.extend(self.shapes.iter().flat_map(|shape| unescaped.spans(shape)));
        }
        spans
    }
}

pub(super) fn cover(text: &str, spans: Vec<Range<usize>>) -> Cow<'_, str> {
    if spans.is_empty() {
        return text.into();
    }
    let mut bytes = text.as_bytes().to_vec();
    for span in spans {
        bytes[span].iter_mut().filter(|byte| !matches!(byte, b'\n' | b'\r')).for_each(|byte| *byte = b'*');
    }
    String::from_utf8_lossy(&bytes).into_owned().into()
}
