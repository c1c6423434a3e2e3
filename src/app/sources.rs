//! Runs the three sources of findings, and assembles their results into one evaluation.

use std::collections::BTreeSet;

use super::sketches;
use crate::adversarial::{self, AdversarialInput};
use crate::change::{Change, ChangedFile, Repo};
use crate::checks::{Catalog, Origin};
use crate::domain::{Evaluation, Outcome, Result, Transcript};
use crate::evaluate::{self, RunContext};
use crate::plan;
use crate::redact::Redactor;
use crate::source::{PlanHistory, SourceContext, SourceResult};

/// Runs every source; those beyond the written checks go to the first shard. Also returns the adversarial round's
/// transcript, if there was a round.
pub(super) fn run_all(
    catalog: &Catalog,
    change: &Change<'_>,
    run_context: &RunContext<'_>,
    adversarial_input: Option<&AdversarialInput>,
    plan_history: &PlanHistory,
) -> Result<(Evaluation, Option<Transcript>)> {
    let (mut evaluation, redactor) = run_checks(catalog, change, run_context)?;
    let omissions = change.omissions()?;
    evaluation.notices.extend(omissions.iter().map(|notice| redactor.mask(notice).into_owned()));
    evaluation.warnings.extend(ignored_check_files(catalog, change.repo));
    if catalog.shard.is_some_and(|shard| shard.index > 1) {
        return Ok((evaluation, None));
    }

    let context = SourceContext {
        models: run_context.models,
        withheld: run_context.withheld,
        redactor: &redactor,
        variables: run_context.shell.variables(),
        may_run_code: run_context.shell.forbidden.is_none(),
    };
    if has_first_group(catalog, &evaluation) {
        let result = plan::review_changed(catalog, change, &context, plan_history)?;
        evaluation.plans = add(&mut evaluation, result, &redactor);
    }
    let mut transcript = None;
    if let Some(input) = adversarial_input {
        let is_stopped = run_context.fail_fast && has_failed_required_check(&evaluation);
        let result = adversarial::review(input, change, &catalog.policy, &context, is_stopped)?;
        let output = add(&mut evaluation, result, &redactor);
        evaluation.adversarial = Some(output.state);
        transcript = output.transcript;
    }
    evaluation.usage = run_context.models.usage();
    Ok((evaluation, transcript))
}

/// Runs the written checks alone. The redactor knows the secrets that they came across.
pub(super) fn run_checks(
    catalog: &Catalog,
    change: &Change<'_>,
    run_context: &RunContext<'_>,
) -> Result<(Evaluation, Redactor)> {
    let (result, redactor) = evaluate::evaluate(catalog, change, run_context)?;
    let SourceResult { checks, findings, hunks, warnings, notices, state: shard } = result.redacted(&redactor);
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
    };
    Ok((evaluation, redactor))
}

/// Redacts the result of a source whose checks are built in, and adds it to `evaluation`. Returns the source's state.
fn add<State>(evaluation: &mut Evaluation, result: SourceResult<State>, redactor: &Redactor) -> State {
    let SourceResult { checks, findings, hunks, warnings, notices, state } = result.redacted(redactor);
    for check in checks {
        evaluation.add_gate_check(check);
    }
    evaluation.findings.extend(findings);
    evaluation.hunks.extend(hunks);
    evaluation.warnings.extend(warnings);
    evaluation.notices.extend(notices);
    state
}

/// Whether this job runs the first group that has work. Plans are in no group, so they go with that one.
fn has_first_group(catalog: &Catalog, evaluation: &Evaluation) -> bool {
    let first_other = evaluation.checks.iter().filter_map(|check| check.left_to.as_ref()).min();
    catalog.groups.is_empty() || first_other.is_none_or(|other| catalog.groups.iter().any(|own| own < other))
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
