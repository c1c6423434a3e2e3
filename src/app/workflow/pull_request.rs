//! Reviews a pull request's head.

use super::checkout::{self, Subject};
use super::earlier::Earlier;
use super::publish::Publisher;
use super::replay::Judge;
use super::{Handled, Job, basis, cannot_read, cannot_set_gate, gating, history, settle};
use crate::change::Base;
use crate::domain::{Evaluation, Kind, Result, Verdict};
use crate::evaluate::ReuseKind;
use crate::github::conversation::Conversation;
use crate::github::event::{Cause, PullRequest};
use crate::github::pulls::{self, Role};
use crate::github::stamp::{Progress, Reviewer, Stamp};

const FORK_COMMANDS: &str =
    "A fork's commands do not run in a job that can write. They come from its own `pull_request` run";

const COMMENT_COMMANDS: &str =
    "The head is not checked out in a job that a comment starts; re-run the pull request's own job, or push.";

const OTHER_BASE_COMMANDS: &str = "This run's checkout is a merge into the pull request's earlier base; \
    re-run its latest run, or close and reopen it.";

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
    /// A comment would open the gate, but the rules or the pull request are no longer as its review saw them.
    Outdated,
}

impl Trigger {
    fn is_by_comment(self) -> bool {
        matches!(self, Self::Asked | Self::Outdated)
    }

    fn keeps_judgments(self) -> bool {
        matches!(self, Self::Event { cause: Cause::Reworded, .. } | Self::AfterReadOnlyRun | Self::Outdated)
    }
}

/// One review, from the gate going pending to its last word.
pub(super) struct Review<'a> {
    pub job: &'a Job,
    /// The head under review, with the base that the pull request had when the run began.
    pub pull: PullRequest,
    trigger: Trigger,
    pub stamp: Stamp,
    /// When the gate went pending, by GitHub's clock. `None` where this run may not write.
    pub started: Option<i64>,
    /// Whether the token can read the conversation.
    pub sighted: bool,
    /// Whether nothing had been said on the pull request when the run began.
    pub is_first: bool,
    /// Whether the pull request has got another base since the event.
    is_retargeted: bool,
}

pub(super) fn review(job: &Job, pull: PullRequest, trigger: Trigger) -> Result<Handled> {
    // Of a fork's results only those of its commands are used.
    let takes_results = !pull.from_fork && trigger != Trigger::AfterReadOnlyRun;
    let reviewer = Reviewer {
        workflow: (!trigger.is_by_comment()).then(|| job.workflow.clone()),
        inputs: job.review_inputs(takes_results),
    };
    let stamp = job.stamp(gating::subject_of(&pull), reviewer, Progress::Running);
    let mut review =
        Review { job, pull, trigger, stamp, started: None, sighted: true, is_first: false, is_retargeted: false };
    review.open_gate()?;
    if review.started.is_some()
        && matches!(trigger, Trigger::Event { cause: Cause::Pushed, .. })
        && let Some(verdict) = review.inherit()?
    {
        return Ok(Handled::Inherited(verdict));
    }

    let before = review.first_look()?;
    review.is_first = before.all_comments().next().is_none();
    let stored = history::stored_ledger(&before)?;
    let model_allowed = trigger == Trigger::Asked
        || stored.is_some_and(|ledger| ledger.model_allowed && ledger.head == review.pull.head.to_string());
    let evaluation = review.evaluate(&before, model_allowed);
    Ok(Handled::Reviewed(Box::new(Publisher::new(&review, evaluation, model_allowed).conclude()?)))
}

impl Review<'_> {
    fn open_gate(&mut self) -> Result<()> {
        let job = self.job;
        self.started = match job.posts.then(|| job.gate.open(self.pull.head, &self.stamp)).transpose() {
            Err(error)
                if error.is_denied() && matches!(self.trigger, Trigger::Event { may_be_read_only: true, .. }) =>
            {
                job.warn(
                    "this run's token is read-only, so it posts nothing; a `workflow_run` job can finish the review"
                        .into(),
                );
                None
            }
            opened => opened.map_err(cannot_set_gate)?.map(|time| time.as_second()),
        };
        Ok(())
    }

    /// A commit that only adds FINDINGS files starts no review, and takes the gate of the commit under it.
    fn inherit(&self) -> Result<Option<Verdict>> {
        let Self { job, pull, stamp, .. } = self;
        if !job.commits_to_pull_request() {
            return Ok(None);
        }
        let Some(parent) = pulls::parent_of_findings(&job.client, pull.head).map_err(cannot_read)? else {
            return Ok(None);
        };
        let log = job.gate_log(parent, &stamp.subject)?;
        let Some(shown) = log.shown().filter(|shown| shown.verdict.is_some() && log.is_about(&stamp.subject)) else {
            return Ok(None);
        };
        // A report's name does not make a report. Where the files cannot be read, the review says why.
        if !checkout::has_only_reports(job, parent, pull.head).unwrap_or(false) {
            return Ok(None);
        }
        job.set_gate(pull.head, shown, &Stamp { progress: Progress::Relayed, ..stamp.clone() })?;
        Ok(shown.verdict)
    }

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
                    self.is_retargeted = true;
                    self.stamp.subject = gating::subject_of(&self.pull);
                    self.open_gate()?;
                }
                Ok(conversation)
            }
        }
    }

    pub fn look(&self) -> Result<Conversation> {
        if self.sighted {
            return self.job.conversation(self.pull.number);
        }
        Ok(Conversation::unread(self.pull.clone()))
    }

    fn evaluate(&self, conversation: &Conversation, model_allowed: bool) -> Result<Evaluation> {
        let Self { job, pull, trigger, .. } = self;
        // A job that was told not to post may still hold a token that can.
        let may_write = self.started.is_some() || job.has_secrets_on_forks;
        let is_guarded = *trigger == Trigger::AfterReadOnlyRun || (pull.from_fork && may_write);
        let has_results = !job.results.is_empty() && *trigger != Trigger::Outdated;
        if has_results && !is_guarded {
            let evaluation = checkout::results(job, pull.head)?;
            if self.sighted {
                basis::require_current(job, &evaluation, &conversation.submission())?;
            }
            return Ok(evaluation);
        }

        let mut subject = Subject::new(pull.head, Base::Branch { name: &pull.base_branch, earlier: Some(pull.base) });
        if pull.from_fork && !model_allowed && !job.inputs()?.models.is_empty() {
            subject.unasked_outsider = Judge::new(job, Vec::new()).role_of(&pull.author)? < Role::Writer;
        }
        subject.may_lack_checkout = *trigger == Trigger::Outdated;
        subject.forbidden = is_guarded.then(|| format!("{FORK_COMMANDS}, which has left no result."));
        subject.brief = super::brief::for_pull_request(job, conversation, pull.head, *trigger == Trigger::Asked)?;
        subject.ledger = settle::decided_ledger(job, conversation, pull.head)?.0;
        subject.pull_request = Some(if self.sighted { Ok(conversation.submission()) } else { Err(UNREAD) });
        if trigger.keeps_judgments() {
            subject.borrows.push(ReuseKind::SettledJudgments);
        }
        if has_results {
            let checked = |result| basis::require_same_base(&result, &conversation.submission()).map(|()| result);
            match checkout::results(job, pull.head).and_then(checked) {
                Ok(result) => {
                    basis::require_same_inputs(&result, &self.stamp.reviewer.inputs)?;
                    subject.forks_word = Some(result);
                }
                Err(problem) => {
                    subject.forbidden = Some(format!("{FORK_COMMANDS}, whose result cannot be used: {problem}."))
                }
            }
        } else {
            subject.forbidden = subject.forbidden.or_else(|| self.unfit_for_commands().map(str::to_owned));
            if subject.forbidden.is_some() || *trigger == Trigger::Outdated {
                subject.borrows.push(ReuseKind::Commands);
            }
        }
        if !subject.borrows.is_empty() && self.sighted && conversation.pull.head == pull.head {
            // A token that cannot read the gate has nothing vouched for.
            let log = job.gate_log(pull.head, &self.stamp.subject).unwrap_or_default();
            subject.earlier = Earlier::read(job, conversation, &log)?;
        }
        let from_fork_file = subject.forks_word.is_some();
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

    /// Why this job's checkout is not one to run commands in.
    fn unfit_for_commands(&self) -> Option<&'static str> {
        let Self { job, pull, trigger, .. } = self;
        match trigger {
            Trigger::Asked | Trigger::Outdated if !checkout::has(job, pull.head) => Some(COMMENT_COMMANDS),
            _ if self.is_retargeted && checkout::merged_with(job, pull.head).is_some() => Some(OTHER_BASE_COMMANDS),
            _ => None,
        }
    }
}
