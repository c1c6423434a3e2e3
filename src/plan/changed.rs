//! Criticises the plans that a change adds or edits.

use super::verify::Underway;
use super::{Critic, Skeleton, unticked};
use crate::change::{Change, ChangedFile, Content, Entry, FileSource};
use crate::checks::Catalog;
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
    let (policy, limits) = (&catalog.policy.plans, &catalog.policy.limits);
    let is_plan = |file: &&ChangedFile| file.status() != FileStatus::Deleted && policy.covers(&file.path);
    // With no base, old plans would be held against source that they have long since changed.
    let plans: Vec<_> =
        change.files.iter().filter(is_plan).filter(|_| change.base.is_some() && !catalog.is_selective).collect();
    if plans.is_empty() {
        return Ok(result);
    }
    let skeleton = skeleton(catalog, change)?;
    let mut critic = Critic::new(&skeleton, policy.level, limits, source_context.redactor, history);
    let model = source_context.models.for_tier(Tier::Gate);
    (critic.model, critic.change) = (model.filter(|_| source_context.withheld.is_none()), Some(change));
    critic.underway = underway(change, catalog)?;

    for file in plans {
        let mut state = PlanState { path: file.path.clone(), ..PlanState::default() };
        let (outcome, coverage) = match change.content(file, limits.plan)? {
            Content::NotText => (Outcome::Error("The plan is not a text file.".into()), Coverage::Partial),
            Content::Unread(_) => (
                Outcome::Error(format!(
                    "The plan is larger than {}; raise `tiercel.limits.plan`.",
                    text::size(limits.plan)
                )),
                Coverage::Partial,
            ),
            Content::Text(text) => {
                let new = text.new.as_str().replace("\r\n", "\n");
                let only_ticks = unticked(&text.old.as_str().replace("\r\n", "\n")) == unticked(&new);
                let criticism =
                    critic.criticise(&file.path, &new, only_ticks.then_some("the change only ticks boxes"))?;
                let withheld = source_context.withheld.filter(|_| model.is_some() && criticism.is_examined);
                let recommendation = criticism.recommendation();
                let outcome = match criticism.failure.or(withheld.map(str::to_owned)) {
                    Some(reason) => Outcome::Error(reason),
                    None if recommendation == Recommendation::Approve => Outcome::Pass,
                    None => Outcome::Fail,
                };
                result.hunks.insert(file.path.clone(), text.shown_lines());
                result.warnings.extend(criticism.warnings.iter().map(|warning| format!("{}: {warning}", file.path)));
                result.findings.extend(criticism.findings.into_iter().map(|reported| reported.tracked.finding));
                state = criticism.state;
                let coverage = if outcome.is_error() { Coverage::Partial } else { Coverage::Full };
                (outcome, coverage)
            }
        };
        result.checks.push(CheckResult::built_in(state.check(), Kind::Plan, outcome, coverage));
        result.state.push(state);
    }
    Ok(result)
}

/// The template comes from where the rules do, so that a pull request cannot relax it.
fn skeleton(catalog: &Catalog, change: &Change<'_>) -> Result<Skeleton> {
    let snapshot = catalog
        .commit
        .map_or_else(|| FileSource::WorkingTree(change.repo), |commit| FileSource::Commit(change.repo, commit));
    match (
        snapshot.get(catalog.policy.plans.skeleton.as_deref().unwrap_or(crate::checks::DEFAULT_SKELETON))?,
        &catalog.policy.plans.skeleton,
    ) {
        (Entry::File(bytes), _) => Ok(Skeleton::of(&text::decode(&bytes))),
        (_, None) => Ok(Skeleton::default()),
        (_, Some(path)) => Err(Problem::new(
            format!("the skeleton `{path}` is not a file"),
            "add it, or change `tiercel.plans.skeleton`",
        )),
    }
}

fn underway(change: &Change<'_>, catalog: &Catalog) -> Result<Underway> {
    let mut underway = Underway::default();
    for file in change.files.iter().filter(|file| !catalog.policy.plans.covers(&file.path)) {
        underway.paths.extend(file.names().cloned());
        if let Content::Text(text) = change.content(file, catalog.policy.limits.source_file)? {
            underway.old_text.push_str(text.old.as_str());
        }
    }
    Ok(underway)
}
