//! What the ledger knows of the adversarial review.

use super::{Decision, Entry, Ledger};
use crate::adversarial::History;
use crate::domain::{Hunt, Kind, Stage, Status};

impl Ledger {
    /// Where the adversarial review stands, if the latest run had one.
    pub fn current_hunt(&self) -> Option<&Hunt> {
        self.hunt.as_ref().filter(|_| self.checks.iter().any(|check| check.kind == Kind::Adversarial))
    }

    /// `decisions` have been applied.
    pub fn history(&self, decisions: &[Decision]) -> History {
        let remark = |decision: &Decision| match decision {
            Decision::Answer { remark } => Some(remark.clone()),
            _ => None,
        };
        History {
            hunt: self.hunt.clone().unwrap_or_default(),
            findings: self.hunted().map(Entry::finding).collect(),
            remarks: decisions.iter().filter_map(remark).collect(),
            extensions: decisions.iter().filter(|decision| **decision == Decision::Continue).count(),
            last_override: self.overridden.clone(),
            overridden: self.overridden.is_some(),
        }
    }

    pub fn hunted(&self) -> impl Iterator<Item = &Entry> {
        self.entries.iter().filter(|entry| entry.assessment.is_some())
    }

    /// Whether the rounds are spent and nobody has chosen yet.
    pub fn awaits_choice(&self) -> bool {
        self.current_hunt().is_some_and(Hunt::awaits_choice) && self.overridden.is_none() && self.accepted.is_none()
    }

    /// Works out what follows from the findings' statuses and from `accepted`.
    pub(super) fn settle_hunt(&mut self) {
        let stage = self.current_hunt().map(|hunt| hunt.stage);
        let any_open = self.hunted().any(|entry| entry.status == Status::Open);
        if let Some(hunt) = &mut self.hunt {
            hunt.converged = stage == Some(Stage::Reviewed) && !any_open;
        }
        // An accepted state stands for this head, with its findings as they were.
        for entry in self.entries.iter_mut().filter(|entry| stage == Some(Stage::Capped) && entry.assessment.is_some())
        {
            entry.stale = self.accepted.is_none() && !entry.is_gone();
        }
    }

    /// Drops what a finding can be known without. Open ones lose it last.
    pub(super) fn slim(&mut self, open_too: bool) {
        for entry in self.entries.iter_mut().filter(|entry| open_too || entry.status != Status::Open) {
            if let Some(assessment) = &mut entry.assessment {
                (assessment.repro, entry.detail, entry.suggestion) = (None, None, None);
                entry.message = crate::text::clip(&entry.message, 200).into_owned();
            } else if !entry.is_kept_whole() {
                entry.detail = None;
            }
        }
    }
}
