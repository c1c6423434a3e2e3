//! Reads result files and merges them into one evaluation.

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::domain::{CheckResult, Coverage, Evaluation, Finding, Outcome, Problem, Report, Result, SourceFile};
use crate::ledger::marker::refuse_newer;
use crate::ledger::{Ledger, Occasion};
use crate::{text, verdict};

const LARGEST_FILE: usize = 256 << 20;

pub fn merge(files: &[PathBuf]) -> Result<Evaluation> {
    let files = results_in(files);
    let (first, others) = files
        .split_first()
        .ok_or_else(|| Problem::new("no result file was given", "name one in the `publish` input"))?;
    let mut merged = read(first)?;
    let mut marks = vec![(first.display().to_string(), merged.shard.clone())];
    for file in others {
        let other = read(file)?;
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
    let is_by_file = |finding: &&Finding| by_path && finding.assessment.is_none();
    merged.findings.sort_by_cached_key(|finding| {
        (places.get(&finding.check).copied(), Some(finding).filter(is_by_file).map(|finding| finding.path.clone()))
    });
    if let Some(check) = merged.checks.iter().find(|check| {
        check.outcome == Outcome::Fail && !merged.findings.iter().any(|finding| finding.check == check.id)
    }) {
        return Err(Problem::new(
            format!("the results say that `{}` failed, but hold no finding of it", check.id),
            "make them again, and do not edit them",
        ));
    }
    // Where no blocking check would show the gap, the whole result has to.
    let unanswered: Vec<_> =
        merged.checks.iter().filter_map(|check| Some((check.left_to.as_ref()?, check.tier))).collect();
    if let Some((group, _)) =
        unanswered.first().filter(|_| !unanswered.iter().any(|(_, tier)| merged.fail_on.blocks(*tier)))
    {
        return Err(Problem::new(
            format!("there is no result of the group `{group}`"),
            "run its job, and pass its result to `publish`",
        ));
    }
    for check in &mut merged.checks {
        if let Some(group) = check.left_to.take() {
            check.outcome = Outcome::Error(format!(
                "There is no result of the group `{group}`; run its job, and pass its result to `publish`."
            ));
        }
    }
    Ok(merged)
}

/// A folder stands for the JSON files in it and in its subfolders, as artifacts are downloaded.
fn results_in(paths: &[PathBuf]) -> Vec<PathBuf> {
    let inside = |folder: &Path| {
        std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect::<Vec<_>>()
    };
    let expand = |path: &PathBuf| {
        let mut found: Vec<_> =
            inside(path).into_iter().flat_map(|entry| inside(&entry).into_iter().chain([entry])).collect();
        found.retain(|file| file.is_file() && file.extension().is_some_and(|ending| ending == "json"));
        found.sort();
        if path.is_dir() { found } else { vec![path.clone()] }
    };
    paths.iter().flat_map(expand).collect()
}

/// The report that the results make by themselves, before any pull request's history.
pub fn standalone(evaluation: Evaluation) -> Report {
    let mut ledger = Ledger::default();
    let ids = ledger
        .record(&evaluation, &Occasion { strict_ignores: evaluation.rules_from.is_some(), ..Occasion::default() });
    verdict::report(evaluation, &ids, &ledger)
}

fn read(path: &Path) -> Result<Evaluation> {
    const REMEDY: &str = "pass what `tiercel review --format json` prints, or the Action's `result-file`";
    let name = path.display().to_string();
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(LARGEST_FILE as u64).read_to_end(&mut bytes))
        .map_err(|error| Problem::new(format!("{name} cannot be read: {error}"), REMEDY))?;
    let file = SourceFile { name, text: text::decode(&bytes) };
    let not_a_result = |error: serde_json::Error| {
        let message = format!(
            "this is not a Tiercel result: {}",
            error.to_string().split(" at line ").next().unwrap_or_default()
        );
        // The line itself is not shown: the path may have come from a fork's artifact, and lead anywhere.
        Problem::new(format!("{}:{}: {message}", file.name, error.line()), REMEDY)
    };
    let document: Value = serde_json::from_str(&file.text).map_err(not_a_result)?;
    refuse_newer(&file.name, document["schema"].as_u64().unwrap_or(0), Report::SCHEMA)?;
    let mut evaluation = serde_json::from_str::<Report>(&file.text).map_err(not_a_result)?.evaluation;
    // What another ledger made of the findings has no standing here.
    evaluation.findings.retain(Finding::is_present);
    for finding in &mut evaluation.findings {
        (finding.id, finding.status, finding.resolution) = (None, crate::domain::Status::Open, None);
    }
    Ok(evaluation)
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
    merged.usage.add(other.usage);
    for (all, more) in [(&mut merged.notices, other.notices), (&mut merged.warnings, other.warnings)] {
        let new: Vec<_> = more.into_iter().filter(|remark| !all.contains(remark)).collect();
        all.extend(new);
    }
    merged.rules_from.take_if(|_| other.rules_from.is_none());
}
