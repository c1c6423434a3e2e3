//! Reviews a commit that is no pull request's head: a merge queue's, or a pushed one.

use super::checkout::{self, Subject};
use super::replay::Judge;
use super::{Conclusion, Handled, Job, cannot_read, cannot_set_gate, history, settle};
use crate::adversarial::{Brief, Cadence};
use crate::change::{Base, Oid};
use crate::domain::{Result, Verdict};
use crate::evaluate::Lent;
use crate::github::event::PushBase;
use crate::github::pulls;
use crate::ledger::{Decision, Ledger, Occasion};
use crate::verdict;

pub(super) fn review_queued(job: &Job, head: Oid, base: Oid, number: u64) -> Result<Handled> {
    review(job, Subject::new(head, Base::Commit(base)), Some(number), job.posts)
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
    review(job, Subject::new(head, base), merged, job.posts && owner.is_none())
}

/// `merges` is the pull request whose judgments, justifications and override carry over.
fn review(job: &Job, mut subject: Subject<'_>, merges: Option<u64>, posts: bool) -> Result<Handled> {
    let head = subject.head;
    let mut pull_gate = None;
    let conversation = merges.map(|number| job.conversation(number)).transpose();
    if let Ok(Some(conversation)) = &conversation {
        pull_gate = job.gate_of(conversation.pull.head)?.and_then(|status| status.verdict());
    }
    if posts {
        job.gate.open(head).map_err(cannot_set_gate)?;
    }
    let (mut ledger, mut decisions): (Ledger, Vec<Decision>) = Default::default();
    let mut is_current = false;
    if let Some(conversation) = conversation? {
        ledger = history::stored_ledger(&conversation)?.unwrap_or_default();
        is_current = history::is_current(job, &ledger, &conversation)?;
        let heads = history::heads(&ledger, is_current, &conversation);
        subject.stands_for = heads.first().copied();
        for kind in [Lent::Judgments, Lent::RulesAboutThePullRequest] {
            subject.loans.push(history::loan(job, &conversation, kind, pull_gate)?);
        }
        subject.pull_request = Some(Ok(conversation.submission()));
        let mut judge = Judge::new(job, heads);
        settle::recall(&conversation, &mut ledger)?;
        decisions = settle::decide(&mut judge, &conversation, &mut ledger)?.replay.decisions;
    }

    subject.plans = ledger.plan_history();
    // A clean review leaves no ledger, and its gate vouches for it.
    let is_vouched = ledger.run == 0 && pull_gate == Some(Verdict::Pass);
    subject.brief = job.inputs.as_ref().ok().and_then(|inputs| inputs.adversarial).map(|options| {
        let is_settled = is_current && ledger.current_hunt().is_some();
        let cadence = if is_settled {
            Cadence::Never
        } else if is_vouched {
            Cadence::Vouched
        } else {
            Cadence::EachHead
        };
        Brief { options, cadence, history: ledger.history(&decisions), criteria: Vec::new() }
    });

    let evaluation =
        if job.results.is_empty() { checkout::evaluate(job, subject) } else { checkout::results(job, head) };
    let occasion = Occasion { time: i64::MAX, strict_ignores: true, ..Occasion::default() };
    let ids = ledger.record_result(&head.to_string(), &evaluation, &occasion);
    ledger.apply(&decisions);
    let report = evaluation.map(|evaluation| verdict::report(evaluation, &ids, &ledger));
    let annotated = posts && settle::write_check_run(job, &ledger, report.as_ref().ok(), false);
    if posts {
        job.settle_gate(head, &ledger)?;
    }
    Ok(Handled::Reviewed(Box::new(Conclusion { ledger, report, committed: None, annotated, on_pull_request: false })))
}
