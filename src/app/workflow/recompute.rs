//! Decides whether a comment may move the gate, and moves it.

use super::basis::{self, Drift};
use super::gate_log::GateLog;
use super::{Job, signal_of};
use crate::change::Oid;
use crate::domain::{Result, Verdict};
use crate::github::conversation::Conversation;
use crate::github::gate::Signal;
use crate::github::stamp::{Ending, Stamp};
use crate::ledger::Ledger;
use crate::{report, verdict};

pub(super) struct Recompute<'a> {
    pub job: &'a Job,
    pub conversation: &'a Conversation,
    pub heads: &'a [Oid],
    pub log: &'a GateLog,
    pub stamp: &'a Stamp,
    /// Whether the ledger knows all that the head's reviews have found.
    pub is_current: bool,
    pub is_altered: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Gate {
    /// It now says what the ledger does.
    Follows,
    Left,
    /// It would open, on a review that is out of date.
    NeedsReview,
}

impl Recompute<'_> {
    pub fn from(&self, ledger: &Ledger) -> Result<Gate> {
        let Self { job, conversation, heads, log, stamp, is_current, is_altered } = *self;
        let shown = log.shown();
        let is_overridden = shown.is_some_and(|shown| report::is_override_headline(&shown.description));
        let has_waivers = log.standing().filter_map(|run| run.result()).any(|result| result.ending != Ending::Clean);
        // An override may have stood in for a review that did not finish.
        let unfinished =
            log.standing().find(|run| !run.is_running() && run.result().is_none() && ledger.failure.is_none());
        // Another pull request may have the same head.
        let is_anothers = log.is_about_another_than(&stamp.subject);
        match shown.and_then(|shown| shown.verdict) {
            _ if is_current && shown.is_some_and(|shown| shown.says_the_same(&signal_of(ledger))) => {
                return Ok(Gate::Follows);
            }
            _ if ledger.overridden.is_some() && (conversation.pull.open || !is_anothers) => {}
            _ if is_anothers => return Ok(Gate::Left),
            Some(Verdict::Pass) if is_overridden && (!is_current || unfinished.is_some()) => {
                return self.shut("The override was taken back");
            }
            Some(Verdict::Pass) if !is_current && is_altered && has_waivers => {
                return self.shut("A justification may have been taken back");
            }
            _ if !is_current || unfinished.is_some() => return Ok(Gate::Left),
            // The rounds being spent is the one error that a comment can mend.
            Some(Verdict::Error) if ledger.accepted.is_some() => {}
            // A review that is under way looks again after it writes. One that broke is not mended by a justification.
            None | Some(Verdict::Error) => return Ok(Gate::Left),
            Some(Verdict::Pass | Verdict::Blocked) => {}
        }
        if self.opens_on_an_outdated_review(ledger)? {
            return Ok(Gate::NeedsReview);
        }
        job.settle_gate(heads, ledger, stamp, log, None).map(|()| Gate::Follows)
    }

    fn opens_on_an_outdated_review(&self, ledger: &Ledger) -> Result<bool> {
        let opens = verdict::standing(ledger).verdict == Verdict::Pass
            && self.is_current
            && self.conversation.pull.open
            && self.log.shown().is_none_or(|shown| shown.verdict != Some(Verdict::Pass));
        let Some(then) = ledger.made_under.as_ref().filter(|_| opens) else { return Ok(false) };
        Ok(!matches!(basis::drift(self.job, then, &self.conversation.submission())?, Drift::Nothing))
    }

    fn shut(&self, why: &str) -> Result<Gate> {
        let signal = Signal::new(Some(Verdict::Error), &format!("{why}; comment /tiercel review"));
        self.heads.last().map_or(Ok(()), |head| self.job.set_gate(*head, &signal, self.stamp)).map(|()| Gate::Left)
    }
}
