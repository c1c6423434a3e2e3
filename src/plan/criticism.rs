//! What the critic has made of one plan.

use super::Violation;
use crate::domain::{Area, PlanState, Priority, Recommendation, ReportedFinding};

/// The result of reviewing one plan.
#[derive(Default)]
pub struct Criticism {
    pub state: PlanState,
    /// Where it breaks the plan format.
    pub violations: Vec<Violation>,
    /// By priority, then by line.
    pub findings: Vec<ReportedFinding>,
    /// Whether anything beyond the skeleton has been looked at.
    pub is_examined: bool,
    /// Why a model that was asked gave no verdict.
    pub failure: Option<String>,
    pub warnings: Vec<String>,
}

impl Criticism {
    /// What to do with the plan. Without a verdict from the model, a person has to decide.
    pub fn recommendation(&self) -> Recommendation {
        if self.failure.is_some() {
            return Recommendation::Escalate;
        }
        Recommendation::of(self.findings.iter().map(|reported| (&reported.finding, reported.presence())))
    }

    /// `PASS`, `WARN` or `FAIL` for one area. An area that was not checked never passes.
    pub fn grade(&self, area: Area) -> &'static str {
        let critiques =
            || self.findings.iter().filter(|finding| finding.is_present()).filter_map(|finding| finding.critique());
        if self.failure.is_some() || critiques().any(|critique| critique.area == Area::Skeleton) {
            return "FAIL";
        }
        match critiques().filter(|critique| critique.area == area).map(|critique| critique.priority).min() {
            Some(Priority::P0 | Priority::High) => "FAIL",
            Some(Priority::Low) | None if self.is_examined => "PASS",
            Some(Priority::Medium | Priority::Low) | None => "WARN",
        }
    }
}
