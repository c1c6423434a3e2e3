//! What a review of a pull request may run, reuse and believe.

use crate::evaluate::ReuseKind;
use crate::github::PullRequest;
use crate::github::event::Cause;

/// Why a pull request is being reviewed.
#[derive(Clone, Copy, PartialEq)]
pub enum Trigger {
    /// A `pull_request` or `pull_request_target` event.
    Event { may_be_read_only: bool, cause: Cause },
    /// A `workflow_run` event, after a run whose token could not post.
    AfterReadOnlyRun,
    /// `/tiercel review`.
    Requested,
    /// The gate is open, or a comment would open it, but the rules or the pull request may not be as its review saw
    /// them.
    Outdated,
}

impl Trigger {
    /// Whether a comment started the review, which then belongs to no one workflow.
    pub fn is_comment(self) -> bool {
        matches!(self, Self::Requested | Self::Outdated)
    }

    /// Whether a token that cannot write is expected, and so is no error.
    pub fn allows_read_only_token(self) -> bool {
        matches!(self, Self::Event { may_be_read_only: true, .. })
    }

    /// Whether the head is new, and so may be a FINDINGS commit that takes its parent's verdict.
    pub fn may_inherit_verdict(self) -> bool {
        matches!(self, Self::Event { cause: Cause::Pushed, .. })
    }

    /// Whether the review counts as having the inputs that its result files state. Of a fork's results only those of
    /// its commands are used.
    pub fn takes_inputs_from_results(self, pull: &PullRequest) -> bool {
        !pull.from_fork && self != Self::AfterReadOnlyRun
    }

    /// Whether only the title, the labels or the like have changed.
    fn is_edit(self) -> bool {
        matches!(self, Self::Event { cause: Cause::MetadataChanged, .. })
    }

    /// Whether the code is as an earlier review saw it, so that a model need not be asked again.
    fn reuses_judgments(self) -> bool {
        self.is_edit() || matches!(self, Self::AfterReadOnlyRun | Self::Outdated)
    }
}

/// What is known of the event, the token and the checkout once the gate is pending.
pub struct Facts {
    pub trigger: Trigger,
    pub from_fork: bool,
    /// Whether this is the first attempt of its run, and no re-run.
    pub is_first_attempt: bool,
    /// Whether the token has set the gate.
    pub has_written: bool,
    /// Whether this kind of event keeps its secrets and permissions on a fork's pull request.
    pub has_secrets_on_forks: bool,
    /// Whether the job was given other jobs' result files.
    pub has_result_files: bool,
    /// Whether someone with write access has asked for a review of this head.
    pub is_model_approved: bool,
    /// Whether the head is on disk, by itself or merged.
    pub is_head_checked_out: bool,
    /// Whether the checkout is a merge into a branch that is no longer the base.
    pub is_merged_into_old_base: bool,
}

/// What a review may do.
pub enum Permission {
    /// It publishes the result files as they are, and runs nothing.
    UseResultFiles,
    Evaluate(EvaluationPolicy),
}

/// The terms on which a review runs the checks itself.
pub struct EvaluationPolicy {
    pub commands: Commands,
    /// The kinds of check whose earlier results are used, where they still hold.
    pub reuse: Vec<ReuseKind>,
    /// A model may read the change only if its author has write access.
    pub model_needs_writer: bool,
    /// An adversarial review that the pull request has had goes on although this workflow does not ask for one, so
    /// that a comment cannot drop its blockers.
    pub continues_adversarial: bool,
    /// The job may have no secrets, so that a `workflow_run` job has to ask the model.
    pub is_finished_later: bool,
}

/// Whether command checks run in this job.
#[derive(Clone, Copy, PartialEq)]
pub enum Commands {
    Run,
    /// They do not, and their results are taken from the result files of the fork's own run.
    FromForkResults,
    Banned(CommandBan),
}

/// Why command checks may not run.
#[derive(Clone, Copy, PartialEq)]
pub enum CommandBan {
    /// They are an outsider's code, and this job has secrets or can write.
    UntrustedCode,
    HeadNotCheckedOut,
    /// The event is `pull_request_target`.
    OnlyBaseCheckedOut,
    MergedIntoOldBase,
}

/// Says what a review may do, given its event and its token.
pub fn permission(facts: &Facts) -> Permission {
    let trigger = facts.trigger;
    // A job that was told not to post may still hold a token that can.
    let is_privileged = facts.has_written || facts.has_secrets_on_forks;
    let is_untrusted = trigger == Trigger::AfterReadOnlyRun || (facts.from_fork && is_privileged);
    let has_results = facts.has_result_files && trigger != Trigger::Outdated;
    if has_results && !is_untrusted {
        return Permission::UseResultFiles;
    }

    let commands = if has_results {
        Commands::FromForkResults
    } else if is_untrusted {
        Commands::Banned(CommandBan::UntrustedCode)
    } else if trigger.is_comment() && !facts.is_head_checked_out {
        Commands::Banned(CommandBan::HeadNotCheckedOut)
    } else if facts.has_secrets_on_forks && !facts.is_head_checked_out {
        Commands::Banned(CommandBan::OnlyBaseCheckedOut)
    } else if facts.is_merged_into_old_base {
        Commands::Banned(CommandBan::MergedIntoOldBase)
    } else {
        Commands::Run
    };
    let mut reuse = Vec::new();
    if trigger.reuses_judgments() {
        reuse.push(ReuseKind::DecidedJudgments);
    }
    if matches!(commands, Commands::Banned(_)) || trigger == Trigger::Outdated {
        reuse.push(ReuseKind::Commands);
    } else if commands == Commands::Run && trigger.is_edit() && facts.is_first_attempt {
        reuse.push(ReuseKind::MarkedCommands);
    }
    Permission::Evaluate(EvaluationPolicy {
        commands,
        reuse,
        model_needs_writer: facts.from_fork && !facts.is_model_approved,
        is_finished_later: trigger.allows_read_only_token() && commands == Commands::Run,
        continues_adversarial: trigger == Trigger::Requested,
    })
}
