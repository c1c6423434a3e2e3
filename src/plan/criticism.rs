//! What the critic has made of one plan.

use super::Violation;
use super::document::{Format, Plan};
use super::verify::Gap;
use crate::domain::{Area, PlanState, Priority, Recommendation, ReportedFinding};
use crate::redact::Redactor;

/// The result of reviewing one plan.
#[derive(Default)]
pub struct Criticism {
    pub state: PlanState,
    /// `None` if the plan could not be read.
    pub format: Option<Format>,
    /// How many steps it has, substeps aside.
    pub step_count: usize,
    /// What neither the rules nor a model have checked.
    pub(super) gaps: Vec<Gap>,
    /// Whether its format keeps the steps in another file.
    pub(super) is_companion: bool,
    /// Whether its open steps, or some ticks, were held against the source.
    pub(super) has_checked_source: bool,
    /// Whether a model has read the whole plan as it is now.
    pub(super) is_judged: bool,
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
    /// What is said of a plan that cannot be read for this reason.
    pub fn of_unreadable(reason: String) -> Self {
        let violation = Violation { code: "E000", line: 1, message: reason.clone() };
        Self { failure: Some(reason), violations: vec![violation], ..Self::default() }
    }

    /// Says what was not checked. What a model has read is no gap any more, and with no steps there is no verdict.
    pub(super) fn note_gaps(&mut self, plan: &Plan, redactor: &Redactor) {
        let has_no_steps = self.step_count == 0 && !plan.is_tugplan();
        self.is_companion = plan.steps_are_in.is_some();
        if has_no_steps {
            let remedy = match plan.steps_are_in {
                Some(name) => format!("this format keeps them in `{name}`"),
                None => "write them as numbered headings, a list or boxes".into(),
            };
            self.violations.push(Violation { code: "W100", line: 1, message: format!("no steps were read; {remedy}") });
            self.gaps = vec![Gap { areas: &Area::GRADED, reason: format!("No steps were read: {remedy}.") }];
        }
        let ending = if self.is_judged { " That was left to the model." } else { "" };
        for gap in &mut self.gaps {
            gap.reason = redactor.clip(&gap.reason, 300);
            self.state.not_judged.push(format!("{}{ending}", gap.reason));
        }
        if self.is_judged {
            self.gaps.clear();
        }
        self.state.has_no_verdict = has_no_steps && !self.is_judged;
    }

    /// What to do with the plan. Where the model gave no verdict, or nothing was read, a person has to decide.
    pub fn recommendation(&self) -> Recommendation {
        if self.failure.is_some() || self.state.has_no_verdict {
            return Recommendation::Escalate;
        }
        Recommendation::of(self.findings.iter().map(|reported| (&reported.finding, reported.presence())))
    }

    /// `PASS`, `WARN` or `FAIL` for one area. An area that was not checked never passes.
    pub fn grade(&self, area: Area) -> &'static str {
        let critiques =
            || self.findings.iter().filter(|finding| finding.is_present()).filter_map(|finding| finding.critique());
        if self.failure.is_some() || self.state.is_cut_short {
            return "FAIL";
        }
        match critiques().filter(|critique| critique.area == area).map(|critique| critique.priority).min() {
            Some(Priority::P0 | Priority::High) => "FAIL",
            Some(Priority::Low) | None
                if self.is_examined && !self.gaps.iter().any(|gap| gap.areas.contains(&area)) =>
            {
                "PASS"
            }
            Some(Priority::Medium | Priority::Low) | None => "WARN",
        }
    }
}
