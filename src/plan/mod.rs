//! The plan critic: could a coder follow this plan to the letter, and have a green commit at every step?

mod changed;
mod criticism;
mod document;
mod identity;
mod intent;
mod model_review;
mod parts;
mod quality;
mod rereview;
mod sections;
mod skeleton;
mod validate;
mod verify;
mod violation;

use std::cell::OnceCell;
use std::collections::HashSet;

pub use changed::review_changed;
pub use criticism::Criticism;
pub use skeleton::Skeleton;
pub use violation::Violation;

use crate::agent::{RepoTools, Session};
use crate::change::Change;
use crate::domain::{
    Area, Critique, Finding, FindingSource, Fingerprint, Limits, LineRange, Location, PlanState, Priority,
    ReportedFinding, Result, StepNode, Strictness, TrackedFinding,
};
use crate::model::Model;
use crate::redact::Redactor;
use crate::source::{PlanHistory, excerpt};
use crate::symbols::SymbolIndex;
use crate::syntax::Coverage;
use crate::text::{self, Lines, static_regex};
use document::Plan;
use parts::Part;
use rereview::Rereview;
use sections::SectionIndex;
use verify::{VerifyInput, WorkInProgress};

/// The most steps that the graph of a plan shows.
const MAX_GRAPH_STEPS: usize = 100;
/// The characters that are kept of a finding's message.
const MAX_MESSAGE_LENGTH: usize = 2000;

/// Reviews plans: their format, their quality by rules, their fit with the source, and then by a model.
pub struct Critic<'a> {
    skeleton: &'a Skeleton,
    level: Strictness,
    limits: &'a Limits,
    redactor: &'a Redactor,
    history: &'a PlanHistory,
    /// With none, only rules are applied.
    pub model: Option<&'a Model>,
    /// The change whose head is the plan's source. With none, only the skeleton is checked.
    pub change: Option<&'a Change<'a>>,
    /// Built for the first plan that is examined.
    symbols: OnceCell<SymbolIndex>,
    in_progress: WorkInProgress,
}

/// A finding before it has its identity and evidence.
struct Issue {
    priority: Priority,
    area: Area,
    line: u32,
    message: String,
    /// What it is about, where its message may change although the issue does not.
    subject: Option<String>,
    /// For a model's issue, the anchor of the part that it is in.
    judged_in: Option<String>,
    /// The anchor that this part had when the issue was first raised, if that was another.
    raised_in: Option<String>,
    /// The hash of its section, as the model read it.
    read_as: Option<Fingerprint>,
}

impl Issue {
    fn new(priority: Priority, area: Area, line: u32, message: String) -> Self {
        Self { priority, area, line, message, subject: None, judged_in: None, raised_in: None, read_as: None }
    }

    /// The issue for a violation that keeps the plan from being examined.
    fn of_violation(Violation { code, line, message }: &Violation) -> Self {
        // The fingerprint hashes the message up to another line's number. Ledgers hold it, so the recipe is fixed.
        let subject = format!("{code} {}", message.split(" on line ").next().unwrap_or_default());
        Self { subject: Some(subject), ..Self::new(Priority::P0, Area::Skeleton, *line, format!("{code}: {message}")) }
    }
}

/// The text with every checkbox empty.
fn unticked(text: &str) -> std::borrow::Cow<'_, str> {
    static_regex!(TICKED, r"(?m)^(\s*(?:[-*+]|[0-9]+\.)\s+)\[[xX]\]");
    TICKED.replace_all(text, "$1[ ]")
}

impl<'a> Critic<'a> {
    pub fn new(
        skeleton: &'a Skeleton,
        level: Strictness,
        limits: &'a Limits,
        redactor: &'a Redactor,
        history: &'a PlanHistory,
    ) -> Self {
        Self {
            skeleton,
            level,
            limits,
            redactor,
            history,
            model: None,
            change: None,
            symbols: OnceCell::new(),
            in_progress: WorkInProgress::default(),
        }
    }

    /// Reviews the plan at `path`. With a reason to `only_validate`, nothing but the skeleton is checked.
    pub fn criticise(&self, path: &str, text: &str, only_validate: Option<&str>) -> Result<Criticism> {
        let plan = Plan::read(text);
        let violations = validate::validate(&plan, self.skeleton, self.level);
        let earlier = self.history.plans.iter().find(|state| state.path == path);
        let state = PlanState {
            path: path.into(),
            steps: graph(&plan, self.redactor),
            not_judged: Vec::new(),
            is_cut_short: violations.iter().any(Violation::is_fatal),
            judged: earlier.map(|state| state.judged.clone()).unwrap_or_default(),
            judged_sections: earlier.map(|state| state.judged_sections.clone()).unwrap_or_default(),
        };
        let mut criticism = Criticism { state, violations, ..Criticism::default() };

        let fatal = criticism.violations.iter().filter(|violation| violation.is_fatal());
        let mut issues: Vec<_> = fatal.map(Issue::of_violation).collect();
        let reason_to_stop = if issues.is_empty() {
            only_validate.or(plan.is_finished().then_some("the plan is finished"))
        } else {
            Some("the skeleton fails")
        };
        let mut kept = Vec::new();
        if let Some(reason) = reason_to_stop {
            criticism.state.not_judged.push(format!("Nothing but the skeleton is checked: {reason}."));
        } else if let Some(change) = self.change {
            issues = quality::assess(&plan, self.skeleton, &criticism.violations);
            kept = self.examine(&plan, change, &mut issues, &mut criticism)?;
            criticism.is_examined = true;
        }
        let findings = self.findings(&plan, &criticism.state, issues, kept);
        let unrecorded = |finding| ReportedFinding::new(TrackedFinding::unrecorded(finding), false, false);
        criticism.findings = findings.into_iter().map(unrecorded).collect();
        Ok(criticism)
    }

    /// Verifies the plan against the source, and asks the model. Returns what a model said before of the parts that it
    /// has not read again.
    fn examine(
        &self,
        plan: &Plan,
        change: &Change<'_>,
        issues: &mut Vec<Issue>,
        criticism: &mut Criticism,
    ) -> Result<Vec<Finding>> {
        let symbols = self.symbols(change)?;
        let plan_path = &criticism.state.path;
        let is_ignored = &|path: &str| change.repo.ignores(path);
        let verified = verify::verify(&VerifyInput {
            plan,
            plan_path,
            source: symbols,
            in_progress: &self.in_progress,
            is_ignored,
        });
        issues.extend(verified.issues);
        if !symbols.unread.is_empty() {
            criticism.state.not_judged.push(format!("Too large to read: {}.", text::list_some(&symbols.unread)));
        }

        let Self { limits, redactor, history, .. } = *self;
        let tools = RepoTools::new(change, redactor, limits.source_file);
        let session = self.model.map(|model| Session::new(model, tools, limits));
        let parts = Part::all_of(plan);
        let sections = &SectionIndex::new(plan, &parts);
        Ok(Rereview { plan, sections, history, redactor, doubts: &verified.doubts }.run(session, issues, criticism))
    }

    /// The definitions and references in the change's head.
    fn symbols(&self, change: &Change<'_>) -> Result<&SymbolIndex> {
        if let Some(symbols) = self.symbols.get() {
            return Ok(symbols);
        }
        let symbols = SymbolIndex::with_coverage(change.tree(), self.limits.source_file, Coverage::Basic)?;
        Ok(self.symbols.get_or_init(|| symbols))
    }

    /// Adds a finding for each distinct issue to those that are kept, gives each its excerpt, and sorts them.
    fn findings(
        &self,
        plan: &Plan,
        state: &PlanState,
        mut issues: Vec<Issue>,
        mut findings: Vec<Finding>,
    ) -> Vec<Finding> {
        issues.sort_by_key(|issue| (issue.priority, issue.line));
        let mut seen = HashSet::new();
        for issue in issues {
            let step = plan.steps.iter().find(|step| step.lines.contains(&issue.line)).map_or("", |step| &step.anchor);
            let step = issue.raised_in.as_deref().or(issue.judged_in.as_deref()).unwrap_or(step);
            let anchor = identity::anchor(state, issue.area, step, issue.subject.as_ref().unwrap_or(&issue.message));
            if seen.insert(anchor.text.clone()) {
                // An issue that a model has raised again takes the place of the one that was kept.
                findings.retain(|kept| kept.anchor.text != anchor.text);
                let message = self.redactor.clip(&issue.message, MAX_MESSAGE_LENGTH);
                findings.push(Finding {
                    location: Location::Lines(state.path.clone(), LineRange::single(issue.line)),
                    source: FindingSource::Plan(Critique {
                        priority: issue.priority,
                        area: issue.area,
                        judged_in: issue.judged_in,
                        raised_in: issue.raised_in,
                        read_as: issue.read_as,
                    }),
                    ..Finding::new(state.check(), issue.priority.tier(), message, anchor.text.clone(), anchor)
                });
            }
        }
        let masked = Lines::new(self.redactor.mask(plan.text.as_str()).into_owned());
        for finding in &mut findings {
            let line = finding.line().filter(|line| *line <= masked.count());
            finding.location = Location::from_parts(Some(state.path.clone()), line, None);
            finding.excerpt = line.map(|line| excerpt(&masked, &masked.span_of(LineRange::single(line))));
        }
        findings.sort_by_key(|finding| (finding.critique().map(|critique| critique.priority), finding.line()));
        findings
    }
}

/// The steps and their dependencies, for the report's diagram.
fn graph(plan: &Plan, redactor: &Redactor) -> Vec<StepNode> {
    let node = |step: &document::Step| StepNode {
        title: redactor.clip(&format!("{}: {}", step.name(), step.title), 60),
        after: plan.needs(step).into_iter().chain(step.parent).filter(|&other| other < MAX_GRAPH_STEPS).collect(),
    };
    plan.steps.iter().take(MAX_GRAPH_STEPS).map(node).collect()
}
