//! Reviews a pull request's head, from setting its gate pending to publishing the verdict.

use crate::app::workflow::evaluation::{Fetched, evaluate_pull_request, fetch_pull_request, result_files};
use crate::app::workflow::job::Job;
use crate::app::workflow::outcome::Handled;
use crate::app::workflow::policy::review::{Facts, Permission, Trigger, permission};
use crate::app::workflow::publish::{gate, publish_review};
use crate::app::workflow::state::{ReviewRun, checkout, load, stored};
use crate::domain::{FindingsDestination, Result, Verdict};
use crate::github::PullRequest;
use crate::github::stamp::{self, Progress, Reviewer, Stamp};

/// Takes one review through every step.
pub fn review(job: &Job, pull: PullRequest, trigger: Trigger) -> Result<Handled> {
    let stamp = first_stamp(job, &pull, trigger);
    let mut run = ReviewRun::new(job, pull, stamp);
    run.pending_since = set_pending(&run, trigger)?;

    let conversation = run.load_first_conversation()?;
    let head = run.pull.head;
    // A re-run has its first attempt's payload, whose base may be out of date.
    let is_retargeted = conversation.pull.base_branch != run.pull.base_branch;
    if let Some(note) = leave_to_others(&run, &conversation.pull, is_retargeted)? {
        return Ok(Handled::Noted(note.into()));
    }
    if is_retargeted {
        run.pull = PullRequest { head, ..conversation.pull.clone() };
        run.stamp.subject = stamp::subject_of(&run.pull);
        run.pending_since = set_pending(&run, trigger)?;
    }
    let was_model_approved =
        stored::ledger(&conversation)?.is_some_and(|ledger| ledger.model_allowed && ledger.head == head.to_string());
    let is_model_approved = was_model_approved || trigger == Trigger::Requested;

    let permission = permission(&Facts {
        trigger,
        from_fork: run.pull.from_fork,
        is_first_attempt: job.attempt.as_ref().is_some_and(|run| run.attempt == 1),
        has_written: run.can_write(),
        has_secrets_on_forks: job.has_secrets_on_forks,
        has_result_files: !job.results.is_empty(),
        is_model_approved,
        is_head_checked_out: checkout::has_commit(job, head),
        is_merged_into_old_base: is_retargeted && checkout::is_merge_of(job, head),
    });
    let evaluation = match permission {
        Permission::UseResultFiles => {
            let pull = run.can_read_conversation.then(|| conversation.info());
            result_files::of_pull_request(job, head, &run.stamp.subject, pull.as_ref())
        }
        Permission::Evaluate(policy) => match fetch_pull_request(&run, &policy) {
            Ok(fetched) => {
                if let Some(verdict) = inherit_verdict(&run, trigger, &fetched)? {
                    return Ok(Handled::Inherited(verdict));
                }
                evaluate_pull_request(&run, &conversation, &fetched, policy)
            }
            Err(problem) => Err(problem),
        },
    };
    let conclusion = publish_review(run, evaluation, is_model_approved)?;
    Ok(Handled::Reviewed(Box::new(conclusion)))
}

/// Gives the gate back if this run is late: its pull request has been closed and another has the same head, or its
/// results are for a base that another run has since replaced. `live` is the pull request as it is now. Returns why.
fn leave_to_others(run: &ReviewRun<'_>, live: &PullRequest, is_retargeted: bool) -> Result<Option<&'static str>> {
    let ReviewRun { job, pull, stamp, .. } = run;
    let parts = if job.results.is_empty() { Vec::new() } else { job.result_parts().unwrap_or_default() };
    let mut bases = parts.iter().filter_map(|part| part.evaluation.basis.as_ref()?.base_branch.as_ref());
    let is_for_old_base = (is_retargeted && job.lacks_results()) || bases.any(|base| *base != live.base_branch);
    if !run.can_write() || (live.is_open && !is_for_old_base) {
        return Ok(None);
    }
    let subject = stamp::subject_of(live);
    let gate_log = load::gate_log(job, pull.head, &subject)?;
    let note = match gate_log.subject_shown_without(stamp) {
        Some(shown) if !live.is_open && *shown != subject => {
            "The pull request is closed, so the gate is left as it is."
        }
        Some(shown) if is_for_old_base && *shown == subject => "The gate is left to the review against the new base.",
        _ => return Ok(None),
    };
    gate::restore(job, pull.head, stamp, &gate_log)?;
    Ok(Some(note))
}

/// The stamp of the run's pending status.
fn first_stamp(job: &Job, pull: &PullRequest, trigger: Trigger) -> Stamp {
    let workflow = if trigger.is_comment() { None } else { Some(job.workflow.clone()) };
    let inputs =
        if trigger.takes_inputs_from_results(pull) { job.published_review_inputs() } else { job.own_review_inputs() };
    Stamp::for_new_run(stamp::subject_of(pull), Reviewer { workflow, inputs }, Progress::Running)
}

/// Sets the gate pending, which also shows whether the token can write. Returns GitHub's time if it can.
fn set_pending(ReviewRun { job, pull, stamp, .. }: &ReviewRun<'_>, trigger: Trigger) -> Result<Option<i64>> {
    if !job.posts {
        return Ok(None);
    }
    match job.gate.set_pending(pull.head, stamp) {
        Ok(time) => Ok(Some(time.as_second())),
        Err(error) if error.is_denied() && trigger.allows_read_only_token() => {
            job.warn(
                "this run's token is read-only, so it posts nothing; a `workflow_run` job can finish the review".into(),
            );
            Ok(None)
        }
        Err(error) => Err(gate::cannot_set(error)),
    }
}

/// Copies the parent's gate to a head that only adds FINDINGS files, which then needs no review.
fn inherit_verdict(run: &ReviewRun<'_>, trigger: Trigger, fetched: &Fetched) -> Result<Option<Verdict>> {
    let ReviewRun { job, pull, stamp, .. } = run;
    let is_expected = fetched.settings.commit_findings == FindingsDestination::PullRequest;
    let may_inherit = is_expected && run.can_write() && trigger.may_inherit_verdict();
    let Some(parent) = fetched.parent_of_findings().filter(|_| may_inherit) else { return Ok(None) };
    let gate_log = load::gate_log(job, parent, &stamp.subject)?;
    let Some(shown) = gate_log.shown() else { return Ok(None) };
    if shown.verdict.is_none() || gate_log.shown_subject() != Some(&stamp.subject) {
        return Ok(None);
    }
    gate::set(job, pull.head, shown, &stamp.relayed())?;
    Ok(shown.verdict)
}
