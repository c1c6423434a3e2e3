//! Decides the verdict. It comes from the ledger alone, so that a comment can change it without a checkout.

use std::collections::HashSet;

use crate::domain::{
    Evaluation, ExampleResult, ExampleTest, Finding, FindingId, Impact, Kind, Outcome, Report, ReportedFinding,
    Resolution, Stage, Status, TrackedFinding, Verdict,
};
use crate::ledger::{CheckState, Entry, Ledger};

/// A ledger's verdict, and the counts that it follows from.
pub struct Tally<'a> {
    pub verdict: Verdict,
    /// How many findings block, or would without an override.
    pub blockers: usize,
    /// How many open findings do not block.
    pub advisories: usize,
    /// Checks at a blocking tier that could not be evaluated.
    pub errors: Vec<&'a CheckState>,
}

/// Decides the verdict. An override passes everything, and a blocker outranks an error.
pub fn decide(ledger: &Ledger) -> Tally<'_> {
    let mut blockers = ledger.unlisted.blocking;
    let mut advisories = ledger.unlisted.advisory;
    for entry in &ledger.entries {
        if ledger.impact(entry) == Impact::Blocks {
            blockers += 1;
        } else if entry.is_open() {
            advisories += 1;
        }
    }
    let is_required = |check: &&CheckState| ledger.fail_on.blocks(check.tier) && !is_accepted(ledger, check.kind);
    let errors: Vec<_> = ledger.checks.iter().filter(|check| check.outcome.is_error()).filter(is_required).collect();
    let verdict = if ledger.overridden.is_some() {
        Verdict::Pass
    } else if blockers > 0 {
        Verdict::Blocked
    } else if ledger.failure.is_some() || !errors.is_empty() {
        Verdict::Error
    } else {
        Verdict::Pass
    };
    Tally { verdict, blockers, advisories, errors }
}

/// The findings that the head has, and that a justification or an ignore comment has waived.
pub fn waived(ledger: &Ledger) -> impl Iterator<Item = &Entry> {
    ledger.entries.iter().filter(|entry| {
        matches!(entry.resolution, Some(Resolution::Justification(_) | Resolution::IgnoreComment { .. }))
            && !entry.stale
            && ledger.impact(entry) != Impact::Blocks
    })
}

/// Whether a check is the adversarial review, and a person has accepted its last findings in place of another round.
pub fn is_accepted(ledger: &Ledger, kind: Kind) -> bool {
    kind == Kind::Adversarial
        && ledger.accepted.is_some()
        && ledger.current_adversarial().is_some_and(|adversarial| adversarial.stage == Stage::Capped)
}

/// Joins an evaluation with the states that the ledger has for its findings. `ids` are what [`Ledger::record`]
/// returned.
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
        verdict: decide(ledger).verdict,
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
        track_records: evaluation.track_records,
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
    let (status, resolution) = Entry::initial_status(&finding, strict);
    let tracked = TrackedFinding { status, resolution, ..TrackedFinding::unrecorded(finding) };
    let impact = ledger.blocking_rule().impact_by_tier(tracked.tier, tracked.presence());
    ReportedFinding::new(tracked, impact == Impact::Blocks, ledger.overridden.is_some())
}

/// The entries that a report lists beside this run's own: those that have just gone, that another workflow has found,
/// or whose check met an error, so that they may well be there still.
fn earlier_findings(own: &[FindingId], ledger: &Ledger) -> Vec<ReportedFinding> {
    let own: HashSet<_> = own.iter().collect();
    let has_check_error =
        |entry: &Entry| ledger.checks.iter().any(|check| check.id == entry.check && check.outcome.is_error());
    let is_listed = |entry: &&Entry| {
        if entry.is_gone() {
            entry.changed_in == ledger.run
        } else {
            entry.status == Status::Open && !own.contains(&entry.id) && (!entry.stale || has_check_error(entry))
        }
    };
    ledger.entries.iter().filter(is_listed).map(|entry| ledger.reported(entry)).collect()
}

/// The verdict of `tiercel test`. A failed example blocks. One that was not tested is an error if its check is
/// required.
pub fn of_examples(tests: &[ExampleTest]) -> Verdict {
    if tests.iter().any(|test| matches!(test.result, ExampleResult::Fail | ExampleResult::Flaky { .. })) {
        Verdict::Blocked
    } else if tests.iter().any(|test| test.required && test.result != ExampleResult::Pass) {
        Verdict::Error
    } else {
        Verdict::Pass
    }
}
