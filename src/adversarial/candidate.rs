//! A finding on its way through a round: matched with the ledger, looked at again, and merged with its duplicates.

use super::matching::{self, Raised};
use super::relocate::Relocated;
use crate::domain::{Finding, FindingId};

/// A finding that has been raised in this round.
pub(super) struct Candidate {
    pub finding: Finding,
    /// What a second look knows it by: the ledger's ID, or one that no earlier finding has.
    pub id: FindingId,
    /// The index of the earlier finding that it repeats.
    pub earlier: Option<usize>,
    /// Why a second look has refuted it, if one has.
    pub refutation: Option<String>,
    /// The candidate that has the same cause, by a second look's word.
    pub same_cause_as: Option<FindingId>,
}

/// Adds each raised finding to `candidates`, unless one of those stands for the same earlier finding.
pub(super) fn add(candidates: &mut Vec<Candidate>, raised: Vec<Raised>, previous: &[Relocated]) {
    let paired = matching::pair(&raised, previous);
    let last_id = previous.iter().filter_map(|previous| previous.finding.id).max().map_or(0, |id| id.0);
    for (Raised { finding, .. }, own) in raised.into_iter().zip(&paired) {
        let earlier = own.or_else(|| matching::listed_by(&finding, previous));
        let is_taken =
            candidates.iter().any(|other| other.earlier == earlier) || (own.is_none() && paired.contains(&earlier));
        if earlier.is_some() && is_taken {
            continue;
        }
        let new_before = candidates.iter().filter(|other| other.id.0 > last_id).count() as u32;
        let unused = FindingId(last_id.saturating_add(new_before + 1));
        let id = earlier.and_then(|index| previous[index].finding.id).unwrap_or(unused);
        candidates.push(Candidate { finding, id, earlier, refutation: None, same_cause_as: None });
    }
}
