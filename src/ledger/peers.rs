//! Keeps what other workflows have found on the same head, where this run knows less than they did.

use serde::{Deserialize, Serialize};

use super::{CheckState, Ledger};
use crate::domain::{CheckId, Coverage, Evaluation, FailOn, Kind, Outcome, Tag};

/// One workflow's latest result for the ledger's head.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Review {
    /// A hash of the workflow and its inputs.
    reviewer: Tag,
    /// The evaluation's `result_tag`.
    result: Tag,
    fail_on: FailOn,
}

/// Another workflow that has reviewed this head, and whose result this run does not replace.
pub struct Peer {
    /// A hash of that workflow and its inputs.
    pub reviewer: Tag,
    /// Whether it started after this run, and so may have seen newer rules or labels.
    pub is_later: bool,
    pub commands: CommandsRun,
    /// Whether this run has all the inputs that it had.
    pub is_included: bool,
}

/// Which of two runs, this one and a peer, can run commands. A review that a comment starts only reuses their results.
#[derive(Clone, Copy, PartialEq)]
pub enum CommandsRun {
    InBoth,
    /// Only this run.
    Here,
    /// Only the peer.
    There,
    /// Neither: they are run in a fork's own run.
    Elsewhere,
}

/// What the ledger held of the peers before a run was recorded.
pub(super) struct PeerResults<'a> {
    peers: Vec<(&'a Peer, Review)>,
    checks: Vec<CheckState>,
    evaluation: &'a Evaluation,
}

impl Ledger {
    /// The tag of the latest result that a workflow has recorded for this head.
    pub fn result_of(&self, reviewer: &Tag) -> Option<&Tag> {
        self.reviews.iter().find(|review| review.reviewer == *reviewer).map(|review| &review.result)
    }

    /// Whether all that the ledger holds comes from these results.
    pub(super) fn has_only_results(&self, results: &[Tag]) -> bool {
        let is_whole = self.failure.is_none() && !self.reviews.is_empty();
        is_whole && self.reviews.iter().all(|review| results.contains(&review.result))
    }

    /// Whether both ledgers have recorded the same results against the same base branch.
    pub fn has_same_results(&self, other: &Self) -> bool {
        (&self.digest, &self.base_branch, &self.reviews) == (&other.digest, &other.base_branch, &other.reviews)
    }

    /// Takes the earlier results out of the ledger, and leaves in each entry's `seen_by` only the peers whose result
    /// still holds.
    pub(super) fn take_peer_results<'a>(&mut self, peers: &'a [Peer], evaluation: &'a Evaluation) -> PeerResults<'a> {
        let known = |review: Review| Some((peers.iter().find(|peer| peer.reviewer == review.reviewer)?, review));
        let peers = std::mem::take(&mut self.reviews).into_iter().filter_map(known).collect();
        let results = PeerResults { peers, checks: std::mem::take(&mut self.checks), evaluation };
        for entry in &mut self.entries {
            entry.seen_by.retain(|reviewer| results.still_holds(reviewer, &entry.finding.check));
        }
        results
    }

    /// Adds the peers' checks to this run's, with the worse outcome where both have one.
    pub(super) fn merge_peer_results(&mut self, results: &PeerResults<'_>, reviewer: Option<&Tag>) {
        self.reviews = results.peers.iter().map(|(_, review)| review.clone()).collect();
        if let Some(reviewer) = reviewer {
            let result = results.evaluation.result_tag();
            self.reviews.push(Review { reviewer: reviewer.clone(), result, fail_on: self.fail_on });
        }
        self.reviews.sort_by(|one, other| one.reviewer.cmp(&other.reviewer));
        let stricter = results.peers.iter().filter(|(peer, _)| !peer.is_included).map(|(_, review)| review.fail_on);
        self.fail_on = stricter.chain([self.fail_on]).max_by_key(|fail_on| fail_on.tiers_blocked()).unwrap_or_default();

        for theirs in &results.checks {
            let Some(peer) = theirs.by.as_ref().and_then(|by| results.peer(by)) else { continue };
            if !results.still_holds(&peer.reviewer, &theirs.id) {
                continue;
            }
            let Some(own) = self.checks.iter_mut().find(|own| own.id == theirs.id) else {
                self.checks.insert(self.checks.partition_point(|own| own.tier <= theirs.tier), theirs.clone());
                continue;
            };
            if peer.outranks(theirs, own) {
                own.clone_from(theirs);
            }
        }
    }
}

impl Peer {
    /// Whether this peer's outcome of a check replaces this run's `own`.
    fn outranks(&self, theirs: &CheckState, own: &CheckState) -> bool {
        let commands = (own.kind == Kind::Command).then_some(self.commands);
        match (&theirs.outcome, &own.outcome) {
            (_, Outcome::Error(_)) => commands == Some(CommandsRun::There) && theirs.basis == own.basis,
            (Outcome::Error(_), _) => {
                self.is_later || own.coverage == Coverage::Partial || commands == Some(CommandsRun::InBoth)
            }
            (Outcome::Fail, own) => *own != Outcome::Fail,
            _ => false,
        }
    }
}

impl PeerResults<'_> {
    /// The peer with this hash, if the ledger held a result of it.
    fn peer(&self, reviewer: &Tag) -> Option<&Peer> {
        self.peers.iter().map(|(peer, _)| *peer).find(|peer| peer.reviewer == *reviewer)
    }

    /// Whether what `reviewer` found with a check still holds, whatever this run has found.
    fn still_holds(&self, reviewer: &Tag, id: &CheckId) -> bool {
        let Some(peer) = self.peer(reviewer) else { return false };
        let Some(own) = self.evaluation.checks.iter().find(|check| check.id == *id) else {
            return peer.is_later || !peer.is_included;
        };
        let basis_then = self.checks.iter().find(|check| check.id == *id).and_then(|check| check.basis.as_ref());
        let is_same_rule = basis_then == self.evaluation.basis.as_ref().and_then(|basis| basis.checks.get(id));
        if own.kind == Kind::Command && peer.commands == CommandsRun::Here && is_same_rule {
            return own.outcome.is_error();
        }
        if peer.is_later {
            return true;
        }
        // Only these can come out otherwise on another machine, or with another model.
        let may_vary = matches!(own.kind, Kind::Command | Kind::Judgment);
        match own.coverage {
            Coverage::Partial => true,
            Coverage::Disabled => false,
            Coverage::Full => may_vary || (!is_same_rule && !peer.is_included),
        }
    }
}
