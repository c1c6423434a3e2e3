//! What a comment's run may do to the gate. It has no review of its own, only the stored ledger.

use crate::app::workflow::state::{GateLog, Run, status_for};
use crate::domain::Verdict;
use crate::github::{PullRequest, stamp};
use crate::ledger::Ledger;
use crate::{report, verdict};

/// What is known once the pull request's commands have been applied to its ledger.
pub struct Facts<'a> {
    pub pull: &'a PullRequest,
    pub ledger: &'a Ledger,
    pub gate_log: &'a GateLog,
    /// Whether the ledger holds all that the head's reviews have found.
    pub is_ledger_complete: bool,
    /// Whether a command may have been edited or deleted.
    pub is_altered: bool,
}

/// What to do with the gate.
#[derive(Clone, Copy)]
pub enum GateAction {
    /// It already says what the ledger does.
    UpToDate,
    /// Set it from the ledger.
    Update,
    /// The ledger is not enough to go by.
    Leave,
    /// Turn its pass into an error, for this reason.
    Revoke(&'static str),
}

/// Says whether a comment may move the gate.
pub fn gate_action(facts: &Facts<'_>) -> GateAction {
    let Facts { pull, ledger, gate_log, is_ledger_complete, is_altered } = *facts;
    let shown = gate_log.shown();
    if is_ledger_complete && shown.is_some_and(|shown| shown.says_the_same(&status_for(ledger))) {
        return GateAction::UpToDate;
    }
    // Another pull request may have the same head.
    let is_anothers = gate_log.shown_subject().is_some_and(|subject| *subject != stamp::subject_of(pull));
    if ledger.overridden.is_some() && (pull.is_open || !is_anothers) {
        return GateAction::Update;
    }
    if is_anothers {
        return GateAction::Leave;
    }

    // An override may have stood in for a review that did not finish.
    let has_unrecorded_failure =
        ledger.failure.is_none() && gate_log.in_force().any(|run| !run.is_running() && run.result().is_none());
    let can_rely_on_ledger = is_ledger_complete && !has_unrecorded_failure;
    let shown_verdict = shown.and_then(|shown| shown.verdict);
    if shown_verdict == Some(Verdict::Pass) {
        let shows_override = shown.is_some_and(|shown| report::is_override_headline(&shown.description));
        if shows_override && !can_rely_on_ledger {
            return GateAction::Revoke("The override was taken back");
        }
        if !is_ledger_complete && is_altered && gate_log.in_force().any(Run::has_findings) {
            return GateAction::Revoke("A justification may have been taken back");
        }
    }
    if !can_rely_on_ledger {
        return GateAction::Leave;
    }
    match shown_verdict {
        Some(Verdict::Pass | Verdict::Blocked) => GateAction::Update,
        // Running out of adversarial rounds is the one error that a comment can mend.
        Some(Verdict::Error) if ledger.accepted.is_some() => GateAction::Update,
        // A review that is under way reads back after it writes. One that broke is not mended by a justification.
        None | Some(Verdict::Error) => GateAction::Leave,
    }
}

/// Whether an update would open the gate on the strength of an earlier review, which then has to be up to date.
pub fn needs_current_review(facts: &Facts<'_>) -> bool {
    verdict::decide(facts.ledger).verdict == Verdict::Pass
        && facts.is_ledger_complete
        && facts.pull.is_open
        && facts.gate_log.shown().is_none_or(|shown| shown.verdict != Some(Verdict::Pass))
}
