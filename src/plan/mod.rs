//! The plan critic: could a coder follow this plan to the letter, and have a green commit at every step?

mod changed;
mod criticism;
mod document;
mod formats;
mod graph;
mod identity;
mod intent;
mod loose_quality;
mod model_review;
mod parts;
mod quality;
mod reading;
mod rereview;
mod sections;
mod skeleton;
mod validate;
mod verify;
mod violation;

use std::cell::OnceCell;
use std::collections::{BTreeSet, HashSet};

pub use changed::{Plans, review_changed};
pub use criticism::Criticism;
pub use document::Format;
pub use reading::PlanFile;
pub use skeleton::Skeleton;
pub use violation::Violation;

use crate::agent::{RepoTools, Session};
use crate::change::Change;
use crate::domain::{
    Area, Critique, Finding, FindingSource, Fingerprint, Keyword, Limits, LineRange, Location, PlanState, PlanTier,
    Priority, ReportedFinding, Result, Strictness, TrackedFinding,
};
use crate::model::Model;
use crate::redact::Redactor;
use crate::source::{PlanHistory, excerpt};
use crate::symbols::SymbolIndex;
use crate::text::{self, Lines, static_regex};
use document::Plan;
use parts::Part;
use reading::Reading;
use rereview::Rereview;
use sections::SectionIndex;
use verify::ticks::{self, Ticks};
use verify::{Verification, VerifyInput, WorkInProgress};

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
    /// How much the plan's findings weigh.
    pub tier: PlanTier,
    /// Whether one plan is asked about, and no change is under review. Its old ticks are then checked too.
    pub is_standalone: bool,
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

    /// The issue for a violation that fails the skeleton gate.
    fn of_violation(violation @ Violation { code, line, message }: &Violation) -> Self {
        // The fingerprint hashes the message up to another line's number. Ledgers hold it, so the recipe is fixed.
        let subject = format!("{code} {}", violation.without_lines());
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
            tier: PlanTier::Gate,
            is_standalone: false,
            symbols: OnceCell::new(),
            in_progress: WorkInProgress::default(),
        }
    }

    /// Reviews a plan. With a reason to `only_validate`, nothing but its skeleton and its new ticks is checked.
    pub fn criticise(&self, file: &PlanFile<'_>, only_validate: Option<&str>) -> Result<Criticism> {
        let roots = self.roots()?;
        let Reading { plan, as_tugplan, violations } = file.read(&roots, self.skeleton, self.level);
        let mut issues: Vec<_> = violations.iter().filter(|it| it.is_fatal()).map(Issue::of_violation).collect();
        let earlier = self.history.plans.iter().find(|state| state.path == file.path);
        let state = PlanState {
            path: file.path.into(),
            format: (!plan.is_tugplan()).then(|| plan.format.word().into()),
            steps: graph::of(&plan, self.redactor),
            // The other formats' steps can be read although their gate fails.
            is_cut_short: plan.is_tugplan() && !issues.is_empty(),
            judged: earlier.map(|state| state.judged.clone()).unwrap_or_default(),
            judged_sections: earlier.map(|state| state.judged_sections.clone()).unwrap_or_default(),
            ..PlanState::default()
        };
        let step_count = plan.work_steps().filter(|step| step.parent.is_none()).count();
        let mut criticism =
            Criticism { state, format: Some(plan.format), step_count, violations, ..Criticism::default() };
        let unchecked = criticism.violations.iter().filter(|violation| violation.code == "W101");
        criticism.state.not_judged.extend(unchecked.map(|violation| format!("W101: {}.", violation.message)));

        let before = file.read_before(&roots, plan.format);
        let ticks = Ticks { before: &before, include_old: self.is_standalone && !plan.is_tugplan() };
        let change = self.change.filter(|_| !criticism.state.is_cut_short);
        let ticks = change.and(Some(ticks)).filter(|ticks| ticks.are_in(&plan));
        let reason_to_stop = if criticism.state.is_cut_short {
            Some("the skeleton fails")
        } else {
            only_validate
                .or((plan.is_finished() && (step_count > 0 || plan.is_tugplan())).then_some("the plan is finished"))
        };
        if let Some(reason) = reason_to_stop {
            let checked = if ticks.is_some() { "the skeleton and the ticks are" } else { "the skeleton is" };
            criticism.state.not_judged.push(format!("Nothing but {checked} checked: {reason}."));
        }
        criticism.is_examined = change.is_some() && reason_to_stop.is_none();
        if criticism.is_examined && plan.is_tugplan() {
            issues.extend(quality::assess(&plan, self.skeleton, &criticism.violations));
        } else if criticism.is_examined {
            issues.extend(loose_quality::assess(&plan, &criticism.violations));
            issues.extend(
                as_tugplan.iter().flat_map(|it| quality::assess_text(it, self.skeleton, &criticism.violations)),
            );
        }
        let mut kept = Vec::new();
        if let Some(change) = change.filter(|_| criticism.is_examined || ticks.is_some()) {
            kept = self.examine(&plan, change, ticks, &mut issues, &mut criticism)?;
        }
        criticism.note_gaps(&plan, self.redactor);
        let findings = self.findings(&plan, &criticism.state, issues, kept);
        let unrecorded = |finding| ReportedFinding::new(TrackedFinding::unrecorded(finding), false, false);
        criticism.findings = findings.into_iter().map(unrecorded).collect();
        Ok(criticism)
    }

    /// Holds the ticks against the source. If the plan is to be examined, it verifies the open steps too, and asks the
    /// model. Returns what a model said before of the parts that it has not read again.
    fn examine(
        &self,
        plan: &Plan,
        change: &Change<'_>,
        ticks: Option<Ticks<'_>>,
        issues: &mut Vec<Issue>,
        criticism: &mut Criticism,
    ) -> Result<Vec<Finding>> {
        let symbols = self.symbols(change)?;
        // What is not committed yet is the work that goes with the new ticks.
        let is_plan = |path: &str| path == criticism.state.path;
        let is_needed = self.is_standalone && change.base.is_some() && ticks.is_some();
        let uncommitted =
            is_needed.then(|| WorkInProgress::of(change, self.limits.source_file, is_plan)).transpose()?;
        let input = VerifyInput {
            plan,
            plan_path: &criticism.state.path,
            groups: &verify::groups_of(plan),
            source: symbols,
            in_progress: &self.in_progress,
            is_ignored: &|path: &str| change.repo.ignores(path),
        };
        let mut verified = Verification::default();
        if let Some(ticks) = ticks {
            let in_progress = uncommitted.as_ref().unwrap_or(&self.in_progress);
            ticks::check(&VerifyInput { in_progress, ..input }, ticks, &mut verified);
        }
        if criticism.is_examined {
            verify::verify(&input, &mut verified);
        }
        issues.extend(verified.issues);
        criticism.gaps = verified.gaps;
        criticism.has_checked_source = criticism.is_examined || verified.has_checked_ticks;
        if !criticism.has_checked_source && !plan.is_tugplan() {
            criticism.state.not_judged.push("No ticked task says what it does to a file or a symbol.".into());
        }
        if !symbols.unread.is_empty() {
            criticism.state.not_judged.push(format!("Too large to read: {}.", text::list_some(&symbols.unread)));
        }
        if !criticism.is_examined {
            return Ok(Vec::new());
        }

        let Self { limits, redactor, history, .. } = *self;
        let tools = RepoTools::new(change, redactor, limits.source_file);
        let session = self.model.map(|model| Session::new(model, tools, limits));
        let parts = Part::all_of(plan);
        let sections = &SectionIndex::new(plan, &parts);
        Ok(Rereview { plan, sections, history, redactor, doubts: &verified.doubts }.run(session, issues, criticism))
    }

    /// The names at the top of the source, by which an absolute path is cut down to one in it.
    fn roots(&self) -> Result<Vec<String>> {
        let files = self.change.map(|change| change.tree().files()).transpose()?.unwrap_or_default();
        let names: BTreeSet<_> = files.iter().filter_map(|file| file.path.split('/').next()).collect();
        Ok(names.into_iter().map(str::to_owned).collect())
    }

    /// The definitions and references in the change's head.
    fn symbols(&self, change: &Change<'_>) -> Result<&SymbolIndex> {
        if let Some(symbols) = self.symbols.get() {
            return Ok(symbols);
        }
        let symbols = SymbolIndex::build(change.tree(), self.limits.source_file)?;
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
                        tier: self.tier,
                    }),
                    ..Finding::new(state.check(), issue.priority.tier(), message, anchor.text.clone(), anchor)
                });
            }
        }
        let masked = Lines::new(self.redactor.mask(plan.text.as_str()).into_owned());
        for finding in &mut findings {
            if let FindingSource::Plan(critique) = &mut finding.source {
                critique.tier = self.tier;
                finding.tier = critique.priority.tier().max(self.tier.of_check());
            }
            let line = finding.line().filter(|line| *line <= masked.count());
            finding.location = Location::from_parts(Some(state.path.clone()), line, None);
            finding.excerpt = line.map(|line| excerpt(&masked, &masked.span_of(LineRange::single(line))));
        }
        findings.sort_by_key(|finding| (finding.critique().map(|critique| critique.priority), finding.line()));
        findings
    }
}
