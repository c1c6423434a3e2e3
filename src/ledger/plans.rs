//! What the ledger knows of plans.

use super::{Entry, Ledger};
use crate::domain::{PlanState, Recommendation};
use crate::source::PlanHistory;

impl Ledger {
    /// What the plan critic is told of earlier runs.
    pub fn plan_history(&self) -> PlanHistory {
        let findings = self.entries.iter().filter(|entry| entry.critique().is_some()).map(Entry::tracked).collect();
        PlanHistory { plans: self.plans.clone(), findings }
    }

    /// The plans of the latest review.
    pub fn current_plans(&self) -> impl Iterator<Item = &PlanState> {
        self.plans.iter().filter(|plan| self.checks.iter().any(|check| check.id == plan.check()))
    }

    /// The recommendation for a plan, from its findings' statuses. One that could not be checked is escalated.
    pub fn recommendation(&self, plan: &PlanState) -> Recommendation {
        let check = plan.check();
        if plan.has_no_verdict || self.checks.iter().any(|state| state.id == check && state.outcome.is_error()) {
            return Recommendation::Escalate;
        }
        Recommendation::of(self.presences().filter(|(finding, _)| finding.check == check))
    }

    /// Stores a plan's state in place of its earlier one.
    pub(super) fn record_plan_state(&mut self, plan: &PlanState) {
        self.plans.retain(|known| known.path != plan.path);
        self.plans.push(plan.clone());
    }
}
