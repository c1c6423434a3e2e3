//! Gives a raw finding the fingerprint and anchor by which later runs recognise it.

use std::collections::HashMap;
use std::ops::Range;

use crate::checks::Check;
use crate::domain::{Anchor, CheckId, Fingerprint};
use crate::evaluate::{Place, RawFinding};
use crate::source::{EXCERPT_REACH, neighbours, surroundings};
use crate::text::{self, Lines};

/// Fingerprints findings, numbering those that are otherwise identical.
#[derive(Default)]
pub(super) struct Fingerprinter {
    /// How often each check, path and text has occurred so far.
    occurrences: HashMap<Fingerprint, usize>,
}

impl Fingerprinter {
    /// The fingerprint and anchor of the next finding. Ledgers store them, so this recipe must never change.
    pub fn identify(&mut self, check: &Check, raw_finding: &RawFinding) -> (Fingerprint, Anchor) {
        let id = check.id.as_str();
        let identity = raw_finding.identity.as_str();
        let without_text = || Anchor::of(&[id, "", identity], &Default::default());
        let (anchor, path) = if raw_finding.is_named {
            (Anchor::of_name(&[id, identity]), "")
        } else {
            match &raw_finding.place {
                Place::Nowhere => (without_text(), ""),
                Place::File(path) | Place::UnreadSpan(path, _) => (without_text(), path.as_str()),
                Place::Span(text, span) => (anchor_of(&check.id, &text.new, span, identity), text.base_path.as_str()),
            }
        };
        let unnumbered = Fingerprint::of(&[anchor.text.as_str(), path]);
        let occurrence = self.occurrences.entry(unnumbered.clone()).or_default();
        *occurrence += 1;
        (Fingerprint::of(&[unnumbered.as_str(), &occurrence.to_string()]), anchor)
    }
}

/// The anchor of a finding on `span`: its check, its code and `identity`, with the lines around it.
pub fn anchor_of(check: &CheckId, text: &Lines, span: &Range<usize>, identity: &str) -> Anchor {
    let offending = text::collapse_whitespace(&text.as_str()[surroundings(text, span, u32::MAX)]);
    Anchor::of(&[check.as_str(), &offending, identity], &neighbours(text, span))
}

/// Hashes what tells a finding from others beyond its fingerprint, such as all of a match that is too long for that.
pub(super) fn particulars(raw_finding: &RawFinding) -> Option<Fingerprint> {
    let long_match = match &raw_finding.place {
        Place::Span(text, span) if span.len() > EXCERPT_REACH.1 => {
            Some(text::collapse_whitespace(&text.new.as_str()[span.clone()]))
        }
        _ => None,
    };
    let parts: Vec<_> = raw_finding.particulars.iter().chain(&long_match).map(String::as_str).collect();
    (!parts.is_empty()).then(|| Fingerprint::of(&parts))
}
