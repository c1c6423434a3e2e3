//! Reviews a commit that is no pull request's head: a merge queue's, or a pushed one.

use crate::adversarial::{AdversarialInput, RoundTrigger};
use crate::app::workflow::commands::CommandProcessor;
use crate::app::workflow::evaluation::{EarlierResults, EvaluationRequest, result_files};
use crate::app::workflow::job::{Job, cannot_read};
use crate::app::workflow::outcome::Handled;
use crate::app::workflow::publish::{CommitKind, CommitReview, gate};
use crate::app::workflow::state::{PullState, load, stored};
use crate::change::{Base, Oid};
use crate::domain::{Result, Tag};
use crate::evaluate::ReuseKind;
use crate::github::event::PushBase;
use crate::github::pulls;
use crate::github::stamp::{Progress, Reviewer, Stamp};
use crate::ledger::Decision;

/// Reviews the commit that a merge queue has made of pull request `number`.
pub fn review_queued(job: &Job, head: Oid, base: Oid, number: u64) -> Result<Handled> {
    let stamp = set_pending(job, head, CommitKind::Queued)?;
    review(job, EvaluationRequest::new(head, Base::Commit(base)), CommitKind::Queued, Some(number), stamp)
}

/// Reviews a pushed commit.
pub fn review_pushed(job: &Job, head: Oid, base: &PushBase) -> Result<Handled> {
    let base = match base {
        PushBase::Branch(name) => Base::Branch { name, earlier: None },
        PushBase::Commit(before) => Base::Commit(*before),
        PushBase::Nothing => Base::Nothing,
    };
    let pulls = pulls::containing(&job.client, head).map_err(cannot_read)?;
    let stamp = if let Some(pull) = pulls.iter().find(|pull| pull.is_open_at(head)) {
        // A status belongs to a commit, so this run's would replace the verdict of the pull request's own review.
        job.warn(format!("this commit is the head of pull request {}, whose own review sets the gate", pull.number));
        None
    } else {
        set_pending(job, head, CommitKind::Pushed)?
    };
    let merged_pull = pulls.iter().find(|pull| pull.was_merged_as(head)).map(|pull| pull.number);
    review(job, EvaluationRequest::new(head, base), CommitKind::Pushed, merged_pull, stamp)
}

/// Sets the gate pending, and returns the run's stamp. `None` for a job that posts nothing.
fn set_pending(job: &Job, head: Oid, kind: CommitKind) -> Result<Option<Stamp>> {
    if !job.posts {
        return Ok(None);
    }
    // The subject tells this kind of review from others of the same commit.
    let subject = match kind {
        CommitKind::Queued => "queue",
        CommitKind::Pushed => "push",
    };
    let reviewer = Reviewer { workflow: Some(job.workflow.clone()), inputs: job.published_review_inputs() };
    let stamp = Stamp::for_new_run(Tag::of(&[subject]), reviewer, Progress::Running);
    job.gate.set_pending(head, &stamp).map_err(gate::cannot_set)?;
    Ok(Some(stamp))
}

/// Evaluates the commit and, given a `stamp`, posts the result. The judgments, justifications and override of
/// `merged_pull` carry over.
fn review(
    job: &Job,
    mut request: EvaluationRequest<'_>,
    kind: CommitKind,
    merged_pull: Option<u64>,
    stamp: Option<Stamp>,
) -> Result<Handled> {
    let head = request.head;
    let decisions = match merged_pull {
        Some(number) => carry_over(job, number, &mut request)?,
        None => Vec::new(),
    };
    request.adversarial = adversarial_input(job, &request, &decisions);
    let ledger = request.ledger.clone();
    let evaluation = if job.results.is_empty() { request.evaluate(job) } else { result_files::read(job, head) };
    let conclusion = CommitReview { job, head, kind, stamp, ledger, decisions }.publish(evaluation)?;
    Ok(Handled::Reviewed(Box::new(conclusion)))
}

/// Gives `request` what the pull request's own review came to. Returns what people have decided there.
fn carry_over(job: &Job, number: u64, request: &mut EvaluationRequest<'_>) -> Result<Vec<Decision>> {
    let PullState { conversation, gate_log } = PullState::load(job, load::conversation(job, number)?)?;
    request.earlier = EarlierResults::of(job, &conversation, &gate_log)?;
    request.reuse = vec![ReuseKind::Judgments, ReuseKind::PullRequestRules];
    request.pull_request = Some(Ok(conversation.info()));

    let mut ledger = stored::ledger(&conversation)?.unwrap_or_default();
    let is_current = stored::is_current(job, &ledger, &conversation)?;
    let mut processor = CommandProcessor::new(job, stored::heads(is_current.then_some(&ledger), &conversation));
    request.merged_head = processor.heads.first().copied();
    processor.note_shown(&ledger, &conversation.pull);
    stored::restore_findings(&conversation, &mut ledger)?;
    let mut decisions = processor.apply(&conversation, &mut ledger)?.decisions;

    // An override that holds on the head is for what the head's review found, however it was given.
    let has_passed_cleanly = !gate_log.clean_passes().is_empty();
    let found = processor.override_scope.or_else(|| has_passed_cleanly.then(Vec::new));
    if ledger.overridden.is_some() && (found.is_some() || ledger.unlisted.blocking > 0) {
        for decision in &mut decisions {
            if let Decision::Override { covers, .. } = decision {
                covers.clone_from(&found);
            }
        }
    }
    request.ledger = ledger;
    Ok(decisions)
}

/// The adversarial reviewer's input, if the job asks for one. No round is run if the pull request has had its own.
fn adversarial_input(job: &Job, request: &EvaluationRequest<'_>, decisions: &[Decision]) -> Option<AdversarialInput> {
    let options = job.inputs.as_ref().ok()?.adversarial?;
    let was_reviewed =
        matches!(request.earlier, EarlierResults::Ledger(_)) && request.ledger.current_adversarial().is_some();
    let round_trigger = if was_reviewed { RoundTrigger::Never } else { RoundTrigger::EachHead };
    Some(AdversarialInput { options, round_trigger, history: request.ledger.history(decisions), criteria: Vec::new() })
}
