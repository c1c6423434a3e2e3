//! Tells which of the reviewer's claims are findings that the ledger already has.
//!
//! The place decides most, but a justification holds only for the claim that its author read.
//! An ID alone decides nothing, since a reviewer may number its findings from F1 each time.

use super::places;
use super::relocate::Relocated;
use crate::agent::reply::{MIN_SIMILARITY, Sameness, compare, compare_under_same_id, shared_words};
use crate::domain::{Finding, FindingId, LineRange, OtherPlace, Status};

/// The distance in lines within which two findings are near each other.
const NEAR: u32 = 5;

/// A finding of this round, before it is matched.
pub(super) struct Raised {
    pub finding: Finding,
    /// The ID that the reviewer gave it.
    pub claimed_id: Option<FindingId>,
}

/// How well two findings match. The fields count in this order, and greater is better.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Score {
    /// Whether the earlier one is open or justified.
    is_open_or_justified: bool,
    same_line: bool,
    shared_words: usize,
    same_id: bool,
}

/// For each raised finding, the index of the earlier one that it repeats. No index is given twice.
pub(super) fn pair(raised: &[Raised], previous: &[Relocated]) -> Vec<Option<usize>> {
    let mut candidates = Vec::new();
    for (raised_index, new) in raised.iter().enumerate() {
        for (previous_index, old) in previous.iter().enumerate() {
            let score = score(new, old);
            if is_repeat(&new.finding, old, score) {
                candidates.push((score, raised_index, previous_index));
            }
        }
    }
    candidates.sort_by_key(|(score, ..)| std::cmp::Reverse(*score));
    let mut paired = vec![None; raised.len()];
    for (_, raised_index, previous_index) in candidates {
        if paired[raised_index].is_none() && !paired.contains(&Some(previous_index)) {
            paired[raised_index] = Some(previous_index);
        }
    }
    paired
}

/// The index of the open or justified finding that lists the place of `new` among its others, and says as much.
pub(super) fn listed_by(new: &Finding, previous: &[Relocated]) -> Option<usize> {
    let code = new.excerpt.as_ref().map_or("", |excerpt| &excerpt.text);
    previous.iter().map(|previous| &previous.finding).position(|old| {
        let is_said = |place: &OtherPlace| {
            let mut said = place.message.iter().chain([&old.message]);
            said.any(|message| compare(message, &new.message, code) == Sameness::Same)
        };
        old.is_open_or_justified()
            && !is_more_severe(new, old)
            && places::covers(old, new.other_places())
            && old.other_places().iter().any(|place| places::is_at(new, place) && is_said(place))
    })
}

/// Measures what two findings have in common.
fn score(raised: &Raised, previous: &Relocated) -> Score {
    let new = &raised.finding;
    let old = &previous.finding;
    let has_its_line = |(lines, line): (LineRange, u32)| lines.intersection(LineRange::single(line)).is_some();
    Score {
        is_open_or_justified: old.is_open_or_justified(),
        same_line: previous.is_found
            && new.path() == old.path()
            && new.lines().zip(old.line()).is_some_and(has_its_line),
        shared_words: shared_words(&new.message, &old.message, ""),
        same_id: raised.claimed_id.is_some() && raised.claimed_id == old.id,
    }
}

/// Whether `new` may be the earlier finding, raised again.
fn is_repeat(new: &Finding, previous: &Relocated, score: Score) -> bool {
    let old = &previous.finding;
    let Score { same_line, same_id, .. } = score;
    let code = new.excerpt.as_ref().map_or("", |excerpt| &excerpt.text);
    let compare = if same_id { compare_under_same_id } else { compare };
    let sameness = compare(&old.message, &new.message, code);
    // One that has gone may have been justified before, and would be so again if it came back.
    let has_grown = is_more_severe(new, old) || !places::covers(old, new.other_places());
    if old.status != Status::Open && (sameness != Sameness::Same || has_grown) {
        return false;
    }
    if sameness == Sameness::Different {
        return false;
    }
    let is_alike = score.shared_words >= MIN_SIMILARITY;
    let category = |finding: &Finding| finding.assessment().map(|assessment| assessment.category);
    if category(new) != category(old) {
        return same_line && is_alike;
    }
    if same_line {
        return true;
    }

    let same_path = new.path() == old.path();
    let (Some(new_line), Some(old_line)) = (new.line(), old.line()) else {
        return match old.status {
            Status::Justified => same_id || same_path,
            _ => is_alike || (same_id && (same_path || new.path().is_none())),
        };
    };
    let is_near = same_path && new_line.abs_diff(old_line) <= NEAR;
    match old.status {
        // A like line next to a justified one is a copy of it, and needs a reason of its own. So does an edited line.
        Status::Justified => previous.is_found && is_near && !are_on_similar_code(new, old),
        Status::Open => [same_id, is_near, is_alike].iter().filter(|holds| **holds).count() >= 2,
        Status::Fixed | Status::Withdrawn => same_id && is_near,
    }
}

/// Whether `new` counts for more than `old` did.
pub(super) fn is_more_severe(new: &Finding, old: &Finding) -> bool {
    new.assessment().zip(old.assessment()).is_none_or(|(now, before)| {
        now.severity < before.severity
            || now.category < before.category
            || (now.counts_towards_threshold() && !before.counts_towards_threshold())
    })
}

/// Whether the excerpts of two findings share most of their words.
fn are_on_similar_code(one: &Finding, other: &Finding) -> bool {
    let excerpts = one.excerpt.as_ref().zip(other.excerpt.as_ref());
    excerpts.is_some_and(|(one, other)| shared_words(&one.text, &other.text, "") >= MIN_SIMILARITY)
}
