//! Decides the verdict. It comes from the ledger alone, so that a comment can change it without a checkout.

use std::collections::HashSet;

use crate::domain::{
    Evaluation, Finding, FindingId, Kind, Outcome, Report, Stage, Status, Trial, TrialResult, Verdict,
};
use crate::ledger::{CheckState, Entry, Ledger};

pub struct Standing<'a> {
    pub verdict: Verdict,
    /// Open findings at a blocking tier, an override notwithstanding.
    pub blockers: usize,
    pub advisories: usize,
    /// Checks at a blocking tier that could not be evaluated.
    pub errors: Vec<&'a CheckState>,
}

pub fn standing(ledger: &Ledger) -> Standing<'_> {
    let (blocking, advisory): (Vec<_>, Vec<_>) = ledger
        .entries
        .iter()
        .filter(|entry| entry.is_open() || ledger.is_blocker(entry))
        .partition(|entry| ledger.is_blocker(entry));
    let blockers = blocking.len() + ledger.unlisted.blocking;
    let is_required = |check: &&CheckState| ledger.fail_on.blocks(check.tier) && !is_accepted(ledger, check.kind);
    let errors: Vec<_> = ledger.checks.iter().filter(|check| check.outcome.is_error()).filter(is_required).collect();
    let verdict = match () {
        () if ledger.overridden.is_some() => Verdict::Pass,
        () if blockers > 0 => Verdict::Blocked,
        () if ledger.failure.is_some() || !errors.is_empty() => Verdict::Error,
        () => Verdict::Pass,
    };
    Standing { verdict, blockers, advisories: advisory.len() + ledger.unlisted.advisory, errors }
}

/// Whether a person has taken the adversarial findings as they stand, in place of a round.
pub fn is_accepted(ledger: &Ledger, kind: Kind) -> bool {
    kind == Kind::Adversarial
        && ledger.accepted.is_some()
        && ledger.current_hunt().is_some_and(|hunt| hunt.stage == Stage::Capped)
}

/// `ids` are what [`Ledger::record`] gave this evaluation's findings.
pub fn report(mut evaluation: Evaluation, ids: &[FindingId], ledger: &Ledger) -> Report {
    let strict = ledger.strict_ignores;
    evaluation.findings.truncate(ids.len());
    for (finding, id) in evaluation.findings.iter_mut().zip(ids) {
        // A finding that the ledger has no room for has no ID, and nobody can have justified it.
        let entry = ledger.entry(*id).filter(|entry| entry.fingerprint == finding.fingerprint);
        let blocks = ledger.fail_on.blocks(finding.tier);
        (finding.status, finding.resolution) = match entry {
            Some(entry) => (entry.status, entry.resolution.clone()),
            None => Entry::first_standing(finding, strict && blocks),
        };
        finding.id = entry.map(|entry| entry.id);
        let by_tier = blocks && finding.status == Status::Open && ledger.overridden.is_none();
        finding.blocking = entry.map_or(by_tier, |entry| ledger.blocks(entry));
    }
    // An earlier finding is listed where it has just gone, where another workflow has found it, or where its check
    // broke and it may well be there still.
    let own: HashSet<_> = ids.iter().collect();
    let broke = |entry: &Entry| ledger.checks.iter().any(|check| check.id == entry.check && check.outcome.is_error());
    let is_news = |entry: &&Entry| {
        if entry.is_gone() {
            entry.changed_in == ledger.run
        } else {
            entry.status == Status::Open && !own.contains(&entry.id) && (!entry.stale || broke(entry))
        }
    };
    let earlier = |entry: &Entry| Finding { blocking: ledger.blocks(entry), ..entry.finding() };
    evaluation.findings.extend(ledger.entries.iter().filter(is_news).map(earlier));

    if let Some(hunt) = &mut evaluation.adversarial {
        hunt.converged = ledger.hunt.as_ref().is_some_and(|hunt| hunt.converged);
    }
    for check in evaluation.checks.iter_mut().filter(|check| is_accepted(ledger, check.kind)) {
        let by = ledger.accepted.as_deref().unwrap_or_default();
        check.outcome =
            Outcome::Skipped(format!("Not reviewed: {by} has accepted the last round's findings for this head."));
    }
    Report {
        schema: Report::SCHEMA,
        verdict: standing(ledger).verdict,
        overridden: ledger.overridden.clone(),
        evaluation,
    }
}

/// A wrong example counts as blocked. One that could not be tried counts as an error where its check is required.
pub fn of_trials(trials: &[Trial]) -> Verdict {
    let is_wrong = |trial: &Trial| matches!(trial.result, TrialResult::Fail | TrialResult::Flips { .. });
    match () {
        () if trials.iter().any(is_wrong) => Verdict::Blocked,
        () if trials.iter().any(|trial| trial.required && trial.result != TrialResult::Pass) => Verdict::Error,
        () => Verdict::Pass,
    }
}
