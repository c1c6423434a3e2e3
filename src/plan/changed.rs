//! Criticises the plans that a change adds or edits.

use super::formats::{Input, Place, usual_place};
use super::verify::WorkInProgress;
use super::{Critic, Criticism, Format, PlanFile, Skeleton, unticked};
use crate::change::{Change, ChangedFile, Content, Entry, FileSource, TextChange};
use crate::checks::{Catalog, DEFAULT_SKELETON};
use crate::domain::{
    Area, CheckResult, Coverage, FileStatus, Kind, Outcome, PlanState, PlanTier, Problem, Recommendation,
    ReportedFinding, Result,
};
use crate::repo_path::RepoPath;
use crate::source::{PlanHistory, SourceContext, SourceResult};
use crate::text::{self, with_plain_line_ends};

/// Which of a change's plans to criticise. Those that only advise go last, so that they cannot use up the model's
/// budget for a check that blocks.
#[derive(Clone, Copy, PartialEq)]
pub enum Plans {
    WithATier,
    Advising,
}

/// A plan in the change.
struct ChangedPlan<'a> {
    path: &'a str,
    content: Content,
    format: Format,
    /// Whether the team's skeleton applies to it.
    is_under_skeleton: bool,
    tier: PlanTier,
}

/// Criticises each such plan in the change, as a check of its own.
pub fn review_changed(
    catalog: &Catalog,
    change: &Change<'_>,
    source_context: &SourceContext<'_>,
    history: &PlanHistory,
    wanted: Plans,
) -> Result<SourceResult<Vec<PlanState>>> {
    let mut result = SourceResult::<Vec<PlanState>>::default();
    // With no base, old plans would be held against source that they have long since changed.
    if change.base.is_none() || catalog.is_selective {
        return Ok(result);
    }
    let policy = &catalog.policy;
    // A plan of a usual place is followed out of it once, so that moving it hides no tick.
    let was_plan =
        |file: &ChangedFile| !policy.plans.covers(file.base_path()) && may_be_plan(catalog, file.base_path());
    let is_candidate = |file: &&ChangedFile| {
        file.status() != FileStatus::Deleted && (may_be_plan(catalog, &file.path) || was_plan(file))
    };
    let candidates: Vec<_> = change.files.iter().filter(is_candidate).collect();
    if candidates.is_empty() {
        return Ok(result);
    }
    let is_covered = candidates.iter().any(|file| policy.plans.covers(&file.path));
    let skeleton = if is_covered { skeleton(catalog, change)? } else { Skeleton::default() };
    let mut plans = Vec::new();
    for file in candidates {
        plans.extend(ChangedPlan::of(file, change, catalog, &skeleton)?);
    }
    plans.retain(|plan| {
        policy.ceiling.admits(plan.tier.of_check()) && (plan.tier == PlanTier::Advice) == (wanted == Plans::Advising)
    });
    if plans.is_empty() {
        return Ok(result);
    }
    let mut critic = Critic::new(&skeleton, policy.plans.level, &policy.limits, source_context.redactor, history);
    critic.change = Some(change);
    critic.in_progress = WorkInProgress::of(change, policy.limits.source_file, |path| may_be_plan(catalog, path))?;

    for plan in plans {
        let model = source_context.models.for_tier(plan.tier.of_check());
        let withheld = model.and(source_context.withheld);
        critic.model = model.filter(|_| withheld.is_none());
        critic.tier = plan.tier;
        let mut state = PlanState { path: plan.path.into(), ..PlanState::default() };
        let mut outcome = match &plan.content {
            Content::NotText => Outcome::error("The plan is not a text file."),
            Content::Unread(_) => {
                let limit = text::size(policy.limits.plan);
                Outcome::error(format!("The plan is larger than {limit}; raise `tiercel.limits.plan`."))
            }
            Content::Text(text) => match plan.criticise(&critic, change, text, policy.limits.plan) {
                // A partial clone may lack files that no check needs.
                Err(problem) if plan.tier == PlanTier::Advice => Outcome::error(problem.to_string()),
                Err(problem) => return Err(problem),
                Ok(criticism) => {
                    let withheld = withheld.filter(|_| plan.tier != PlanTier::Advice);
                    let outcome = outcome(&criticism, withheld, policy.plans.covers(plan.path));
                    result.hunks.insert(plan.path.into(), text.shown_lines());
                    result.warnings.extend(criticism.warnings.iter().map(|it| format!("{}: {it}", plan.path)));
                    result.findings.extend(criticism.findings.into_iter().map(|reported| reported.tracked.finding));
                    state = criticism.state;
                    outcome
                }
            },
        };
        let coverage = if outcome.is_error() { Coverage::Partial } else { Coverage::Full };
        // An error would shut the gate, for an advising plan under `fail-on: quality`.
        if let Outcome::Error(reason) = &outcome
            && plan.tier == PlanTier::Advice
        {
            state.has_no_verdict = true;
            outcome = Outcome::skipped(reason.as_str());
        }
        if let Outcome::Skipped(reason) = &outcome {
            result.notices.push(format!("{}: {}", plan.path, reason.as_str()));
        }
        let check = CheckResult::built_in(state.check(), Kind::Plan, outcome, coverage);
        result.checks.push(CheckResult { tier: plan.tier.of_check(), ..check });
        result.state.push(state);
    }
    Ok(result)
}

/// Whether the configuration says that a path is a plan's, or else plans are usually kept there.
fn may_be_plan(catalog: &Catalog, path: &str) -> bool {
    let policy = &catalog.policy.plans;
    policy.covers(path) || (policy.looks_in_usual_places(path) && usual_place(path).is_some())
}

impl<'a> ChangedPlan<'a> {
    /// The file as a plan. `None` if it only lies where plans may, and is none.
    fn of(file: &'a ChangedFile, change: &Change<'_>, catalog: &Catalog, skeleton: &Skeleton) -> Result<Option<Self>> {
        let policy = &catalog.policy.plans;
        let content = change.content(file, catalog.policy.limits.plan)?;
        let recognise = |path: &str, text: &str| Input::new(path, &with_plain_line_ends(text), &[], &|_| None).format();
        let (old, new) = match &content {
            Content::Text(text) if text.old.as_str().is_empty() => (None, recognise(&file.path, text.new.as_str())),
            Content::Text(text) => {
                (recognise(&text.base_path, text.old.as_str()), recognise(&file.path, text.new.as_str()))
            }
            _ => (None, recognise(&file.path, "")),
        };
        // A change cannot take a plan out of its gate by taking the marks of its format out.
        let known = old.filter(|old| *old == Format::Tugplan || new.is_none_or(|new| new == Format::Markdown)).or(new);
        let is_covered = policy.covers(&file.path);
        let orders_work = || match &content {
            Content::Text(text) => {
                let is_plan =
                    |text: &str| Input::new(&file.path, &with_plain_line_ends(text), &[], &|_| None).orders_work();
                file.path.contains("plans/") && (is_plan(text.new.as_str()) || is_plan(text.old.as_str()))
            }
            _ => false,
        };
        if known.is_none() && !is_covered && usual_place(&file.path) != Some(Place::OfPlans) && !orders_work() {
            return Ok(None);
        }
        let is_under_skeleton =
            is_covered && (policy.skeleton.is_some() || (skeleton.is_the_teams() && known.is_none()));
        let tier = match policy.tier {
            _ if is_covered && (is_under_skeleton || known == Some(Format::Tugplan)) => PlanTier::Gate,
            Some(tier) => tier,
            None if is_covered => PlanTier::Gate,
            None => PlanTier::Advice,
        };
        Ok(Some(Self { path: &file.path, content, format: known.unwrap_or(Format::Markdown), is_under_skeleton, tier }))
    }

    /// Criticises its new text. If the change only ticks boxes in it, only its skeleton and those ticks are checked.
    fn criticise(
        &self,
        critic: &Critic<'_>,
        change: &Change<'_>,
        text: &TextChange,
        limit: usize,
    ) -> Result<Criticism> {
        let (old, new) = (with_plain_line_ends(text.old.as_str()), with_plain_line_ends(text.new.as_str()));
        let neighbour = |name: &str| {
            let path = format!("{}{name}", self.path.strip_suffix(RepoPath::new(self.path).file_name())?);
            let content = change.tree().read(change.tree().file(&path).ok()??, limit).ok()?.into_text()?;
            Some(with_plain_line_ends(content.lines().as_str()))
        };
        let file = PlanFile {
            path: self.path,
            text: &new,
            before: Some(&old),
            // Under a skeleton, the format is not asked for, so that a tugplan's steps are tried first.
            format: Some(self.format).filter(|format| !self.is_under_skeleton || *format == Format::Tugplan),
            is_under_skeleton: self.is_under_skeleton,
            neighbour: &neighbour,
        };
        let only_ticks = !old.is_empty() && unmarked(&old) == unmarked(&new);
        let mut criticism = critic.criticise(&file, only_ticks.then_some("the change only ticks boxes"))?;
        // The plan's faults may be older than its tier. What it cites, or hides, can change without its faults doing so.
        if criticism.format != Some(Format::Tugplan) && !self.is_under_skeleton {
            let before = Input::new(self.path, &old, &[], &neighbour).read(self.format).violations;
            let before =
                before.iter().filter(|it| !old.is_empty() && (only_ticks || !matches!(it.code, "E100" | "E105")));
            let subjects: Vec<_> = before.map(|it| format!("{}: {}", it.code, it.without_lines())).collect();
            let is_old = |finding: &mut ReportedFinding| {
                finding.critique().is_some_and(|it| it.area == Area::Skeleton)
                    && subjects.iter().any(|it| finding.message.split(" on line ").next() == Some(it))
            };
            let old_faults = criticism.findings.extract_if(.., is_old).map(|finding| finding.message.clone());
            criticism.warnings.extend(old_faults);
        }
        Ok(criticism)
    }
}

/// The text without the marks of progress: ticks, Kiro's `[-]` and the statuses of Cursor's todos.
fn unmarked(text: &str) -> String {
    text::static_regex!(PROGRESS, r"(?m)^(\s*- \[)[-~]\]|^( +status:) .*");
    PROGRESS.replace_all(&unticked(text), "$1$2 ]").into_owned()
}

/// The outcome of a plan's check. `withheld` says why the model, although there is one, could not be asked.
/// `is_named` is whether the configuration says that the file is a plan.
fn outcome(criticism: &Criticism, withheld: Option<&str>, is_named: bool) -> Outcome {
    let gaps = criticism.gaps.iter().map(|gap| gap.reason.as_str()).collect::<Vec<_>>().join(" ");
    let may_have_no_steps = criticism.is_companion || (!is_named && criticism.format == Some(Format::Markdown));
    match (&criticism.failure, withheld) {
        (Some(reason), _) => Outcome::error(reason),
        (None, Some(reason)) if criticism.is_examined => Outcome::error(reason),
        // Notes lie beside free-form plans, and spec-kit's `plan.md` is not meant to have steps.
        _ if criticism.state.has_no_verdict && criticism.findings.is_empty() && may_have_no_steps => {
            Outcome::skipped(gaps)
        }
        _ if criticism.state.has_no_verdict => Outcome::error(gaps),
        _ if criticism.recommendation() != Recommendation::Approve => Outcome::Fail,
        _ if !criticism.has_checked_source && criticism.format != Some(Format::Tugplan) => {
            Outcome::skipped(criticism.state.not_judged.join(" "))
        }
        _ if gaps.is_empty() => Outcome::Pass,
        _ => Outcome::skipped(format!("Checked only in part. {gaps}")),
    }
}

/// Reads the plans' template from where the rules come from, so that a pull request cannot relax it.
fn skeleton(catalog: &Catalog, change: &Change<'_>) -> Result<Skeleton> {
    let source = match catalog.commit {
        Some(commit) => FileSource::Commit(change.repo, commit),
        None => FileSource::WorkingTree(change.repo),
    };
    let configured = catalog.policy.plans.skeleton.as_deref();
    match (source.get(configured.unwrap_or(DEFAULT_SKELETON))?, configured) {
        (Entry::File(bytes), _) => Ok(Skeleton::of(&text::decode(&bytes))),
        (_, None) => Ok(Skeleton::default()),
        (_, Some(path)) => Err(Problem::new(
            format!("the skeleton `{path}` is not a file"),
            "add it, or change `tiercel.plans.skeleton`",
        )),
    }
}
