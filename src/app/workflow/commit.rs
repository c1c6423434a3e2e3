//! Reviews a commit that is no pull request's head: a merge queue's, or a pushed one.

use super::checkout::{self, Subject};
use super::earlier::Earlier;
use super::gate_log::GateLog;
use super::replay::Judge;
use super::{Conclusion, Handled, Job, cannot_read, cannot_set_gate, gating, history, settle};
use crate::adversarial::{AdversarialInput, Cadence};
use crate::change::{Base, Oid};
use crate::domain::{Result, Tag, Verdict};
use crate::evaluate::ReuseKind;
use crate::github::event::PushBase;
use crate::github::pulls;
use crate::github::stamp::{Ending, Progress, Reviewer, Stamp};
use crate::ledger::{Decision, Ledger, Occasion};
use crate::verdict;

const QUEUE: &str = "queue";
const ONLY_IN_THE_QUEUE: &str = "A waiver holds only for what the pull request's own review has shown. \
    Update its branch from the base, then fix or justify these findings there.";

pub(super) fn review_queued(job: &Job, head: Oid, base: Oid, number: u64) -> Result<Handled> {
    review(job, Subject::new(head, Base::Commit(base)), Some(number), job.posts.then_some(QUEUE))
}

pub(super) fn review_pushed(job: &Job, head: Oid, base: &PushBase) -> Result<Handled> {
    let base = match base {
        PushBase::Branch(name) => Base::Branch { name, earlier: None },
        PushBase::Commit(before) => Base::Commit(*before),
        PushBase::Nothing => Base::Nothing,
    };
    let pulls = pulls::holding(&job.client, head).map_err(cannot_read)?;
    // A status belongs to a commit, so this run's would replace the verdict of the pull request's own review.
    let owner = pulls.iter().find(|pull| pull.is_open_at(head));
    if let Some(pull) = owner {
        job.warn(format!("this commit is the head of pull request {}, whose own review sets the gate", pull.number));
    }
    let merged = pulls.iter().find(|pull| pull.was_merged_as(head)).map(|pull| pull.number);
    review(job, Subject::new(head, base), merged, (job.posts && owner.is_none()).then_some("push"))
}

/// `merges` is the pull request whose judgments, justifications and override carry over.
/// `posts_as` tells this kind of review from others of the commit; with none, nothing is posted.
fn review(job: &Job, mut subject: Subject<'_>, merges: Option<u64>, posts_as: Option<&str>) -> Result<Handled> {
    let head = subject.head;
    let reviewer = Reviewer { workflow: Some(job.workflow.clone()), inputs: job.review_inputs(true) };
    let mut stamp = job.stamp(Tag::of(&[posts_as.unwrap_or_default()]), reviewer, Progress::Running);
    if posts_as.is_some() {
        job.gate.open(head, &stamp).map_err(cannot_set_gate)?;
    }
    let decisions = merges.map(|number| carry_over(job, number, &mut subject)).transpose()?.unwrap_or_default();
    let mut ledger = subject.ledger.clone();
    subject.brief = job.inputs.as_ref().ok().and_then(|inputs| inputs.adversarial).map(|options| {
        let is_settled = matches!(subject.earlier, Earlier::Ledger(_)) && ledger.current_adversarial().is_some();
        let cadence = if is_settled { Cadence::Never } else { Cadence::EachHead };
        AdversarialInput { options, cadence, history: ledger.history(&decisions), criteria: Vec::new() }
    });

    let evaluation =
        if job.results.is_empty() { checkout::evaluate(job, subject) } else { checkout::results(job, head) };
    stamp.progress = gating::progress_of(&evaluation);
    let head_has = checkout::files_of(job, head);
    let occasion = Occasion {
        time: i64::MAX,
        latest_comment: i64::MAX,
        strict_ignores: true,
        head_has: head_has.as_ref().map(|has| has as &dyn Fn(&str) -> bool),
        ..Occasion::default()
    };
    let ids = ledger.record_result(&head.to_string(), &evaluation, &occasion);
    ledger.apply(&decisions);
    if posts_as == Some(QUEUE) && verdict::standing(&ledger).verdict == Verdict::Blocked {
        ledger.notices.push(ONLY_IN_THE_QUEUE.into());
    }
    let report = evaluation.map(|evaluation| verdict::report(evaluation, &ids, &ledger));
    let annotated = posts_as.is_some() && settle::write_check_run(job, &ledger, report.as_ref().ok(), false);
    if posts_as.is_some() {
        settle_gate(job, head, &ledger, &stamp)?;
    }
    Ok(Handled::Reviewed(Box::new(Conclusion { ledger, report, committed: None, annotated, on_pull_request: false })))
}

/// Gives `subject` what the pull request's own review came to. Returns what people have decided there.
fn carry_over(job: &Job, number: u64, subject: &mut Subject<'_>) -> Result<Vec<Decision>> {
    let conversation = job.conversation(number)?;
    let log = job.gate_log(conversation.pull.head, &gating::subject_of(&conversation.pull))?;
    subject.earlier = Earlier::read(job, &conversation, &log)?;
    subject.borrows = vec![ReuseKind::Judgments, ReuseKind::RulesAboutThePullRequest];
    subject.pull_request = Some(Ok(conversation.submission()));

    let ledger = &mut subject.ledger;
    *ledger = history::stored_ledger(&conversation)?.unwrap_or_default();
    let mut judge =
        Judge::new(job, history::heads(ledger, history::is_current(job, ledger, &conversation)?, &conversation));
    subject.stands_for = judge.heads.first().copied();
    judge.note_shown(ledger, &conversation.pull);
    settle::recall(&conversation, ledger)?;
    let mut decisions = settle::decide(&mut judge, &conversation, ledger)?.replay.decisions;
    // An override that holds on the head is for what the head's review found, however it was given.
    let holds = ledger.overridden.is_some();
    let found = judge.shown.clone().or_else(|| (!log.vouchers().is_empty()).then(Vec::new));
    for decision in decisions.iter_mut().filter(|_| holds && (found.is_some() || ledger.unlisted.blocking > 0)) {
        if let Decision::Override { covers, .. } = decision {
            covers.clone_from(&found);
        }
    }
    Ok(decisions)
}

/// Such a commit has no ledger in which workflows could join their findings, so each of them has to pass.
fn settle_gate(job: &Job, head: Oid, ledger: &Ledger, own: &Stamp) -> Result<()> {
    let mut settled: Option<GateLog> = None;
    for _ in 0..settle::ROUNDS {
        let log = job.gate_log(head, &own.subject)?.with(own);
        // A pushed commit may meanwhile have become the head of a pull request, and been reviewed as that.
        if log.successor_of(own).is_some() || log.has_moved_on_from(own) {
            return job.give_way(head, own, log);
        }
        if settled.is_some_and(|settled| settled.has_same_others(&log, own)) {
            break;
        }
        let has_passed = |ending| ending != Ending::Shut;
        let shut = log
            .others(own)
            .find(|run| !run.is_running() && !run.result().is_some_and(|result| has_passed(result.ending)));
        job.settle_gate(&[head], ledger, own, &log, shut)?;
        settled = Some(log);
    }
    Ok(())
}
