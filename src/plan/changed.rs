//! Criticises the plans that a change adds or edits.

use super::verify::WorkInProgress;
use super::{Critic, Criticism, Skeleton, unticked};
use crate::change::{Change, ChangedFile, Content, Entry, FileSource, TextChange};
use crate::checks::{Catalog, DEFAULT_SKELETON};
use crate::domain::{
    CheckResult, Coverage, FileStatus, Kind, Outcome, PlanState, Problem, Recommendation, Result, Tier,
};
use crate::source::{PlanHistory, SourceContext, SourceResult};
use crate::text;

/// Criticises each plan in the change, as a gate check of its own.
pub fn review_changed(
    catalog: &Catalog,
    change: &Change<'_>,
    source_context: &SourceContext<'_>,
    history: &PlanHistory,
) -> Result<SourceResult<Vec<PlanState>>> {
    let mut result = SourceResult::<Vec<PlanState>>::default();
    let policy = &catalog.policy.plans;
    let limits = &catalog.policy.limits;
    let is_plan = |file: &&ChangedFile| file.status() != FileStatus::Deleted && policy.covers(&file.path);
    let plans: Vec<_> = change.files.iter().filter(is_plan).collect();
    // With no base, old plans would be held against source that they have long since changed.
    if plans.is_empty() || change.base.is_none() || catalog.is_selective {
        return Ok(result);
    }
    let skeleton = skeleton(catalog, change)?;
    let mut critic = Critic::new(&skeleton, policy.level, limits, source_context.redactor, history);
    let mut withheld = None;
    match (source_context.models.for_tier(Tier::Gate), source_context.withheld) {
        (Some(_), Some(reason)) => withheld = Some(reason),
        (model, _) => critic.model = model,
    }
    critic.change = Some(change);
    critic.in_progress = work_under_way(change, catalog)?;

    for file in plans {
        let mut state = PlanState { path: file.path.clone(), ..PlanState::default() };
        let outcome = match change.content(file, limits.plan)? {
            Content::NotText => Outcome::error("The plan is not a text file."),
            Content::Unread(_) => {
                let limit = text::size(limits.plan);
                Outcome::error(format!("The plan is larger than {limit}; raise `tiercel.limits.plan`."))
            }
            Content::Text(text) => {
                let criticism = criticise_edit(&critic, &file.path, &text)?;
                let outcome = outcome(&criticism, withheld);
                result.hunks.insert(file.path.clone(), text.shown_lines());
                result.warnings.extend(criticism.warnings.iter().map(|warning| format!("{}: {warning}", file.path)));
                result.findings.extend(criticism.findings.into_iter().map(|reported| reported.tracked.finding));
                state = criticism.state;
                outcome
            }
        };
        let coverage = if outcome.is_error() { Coverage::Partial } else { Coverage::Full };
        result.checks.push(CheckResult::built_in(state.check(), Kind::Plan, outcome, coverage));
        result.state.push(state);
    }
    Ok(result)
}

/// Criticises the new text of a plan. If the change only ticks boxes in it, only its skeleton is checked.
fn criticise_edit(critic: &Critic<'_>, path: &str, text: &TextChange) -> Result<Criticism> {
    let old = text.old.as_str().replace("\r\n", "\n");
    let new = text.new.as_str().replace("\r\n", "\n");
    let only_ticks = unticked(&old) == unticked(&new);
    critic.criticise(path, &new, only_ticks.then_some("the change only ticks boxes"))
}

/// The outcome of a plan's check. `withheld` says why the model, although there is one, could not be asked.
fn outcome(criticism: &Criticism, withheld: Option<&str>) -> Outcome {
    match (&criticism.failure, withheld) {
        (Some(reason), _) => Outcome::error(reason),
        (None, Some(reason)) if criticism.is_examined => Outcome::error(reason),
        _ if criticism.recommendation() == Recommendation::Approve => Outcome::Pass,
        _ => Outcome::Fail,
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

/// What the change does besides editing plans, which may be some of a plan's own steps.
fn work_under_way(change: &Change<'_>, catalog: &Catalog) -> Result<WorkInProgress> {
    let mut in_progress = WorkInProgress::default();
    for file in change.files.iter().filter(|file| !catalog.policy.plans.covers(&file.path)) {
        in_progress.paths.extend(file.names().cloned());
        if let Content::Text(text) = change.content(file, catalog.policy.limits.source_file)? {
            in_progress.old_text.push_str(text.old.as_str());
        }
    }
    Ok(in_progress)
}
