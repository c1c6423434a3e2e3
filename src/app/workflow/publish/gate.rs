//! Sets the gate from a ledger, or puts back the status of a run that knows better.

use super::rounds::{self, Publisher};
use crate::app::workflow::job::Job;
use crate::app::workflow::state::{GateLog, Run, load, status_for};
use crate::change::Oid;
use crate::domain::{Basis, Coverage, Evaluation, Kind, KindTags, Outcome, Problem, Result, SkipReason, Tag, Verdict};
use crate::github::ApiError;
use crate::github::gate::{self, GateStatus};
use crate::github::stamp::{self, AdversarialPart, Ending, PassBasis, Progress, ReviewResult, Stamp};
use crate::ledger::Ledger;

/// The gate's description when this review has passed and another workflow's has not.
const ANOTHER_FAILED: &str = "Another workflow's review of this commit did not pass; mend or re-run that one";
/// The gate's description when this review has passed and another workflow's is still running.
const WAITING: &str = "Waiting for another workflow's review of this commit; re-run that if it has stopped";

/// The error for a status that could not be written.
pub fn cannot_set(error: ApiError) -> Problem {
    error.problem("set the gate", gate::PERMISSION)
}

/// Writes one status.
pub fn set(job: &Job, commit: Oid, status: &GateStatus, stamp: &Stamp) -> Result<()> {
    job.gate.set(commit, status, stamp).map_err(cannot_set)
}

/// Puts an error on the gate that this run has left pending, if there is one.
pub fn fail_pending_gate(job: &Job, problem: &Problem) {
    if let Some((commit, stamp)) = job.gate.take_pending() {
        // If this fails too, the gate stays pending, which is shut.
        let _ = job.gate.set(commit, &GateStatus::error(&problem.headline()), &stamp);
    }
}

/// What a review's stamp says of its end, before any other workflow's result or anybody's waiver is known.
pub fn progress_of(evaluation: &Result<Evaluation>) -> Progress {
    let Ok(evaluation) = evaluation else { return Progress::Failed };
    let is_clean = crate::app::results::standalone(evaluation.clone()).verdict == Verdict::Pass;
    let basis = evaluation.basis.as_ref();
    let pass_basis = match basis {
        Some(basis) if is_clean => Some(PassBasis {
            merge_base: Tag::of(&[&evaluation.base]),
            kinds: kinds_evaluated(evaluation, basis),
            adversarial: adversarial_part(evaluation, basis),
        }),
        _ => None,
    };
    Progress::Reviewed(ReviewResult {
        ending: if is_clean { Ending::Clean } else { Ending::NotPassed },
        tag: evaluation.result_tag(),
        merged_with: basis.and_then(|basis| basis.merged_with.as_ref()?.parse().ok()),
        began: basis.map_or(0, |basis| basis.began),
        pass_basis,
        marked_commands: basis.and_then(stamp::marked_commands),
    })
}

/// What a stamp has to say of a clean pass's adversarial review, beyond what the run's inputs do.
fn adversarial_part(evaluation: &Evaluation, basis: &Basis) -> AdversarialPart {
    match evaluation.checks.iter().find(|check| check.kind == Kind::Adversarial).map(|check| &check.outcome) {
        Some(Outcome::Skipped(reason)) if *reason != SkipReason::AlreadyPassed => AdversarialPart::Skipped,
        Some(_) if !basis.inputs.adversarial => AdversarialPart::Passed,
        _ => AdversarialPart::AsTheInputsSay,
    }
}

/// The kinds of check that a clean pass can stand in for. One with no model has passed without its advisory judgments.
fn kinds_evaluated(evaluation: &Evaluation, basis: &Basis) -> KindTags {
    let judgments = evaluation.checks.iter().filter(|check| {
        check.kind == Kind::Judgment && check.coverage != Coverage::Disabled && basis.checks.contains_key(&check.id)
    });
    let unasked = evaluation.unasked_judgments().count();
    let mut kinds = basis.kinds.clone();
    if unasked > 0 && unasked == judgments.count() {
        kinds.judgments = Tag::of(&["not evaluated"]);
    }
    kinds
}

/// Sets the gate of each of `heads`, which are the reviewed commit and a findings commit on top of it.
///
/// `unrecorded` is a run that has not passed, and whose findings the ledger lacks.
pub fn set_from_ledger(
    job: &Job,
    heads: &[Oid],
    ledger: &Ledger,
    own: &Stamp,
    gate_log: &GateLog,
    unrecorded: Option<&Run>,
) -> Result<()> {
    let mut status = status_for(ledger);
    let mut stamp = own.clone();
    if status.verdict == Some(Verdict::Error) {
        status.link = unrecorded.and_then(|run| run.link.clone());
    } else if status.verdict == Some(Verdict::Pass) {
        if let Progress::Reviewed(result) = &mut stamp.progress
            && result.ending == Ending::NotPassed
        {
            result.ending = Ending::Waived;
        }
        let running = gate_log.others(own).find(|run| run.is_running());
        status = instead_of_pass(job, ledger, unrecorded, running).unwrap_or(status);
    }
    let mut heads = heads.to_vec();
    heads.dedup();
    heads.into_iter().try_for_each(|commit| set(job, commit, &status, &stamp))
}

/// The status for a pass that cannot be shown: part of the review was lost to an outage, or another workflow has not
/// passed yet. An override does not wait for other workflows.
fn instead_of_pass(job: &Job, ledger: &Ledger, unrecorded: Option<&Run>, running: Option<&Run>) -> Option<GateStatus> {
    if let Some(outage) = &job.job_problems.borrow().outage {
        return Some(GateStatus::error(&outage.headline()));
    }
    if ledger.overridden.is_some() {
        return None;
    }
    if let Some(other) = unrecorded {
        return Some(GateStatus { link: other.link.clone(), ..GateStatus::error(ANOTHER_FAILED) });
    }
    running.map(|other| GateStatus { link: other.link.clone(), ..GateStatus::pending(WAITING) })
}

/// Puts back what the gate showed before this run set it, or has been given by others since.
pub fn restore(job: &Job, commit: Oid, own: &Stamp, gate_log: &GateLog) -> Result<()> {
    job.gate.take_pending();
    rounds::publish(&mut RestorePublisher { job, commit, stamp: own.relayed() }, gate_log.clone())
}

/// Leaves the gate to the review against a new base. Until that has started, the gate is pending.
pub fn leave_to_new_base(job: &Job, commit: Oid, own: &Stamp, gate_log: &GateLog) -> Result<()> {
    if gate_log.has_other_subject_since(own) {
        return restore(job, commit, own, gate_log);
    }
    let waiting = GateStatus::pending("The base branch has changed; comment /tiercel review if no review starts");
    set(job, commit, &waiting, &own.relayed())?;
    let gate_log = load::gate_log(job, commit, &own.subject)?;
    if gate_log.has_other_subject_since(own) {
        restore(job, commit, own, &gate_log)?;
    }
    Ok(())
}

/// Repeats the latest status of other runs, until that is what the gate shows.
struct RestorePublisher<'a> {
    job: &'a Job,
    commit: Oid,
    stamp: Stamp,
}

impl Publisher for RestorePublisher<'_> {
    type Update = GateLog;
    type Written = ();
    const READS_BACK_LAST_ROUND: bool = true;

    fn write(&mut self, gate_log: GateLog) -> Result<Option<()>> {
        match gate_log.shown_without(&self.stamp) {
            Some(theirs) if gate_log.shown() != Some(theirs) => {
                set(self.job, self.commit, theirs, &self.stamp).map(Some)
            }
            _ => Ok(None),
        }
    }

    fn read_back(&mut self, (): ()) -> Result<Option<GateLog>> {
        load::gate_log(self.job, self.commit, &self.stamp.subject).map(Some)
    }
}
