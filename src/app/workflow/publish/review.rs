//! Records a pull request's review in its ledger and publishes it, merged with what other runs publish meanwhile.

use super::outputs;
use super::rounds::{self, Publisher};
use super::{gate, threads, undo};
use crate::app::workflow::commands::{Applied, CommandProcessor, commands_differ};
use crate::app::workflow::outcome::PublishedReview;
use crate::app::workflow::state::{GateLog, PullState, ReviewRun, Run, checkout, stored};
use crate::domain::{Evaluation, FindingId, Report, Result};
use crate::github::commits;
use crate::github::conversation::{CommentId, Conversation};
use crate::github::findings_commit::{self, Committed};
use crate::ledger::marker::LedgerMark;
use crate::ledger::{CommittedFile, Failure, Ledger, RecordContext};
use crate::report::ReviewOf;
use crate::{stats, verdict};

/// Publishes a review. `is_model_approved` is stored in the ledger, for later runs on the same head.
pub fn publish_review(
    mut run: ReviewRun<'_>,
    evaluation: Result<Evaluation>,
    is_model_approved: bool,
) -> Result<PublishedReview> {
    run.stamp.progress = gate::progress_of(&evaluation);
    let mut publisher = ReviewPublisher {
        run: &run,
        is_silent: run.job.lacks_results() && evaluation.is_err(),
        evaluation,
        is_model_approved,
        processor: CommandProcessor::new(run.job, vec![run.pull.head]),
        ledger: Ledger::default(),
        ids: Vec::new(),
        posted_summary: None,
        committed: None,
        annotated: false,
    };
    rounds::publish(&mut publisher, Round::First(run.load_before_writing()?))?;
    let report = publisher.report();
    let ReviewPublisher { ledger, committed, annotated, .. } = publisher;
    Ok(PublishedReview {
        ledger,
        report,
        committed,
        annotated,
        review_of: ReviewOf::PullRequest,
        links: run.job.links(),
    })
}

/// A review while it is being published.
struct ReviewPublisher<'a> {
    run: &'a ReviewRun<'a>,
    evaluation: Result<Evaluation>,
    is_model_approved: bool,
    /// The jobs that review have left nothing, as when a later event cancels them. Only the gate says so.
    is_silent: bool,
    processor: CommandProcessor<'a>,
    ledger: Ledger,
    /// The IDs that the ledger has given to the evaluation's findings.
    ids: Vec<FindingId>,
    /// The summary that this run has posted, which a read straight afterwards may not show yet.
    posted_summary: Option<CommentId>,
    committed: Option<Committed>,
    /// Whether the annotations reached a check run.
    annotated: bool,
}

/// What a round has to write, and the state that it builds on.
enum Round {
    /// Record the review, and write everything.
    First(PullState),
    /// Another workflow has published: record the review again, in that one's ledger.
    Merge(PullState),
    /// Commands have changed, or the summary was overwritten: apply them, and write the ledger again.
    Refresh(PullState),
}

impl Publisher for ReviewPublisher<'_> {
    type Update = Round;
    type Written = PullState;
    const READS_BACK_LAST_ROUND: bool = false;

    fn write(&mut self, round: Round) -> Result<Option<PullState>> {
        match round {
            Round::First(state) => self.write_first(state),
            Round::Merge(state) => self.write_merged(state).map(Some),
            Round::Refresh(state) => self.write_refreshed(state).map(Some),
        }
    }

    fn read_back(&mut self, before: PullState) -> Result<Option<Round>> {
        let ReviewRun { job, stamp, .. } = self.run;
        let mut now = self.run.load_after_writing(&before)?;
        if self.withdraw_if_superseded(&before.conversation, &mut now)? {
            return Ok(None);
        }

        if self.is_silent {
            return Ok(None);
        }

        let have_runs_changed = !now.gate_log.has_same_others(&before.gate_log, stamp);
        let is_overwritten = stored::ledger(&now.conversation)?.is_some_and(|it| !it.has_same_results(&self.ledger));
        let has_peers = now.gate_log.others(stamp).next().is_some();
        if has_peers && (have_runs_changed || is_overwritten) {
            self.ledger = self.starting_ledger(&now)?;
            undo::delete_duplicates(job, &before.conversation, &mut now.conversation, &self.ledger)?;
            self.posted_summary = None;
            return Ok(Some(Round::Merge(now)));
        }
        if !now.gate_log.others(stamp).any(Run::is_running) {
            undo::delete_duplicates(job, &before.conversation, &mut now.conversation, &self.ledger)?;
        }
        let is_stale = is_overwritten || have_runs_changed || commands_differ(&before.conversation, &now.conversation);
        Ok(is_stale.then_some(Round::Refresh(now)))
    }
}

impl ReviewPublisher<'_> {
    /// Records the review, and writes as much of it as this run may. Returns the state if it has to be read back.
    fn write_first(&mut self, state: PullState) -> Result<Option<PullState>> {
        let run = self.run;
        let PullState { conversation, gate_log } = &state;
        self.ledger = self.starting_ledger(&state)?;
        self.processor.note_shown(&self.ledger, &run.pull);
        if self.processor.override_scope.is_none() {
            self.processor.override_scope = gate_log.results_before(&run.stamp);
        }
        let last_shown_id = self.record(&state)?;
        let is_current = stored::is_current(run.job, &self.ledger, conversation)?;
        if is_current {
            self.processor.heads.push(conversation.pull.head);
        }
        let applied = self.apply_commands(conversation, last_shown_id)?;
        if self.leave_gate_if_superseded(&state)? || !run.can_write() {
            return Ok(None);
        }

        // The file comes first, so that the summary can link to it.
        let report = self.report().ok();
        if let Some(report) = &report
            && is_current
            && conversation.pull.is_open
        {
            self.commit_findings(report);
        }
        // A run for an old head sets that head's gate, and leaves the conversation to the newer run.
        if is_current && run.can_read_conversation && !self.is_silent {
            self.write_conversation(conversation, &applied);
        }
        self.annotated = outputs::write_check_run(run.job, &self.ledger, report.as_ref(), ReviewOf::PullRequest);
        self.set_gate(gate_log)?;
        Ok(is_current.then_some(state))
    }

    /// Records the review in a ledger that another workflow has written, and publishes the two together.
    fn write_merged(&mut self, state: PullState) -> Result<PullState> {
        let last_shown_id = self.record(&state)?;
        self.note_findings_file();
        let applied = self.apply_commands(&state.conversation, last_shown_id)?;
        if self.run.can_read_conversation {
            self.write_conversation(&state.conversation, &applied);
        }
        outputs::write_check_run(self.run.job, &self.ledger, None, ReviewOf::PullRequest);
        self.set_gate(&state.gate_log)?;
        outputs::update_record(self.run.job, self.run.pull.number, &self.ledger);
        Ok(state)
    }

    /// Publishes the same ledger again, under the commands as they are now.
    fn write_refreshed(&mut self, state: PullState) -> Result<PullState> {
        let applied = self.apply_commands(&state.conversation, self.ledger.last_id)?;
        outputs::refresh(self.run.job, &state.conversation, &applied, &mut self.ledger, &mut self.posted_summary);
        self.set_gate(&state.gate_log)?;
        outputs::update_record(self.run.job, self.run.pull.number, &self.ledger);
        Ok(state)
    }

    /// Before the first write: leaves the gate to a run that knows better. Returns whether there is one.
    fn leave_gate_if_superseded(&self, state: &PullState) -> Result<bool> {
        let ReviewRun { job, pull, stamp, .. } = self.run;
        if state.conversation.pull.base_branch != pull.base_branch {
            job.gate.take_pending();
            job.warn(
                "the pull request got another base during this review, so the gate is left to the next run".into(),
            );
        } else if state.gate_log.successor_of(stamp).is_some() {
            job.gate.take_pending();
            job.warn("a later run is reviewing this commit, so the gate is left to it".into());
        } else if state.gate_log.is_behind(stamp) {
            job.warn(
                "another run has newer results for this commit, so the gate is left to it; re-run that one".into(),
            );
            gate::restore(job, pull.head, stamp, &state.gate_log)?;
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    /// After a write: takes it back if there is now a new head, a new base or a later run. Returns whether there is.
    fn withdraw_if_superseded(&self, before: &Conversation, now: &mut PullState) -> Result<bool> {
        let ReviewRun { job, pull, stamp, .. } = self.run;
        let PullState { conversation, gate_log } = now;
        if !self.processor.heads.contains(&conversation.pull.head) {
            undo::restore_ledger(job, before, conversation, None)?;
        } else if conversation.pull.base_branch != self.ledger.base_branch {
            undo::restore_ledger(job, before, conversation, None)?;
            gate::leave_to_new_base(job, pull.head, stamp, gate_log)?;
        } else if let Some(successor) = gate_log.successor_of(stamp) {
            // One that is still running will read back itself.
            if !successor.is_running() {
                undo::restore_ledger(job, before, conversation, Some(gate_log))?;
            }
            gate::restore(job, pull.head, stamp, gate_log)?;
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    /// The stored ledger, or an earlier one if that has been overwritten by a run that knew less.
    fn starting_ledger(&self, state: &PullState) -> Result<Ledger> {
        let is_complete = |ledger: &Ledger| state.gate_log.unrecorded_run(&self.run.stamp, ledger).is_none();
        let latest = stored::ledger(&state.conversation)?.unwrap_or_default();
        if is_complete(&latest) {
            return Ok(latest);
        }
        Ok(stored::recover_ledger(self.run.job, &state.conversation, is_complete)?.unwrap_or(latest))
    }

    /// Records the evaluation in the ledger. Returns the highest ID that people may have seen before.
    fn record(&mut self, PullState { conversation, gate_log }: &PullState) -> Result<u32> {
        let ReviewRun { job, pull, stamp, pending_since, .. } = self.run;
        let ledger = &mut self.ledger;
        stored::restore_findings(conversation, ledger)?;
        let last_shown_id = ledger.last_id;
        let head_has = checkout::file_lookup(job, pull.head);
        let record_context = RecordContext {
            time: pending_since.unwrap_or(i64::MAX),
            latest_comment: conversation.all_comments().map(|(comment, _)| comment.created_at).max().unwrap_or(0),
            base_branch: pull.base_branch.clone(),
            strict_ignores: true,
            head_has: head_has.as_ref().map(|has| has as &dyn Fn(&str) -> bool),
            lacks_rules: stamp.reviewer.inputs.rules.is_none(),
            reviewer: Some(stamp.reviewer.tag()),
            peers: gate_log.peers(stamp, pull, ledger),
            ..RecordContext::default()
        };
        self.ids = ledger.record_result(&pull.head.to_string(), &self.evaluation, &record_context);
        ledger.model_allowed = self.is_model_approved;
        ledger.volatile_basis = self.evaluation.as_ref().ok().and_then(Evaluation::volatile_basis);
        self.processor.has_reviewed = true;
        // Another workflow's review has not passed, and has left nothing that anyone could justify.
        if gate_log.unrecorded_run(stamp, ledger).is_some() {
            ledger.failure.get_or_insert_with(|| Failure {
                message: "another workflow's review of this commit did not pass, and its findings are not known here"
                    .into(),
                help: "re-run that workflow, which the gate links to".into(),
            });
        }
        Ok(last_shown_id)
    }

    /// Applies the commands, then cuts the ledger down to what a comment can hold.
    fn apply_commands<'c>(&mut self, conversation: &'c Conversation, last_shown_id: u32) -> Result<Applied<'c>> {
        let applied = self.processor.apply(conversation, &mut self.ledger)?;
        self.ledger.shrink(last_shown_id, LedgerMark::fits);
        Ok(applied)
    }

    /// The evaluation, with the ledger's IDs and statuses.
    fn report(&self) -> Result<Report> {
        self.evaluation.clone().map(|evaluation| verdict::report(evaluation, &self.ids, &self.ledger))
    }

    /// Writes the threads, the summary, and the replies that commands need.
    fn write_conversation(&mut self, conversation: &Conversation, applied: &Applied<'_>) {
        let ReviewRun { job, pull, .. } = self.run;
        let open_threads = threads::sync(job, &applied.threads, &mut self.ledger);
        if let Ok(report) = self.report() {
            let limit = self.ledger.etiquette.max_comments.saturating_sub(open_threads);
            threads::open_new(job, pull.number, &report, &applied.threads, limit, &mut self.ledger);
        }
        outputs::write_summary(job, conversation, &self.ledger, &mut self.posted_summary);
        for result in applied.results.iter().filter(|result| result.needs_reply()) {
            outputs::reply(job, pull.number, result);
        }
    }

    /// Commits the FINDINGS file. If that moves the pull request's head, the new head gets the gate too.
    fn commit_findings(&mut self, report: &Report) {
        let ReviewRun { job, pull, .. } = self.run;
        let own = job.inputs.as_ref().ok().and_then(|inputs| inputs.commit_findings);
        let reviewers = self.evaluation.as_ref().ok().and_then(|review| Some(review.basis.as_ref()?.commit_findings));
        let destination = own.or(reviewers).unwrap_or_default();
        let committed = findings_commit::commit(&job.client, pull, destination, report, &self.ledger, &job.links());
        self.committed = job.best_effort("commit the findings", commits::PERMISSION, committed).flatten();
        if let Some(Committed { new_head: Some(head), .. }) = self.committed {
            self.processor.heads.push(head);
        }
        self.note_findings_file();
    }

    /// Lets the ledger say where this run has committed its findings, if it has.
    fn note_findings_file(&mut self) {
        if let Some(Committed { path, new_head, .. }) = &self.committed {
            let revision = new_head.map_or(stats::BRANCH.into(), |head| head.to_string());
            self.ledger.findings_file = Some(CommittedFile { revision, path: path.clone() });
        }
    }

    /// Sets the gate on every commit that the review is for.
    fn set_gate(&self, gate_log: &GateLog) -> Result<()> {
        let ReviewRun { job, stamp, .. } = self.run;
        let unrecorded = gate_log.unrecorded_run(stamp, &self.ledger);
        gate::set_from_ledger(job, &self.processor.heads, &self.ledger, stamp, gate_log, unrecorded)
    }
}
