//! What the ledger knows of the adversarial review.

use super::{Decision, Entry, Ledger};
use crate::domain::{AdversarialState, FindingSource, Kind, Stage, Status};
use crate::source::AdversarialHistory;

impl Ledger {
    /// Where the adversarial review stands, if the latest run had one.
    pub fn current_adversarial(&self) -> Option<&AdversarialState> {
        self.adversarial.as_ref().filter(|_| self.checks.iter().any(|check| check.kind == Kind::Adversarial))
    }

    /// `decisions` have been applied.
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

    pub fn adversarial_entries(&self) -> impl Iterator<Item = &Entry> {
        self.entries.iter().filter(|entry| entry.assessment().is_some())
    }

    /// Whether the rounds are spent and nobody has chosen yet.
    pub fn awaits_choice(&self) -> bool {
        self.current_adversarial().is_some_and(AdversarialState::awaits_choice)
            && self.overridden.is_none()
            && self.accepted.is_none()
    }

    /// Works out what follows from the findings' statuses and from `accepted`.
    pub(super) fn update_adversarial(&mut self) {
        let stage = self.current_adversarial().map(|adversarial| adversarial.stage);
        let any_open = self.adversarial_entries().any(|entry| entry.status == Status::Open);
        if let Some(adversarial) = &mut self.adversarial {
            adversarial.converged = stage == Some(Stage::Reviewed) && !any_open;
        }
        // An accepted state stands for this head, with its findings as they were.
        for entry in
            self.entries.iter_mut().filter(|entry| stage == Some(Stage::Capped) && entry.assessment().is_some())
        {
            entry.stale = self.accepted.is_none() && !entry.is_gone();
        }
    }

    /// Drops what a finding can be known without. Open ones lose it last.
    pub(super) fn slim(&mut self, open_too: bool) {
        for entry in self.entries.iter_mut().filter(|entry| open_too || entry.status != Status::Open) {
            let finding = &mut entry.finding;
            match &mut finding.source {
                FindingSource::Check(detail) => detail.evidence = None,
                FindingSource::Adversarial(detail) => {
                    detail.assessment.repro = None;
                    detail.advice = None;
                    detail.evidence = None;
                    finding.message = crate::text::clip(&finding.message, 200).into_owned();
                }
                FindingSource::Plan(_) => {}
            }
        }
    }
}
