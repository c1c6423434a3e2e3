//! Tells which of the reviewer's claims are findings that the ledger already has.
//!
//! The place decides most, but a justification holds only for the claim that its author read.
//! An ID alone decides nothing, since a reviewer may number its findings from F1 each time.

use super::carry::Known;
use crate::domain::{Finding, FindingId, LineRange, Status};
use crate::model::reply::{ALIKE, Sameness, compare, shared_words};

const NEAR: u32 = 5;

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
    let category = |finding: &Finding| finding.assessment().map(|assessment| assessment.category);
    let (is_named, same_path) = (named.is_some() && named == earlier.id, claim.path() == earlier.path());
    let wording = shared_words(&claim.message, &earlier.message, "");
    let is_alike = wording >= ALIKE;
    let code = claim.excerpt.as_ref().map_or("", |excerpt| &excerpt.text);
    let sameness = compare(&earlier.message, &claim.message, code, is_named);

    let places = claim.lines().zip(earlier.line()).filter(|_| same_path);
    let same_line =
        known.is_found && places.is_some_and(|(lines, line)| lines.intersection(LineRange::single(line)).is_some());
    let is_near = places.is_some_and(|(lines, line)| lines.start.abs_diff(line) <= NEAR);
    let is_unplaced = claim.line().is_none() || earlier.line().is_none();
    let is_same = match earlier.status {
        // One that has gone may have been justified before, and would be so again if it came back.
        _ if earlier.status != Status::Open && (sameness != Sameness::Same || is_graver(claim, earlier)) => false,
        _ if sameness == Sameness::Different => false,
        _ if category(claim) != category(earlier) => same_line && is_alike,
        _ if same_line => true,
        Status::Justified if is_unplaced => is_named || same_path,
        _ if is_unplaced => is_alike || (is_named && (same_path || claim.path().is_none())),
        // A like line next to a justified one is its twin, and needs a reason of its own. So does an edited line.
        Status::Justified => known.is_found && is_near && !is_twin(claim, earlier),
        Status::Open => [is_named, is_near, is_alike].iter().filter(|holds| **holds).count() >= 2,
        Status::Fixed | Status::Withdrawn => is_named && is_near,
    };
    is_same.then_some((known.finding.is_standing(), same_line, wording, is_named))
}

fn is_graver(claim: &Finding, earlier: &Finding) -> bool {
    claim.assessment().zip(earlier.assessment()).is_none_or(|(now, before)| {
        now.severity < before.severity || now.category < before.category || (now.is_grave() && !before.is_grave())
    })
}

fn is_twin(one: &Finding, other: &Finding) -> bool {
    one.excerpt
        .as_ref()
        .zip(other.excerpt.as_ref())
        .is_some_and(|(one, other)| shared_words(&one.text, &other.text, "") >= ALIKE)
}
