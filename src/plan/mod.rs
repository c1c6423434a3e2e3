//! The plan critic: could a coder follow this plan to the letter, and have a green commit at every step?

mod changed;
mod criticism;
mod document;
mod intent;
mod opinion;
mod place;
mod quality;
mod recognise;
mod skeleton;
mod source;
mod validate;
mod verify;
mod violation;

use std::cell::OnceCell;
use std::collections::HashSet;

pub use changed::review_changed;
pub use criticism::Criticism;
pub use skeleton::Skeleton;
pub use violation::Violation;

use crate::change::Change;
use crate::domain::{
    Anchor, Area, Critique, Finding, FindingSource, Fingerprint, Limits, LineRange, Location, PlanState, Priority,
    ReportedFinding, Result, StepNode, Strictness, TrackedFinding,
};
use crate::evaluate::RepoTools;
use crate::model::Model;
use crate::redact::Redactor;
use crate::source::{PlanHistory, excerpt};
use crate::text::{self, Lines, static_regex};
use document::Plan;
use opinion::{Consultation, Part};
use place::Places;
use source::Source;
use verify::{Ground, Underway};

const MOST_GRAPH_STEPS: usize = 100;
const LONGEST_MESSAGE: usize = 2000;

pub struct Critic<'a> {
    skeleton: &'a Skeleton,
    level: Strictness,
    limits: &'a Limits,
    redactor: &'a Redactor,
    history: &'a PlanHistory,
    pub model: Option<&'a Model>,
    /// The change whose head is the plan's source. With none, only the skeleton is checked.
    pub change: Option<&'a Change<'a>>,
    source: OnceCell<Source>,
    underway: Underway,
}

/// A finding before it has its identity and evidence.
struct Issue {
    priority: Priority,
    area: Area,
    line: u32,
    message: String,
    /// What it is about, where its message may change although the issue does not.
    subject: Option<String>,
    judged_in: Option<String>,
    raised_in: Option<String>,
    read_as: Option<Fingerprint>,
}

impl Issue {
    fn new(priority: Priority, area: Area, line: u32, message: String) -> Self {
        Self { priority, area, line, message, subject: None, judged_in: None, raised_in: None, read_as: None }
    }
}

/// The text with every box empty.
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
            source: OnceCell::new(),
            underway: Underway::default(),
        }
    }

    /// With a reason to `only_validate`, nothing but the skeleton is checked.
    pub fn criticise(&self, path: &str, text: &str, only_validate: Option<&str>) -> Result<Criticism> {
        let plan = Plan::read(text);
        let violations = validate::validate(&plan, self.skeleton, self.level);
        let earlier = self.history.plans.iter().find(|state| state.path == path);
        let state = PlanState {
            path: path.into(),
            steps: graph(&plan, self.redactor),
            not_judged: Vec::new(),
            is_cut_short: violations.iter().any(Violation::fails_the_gate),
            judged: earlier.map(|state| state.judged.clone()).unwrap_or_default(),
            judged_sections: earlier.map(|state| state.judged_sections.clone()).unwrap_or_default(),
        };
        let mut criticism = Criticism { state, violations, ..Criticism::default() };

        let fault = |violation: &Violation| {
            let subject =
                format!("{} {}", violation.code, violation.message.split(" on line ").next().unwrap_or_default());
            Issue {
                subject: Some(subject),
                ..Issue::new(
                    Priority::P0,
                    Area::Skeleton,
                    violation.line,
                    format!("{}: {}", violation.code, violation.message),
                )
            }
        };
        let mut issues: Vec<_> =
            criticism.violations.iter().filter(|violation| violation.fails_the_gate()).map(fault).collect();
        let mut carried = Vec::new();
        let stop = (!issues.is_empty())
            .then_some("the skeleton fails")
            .or(only_validate)
            .or(plan.is_finished().then_some("the plan is finished"));
        if let Some(change) = self.change.filter(|_| stop.is_none()) {
            issues = quality::assess(&plan, self.skeleton, &criticism.violations);
            carried = self.examine(&plan, change, &mut issues, &mut criticism)?;
            criticism.is_examined = true;
        }
        criticism.state.not_judged.extend(stop.map(|reason| format!("Nothing but the skeleton is checked: {reason}.")));
        let findings = self.findings(&plan, &criticism.state, issues, carried);
        let unrecorded = |finding| ReportedFinding { tracked: TrackedFinding::unrecorded(finding), blocking: false };
        criticism.findings = findings.into_iter().map(unrecorded).collect();
        Ok(criticism)
    }

    /// Source verification and the model. Returns what a model said before of the parts that it has not read again.
    fn examine(
        &self,
        plan: &Plan,
        change: &Change<'_>,
        issues: &mut Vec<Issue>,
        criticism: &mut Criticism,
    ) -> Result<Vec<Finding>> {
        let state = &mut criticism.state;
        let library = RepoTools::new(change, self.redactor, self.limits.source_file);
        let source = match self.source.get() {
            Some(source) => source,
            None => Source::read(library.tree()?, self.limits.source_file)
                .map(|source| self.source.get_or_init(|| source))?,
        };
        let is_ignored = &|path: &str| change.repo.ignores(path);
        let verified =
            verify::verify(&Ground { plan, plan_path: &state.path, source, underway: &self.underway, is_ignored });
        issues.extend(verified.issues);
        state.not_judged.extend(
            (!source.unread.is_empty()).then(|| format!("Too large to read: {}.", text::name_some(&source.unread))),
        );

        let (all, check) = (opinion::parts(plan), state.check());
        let places = Places::of(plan, &all);
        let part_of = |finding: &Finding| places.part_of(finding);
        let is_standing =
            |finding: &&TrackedFinding| finding.check == check && finding.is_standing() && part_of(finding).is_some();
        let earlier: Vec<_> = self.history.findings.iter().filter(is_standing).collect();
        state.judged.retain(|anchor, _| all.iter().any(|part| part.anchor == *anchor));
        let mut changed: Vec<&Part> =
            all.iter().filter(|part| state.judged.get(&part.anchor) != Some(&part.hash)).collect();

        match self.model {
            _ if changed.is_empty() => {}
            None => {
                let doubts = (!verified.doubts.is_empty())
                    .then(|| format!(", {} that parsing could not settle", text::count(verified.doubts.len(), "use")));
                state.not_judged.push(format!(
                    "No model is set, so only rules were applied. Not judged: what completeness, implementability and sequencing take beyond them{}, and other pitfalls.",
                    doubts.unwrap_or_default()
                ));
                changed.clear();
            }
            Some(model) => {
                let Self { limits, redactor, .. } = *self;
                let consultation = Consultation {
                    plan,
                    all: &all,
                    places: &places,
                    model,
                    library: &library,
                    limits,
                    redactor,
                    parsed: issues,
                    doubts: &verified.doubts,
                    earlier: &earlier,
                    unrevised: &recognise::unrevised(plan, &places, &state.path, &changed, self.history),
                };
                let opinion = consultation.ask(&changed);
                let known: Vec<_> = self.history.findings.iter().filter(|finding| finding.check == check).collect();
                issues.extend(recognise::identify(plan, &places, state, opinion.issues, &known));
                changed = opinion.judged;
                state.judged.extend(changed.iter().map(|part| (part.anchor.clone(), part.hash.clone())));
                if let Some(outside) = changed.iter().find(|part| part.step.is_none()) {
                    state.judged_sections = opinion::sections(plan, outside).map(|(_, hash)| hash).collect();
                }
                criticism.warnings.extend(opinion.warnings.iter().map(|warning| redactor.mask(warning).into_owned()));
                criticism.failure = opinion.failure.map(|reason| redactor.mask(&reason).into_owned());
            }
        }

        // It is found again by its line's text, which is part of its identity.
        let carry = |finding: &&TrackedFinding| {
            let part = part_of(finding).filter(|part| changed.iter().all(|asked| asked.anchor != part.anchor))?;
            let is_its_line =
                |line: &&u32| recognise::Line::new(plan, state, &part.anchor, **line).subject_of(finding).is_some();
            let line = part.lines.iter().find(is_its_line).or(part.lines.first()).copied();
            let critique = Critique {
                judged_in: Some(part.anchor.clone()),
                raised_in: recognise::first_anchor(finding).filter(|first| *first != part.anchor).map(Into::into),
                ..finding.critique()?.clone()
            };
            let location = Location::from_parts(Some(state.path.clone()), line, None);
            Some(Finding { location, source: FindingSource::Plan(critique), ..finding.to_finding() })
        };
        Ok(earlier.iter().filter_map(carry).collect())
    }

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
            let anchor = anchor(state, issue.area, step, issue.subject.as_ref().unwrap_or(&issue.message));
            if seen.insert(anchor.text.clone()) {
                // An issue that a model has raised again takes the place of the one that was carried.
                findings.retain(|carried| carried.anchor.text != anchor.text);
                let message = self.redactor.clip(&issue.message, LONGEST_MESSAGE);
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

/// An issue has no twins, so its anchor is its fingerprint.
fn anchor(state: &PlanState, area: Area, step: &str, subject: &str) -> Anchor {
    Anchor { text: Fingerprint::of(&[&state.path, crate::domain::Keyword::word(area), step, subject]), around: [0; 2] }
}

fn graph(plan: &Plan, redactor: &Redactor) -> Vec<StepNode> {
    let node = |step: &document::Step| StepNode {
        title: redactor.clip(&format!("{}: {}", step.name(), step.title), 60),
        after: plan.needs(step).into_iter().chain(step.parent).filter(|&other| other < MOST_GRAPH_STEPS).collect(),
    };
    plan.steps.iter().take(MOST_GRAPH_STEPS).map(node).collect()
}
