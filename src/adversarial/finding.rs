//! Builds a finding from one of the reviewer's claims: its place, its assessment and its identity.

use std::ops::Range;

use super::code_hash::{self, Code};
use super::{Context, places, review};
use crate::agent::citation::Citation;
use crate::agent::reply::Claim;
use crate::change::TextChange;
use crate::domain::{
    AdversarialDetail, AdversarialState, Anchor, Assessment, CodeHashes, Finding, FindingSource, Fingerprint, Keyword,
    Location, OtherPlace, Result,
};
use crate::source::excerpt;
use crate::text::{self, Lines};

/// The bytes of the longest reproduction script that is kept.
const MAX_SCRIPT_BYTES: usize = 20_000;
/// The most removed lines that a finding shows.
const SHOWN_REMOVED_LINES: usize = 20;

/// The finding for a claim, as yet without a fingerprint. `program` is the hash of the change's code.
pub(super) fn from_claim(context: &Context<'_>, claim: &Claim, program: &Fingerprint) -> Result<Finding> {
    let citation = context.citations.in_repository(claim)?;
    let assessment = Assessment {
        category: review::category(claim),
        severity: review::severity(claim),
        proven: false,
        verified: false,
        first_rating: None,
        other_places: Vec::new(),
        doubt: citation.doubt.as_ref().map(|doubt| context.redact(doubt)),
        repro: script(context, claim),
        unproven: None,
        trace: trace(context, &citation, program),
    };
    let message = Some(context.redact(&claim.message)).filter(|message| !message.is_empty());
    let message = message.unwrap_or("no description was given".into());
    let no_anchor = Anchor::of(&[], &Default::default());
    let mut finding =
        Finding::new(AdversarialState::check(), assessment.tier(), message, no_anchor.text.clone(), no_anchor);

    let as_diff =
        |lines: &str| text::first_lines(lines.lines().map(|line| format!("- {line}")).collect(), SHOWN_REMOVED_LINES);
    finding.source = FindingSource::Adversarial(Box::new(AdversarialDetail {
        assessment,
        advice: Some(context.redact(&claim.suggestion)).filter(|advice| !advice.is_empty()),
        evidence: citation.removed.map(|lines| context.redact(&as_diff(&lines))),
    }));
    match (&citation.text, &citation.span) {
        (Some(text), Some(span)) => set_location(context, &mut finding, text, span),
        (Some(text), None) => finding.location = Location::File(text.path.clone()),
        (None, _) => finding.location = Location::Nowhere,
    }
    for (path, line) in &claim.other_places {
        if let Some(text) = context.citations.text(path)?.filter(|text| (1..=text.new.count()).contains(line)) {
            let anchor = code_hash::line_anchor(&text.new, *line);
            places::add(&mut finding, OtherPlace { path: text.path.clone(), line: *line, anchor, message: None });
        }
    }
    Ok(finding)
}

/// A claim's reproduction script as it is stored and run.
fn script(context: &Context<'_>, claim: &Claim) -> Option<String> {
    let script = review::script(claim).filter(|script| script.len() <= MAX_SCRIPT_BYTES)?;
    Some(context.redactor.mask(&script).into_owned())
}

/// Gives `finding` the lines and the excerpt of `span`.
pub(super) fn set_location(context: &Context<'_>, finding: &mut Finding, text: &TextChange, span: &Range<usize>) {
    finding.location = Location::Lines(text.path.clone(), text.new.lines_of(span));
    finding.excerpt = Some(excerpt(&Lines::new(context.redactor.mask(text.new.as_str()).into_owned()), span));
}

/// Gives a new finding a fingerprint that is not `taken`. It keeps that wherever its code goes.
pub(super) fn assign_fingerprint(finding: &mut Finding, taken: &[&Fingerprint]) {
    let assessment = finding.assessment();
    let line = assessment.and_then(|it| it.trace.line.as_ref()).map_or("", |anchor| anchor.text.as_str());
    let category = assessment.map_or("", |it| it.category.word());
    let path = finding.path().unwrap_or_default();
    let candidate =
        |occurrence: usize| Fingerprint::of(&[finding.check.as_str(), path, line, category, &occurrence.to_string()]);
    if let Some(fingerprint) = (1..).map(candidate).find(|candidate| !taken.contains(&candidate)) {
        finding.anchor.text = fingerprint.clone();
        finding.fingerprint = fingerprint;
    }
}

/// The hashes by which a later round finds the cited code again, and tells whether it has been revised.
fn trace(context: &Context<'_>, citation: &Citation, program: &Fingerprint) -> CodeHashes {
    let text = citation.text.as_deref();
    let place = text.zip(citation.span.as_ref());
    CodeHashes {
        line: place.map(|(text, span)| code_hash::line_anchor(&text.new, text.new.line_at(span.start))),
        file: text.map(code_hash::file_hash),
        code: place.map(|(text, span)| Code::of(context, text).hash_for(span)),
        change: context.digest.clone(),
        program: Some(program.clone()),
    }
}
