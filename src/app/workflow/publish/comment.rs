//! Applies a pull request's commands to its stored ledger and publishes that, with no checkout and no review.

use super::rounds::{self, Publisher};
use super::{gate, outputs, undo};
use crate::app::workflow::commands::{CommandProcessor, CommandResult, commands_differ};
use crate::app::workflow::job::Job;
use crate::app::workflow::policy::comment::{self as policy, Facts, GateAction};
use crate::app::workflow::state::drift::{self, Drift};
use crate::app::workflow::state::{PullState, load, stored};
use crate::domain::Result;
use crate::github::PullRequest;
use crate::github::conversation::{CommentId, Conversation};
use crate::github::gate::GateStatus;
use crate::github::stamp::{self, Progress, Reviewer, Stamp};
use crate::ledger::Ledger;
use crate::ledger::marker::LedgerMark;
use crate::report;
use crate::report::replies::CommandReply;

/// The comment that started a run.
pub struct CommentEvent {
    /// The pull request's number.
    pub number: u64,
    pub source: CommentSource,
    /// Whether a command may have been edited or deleted.
    pub is_altered: bool,
}

/// What is known of the comment that started a run.
#[derive(PartialEq)]
pub enum CommentSource {
    Comment(CommentId),
    /// This person has written in a thread of a fork's pull request, and that run could not act on it.
    ThreadOfFork(String),
}

/// How a comment's run has left the pull request.
pub enum CommentOutcome {
    /// Nothing more is to be done; the text says how the gate stands.
    Done(String),
    /// The comment asks for a review.
    ReviewRequested(PullRequest),
    /// The gate would open, on a review that is out of date.
    ReviewOutdated(PullRequest),
}

/// Applies all of the pull request's commands, and replies to those that the event is about.
pub fn publish_commands(job: &Job, event: &CommentEvent) -> Result<CommentOutcome> {
    let conversation = load::conversation(job, event.number)?;
    let mut publisher = CommentPublisher {
        job,
        event,
        processor: CommandProcessor::new(job, Vec::new()),
        has_replied: false,
        outcome: CommentOutcome::Done(String::new()),
    };
    rounds::publish(&mut publisher, conversation)?;
    Ok(publisher.outcome)
}

/// A comment's run while it publishes.
struct CommentPublisher<'a> {
    job: &'a Job,
    event: &'a CommentEvent,
    processor: CommandProcessor<'a>,
    /// Only the first round replies.
    has_replied: bool,
    /// That of the latest round.
    outcome: CommentOutcome,
}

/// What one round has read before it writes.
struct Round {
    state: PullState,
    stamp: Stamp,
    stored: Option<Ledger>,
    /// Whether the stored ledger is of the live head, and holds all that the head's reviews have found.
    is_ledger_complete: bool,
}

/// What a round has done with the gate.
#[derive(Clone, Copy, PartialEq)]
enum GateChange {
    /// It now says what the ledger does.
    MatchesLedger,
    /// It does not, and only a review can change that.
    AwaitsReview,
    /// It would open, on a review that is out of date.
    ReviewOutdated,
}

impl Publisher for CommentPublisher<'_> {
    type Update = Conversation;
    type Written = Round;
    const READS_BACK_LAST_ROUND: bool = true;

    fn write(&mut self, conversation: Conversation) -> Result<Option<Round>> {
        let round = self.start_round(conversation)?;
        let conversation = &round.state.conversation;
        let mut ledger = round.stored.clone().unwrap_or_default();
        stored::restore_findings(conversation, &mut ledger)?;
        let applied = self.processor.apply(conversation, &mut ledger)?;
        if round.is_ledger_complete {
            ledger.shrink(ledger.last_id, LedgerMark::fits);
            outputs::refresh(self.job, conversation, &applied, &mut ledger, &mut None);
        }
        let gate_change = self.update_gate(&round, &ledger)?;
        let is_review_requested = self.reply_once(applied.results, gate_change);

        if round.is_ledger_complete {
            outputs::update_record(self.job, self.event.number, &ledger);
        }

        let pull = &conversation.pull;
        self.outcome = match gate_change {
            _ if is_review_requested && pull.is_open => CommentOutcome::ReviewRequested(pull.clone()),
            GateChange::ReviewOutdated => CommentOutcome::ReviewOutdated(pull.clone()),
            GateChange::MatchesLedger => CommentOutcome::Done(format!("{}.", report::headline(&ledger))),
            GateChange::AwaitsReview => CommentOutcome::Done("The gate is left as it is.".into()),
        };
        Ok(matches!(self.outcome, CommentOutcome::Done(_)).then_some(round))
    }

    fn read_back(&mut self, round: Round) -> Result<Option<Conversation>> {
        let job = self.job;
        let before = &round.state.conversation;
        let PullState { conversation: mut now, gate_log } = round.state.reload(job)?;
        let is_same_change = now.pull.head == before.pull.head && now.pull.base_branch == before.pull.base_branch;
        if !is_same_change || !gate_log.has_same_others(&round.state.gate_log, &round.stamp) {
            // A review has come between this round's reads and its writes.
            if round.is_ledger_complete {
                undo::restore_ledger(job, before, &mut now, is_same_change.then_some(&gate_log))?;
                now = load::conversation(job, self.event.number)?;
            }
            gate::restore(job, before.pull.head, &round.stamp, &gate_log)?;
            return Ok(Some(now));
        }
        let is_new = |found: Ledger| round.stored.as_ref().is_none_or(|stored| !stored.has_same_results(&found));
        let is_stale = commands_differ(before, &now) || stored::ledger(&now)?.is_some_and(is_new);
        Ok(is_stale.then_some(now))
    }
}

impl CommentPublisher<'_> {
    /// Loads the rest of the state, and tells the processor which commits and obstacles the commands can be about.
    fn start_round(&mut self, conversation: Conversation) -> Result<Round> {
        let stamp = Stamp::for_new_run(stamp::subject_of(&conversation.pull), Reviewer::default(), Progress::Relayed);
        let state = PullState::load(self.job, conversation)?;
        let stored = stored::ledger(&state.conversation)?;
        let current = match &stored {
            Some(ledger) if stored::is_current(self.job, ledger, &state.conversation)? => Some(ledger),
            _ => None,
        };
        let complete = current.filter(|ledger| state.gate_log.agrees_with(ledger));
        self.processor.heads = stored::heads(current, &state.conversation);
        self.processor.override_scope =
            complete.and_then(Ledger::override_scope).or_else(|| state.gate_log.results_before(&stamp));
        let is_ledger_complete = complete.is_some();
        Ok(Round { state, stamp, stored, is_ledger_complete })
    }

    /// Does to the gate what the policy says.
    fn update_gate(&self, round: &Round, ledger: &Ledger) -> Result<GateChange> {
        let PullState { conversation, gate_log } = &round.state;
        let facts = Facts {
            pull: &conversation.pull,
            ledger,
            gate_log,
            is_ledger_complete: round.is_ledger_complete,
            is_altered: self.event.is_altered,
        };
        match policy::gate_action(&facts) {
            GateAction::UpToDate => Ok(GateChange::MatchesLedger),
            GateAction::Leave => Ok(GateChange::AwaitsReview),
            GateAction::Revoke(why) => {
                let status = GateStatus::error(&format!("{why}; comment /tiercel review"));
                gate::set(self.job, conversation.pull.head, &status, &round.stamp)?;
                Ok(GateChange::AwaitsReview)
            }
            GateAction::Update => {
                if policy::needs_current_review(&facts)
                    && let Some(volatile_basis) = &ledger.volatile_basis
                    && drift::since(self.job, volatile_basis, &conversation.info())? != Drift::Nothing
                {
                    return Ok(GateChange::ReviewOutdated);
                }
                gate::set_from_ledger(self.job, &self.processor.heads, ledger, &round.stamp, gate_log, None)?;
                Ok(GateChange::MatchesLedger)
            }
        }
    }

    /// In the first round, replies to the event's comment and to any other that needs it. Returns whether the event's
    /// comment asks for a review.
    fn reply_once(&mut self, results: Vec<CommandResult<'_>>, gate_change: GateChange) -> bool {
        if self.has_replied {
            return false;
        }
        self.has_replied = true;
        let mut is_review_requested = false;
        for mut result in results {
            let justifies = result.replies.iter().any(|reply| matches!(reply, CommandReply::Justified(_)));
            if justifies && gate_change == GateChange::AwaitsReview {
                result.replies.push(CommandReply::AwaitsReview);
            }
            let asks_for_review = result.replies.contains(&CommandReply::Reviewing);
            let is_of_event = match &self.event.source {
                CommentSource::Comment(comment) => {
                    is_review_requested |= asks_for_review && result.comment.id == *comment;
                    result.comment.id == *comment
                }
                CommentSource::ThreadOfFork(author) if asks_for_review => {
                    // Only a written reply tells a request that has been met from a new one.
                    let is_new = result.thread.is_some() && result.comment.author == *author && !result.has_reply;
                    result.must_be_written = is_new;
                    is_review_requested |= is_new;
                    is_new
                }
                CommentSource::ThreadOfFork(_) => result.thread.is_some(),
            };
            if is_of_event || result.needs_reply() {
                outputs::reply(self.job, self.event.number, &result);
            }
        }
        is_review_requested
    }
}
