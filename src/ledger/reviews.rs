//! Keeps what other workflows have found on the same head, where this run knows less than they did.

use serde::{Deserialize, Serialize};

use super::{CheckState, Ledger};
use crate::domain::{CheckId, Coverage, Evaluation, FailOn, Kind, Outcome, Tag};

/// One workflow's latest result for the ledger's head.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Review {
    /// A hash of the workflow and its inputs.
    reviewer: Tag,
    result: Tag,
    fail_on: FailOn,
}

/// Another workflow that has reviewed this head, and whose result this run does not replace.
pub struct Peer {
    pub reviewer: Tag,
    /// It started after this run, and so may have seen newer rules or labels.
    pub is_later: bool,
    pub commands: CommandsRun,
    /// This run has all the inputs that it had.
    pub is_included: bool,
}

/// Which of two runs can run commands. A review that a comment starts only borrows their results.
#[derive(Clone, Copy, PartialEq)]
pub enum CommandsRun {
    InBoth,
    Here,
    There,
    /// In a fork's own run.
    Elsewhere,
}

/// What the ledger held of the peers before a run was recorded.
pub(super) struct Carried<'a> {
    peers: Vec<(&'a Peer, Review)>,
    checks: Vec<CheckState>,
    evaluation: &'a Evaluation,
}

impl Ledger {
    pub fn result_of(&self, reviewer: &Tag) -> Option<&Tag> {
        self.reviews.iter().find(|review| review.reviewer == *reviewer).map(|review| &review.result)
    }

    /// Whether all that it holds comes from these results.
    pub(super) fn has_only(&self, results: &[Tag]) -> bool {
        let is_whole = self.failure.is_none() && !self.reviews.is_empty();
        is_whole && self.reviews.iter().all(|review| results.contains(&review.result))
    }

    pub fn has_same_results(&self, other: &Self) -> bool {
        (&self.digest, &self.base_branch, &self.reviews) == (&other.digest, &other.base_branch, &other.reviews)
    }

    /// Leaves on each entry only the peers whose word on it stands.
    pub(super) fn carry<'a>(&mut self, peers: &'a [Peer], evaluation: &'a Evaluation) -> Carried<'a> {
        let known = |review: Review| Some((peers.iter().find(|peer| peer.reviewer == review.reviewer)?, review));
        let peers = std::mem::take(&mut self.reviews).into_iter().filter_map(known).collect();
        let carried = Carried { peers, checks: std::mem::take(&mut self.checks), evaluation };
        for entry in &mut self.entries {
            entry.seen_by.retain(|reviewer| carried.stands(reviewer, &entry.finding.check));
        }
        carried
    }

    /// Adds the peers' checks to this run's, with the worse outcome where both have one.
    pub(super) fn join(&mut self, carried: &Carried<'_>, reviewer: Option<&Tag>) {
        let own = reviewer.map(|reviewer| Review {
            reviewer: reviewer.clone(),
            result: carried.evaluation.result_tag(),
            fail_on: self.fail_on,
        });
        self.reviews = carried.peers.iter().map(|(_, review)| review.clone()).chain(own).collect();
        self.reviews.sort_by(|one, other| one.reviewer.cmp(&other.reviewer));
        let stricter = carried.peers.iter().filter(|(peer, _)| !peer.is_included).map(|(_, review)| review.fail_on);
        self.fail_on = stricter.chain([self.fail_on]).max_by_key(|fail_on| fail_on.tiers_blocked()).unwrap_or_default();

        for theirs in &carried.checks {
            let Some(peer) =
                theirs.by.as_ref().filter(|by| carried.stands(by, &theirs.id)).and_then(|by| carried.peer(by))
            else {
                continue;
            };
            let Some(own) = self.checks.iter_mut().find(|own| own.id == theirs.id) else {
                self.checks.insert(self.checks.partition_point(|own| own.tier <= theirs.tier), theirs.clone());
                continue;
            };
            let commands = (own.kind == Kind::Command).then_some(peer.commands);
            let stands = match (&theirs.outcome, &own.outcome) {
                (_, Outcome::Error(_)) => commands == Some(CommandsRun::There) && theirs.basis == own.basis,
                (Outcome::Error(_), _) => {
                    peer.is_later || own.coverage == Coverage::Partial || commands == Some(CommandsRun::InBoth)
                }
                (Outcome::Fail, own) => *own != Outcome::Fail,
                _ => false,
            };
            if stands {
                own.clone_from(theirs);
            }
        }
    }
}

impl Carried<'_> {
    fn peer(&self, reviewer: &Tag) -> Option<&Peer> {
        self.peers.iter().map(|(peer, _)| *peer).find(|peer| peer.reviewer == *reviewer)
    }

    /// Whether what `reviewer` found with a check stands, whatever this run has found.
    fn stands(&self, reviewer: &Tag, id: &CheckId) -> bool {
        let Some(peer) = self.peer(reviewer) else { return false };
        let basis_then = self.checks.iter().find(|check| check.id == *id).and_then(|check| check.basis.as_ref());
        let is_same_rule = basis_then == self.evaluation.basis.as_ref().and_then(|basis| basis.checks.get(id));
        match self.evaluation.checks.iter().find(|check| check.id == *id) {
            Some(check) if check.kind == Kind::Command && peer.commands == CommandsRun::Here && is_same_rule => {
                check.outcome.is_error()
            }
            _ if peer.is_later => true,
            None => !peer.is_included,
            Some(check) if check.coverage == Coverage::Partial => true,
            Some(check) if check.coverage == Coverage::Disabled => false,
            // Only these can come out otherwise on another machine, or with another model.
            Some(check) if matches!(check.kind, Kind::Command | Kind::Judgment) => true,
            Some(_) => !is_same_rule && !peer.is_included,
        }
    }
}
