//! Decides the verdict. It comes from the ledger alone, so that a comment can change it without a checkout.

use std::collections::HashSet;

use crate::domain::{
    Evaluation, Finding, FindingId, Impact, Kind, Outcome, Report, ReportedFinding, Stage, Status, TrackedFinding,
    Trial, TrialResult, Verdict,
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
        .filter(|entry| entry.is_open() || ledger.impact(entry) == Impact::Blocks)
        .partition(|entry| ledger.impact(entry) == Impact::Blocks);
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
        && ledger.current_adversarial().is_some_and(|adversarial| adversarial.stage == Stage::Capped)
}

/// Joins an evaluation with what the ledger has made of it. `ids` are what [`Ledger::record`] gave its findings.
pub fn report(evaluation: Evaluation, ids: &[FindingId], ledger: &Ledger) -> Report {
    let own = evaluation.findings.into_iter().zip(ids).map(|(finding, id)| with_state(finding, *id, ledger));
    let findings = own.chain(earlier_findings(ids, ledger)).collect();
    let mut adversarial = evaluation.adversarial;
    if let Some(state) = &mut adversarial {
        state.converged = ledger.adversarial.as_ref().is_some_and(|recorded| recorded.converged);
    }
    let mut checks = evaluation.checks;
    for check in checks.iter_mut().filter(|check| is_accepted(ledger, check.kind)) {
        let by = ledger.accepted.as_deref().unwrap_or_default();
        check.outcome =
            Outcome::skipped(format!("Not reviewed: {by} has accepted the last round's findings for this head."));
    }
    Report {
        verdict: standing(ledger).verdict,
        overridden: ledger.overridden.clone(),
        base: evaluation.base,
        head: evaluation.head,
        tier: evaluation.tier,
        fail_on: evaluation.fail_on,
        rules_from: evaluation.rules_from,
        etiquette: evaluation.etiquette,
        checks,
        findings,
        files: evaluation.files,
        hunks: evaluation.hunks,
        usage: evaluation.usage,
        notices: evaluation.notices,
        warnings: evaluation.warnings,
        adversarial,
        plans: evaluation.plans,
        shard: evaluation.shard,
        basis: evaluation.basis,
        sketches: evaluation.sketches,
    }
}

/// One of this run's findings, with the state of its entry.
fn with_state(finding: Finding, id: FindingId, ledger: &Ledger) -> ReportedFinding {
    if let Some(entry) = ledger.entry(id).filter(|entry| entry.fingerprint == finding.fingerprint) {
        let mut reported = ledger.reported(entry);
        // The entry has only a shortened copy.
        reported.tracked.finding = finding;
        reported.tracked.stale = false;
        return reported;
    }
    // A finding that the ledger has no room for has no ID, and nobody can have justified it.
    let strict = ledger.strict_ignores && ledger.fail_on.blocks(finding.tier);
    let (status, resolution) = Entry::first_standing(&finding, strict);
    let tracked = TrackedFinding { status, resolution, ..TrackedFinding::unrecorded(finding) };
    let impact = ledger.blocking_rule().impact_by_tier(tracked.tier, tracked.presence());
    ReportedFinding { tracked, blocking: impact == Impact::Blocks && ledger.overridden.is_none() }
}

/// The entries that a report lists beside this run's own: those that have just gone, that another workflow has found,
/// or whose check broke, so that they may well be there still.
fn earlier_findings(own: &[FindingId], ledger: &Ledger) -> Vec<ReportedFinding> {
    let own: HashSet<_> = own.iter().collect();
    let broke = |entry: &Entry| ledger.checks.iter().any(|check| check.id == entry.check && check.outcome.is_error());
    let is_news = |entry: &&Entry| {
        if entry.is_gone() {
            entry.changed_in == ledger.run
        } else {
            entry.status == Status::Open && !own.contains(&entry.id) && (!entry.stale || broke(entry))
        }
    };
    ledger.entries.iter().filter(is_news).map(|entry| ledger.reported(entry)).collect()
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
