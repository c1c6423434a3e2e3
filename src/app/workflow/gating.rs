//! Sets the gate from a ledger, unless another run knows better.

use super::gate_log::{GateLog, Run};
use super::{Job, cannot_set_gate, settle, signal_of};
use crate::change::Oid;
use crate::domain::{Evaluation, Result, Tag, Verdict};
use crate::github::event::PullRequest;
use crate::github::gate::{self, Signal};
use crate::github::stamp::{Ending, Progress, Reviewed, Reviewer, Stamp, Voucher};
use crate::ledger::{Failure, Ledger};
use crate::verdict;

const ANOTHER_FAILED: &str = "Another workflow's review of this commit did not pass; mend or re-run that one";
const WAITING: &str = "Waiting for another workflow's review of this commit; re-run that if it has stopped";

pub(super) fn subject_of(pull: &PullRequest) -> Tag {
    Tag(format!("{}-{}", pull.number, Tag::of(&[&pull.base_branch]).0))
}

/// How a review has ended, before any other workflow's result or anybody's waiver is known.
pub(super) fn progress_of(evaluation: &Result<Evaluation>) -> Progress {
    let Ok(evaluation) = evaluation else { return Progress::Failed };
    let is_clean = crate::app::results::standalone(evaluation.clone()).verdict == Verdict::Pass;
    let voucher = evaluation.basis.as_ref().filter(|_| is_clean);
    Progress::Reviewed(Reviewed {
        ending: if is_clean { Ending::Clean } else { Ending::Shut },
        result: evaluation.result_tag(),
        merged_with: evaluation.basis.as_ref().and_then(|basis| basis.merged_with.as_ref()?.parse().ok()),
        began: evaluation.basis.as_ref().map_or(0, |basis| basis.began),
        voucher: voucher.map(|basis| Voucher { merge_base: Tag::of(&[&evaluation.base]), kinds: basis.kinds.clone() }),
    })
}

/// Makes it an error of the review that another workflow's has not passed, and has left nothing to justify.
pub(super) fn fail_for_another(ledger: &mut Ledger) {
    ledger.failure.get_or_insert_with(|| Failure {
        message: "another workflow's review of this commit did not pass, and its findings are not known here".into(),
        help: "re-run that workflow, which the gate links to".into(),
    });
}

impl Job {
    pub(super) fn stamp(&self, subject: Tag, reviewer: Reviewer, progress: Progress) -> Stamp {
        // One job may obey a comment and then review.
        let now = jiff::Timestamp::now().as_nanosecond();
        Stamp { run: Tag::of(&[&now.to_string(), &std::process::id().to_string()]), subject, reviewer, progress }
    }

    pub(super) fn gate_log(&self, commit: Oid, subject: &Tag) -> Result<GateLog> {
        let history = self.gate.history(commit).map_err(|error| error.problem("read the gate", gate::PERMISSION))?;
        Ok(GateLog::new(&history, subject))
    }

    pub(super) fn set_gate(&self, commit: Oid, signal: &Signal, stamp: &Stamp) -> Result<()> {
        self.gate.set(commit, signal, stamp).map_err(cannot_set_gate)
    }

    /// `heads` are the reviewed commit, and a findings commit on top of it. `unknown` is a run that has not passed, and
    /// whose findings the ledger lacks. A pass does not stand if part of the review was lost on the way, and waits
    /// for other workflows.
    pub(super) fn settle_gate(
        &self,
        heads: &[Oid],
        ledger: &Ledger,
        own: &Stamp,
        log: &GateLog,
        unknown: Option<&Run>,
    ) -> Result<()> {
        let (mut signal, mut stamp) = (signal_of(ledger), own.clone());
        signal.link = unknown.filter(|_| signal.verdict == Some(Verdict::Error)).and_then(|run| run.link.clone());
        if verdict::standing(ledger).verdict == Verdict::Pass {
            if let Progress::Reviewed(reviewed @ Reviewed { ending: Ending::Shut, .. }) = &mut stamp.progress {
                reviewed.ending = Ending::Waived;
            }
            if let Some(outage) = &self.mishaps.borrow().outage {
                signal = Signal::new(Some(Verdict::Error), &outage.headline());
            } else if let Some(other) = unknown.filter(|_| ledger.overridden.is_none()) {
                signal = Signal { link: other.link.clone(), ..Signal::new(Some(Verdict::Error), ANOTHER_FAILED) };
            } else if let Some(other) = log.others(own).find(|run| run.is_running() && ledger.overridden.is_none()) {
                signal = Signal { link: other.link.clone(), ..Signal::new(None, WAITING) };
            }
        }
        let mut heads = heads.to_vec();
        heads.dedup();
        heads.into_iter().try_for_each(|commit| self.set_gate(commit, &signal, &stamp))
    }

    /// Puts back what the gate showed before this run set it, or has been given by others since.
    pub(super) fn give_way(&self, commit: Oid, own: &Stamp, mut log: GateLog) -> Result<()> {
        self.gate.release();
        let stamp = Stamp { progress: Progress::Relayed, ..own.clone() };
        for _ in 0..settle::ROUNDS {
            match log.shown_without(&own.run) {
                Some(rightful) if log.shown() != Some(rightful) => self.set_gate(commit, rightful, &stamp)?,
                _ => break,
            }
            log = self.gate_log(commit, &own.subject)?;
        }
        Ok(())
    }

    /// The same after a new base. Until its review has started, the gate waits for that.
    pub(super) fn give_way_to_another_base(&self, commit: Oid, own: &Stamp, log: GateLog) -> Result<()> {
        if log.has_moved_on_from(own) {
            return self.give_way(commit, own, log);
        }
        let stamp = Stamp { progress: Progress::Relayed, ..own.clone() };
        self.set_gate(
            commit,
            &Signal::new(None, "The base branch has changed; comment /tiercel review if no review starts"),
            &stamp,
        )?;
        let log = self.gate_log(commit, &own.subject)?;
        if log.has_moved_on_from(own) { self.give_way(commit, own, log) } else { Ok(()) }
    }
}
