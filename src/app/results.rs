//! Merges result files into one evaluation.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use crate::domain::{CheckResult, Coverage, Evaluation, Finding, Outcome, Problem, Report, Result};
use crate::ledger::{Ledger, Occasion};
use crate::report::result_file;
use crate::verdict;

pub fn merge(files: &[PathBuf]) -> Result<Evaluation> {
    let files = result_file::all_in(files);
    let (first, others) = files
        .split_first()
        .ok_or_else(|| Problem::new("no result file was given", "name one in the `publish` input"))?;
    let mut merged = result_file::read(first)?;
    let mut marks = vec![(first.display().to_string(), merged.shard.clone())];
    for file in others {
        let other = result_file::read(file)?;
        if (&other.head, &other.base, other.fail_on) != (&merged.head, &merged.base, merged.fail_on) {
            let message = format!("{} and {} are not results of the same review", first.display(), file.display());
            return Err(Problem::new(message, "make them all with the same base, head and `fail-on`"));
        }
        marks.push((file.display().to_string(), other.shard.clone()));
        absorb(&mut merged, other);
    }
    super::shards::require_whole(&marks)?;
    // Each shard has whole files, so this is the order of a review in one piece.
    let by_path = merged.shard.take().is_some();
    let places: HashMap<_, _> = merged.checks.iter().map(|check| check.id.clone()).zip(0..).collect();
    let is_by_file = |finding: &&Finding| by_path && finding.assessment().is_none();
    merged.findings.sort_by_cached_key(|finding| {
        (
            places.get(&finding.check).copied(),
            Some(finding).filter(is_by_file).map(|finding| finding.path().map(str::to_owned)),
        )
    });
    if let Some(check) = merged.checks.iter().find(|check| {
        check.outcome == Outcome::Fail && !merged.findings.iter().any(|finding| finding.check == check.id)
    }) {
        return Err(Problem::new(
            format!("the results say that `{}` failed, but hold no finding of it", check.id),
            "make them again, and do not edit them",
        ));
    }
    note_missing_groups(&mut merged)?;
    Ok(merged)
}

/// The checks of a group that has no result are errors. Where none of those blocks, the whole result is one.
fn note_missing_groups(merged: &mut Evaluation) -> Result<()> {
    let (mut first, mut shuts_the_gate) = (None, false);
    for check in &mut merged.checks {
        let Some(group) = check.left_to.take() else { continue };
        let (lack, remedy) =
            (format!("no result of the group `{group}`"), "run its job, and pass its result to `publish`");
        check.outcome = Outcome::Error(format!("There is {lack}; {remedy}."));
        first.get_or_insert_with(|| Problem::new(format!("there is {lack}"), remedy));
        shuts_the_gate |= merged.fail_on.blocks(check.tier);
    }
    first.filter(|_| !shuts_the_gate).map_or(Ok(()), Err)
}

/// The report that the results make by themselves, before any pull request's history.
pub fn standalone(evaluation: Evaluation) -> Report {
    let mut ledger = Ledger::default();
    let ids = ledger
        .record(&evaluation, &Occasion { strict_ignores: evaluation.rules_from.is_some(), ..Occasion::default() });
    verdict::report(evaluation, &ids, &ledger)
}

fn absorb(merged: &mut Evaluation, other: Evaluation) {
    // A run that left a check to another says least of it, and one that met an error says most.
    let weight = |check: &CheckResult| match (&check.outcome, check.coverage) {
        _ if check.left_to.is_some() => -1,
        (Outcome::Skipped(_), Coverage::Partial) => 0,
        (Outcome::Skipped(_), _) => 1,
        (Outcome::Pass, _) => 2,
        (Outcome::Fail, _) => 3,
        (Outcome::Error(_), _) => 4,
    };
    for check in other.checks {
        match merged.checks.iter_mut().find(|known| known.id == check.id) {
            Some(known)
                if other.shard.is_some()
                    && let Some(joined) = super::shards::join(known, &check) =>
            {
                *known = joined
            }
            Some(known) if weight(&check) > weight(known) => *known = check,
            Some(_) => {}
            None if check.tier == crate::domain::Tier::Gate => merged.add_gate_check(check),
            None => merged.checks.push(check),
        }
    }
    let known: HashSet<_> = merged.findings.iter().map(|finding| finding.fingerprint.clone()).collect();
    merged.findings.extend(other.findings.into_iter().filter(|finding| !known.contains(&finding.fingerprint)));

    merged.adversarial = merged.adversarial.take().or(other.adversarial);
    let new_plans: Vec<_> =
        other.plans.into_iter().filter(|plan| merged.plans.iter().all(|known| known.path != plan.path)).collect();
    merged.plans.extend(new_plans);
    merged.hunks.extend(other.hunks);
    merged.sketches.extend(other.sketches);
    if let Some((basis, other)) = merged.basis.as_mut().zip(other.basis) {
        let began = basis.began.max(other.began);
        if other.inputs != basis.inputs && other.inputs.include(&basis.inputs) {
            *basis = other;
        }
        basis.began = began;
    }
    merged.usage.add(other.usage);
    for (all, more) in [(&mut merged.notices, other.notices), (&mut merged.warnings, other.warnings)] {
        let new: Vec<_> = more.into_iter().filter(|remark| !all.contains(remark)).collect();
        all.extend(new);
    }
    merged.rules_from.take_if(|_| other.rules_from.is_none());
}
