//! What the critic has made of one plan.

use super::Violation;
use crate::domain::{Area, PlanState, Priority, Recommendation, ReportedFinding};

#[derive(Default)]
pub struct Criticism {
    pub state: PlanState,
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
    pub fn recommendation(&self) -> Recommendation {
        if self.failure.is_some() {
            return Recommendation::Escalate;
        }
        Recommendation::of(self.findings.iter().map(|reported| (&reported.finding, reported.presence())))
    }

    /// An area that was not checked never passes.
    pub fn grade(&self, area: Area) -> &'static str {
        let critiques =
            || self.findings.iter().filter(|finding| finding.is_present()).filter_map(|finding| finding.critique());
        let is_void = self.failure.is_some() || critiques().any(|critique| critique.area == Area::Skeleton);
        match critiques().filter(|critique| critique.area == area).map(|critique| critique.priority).min() {
            _ if is_void => "FAIL",
            Some(Priority::P0 | Priority::High) => "FAIL",
            _ if !self.is_examined => "WARN",
            Some(Priority::Medium) => "WARN",
            Some(Priority::Low) | None => "PASS",
        }
    }
}
