//! Merges result files into one evaluation.

mod agreement;
mod attempts;
mod shards;

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use crate::domain::{
    AdversarialState, Basis, CheckResult, Coverage, Evaluation, Kind, ModelUse, Outcome, Problem, Report, Result,
    RunAttempt,
};
use crate::ledger::{Ledger, RecordContext};
use crate::report::result_file::{self, ResultFile};
use crate::verdict;

/// What one job of a review has found.
#[derive(Clone)]
pub struct Part {
    /// The name of its file.
    pub name: String,
    pub evaluation: Evaluation,
}

/// Reads the result files of one review's jobs, and refuses them unless they make a whole.
pub fn merge(files: &[PathBuf]) -> Result<Evaluation> {
    merge_parts(read(files, None)?)
}

/// Reads the results of the `expected` attempt of a run. One of a job that could not finish is its error.
pub fn read(files: &[PathBuf], expected: Option<&RunAttempt>) -> Result<Vec<Part>> {
    let mut files = result_file::all_in(files).iter().map(|file| result_file::read(file)).collect::<Result<_>>()?;
    attempts::keep_latest(&mut files, expected)?;
    let part = |ResultFile { name, evaluation, .. }| Ok(Part { name, evaluation: evaluation? });
    files.into_iter().map(part).collect()
}

/// Makes one evaluation of the parts, and refuses them unless they make a whole.
pub fn merge_parts(parts: Vec<Part>) -> Result<Evaluation> {
    for (index, part) in parts.iter().enumerate() {
        parts[..index].iter().try_for_each(|earlier| agreement::require(earlier, part))?;
    }
    let marks: Vec<_> = parts.iter().map(|part| (part.name.clone(), part.evaluation.shard.clone())).collect();
    shards::require_complete(&marks)?;
    let mut evaluations = parts.into_iter().map(|part| part.evaluation);
    let mut merged =
        evaluations.next().ok_or_else(|| Problem::new("no result file was given", result_file::NOTHING_LEFT))?;
    for mut other in evaluations {
        keep_one_adversarial_review(&mut merged, &mut other);
        merge_into(&mut merged, other);
    }
    sort_findings(&mut merged);
    merged.shard = None;
    require_findings_of_failures(&merged)?;
    note_missing_groups(&mut merged)?;
    Ok(merged)
}

/// Of two adversarial reviews, drops the milder. Each words a bug in its own way, so together they would count it
/// twice.
fn keep_one_adversarial_review(one: &mut Evaluation, other: &mut Evaluation) {
    if one.adversarial.is_none() || other.adversarial.is_none() {
        return;
    }
    let id = AdversarialState::check();
    let harshness = |part: &Evaluation| {
        let outcome = part.checks.iter().find(|check| check.id == id).map(precedence);
        (outcome, part.findings.iter().filter(|finding| finding.check == id).count())
    };
    let milder = if harshness(other) > harshness(one) { one } else { other };
    milder.adversarial = None;
    milder.findings.retain(|finding| finding.check != id);
}

/// Orders findings by source and check, and those of shards then by file. Each shard has whole files, so this is the
/// order of a review in one piece.
fn sort_findings(merged: &mut Evaluation) {
    let is_sharded = merged.shard.is_some();
    let source = |check: &CheckResult| (check.kind == Kind::Adversarial, check.kind == Kind::Plan);
    let positions: HashMap<_, _> =
        merged.checks.iter().zip(0..).map(|(check, index)| (check.id.clone(), (source(check), index))).collect();
    merged.findings.sort_by_cached_key(|finding| {
        let is_sorted_by_path = is_sharded && finding.assessment().is_none();
        let path = is_sorted_by_path.then(|| finding.path().map(str::to_owned));
        (positions.get(&finding.check).copied(), path)
    });
}

/// Refuses results in which a check has failed with no finding, since only findings block.
fn require_findings_of_failures(merged: &Evaluation) -> Result<()> {
    for check in merged.checks.iter().filter(|check| check.outcome == Outcome::Fail) {
        if !merged.findings.iter().any(|finding| finding.check == check.id) {
            return Err(Problem::new(
                format!("the results say that `{}` failed, but hold no finding of it", check.id),
                "make them again, and do not edit them",
            ));
        }
    }
    Ok(())
}

/// Makes errors of the checks of a group that has no result. Where none of those blocks, the whole result is one.
fn note_missing_groups(merged: &mut Evaluation) -> Result<()> {
    let remedy = "run its job, and pass its result to `publish`";
    let mut first_problem = None;
    let mut any_blocks = false;
    for check in &mut merged.checks {
        let Some(group) = check.left_to.take() else { continue };
        if check.kind == Kind::Adversarial {
            let message = format!("the adversarial review is left to the job of `{group}`, and no result holds it");
            return Err(Problem::new(message, "give every job `adversarial`, and pass every result to `publish`"));
        }
        let lack = format!("no result of the group `{group}`");
        check.outcome = Outcome::error(format!("There is {lack}; {remedy}."));
        first_problem.get_or_insert_with(|| Problem::new(format!("there is {lack}"), remedy));
        any_blocks |= merged.fail_on.blocks(check.tier);
    }
    match first_problem {
        Some(problem) if !any_blocks => Err(problem),
        _ => Ok(()),
    }
}

/// The report that the results make by themselves, before any pull request's history.
pub fn standalone(evaluation: Evaluation) -> Report {
    let mut ledger = Ledger::default();
    let ids = ledger.record(
        &evaluation,
        &RecordContext { strict_ignores: evaluation.rules_from.is_some(), ..RecordContext::default() },
    );
    verdict::report(evaluation, &ids, &ledger)
}

/// Adds another job's evaluation of the same change to `merged`.
fn merge_into(merged: &mut Evaluation, other: Evaluation) {
    for check in other.checks {
        match merged.checks.iter_mut().find(|known| known.id == check.id) {
            Some(known) => {
                let rule = known.rule.take().or_else(|| check.rule.clone());
                let mut cost = known.cost;
                cost.add(check.cost);
                if other.shard.is_some()
                    && let Some(joined) = shards::join(known, &check)
                {
                    *known = joined;
                } else if precedence(&check) > precedence(known) {
                    *known = check;
                }
                (known.rule, known.cost) = (rule, cost);
            }
            None => merged.add_check(check),
        }
    }
    let known: HashSet<_> = merged.findings.iter().map(|finding| finding.fingerprint.clone()).collect();
    merged.findings.extend(other.findings.into_iter().filter(|finding| !known.contains(&finding.fingerprint)));

    merged.adversarial = merged.adversarial.take().or(other.adversarial);
    let new_plans: Vec<_> =
        other.plans.into_iter().filter(|plan| merged.plans.iter().all(|known| known.path != plan.path)).collect();
    merged.plans.extend(new_plans);
    merged.hunks.extend(other.hunks);
    if merged.track_records.is_empty() {
        merged.track_records = other.track_records;
    }
    merged.sketches.extend(other.sketches);
    if let (Some(basis), Some(other)) = (&mut merged.basis, other.basis) {
        merge_basis(basis, other);
    }
    merged.usage.add(other.usage);
    append_new(&mut merged.notices, other.notices);
    append_new(&mut merged.warnings, other.warnings);
    if other.rules_from.is_none() {
        merged.rules_from = None;
    }
}

/// Ranks two results of one check. A run that left it to another says least, and one that met an error says most.
fn precedence(check: &CheckResult) -> i8 {
    if check.left_to.is_some() {
        return -1;
    }
    match check.outcome {
        Outcome::Skipped(_) if check.coverage == Coverage::Partial => 0,
        Outcome::Skipped(_) => 1,
        Outcome::Pass => 2,
        Outcome::Fail => 3,
        Outcome::Error(_) => 4,
    }
}

/// Keeps the basis whose inputs find more, with the later of the two starting times and the most use of a model.
fn merge_basis(basis: &mut Basis, other: Basis) {
    let began = basis.began.max(other.began);
    let model_use = ModelUse {
        has_model: basis.model_use.has_model || other.model_use.has_model,
        depth: basis.model_use.depth.max(other.model_use.depth),
    };
    let skeleton = basis.skeleton.clone().or_else(|| other.skeleton.clone());
    let marked_commands = basis.marked_commands.take().filter(|tag| other.marked_commands.as_ref() == Some(tag));
    if other.inputs != basis.inputs && other.inputs.include(&basis.inputs) {
        *basis = other;
    }
    (basis.began, basis.model_use, basis.skeleton, basis.marked_commands) =
        (began, model_use, skeleton, marked_commands);
}

/// Appends those of `more` that were not in `all` before.
fn append_new(all: &mut Vec<String>, mut more: Vec<String>) {
    more.retain(|text| !all.contains(text));
    all.extend(more);
}
