//! Tells which of the reviewer's claims are findings that the ledger already has.
//!
//! The place decides most. An ID alone decides nothing, since a reviewer may number its findings from F1 each time.

use std::collections::HashSet;

use super::carry::Known;
use crate::domain::{Finding, FindingId, LineRange, Status};

const NEAR: u32 = 5;
/// The percentage of the shorter description's telling words that the other has too.
const ALIKE: usize = 50;

/// For each claim, with the ID that it gives itself, the index of the finding that it repeats. One to one.
pub(super) fn pair(claims: &[(Finding, Option<FindingId>)], known: &[Known]) -> Vec<Option<usize>> {
    let mut candidates = Vec::new();
    for (claim_index, (claim, named)) in claims.iter().enumerate() {
        for (known_index, earlier) in known.iter().enumerate() {
            candidates.extend(likeness(claim, *named, earlier).map(|likeness| (likeness, claim_index, known_index)));
        }
    }
    candidates.sort_by_key(|(likeness, ..)| std::cmp::Reverse(*likeness));
    let mut paired = vec![None; claims.len()];
    for (_, claim_index, known_index) in candidates {
        if paired[claim_index].is_none() && !paired.contains(&Some(known_index)) {
            paired[claim_index] = Some(known_index);
        }
    }
    paired
}

fn likeness(claim: &Finding, named: Option<FindingId>, known: &Known) -> Option<(bool, bool, usize, bool)> {
    let earlier = &known.finding;
    let category = |finding: &Finding| finding.assessment.as_ref().map(|assessment| assessment.category);
    let (is_named, same_path) = (named.is_some() && named == earlier.id, claim.path == earlier.path);
    let wording = shared_words(&claim.message, &earlier.message);
    let is_alike = wording >= ALIKE;

    let places = claim.lines().zip(earlier.line).filter(|_| same_path);
    let same_line =
        known.is_found && places.is_some_and(|(lines, line)| lines.intersection(LineRange::single(line)).is_some());
    let is_near = places.is_some_and(|(lines, line)| lines.start.abs_diff(line) <= NEAR);
    let is_unplaced = claim.line.is_none() || earlier.line.is_none();
    let is_same = match earlier.status {
        _ if category(claim) != category(earlier) => same_line && is_alike,
        _ if same_line => true,
        // What was justified without a place must not excuse a finding that has one, unless it is that one.
        Status::Justified if is_unplaced => (is_named && (is_alike || claim.line.is_none())) || (same_path && is_alike),
        _ if is_unplaced => is_alike || (is_named && (same_path || claim.path.is_none())),
        // A like line next to a justified one is its twin, and needs a reason of its own.
        Status::Justified => is_near && (is_named || (is_alike && !is_twin(claim, earlier))),
        Status::Open => [is_named, is_near, is_alike].iter().filter(|holds| **holds).count() >= 2,
        Status::Fixed | Status::Withdrawn => is_named && (is_near || is_alike),
    };
    is_same.then_some((known.finding.is_standing(), same_line, wording, is_named))
}

fn is_twin(one: &Finding, other: &Finding) -> bool {
    one.excerpt
        .as_ref()
        .zip(other.excerpt.as_ref())
        .is_some_and(|(one, other)| shared_words(&one.text, &other.text) >= ALIKE)
}

fn shared_words(one: &str, other: &str) -> usize {
    const COMMON: [&str; 12] =
        ["the", "and", "that", "this", "with", "for", "from", "not", "can", "when", "which", "into"];
    let words = |text: &str| -> HashSet<String> {
        let lower = text.to_lowercase();
        let telling = lower
            .split(|character: char| !character.is_alphanumeric())
            .filter(|word| word.len() > 2 && !COMMON.contains(word));
        // The start of a word stands in for its stem.
        telling.map(|word| word.chars().take(6).collect()).collect()
    };
    let (one, other) = (words(one), words(other));
    one.intersection(&other).count() * 100 / one.len().min(other.len()).max(1)
}
