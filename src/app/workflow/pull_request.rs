//! Reviews a pull request's head and publishes the result.

use super::checkout::{self, Subject};
use super::replay::Judge;
use super::settle::Decided;
use super::{Conclusion, Handled, Job, cannot_read, cannot_set_gate, history, overtaken, settle, threads};
use crate::change::{Base, Oid};
use crate::domain::{Evaluation, Kind, Result, Verdict};
use crate::evaluate::{Lent, Loan};
use crate::github::conversation::{CommentId, Conversation};
use crate::github::event::{Cause, PullRequest};
use crate::github::findings_commit::{self, Destination};
use crate::github::pulls::{self, Role};
use crate::ledger::marker::LedgerMark;
use crate::ledger::{Ledger, Occasion};
use crate::verdict;

const FORK_COMMANDS: &str =
    "A fork's commands do not run in a job that can write. They come from its own `pull_request` run";

const UNREAD: &str = "The pull request could not be read; give the job `pull-requests: read`.";

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Trigger {
    Event {
        may_be_read_only: bool,
        cause: Cause,
    },
    AfterReadOnlyRun,
    /// `/tiercel review`.
    Asked,
}

impl Trigger {
    fn is_rewording(self) -> bool {
        matches!(self, Self::Event { cause: Cause::Reworded, .. })
    }
}

/// One review, from the gate going pending to its last word.
struct Run<'a> {
    job: &'a Job,
    /// The head under review, with the base that the pull request had when the run began.
    pull: PullRequest,
    trigger: Trigger,
    /// When the gate went pending, by GitHub's clock. `None` where this run may not write.
    started: Option<i64>,
    /// Whether the token can read the conversation.
    sighted: bool,
}

pub(super) fn review(job: &Job, pull: PullRequest, trigger: Trigger) -> Result<Handled> {
    let earlier_gate = match trigger {
        Trigger::Asked => job.gate_of(pull.head)?,
        // A token that cannot read the gate has nothing vouched for.
        _ if trigger.is_rewording() => job.gate_of(pull.head).unwrap_or_default(),
        _ => None,
    };
    let earlier_gate = earlier_gate.and_then(|status| status.verdict());
    let started = match job.posts.then(|| job.gate.open(pull.head)).transpose() {
        Err(error) if error.is_denied() && matches!(trigger, Trigger::Event { may_be_read_only: true, .. }) => {
            job.warn(
                "this run's token is read-only, so it posts nothing; a `workflow_run` job can finish the review".into(),
            );
            None
        }
        opened => opened.map_err(cannot_set_gate)?.map(|time| time.as_second()),
    };
    if started.is_some()
        && matches!(trigger, Trigger::Event { cause: Cause::Pushed, .. })
        && let Some(verdict) = inherit(job, pull.head)?
    {
        return Ok(Handled::Inherited(verdict));
    }

    let mut run = Run { job, pull, trigger, started, sighted: true };
    let before = run.first_look()?;
    // The run for a new base may have been cancelled by this one, and a gate does not say which base it was for.
    let earlier_gate = earlier_gate.filter(|_| !(trigger.is_rewording() && before.was_retargeted));
    let stored = history::stored_ledger(&before)?;
    let model_allowed = trigger == Trigger::Asked
        || stored.is_some_and(|ledger| ledger.model_allowed && ledger.head == run.pull.head.to_string());
    let evaluation = run.evaluate(&before, earlier_gate, model_allowed);
    Ok(Handled::Reviewed(Box::new(run.conclude(evaluation, model_allowed)?)))
}

/// A commit that only adds FINDINGS files starts no review, and takes the gate of the commit under it.
fn inherit(job: &Job, head: Oid) -> Result<Option<Verdict>> {
    if !job.inputs.as_ref().is_ok_and(|inputs| inputs.commit_findings == Destination::PullRequest) {
        return Ok(None);
    }
    let Some(parent) = pulls::parent_of_findings(&job.client, head).map_err(cannot_read)? else { return Ok(None) };
    let Some(status) = job.gate_of(parent)? else { return Ok(None) };
    let Some(verdict) = status.verdict() else { return Ok(None) };
    job.set_gate(head, verdict, &status.description.unwrap_or_default())?;
    Ok(Some(verdict))
}

impl Run<'_> {
    /// The payload of a re-run is the old one, so the base is read live.
    fn first_look(&mut self) -> Result<Conversation> {
        match Conversation::read(&self.job.client, self.pull.number) {
            Err(error) if error.is_denied() => {
                self.job.warn(cannot_read(error).to_string());
                self.sighted = false;
                self.look()
            }
            read => {
                let conversation = read.map_err(cannot_read)?;
                if conversation.pull.base_branch != self.pull.base_branch {
                    self.pull = PullRequest { head: self.pull.head, ..conversation.pull.clone() };
                }
                Ok(conversation)
            }
        }
    }

    fn look(&self) -> Result<Conversation> {
        if self.sighted {
            return self.job.conversation(self.pull.number);
        }
        Ok(Conversation::unread(self.pull.clone()))
    }

    fn evaluate(
        &self,
        conversation: &Conversation,
        earlier_gate: Option<Verdict>,
        model_allowed: bool,
    ) -> Result<Evaluation> {
        let Self { job, pull, trigger, .. } = self;
        // A job that was told not to post may still hold a token that can.
        let may_write = self.started.is_some() || job.has_secrets_on_forks;
        let is_guarded = *trigger == Trigger::AfterReadOnlyRun || (pull.from_fork && may_write);
        if !job.results.is_empty() && !is_guarded {
            return checkout::results(job, pull.head);
        }

        let mut subject = Subject::new(pull.head, Base::Branch { name: &pull.base_branch, earlier: Some(pull.base) });
        if pull.from_fork && !model_allowed && !job.inputs()?.models.is_empty() {
            subject.unasked_outsider = Judge::new(job, Vec::new()).role_of(&pull.author)? < Role::Writer;
        }
        subject.forbidden = is_guarded.then(|| format!("{FORK_COMMANDS}, which has left no result."));
        subject.brief = super::brief::for_pull_request(job, conversation, pull.head, *trigger == Trigger::Asked)?;
        subject.plans = history::stored_ledger(conversation)?.unwrap_or_default().plan_history();
        subject.pull_request = Some(if self.sighted { Ok(conversation.submission()) } else { Err(UNREAD) });
        if (trigger.is_rewording() || *trigger == Trigger::AfterReadOnlyRun)
            && self.sighted
            && conversation.pull.head == pull.head
        {
            let loan = history::loan(job, conversation, Lent::SettledJudgments, earlier_gate)?;
            subject
                .brief
                .iter_mut()
                .filter(|_| loan.passed)
                .for_each(|brief| brief.cadence = crate::adversarial::Cadence::Vouched);
            subject.loans.push(loan);
        }
        let mut from_fork_file = false;
        if !job.results.is_empty() {
            match checkout::results(job, pull.head) {
                Ok(result) => {
                    subject.loans.push(Loan::of(Lent::Commands, result));
                    from_fork_file = true;
                }
                Err(problem) => {
                    subject.forbidden = Some(format!("{FORK_COMMANDS}, whose result cannot be used: {problem}."))
                }
            }
        } else if (is_guarded || (*trigger == Trigger::Asked && !checkout::has(job, pull.head)))
            && conversation.pull.head == pull.head
        {
            subject.loans.push(history::loan(job, conversation, Lent::Commands, earlier_gate)?);
        }
        let mut evaluation = checkout::evaluate(job, subject)?;
        if from_fork_file
            && evaluation.checks.iter().any(|check| check.kind == Kind::Command && check.outcome.reason().is_none())
        {
            evaluation.notices.push(
                "The results of command checks come from the pull request's own run, which its author controls.".into(),
            );
        }
        Ok(evaluation)
    }

    fn conclude(&self, evaluation: Result<Evaluation>, model_allowed: bool) -> Result<Conclusion> {
        let conversation = self.look()?;
        let mut ledger = history::stored_ledger(&conversation)?.unwrap_or_default();
        settle::recall(&conversation, &mut ledger)?;
        let given = ledger.last_id;
        let time = self.started.unwrap_or(i64::MAX);
        let occasion =
            Occasion { time, base_branch: self.pull.base_branch.clone(), strict_ignores: true, ..Occasion::default() };
        let ids = ledger.record_result(&self.pull.head.to_string(), &evaluation, &occasion);
        ledger.model_allowed = model_allowed;

        let is_current = history::is_current(self.job, &ledger, &conversation)?;
        let mut judge = Judge::new(self.job, vec![self.pull.head]);
        judge.heads.extend(is_current.then_some(conversation.pull.head));
        let decided = settle::decide(&mut judge, &conversation, &mut ledger)?;
        ledger.shrink(given, LedgerMark::fits);
        let report = evaluation.map(|evaluation| verdict::report(evaluation, &ids, &ledger));
        let mut conclusion = Conclusion { ledger, report, committed: None, annotated: false, on_pull_request: true };

        if conversation.pull.base_branch != self.pull.base_branch {
            self.job.gate.release();
            self.job.warn(
                "the pull request got another base during this review, so the gate is left to the next run".into(),
            );
        } else if self.started.is_some() {
            // A run for an old head settles that head's gate, and leaves the conversation to the newer run.
            let speaks = is_current && self.sighted;
            let summary = if speaks { self.converse(&conversation, &decided, &mut conclusion) } else { None };
            self.record_on_commits(&mut conclusion, is_current && conversation.pull.open);
            judge.heads.extend(conclusion.committed.as_ref().and_then(|committed| committed.new_head));
            settle::write_gates(self.job, &conclusion.ledger, &judge.heads)?;
            if speaks {
                self.look_again(conversation, &mut judge, &mut conclusion.ledger, summary)?;
                conclusion.report =
                    conclusion.report.map(|report| verdict::report(report.evaluation, &ids, &conclusion.ledger));
            }
        }
        Ok(conclusion)
    }

    /// Threads, the summary, and the answers that are owed. Returns the summary, if it wrote one.
    fn converse(
        &self,
        conversation: &Conversation,
        decided: &Decided<'_>,
        conclusion: &mut Conclusion,
    ) -> Option<CommentId> {
        let (job, number, ledger) = (self.job, self.pull.number, &mut conclusion.ledger);
        let open_threads = threads::sync(job, &decided.threads, ledger);
        if let Ok(report) = &conclusion.report {
            threads::open_new(job, number, report, ledger.etiquette.max_comments.saturating_sub(open_threads), ledger);
        }
        let mut summary = None;
        settle::write_summary(job, conversation, ledger, &mut summary);
        decided
            .replay
            .rulings
            .iter()
            .filter(|ruling| settle::is_owed(ruling))
            .for_each(|ruling| settle::answer(job, number, ruling));
        summary
    }

    fn record_on_commits(&self, conclusion: &mut Conclusion, commit_findings: bool) {
        let job = self.job;
        conclusion.annotated = settle::write_check_run(job, &conclusion.ledger, conclusion.report.as_ref().ok(), true);
        if let (true, Ok(report), Ok(inputs)) = (commit_findings, &conclusion.report, &job.inputs) {
            let committed = findings_commit::commit(&job.client, &self.pull, inputs.commit_findings, report);
            conclusion.committed =
                job.optional("commit the findings", findings_commit::PERMISSION, committed).flatten();
        }
    }

    /// A command may have come while this run wrote, and the run that it started may have written an older ledger.
    fn look_again(
        &self,
        mut seen: Conversation,
        judge: &mut Judge<'_>,
        ledger: &mut Ledger,
        mut summary: Option<CommentId>,
    ) -> Result<()> {
        for _ in 1..settle::ROUNDS {
            let mut now = self.look()?;
            let overwritten = history::stored_ledger(&now)?.is_some_and(|stored| stored.digest != ledger.digest);
            let is_current = judge.heads.contains(&now.pull.head) && now.pull.base_branch == ledger.base_branch;
            if !is_current {
                return overtaken::make_way(self.job, &seen, now);
            }
            overtaken::remove_surplus(self.job, &seen, &mut now, ledger)?;
            if !(overwritten || settle::has_news(&seen, &now)) {
                break;
            }
            let decided = settle::decide(judge, &now, ledger)?;
            ledger.shrink(ledger.last_id, LedgerMark::fits);
            settle::republish(self.job, &now, &decided, ledger, &mut summary);
            settle::write_gates(self.job, ledger, &judge.heads)?;
            seen = now;
        }
        Ok(())
    }
}
