//! Records a pull request's review in its ledger and publishes it, then looks whether others have acted meanwhile.

use super::gate_log::{GateLog, Run};
use super::pull_request::Review;
use super::replay::Judge;
use super::settle::Decided;
use super::{Conclusion, cannot_read, checkout, gating, history, overtaken, settle, threads};
use crate::domain::{Evaluation, FindingId, Result};
use crate::github::conversation::{CommentId, Conversation};
use crate::github::stamp::{Ending, Progress, Stamp};
use crate::github::{findings_commit, pulls};
use crate::ledger::marker::LedgerMark;
use crate::ledger::{Ledger, Occasion};
use crate::verdict;

pub(super) struct Publisher<'a> {
    review: &'a Review<'a>,
    evaluation: Result<Evaluation>,
    /// With the review's result.
    stamp: Stamp,
    model_allowed: bool,
    judge: Judge<'a>,
    /// What the ledger has called the evaluation's findings.
    ids: Vec<FindingId>,
    /// The summary that this run has posted, which a read straight afterwards may not show yet.
    summary: Option<CommentId>,
}

impl<'a> Publisher<'a> {
    pub fn new(review: &'a Review<'a>, evaluation: Result<Evaluation>, model_allowed: bool) -> Self {
        let stamp = Stamp { progress: gating::progress_of(&evaluation), ..review.stamp.clone() };
        let judge = Judge::new(review.job, vec![review.pull.head]);
        Self { review, evaluation, stamp, model_allowed, judge, ids: Vec::new(), summary: None }
    }

    pub fn conclude(mut self) -> Result<Conclusion> {
        let Review { job, pull, .. } = self.review;
        // In this order, a run that writes between the two reads is news at the next look.
        let log = if self.can_look_later() { GateLog::default() } else { self.log()? };
        let conversation = self.review.look()?;
        let mut ledger = self.starting_point(&conversation, &log)?;
        self.judge.note_shown(&ledger, pull);
        self.judge.shown = self.judge.shown.take().or_else(|| log.results_before(&self.stamp));
        let given = self.record(&mut ledger, &conversation, &log)?;
        let is_current = history::is_current(job, &ledger, &conversation)?;
        self.judge.heads.extend(is_current.then_some(conversation.pull.head));
        let decided = self.decide(&conversation, &mut ledger, given)?;
        let mut conclusion = Conclusion {
            report: self.report(&ledger),
            ledger,
            committed: None,
            annotated: false,
            on_pull_request: true,
        };

        if conversation.pull.base_branch != pull.base_branch {
            job.gate.release();
            job.warn(
                "the pull request got another base during this review, so the gate is left to the next run".into(),
            );
        } else if log.successor_of(&self.stamp).is_some() {
            job.gate.release();
            job.warn("a later run is reviewing this commit, so the gate is left to it".into());
        } else if log.is_behind(&self.stamp) {
            job.warn(
                "another run has newer results for this commit, so the gate is left to it; re-run that one".into(),
            );
            job.give_way(pull.head, &self.stamp, log)?;
        } else if self.review.started.is_some() {
            // A run for an old head settles that head's gate, and leaves the conversation to the newer run.
            let speaks = is_current && self.review.sighted;
            if speaks {
                self.converse(&conversation, &decided, &mut conclusion.ledger);
            }
            self.record_on_commits(&mut conclusion, is_current && conversation.pull.open);
            self.judge.heads.extend(conclusion.committed.as_ref().and_then(|committed| committed.new_head));
            self.settle_gate(&conclusion.ledger, &log)?;
            if is_current {
                self.look_again(conversation, log, &mut conclusion.ledger)?;
                conclusion.report = self.report(&conclusion.ledger);
            }
        }
        Ok(conclusion)
    }

    /// A findings commit on the pull request takes a request more than a first review has to spare. One that has
    /// nothing to overwrite and cannot open the gate loses nothing by reading its history only afterwards.
    fn can_look_later(&self) -> bool {
        let is_shut = matches!(&self.stamp.progress, Progress::Reviewed(reviewed) if reviewed.ending == Ending::Shut);
        is_shut && self.review.job.commits_to_pull_request() && self.review.is_first
    }

    /// A run that posts nothing reports what it has found itself.
    fn log(&self) -> Result<GateLog> {
        if self.review.started.is_none() {
            return Ok(GateLog::default());
        }
        let Review { job, pull, .. } = self.review;
        let descends_from = |commit, ancestor| pulls::descends_from(&job.client, commit, ancestor).map_err(cannot_read);
        job.gate_log(pull.head, &self.stamp.subject)?.with(&self.stamp).ranked_against(&self.stamp, descends_from)
    }

    /// Another workflow's run that has not passed cleanly, and whose findings `ledger` lacks.
    fn unknown<'l>(&'l self, log: &'l GateLog, ledger: &Ledger) -> Option<&'l Run> {
        let is_clean = |run: &Run| run.result().is_some_and(|reviewed| reviewed.ending == Ending::Clean);
        log.others(&self.stamp).find(|run| !(run.is_running() || is_clean(run) || run.is_known_to(ledger)))
    }

    /// The stored ledger, or an earlier one if that has been overwritten by a run that knew less.
    fn starting_point(&self, conversation: &Conversation, log: &GateLog) -> Result<Ledger> {
        let stored = history::stored_ledger(conversation)?.unwrap_or_default();
        if self.unknown(log, &stored).is_none() {
            return Ok(stored);
        }
        let knows_all = |ledger: &Ledger| self.unknown(log, ledger).is_none();
        Ok(overtaken::recover(self.review.job, conversation, knows_all)?.unwrap_or(stored))
    }

    /// Returns the highest ID that people may have seen before.
    fn record(&mut self, ledger: &mut Ledger, conversation: &Conversation, log: &GateLog) -> Result<u32> {
        let Review { job, pull, started, .. } = self.review;
        settle::recall(conversation, ledger)?;
        let given = ledger.last_id;
        let head_has = checkout::files_of(job, pull.head);
        let occasion = Occasion {
            time: started.unwrap_or(i64::MAX),
            latest_comment: conversation.all_comments().map(|(comment, _)| comment.created_at).max().unwrap_or(0),
            base_branch: pull.base_branch.clone(),
            strict_ignores: true,
            head_has: head_has.as_ref().map(|has| has as &dyn Fn(&str) -> bool),
            lacks_rules: self.stamp.reviewer.inputs.rules.is_none(),
            reviewer: Some(self.stamp.reviewer.tag()),
            peers: log.peers(&self.stamp, pull.from_fork),
            ..Occasion::default()
        };
        self.ids = ledger.record_result(&pull.head.to_string(), &self.evaluation, &occasion);
        ledger.model_allowed = self.model_allowed;
        ledger.made_under = self.evaluation.as_ref().ok().and_then(Evaluation::made_under);
        self.judge.has_reviewed = true;
        if self.unknown(log, ledger).is_some() {
            gating::fail_for_another(ledger);
        }
        Ok(given)
    }

    fn decide<'c>(&mut self, conversation: &'c Conversation, ledger: &mut Ledger, given: u32) -> Result<Decided<'c>> {
        let decided = settle::decide(&mut self.judge, conversation, ledger)?;
        ledger.shrink(given, LedgerMark::fits);
        Ok(decided)
    }

    fn report(&self, ledger: &Ledger) -> Result<crate::domain::Report> {
        self.evaluation.clone().map(|evaluation| verdict::report(evaluation, &self.ids, ledger))
    }

    /// Threads, the summary, and the answers that are owed.
    fn converse(&mut self, conversation: &Conversation, decided: &Decided<'_>, ledger: &mut Ledger) {
        let (job, number) = (self.review.job, self.review.pull.number);
        let open_threads = threads::sync(job, &decided.threads, ledger);
        if let Ok(report) = self.report(ledger) {
            threads::open_new(job, number, &report, ledger.etiquette.max_comments.saturating_sub(open_threads), ledger);
        }
        settle::write_summary(job, conversation, ledger, &mut self.summary);
        let owed = decided.replay.rulings.iter().filter(|ruling| settle::is_owed(ruling));
        owed.for_each(|ruling| settle::answer(job, number, ruling));
    }

    fn record_on_commits(&self, conclusion: &mut Conclusion, commit_findings: bool) {
        let Review { job, pull, .. } = self.review;
        conclusion.annotated = settle::write_check_run(job, &conclusion.ledger, conclusion.report.as_ref().ok(), true);
        if let (true, Ok(report), Ok(inputs)) = (commit_findings, &conclusion.report, &job.inputs) {
            let committed = findings_commit::commit(&job.client, pull, inputs.commit_findings, report);
            conclusion.committed =
                job.optional("commit the findings", findings_commit::PERMISSION, committed).flatten();
        }
    }

    fn settle_gate(&self, ledger: &Ledger, log: &GateLog) -> Result<()> {
        self.review.job.settle_gate(&self.judge.heads, ledger, &self.stamp, log, self.unknown(log, ledger))
    }

    /// GitHub has no conditional write, so while this run wrote, a command may have come or another run may have written.
    fn look_again(&mut self, mut seen: Conversation, mut seen_log: GateLog, ledger: &mut Ledger) -> Result<()> {
        let Review { job, pull, sighted, .. } = self.review;
        for _ in 1..settle::ROUNDS {
            let (mut now, log) = (self.review.look()?, self.log()?);
            let has_other_runs = !log.has_same_others(&seen_log, &self.stamp);
            if has_other_runs {
                now = self.review.look()?;
            }
            if !self.judge.heads.contains(&now.pull.head) {
                return overtaken::make_way(job, &seen, now, None);
            }
            if now.pull.base_branch != ledger.base_branch {
                overtaken::make_way(job, &seen, now, None)?;
                return job.give_way_to_another_base(pull.head, &self.stamp, log);
            }
            if let Some(successor) = log.successor_of(&self.stamp) {
                // One that is still running will look again itself.
                if !successor.is_running() {
                    overtaken::make_way(job, &seen, now, Some(&log))?;
                }
                return job.give_way(pull.head, &self.stamp, log);
            }

            let stored = history::stored_ledger(&now)?;
            let is_overwritten = stored.as_ref().is_some_and(|stored| !stored.has_same_results(ledger));
            let has_peers = log.others(&self.stamp).next().is_some();
            if has_peers && (has_other_runs || is_overwritten) {
                *ledger = self.starting_point(&now, &log)?;
                overtaken::remove_surplus(job, &seen, &mut now, ledger)?;
                self.summary = None;
                let given = self.record(ledger, &now, &log)?;
                let decided = self.decide(&now, ledger, given)?;
                if *sighted {
                    self.converse(&now, &decided, ledger);
                }
                settle::write_check_run(job, ledger, None, true);
            } else {
                if !log.others(&self.stamp).any(Run::is_running) {
                    overtaken::remove_surplus(job, &seen, &mut now, ledger)?;
                }
                if !(is_overwritten || has_other_runs || settle::has_news(&seen, &now)) {
                    break;
                }
                let decided = self.decide(&now, ledger, ledger.last_id)?;
                settle::republish(job, &now, &decided, ledger, &mut self.summary);
            }
            self.settle_gate(ledger, &log)?;
            (seen, seen_log) = (now, log);
        }
        Ok(())
    }
}
