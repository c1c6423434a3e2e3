//! Runs the three sources of findings, and assembles their results into one evaluation.

use std::collections::BTreeSet;

use super::sketches;
use crate::adversarial::{self, AdversarialInput};
use crate::change::{Change, ChangedFile, Repo};
use crate::checks::{Catalog, Origin};
use crate::domain::{AdversarialState, CheckResult, Coverage, Evaluation, Kind, Outcome, Result, Transcript};
use crate::evaluate::{self, Division, RunContext};
use crate::plan::{self, Plans};
use crate::redact::Redactor;
use crate::source::{Meter, PlanHistory, SourceContext, SourceResult};

/// Runs every source; those beyond the written checks go to the first shard or group. Also returns the adversarial
/// round's transcript, if there was a round.
pub(super) fn run_all(
    catalog: &Catalog,
    change: &Change<'_>,
    run_context: &RunContext<'_>,
    adversarial_input: Option<&AdversarialInput>,
    plan_history: &PlanHistory,
) -> Result<(Evaluation, Option<Transcript>)> {
    let (mut evaluation, redactor, first_group) = run_own_part(catalog, change, run_context)?;
    let omissions = change.omissions()?;
    evaluation.notices.extend(omissions.iter().map(|notice| redactor.mask(notice).into_owned()));
    evaluation.warnings.extend(ignored_check_files(catalog, change.repo));
    if let Some(shard) = catalog.shard.filter(|shard| shard.index > 1) {
        if adversarial_input.is_some() {
            leave_adversarial_review_to(&mut evaluation, &shard.owner_of(0).to_string());
        }
        return Ok((evaluation, None));
    }

    let context = SourceContext {
        models: run_context.models,
        withheld: run_context.withheld,
        redactor: &redactor,
        variables: run_context.shell.variables(),
        may_run_code: run_context.shell.forbidden.is_none(),
    };
    let has_plans = first_group.as_ref().is_none_or(|first| catalog.groups.contains(first));
    let review_plans = |evaluation: &mut Evaluation, wanted: Plans| -> Result<()> {
        if has_plans {
            let result =
                measured(run_context, || plan::review_changed(catalog, change, &context, plan_history, wanted))?;
            let plans = add(evaluation, result, &redactor);
            evaluation.plans.extend(plans);
        }
        Ok(())
    };
    review_plans(&mut evaluation, Plans::WithATier)?;
    let mut transcript = None;
    let is_shared = adversarial_input.is_some_and(|input| input.is_asked_of_every_group) && !catalog.groups.is_empty();
    let owner = first_group.or_else(|| catalog.checks.iter().filter_map(|check| check.settings.group.clone()).min());
    if let Some(owner) = owner.filter(|owner| is_shared && !catalog.groups.contains(owner)) {
        leave_adversarial_review_to(&mut evaluation, &owner);
    } else if let Some(input) = adversarial_input {
        let is_stopped = run_context.fail_fast && has_failed_required_check(&evaluation);
        let result =
            measured(run_context, || adversarial::review(input, change, &catalog.policy, &context, is_stopped))?;
        let output = add(&mut evaluation, result, &redactor);
        evaluation.adversarial = Some(output.state);
        transcript = output.transcript;
    }
    review_plans(&mut evaluation, Plans::Advising)?;
    evaluation.usage = run_context.models.usage();
    Ok((evaluation, transcript))
}

/// Runs the written checks alone. The redactor knows the secrets that they came across.
pub(super) fn run_checks(
    catalog: &Catalog,
    change: &Change<'_>,
    run_context: &RunContext<'_>,
) -> Result<(Evaluation, Redactor)> {
    run_own_part(catalog, change, run_context).map(|(evaluation, redactor, _)| (evaluation, redactor))
}

/// Runs this job's written checks. In a group's job it also returns the first group that has work.
fn run_own_part(
    catalog: &Catalog,
    change: &Change<'_>,
    run_context: &RunContext<'_>,
) -> Result<(Evaluation, Redactor, Option<String>)> {
    let (result, redactor) = evaluate::evaluate(catalog, change, run_context)?;
    let SourceResult { checks, findings, hunks, warnings, notices, state: Division { shard, first_group } } =
        result.redacted(&redactor);
    let sha = |commit: Option<_>| commit.as_ref().map(ToString::to_string);
    let evaluation = Evaluation {
        base: sha(change.base).unwrap_or_default(),
        head: sha(change.repo.commit_under(change.target)).unwrap_or_default(),
        tier: catalog.policy.ceiling,
        fail_on: catalog.policy.fail_on,
        rules_from: sha(catalog.commit),
        etiquette: catalog.policy.etiquette,
        checks,
        sketches: sketches::of(change, &findings, catalog),
        findings,
        files: change.files.iter().map(ChangedFile::summary).collect(),
        hunks,
        usage: run_context.models.usage(),
        notices,
        warnings,
        adversarial: None,
        plans: Vec::new(),
        shard,
        basis: None,
        track_records: Vec::new(),
    };
    Ok((evaluation, redactor, first_group))
}

/// Runs a source whose checks are built in, and shares what that costs among them.
fn measured<State>(
    run_context: &RunContext<'_>,
    run: impl FnOnce() -> Result<SourceResult<State>>,
) -> Result<SourceResult<State>> {
    let meter = Meter::start(run_context.models);
    let mut result = run()?;
    let cost = meter.share(result.checks.len());
    result.checks.iter_mut().for_each(|check| check.cost = cost);
    Ok(result)
}

/// Redacts the result of a source whose checks are built in, and adds it to `evaluation`. Returns the source's state.
fn add<State>(evaluation: &mut Evaluation, result: SourceResult<State>, redactor: &Redactor) -> State {
    let SourceResult { checks, findings, hunks, warnings, notices, state } = result.redacted(redactor);
    for check in checks {
        evaluation.add_check(check);
    }
    evaluation.findings.extend(findings);
    evaluation.hunks.extend(hunks);
    evaluation.warnings.extend(warnings);
    evaluation.notices.extend(notices);
    state
}

/// Notes that another group's or shard's job has to run the adversarial review, so that it is missed if none does.
fn leave_adversarial_review_to(evaluation: &mut Evaluation, job: &str) {
    let outcome = Outcome::skipped(format!("Left to the job of `{job}`."));
    let check = CheckResult::built_in(AdversarialState::check(), Kind::Adversarial, outcome, Coverage::Partial);
    evaluation.add_check(CheckResult { left_to: Some(job.into()), ..check });
}

/// Whether a check at a blocking tier has failed so far.
fn has_failed_required_check(evaluation: &Evaluation) -> bool {
    evaluation.checks.iter().any(|check| check.outcome == Outcome::Fail && evaluation.fail_on.blocks(check.tier))
}

/// Warns of each check file that git ignores, since it works on its author's machine, and nowhere else.
fn ignored_check_files(catalog: &Catalog, repo: &Repo) -> Vec<String> {
    let on_disk = catalog.checks.iter().filter(|check| catalog.commit.is_none() && check.origin == Origin::Team);
    let names: BTreeSet<_> = on_disk.map(|check| &check.file.name).collect();
    let warning = |name: &String| {
        let rule = repo.rule_that_hides(name)?;
        Some(format!(
            "{name}: git ignores it ({rule}), so no pull request gets its checks; \
             run `git add --force {name}`, or if they are yours alone, move it to ~/.claude/checks/"
        ))
    };
    names.into_iter().filter_map(warning).collect()
}
