//! What the ledger knows of plans.

use super::{Entry, Ledger};
use crate::domain::{Finding, PlanState, Priority, Recommendation, Status};
use crate::plan::History;

impl Ledger {
    pub fn plan_history(&self) -> History {
        let findings = self.entries.iter().filter(|entry| entry.critique.is_some()).map(Entry::finding).collect();
        History { plans: self.plans.clone(), findings }
    }

    /// The plans of the latest review.
    pub fn current_plans(&self) -> impl Iterator<Item = &PlanState> {
        self.plans.iter().filter(|plan| self.checks.iter().any(|check| check.id == plan.check()))
    }

    pub fn recommendation(&self, plan: &PlanState) -> Recommendation {
        let check = plan.check();
        if self.checks.iter().any(|state| state.id == check && state.outcome.is_error()) {
            return Recommendation::Escalate;
        }
        Recommendation::of(
            &self.entries.iter().filter(|entry| entry.check == check).map(Entry::finding).collect::<Vec<Finding>>(),
        )
    }

    /// Whether a finding on a plan, with the status given, keeps that plan from being approved.
    pub(super) fn holds_back(&self, entry: &Entry, status: Status) -> bool {
        let is_high = |other: &Entry| {
            other.check == entry.check
                && !other.is_gone()
                && !other.stale
                && other.critique.as_ref().is_some_and(|critique| critique.priority == Priority::High)
        };
        entry
            .critique
            .as_ref()
            .is_some_and(|critique| critique.holds_back(status == Status::Justified, self.entries.iter().any(is_high)))
    }

    pub(super) fn note_plan(&mut self, plan: &PlanState) {
        self.plans.retain(|known| known.path != plan.path);
        self.plans.push(plan.clone());
    }
}
