//! What the ledger knows of the adversarial review.

use super::{Decision, Entry, Ledger};
use crate::domain::{AdversarialState, Kind, Stage, Status};
use crate::source::AdversarialHistory;

impl Ledger {
    /// The state of the adversarial review, if the latest run had one.
    pub fn current_adversarial(&self) -> Option<&AdversarialState> {
        let has_run = self.checks.iter().any(|check| check.kind == Kind::Adversarial);
        if has_run { self.adversarial.as_ref() } else { None }
    }

    /// What the adversarial reviewer is told of earlier runs. `decisions` must have been applied.
    pub fn history(&self, decisions: &[Decision]) -> AdversarialHistory {
        let remark = |decision: &Decision| match decision {
            Decision::Answer { remark } => Some(remark.clone()),
            _ => None,
        };
        AdversarialHistory {
            state: self.adversarial.clone().unwrap_or_default(),
            findings: self.adversarial_entries().map(Entry::tracked).collect(),
            remarks: decisions.iter().filter_map(remark).collect(),
            extensions: decisions.iter().filter(|decision| **decision == Decision::Continue).count(),
            last_override: self.overridden.clone(),
            overridden: self.overridden.is_some(),
        }
    }

    /// The entries of the adversarial reviewer's findings.
    pub fn adversarial_entries(&self) -> impl Iterator<Item = &Entry> {
        self.entries.iter().filter(|entry| entry.assessment().is_some())
    }

    /// Whether the rounds are used up and nobody has accepted or overridden yet.
    pub fn awaits_choice(&self) -> bool {
        self.current_adversarial().is_some_and(AdversarialState::awaits_choice)
            && self.overridden.is_none()
            && self.accepted.is_none()
    }

    /// Updates `converged`, and which adversarial entries are stale, from their statuses and from `accepted`.
    pub(super) fn refresh_adversarial(&mut self) {
        let stage = self.current_adversarial().map(|adversarial| adversarial.stage);
        let any_open = self.adversarial_entries().any(|entry| entry.status == Status::Open);
        if let Some(adversarial) = &mut self.adversarial {
            adversarial.converged = stage == Some(Stage::Reviewed) && !any_open;
        }
        if stage == Some(Stage::Capped) {
            // No round has seen this head. Once a person accepts that, the last round's findings count for it.
            for entry in self.entries.iter_mut().filter(|entry| entry.assessment().is_some()) {
                entry.stale = self.accepted.is_none() && !entry.is_gone();
            }
        }
    }
}
