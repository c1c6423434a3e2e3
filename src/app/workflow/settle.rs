//! Reconcile, decide, publish: the path that reviews and comment commands share.

use super::replay::{self, Judge, Replay, Ruling};
use super::{Job, history, threads};
use crate::change::Oid;
use crate::domain::{FindingId, Report, Result};
use crate::github::conversation::{CommentId, Conversation, Thread};
use crate::github::{check_run, comments};
use crate::ledger::marker::{LedgerMark, Marker};
use crate::ledger::{Decision, Ledger};
use crate::report::replies::Answer;
use crate::report::{self, summary};
use crate::verdict;

/// How often a run writes, if each look afterwards finds that someone has spoken meanwhile.
pub(super) const ROUNDS: usize = 4;

pub(super) struct Decided<'a> {
    pub threads: Vec<(FindingId, &'a Thread)>,
    pub replay: Replay<'a>,
}

/// Takes into the ledger every finding that a thread or an answer has named, so that no ID is given twice.
pub(super) fn recall(conversation: &Conversation, ledger: &mut Ledger) -> Result<()> {
    history::link(conversation, ledger)?;
    for (time, receipt) in replay::receipts(conversation)? {
        for mark in &receipt.findings {
            ledger.adopt(mark, time, &[]);
        }
    }
    Ok(())
}

/// Applies what people have said.
pub(super) fn decide<'a>(
    judge: &mut Judge<'_>,
    conversation: &'a Conversation,
    ledger: &mut Ledger,
) -> Result<Decided<'a>> {
    let threads = history::link(conversation, ledger)?;
    let replay = judge.replay(conversation, &threads, ledger)?;
    ledger.apply(&replay.decisions);
    Ok(Decided { threads, replay })
}

/// The stored ledger, with what people have said since.
pub(super) fn decided_ledger(job: &Job, conversation: &Conversation, head: Oid) -> Result<(Ledger, Vec<Decision>)> {
    let mut ledger = history::stored_ledger(conversation)?.unwrap_or_default();
    let mut judge = Judge::new(job, vec![head]);
    judge.note_shown(&ledger, &conversation.pull);
    recall(conversation, &mut ledger)?;
    let decisions = decide(&mut judge, conversation, &mut ledger)?.replay.decisions;
    Ok((ledger, decisions))
}

/// Edits the summary in place. `posted` remembers one that a read straight after the write may not show yet.
pub(super) fn write_summary(job: &Job, conversation: &Conversation, ledger: &Ledger, posted: &mut Option<CommentId>) {
    let existing = history::summary(conversation);
    let body = format!("{}\n{}", LedgerMark::pack(ledger).encode(), summary::render(ledger, true));
    let written = match existing.map(|comment| comment.id).or(*posted) {
        _ if existing.is_some_and(|comment| !comment.tampered && comment.body == body) => return,
        None if ledger.is_clean() => return,
        Some(id) => comments::edit(&job.client, id, &body).map(|()| id),
        None => comments::post(&job.client, conversation.pull.number, None, &body),
    };
    *posted = job.optional("post the summary", comments::PERMISSION, written).or(*posted);
}

/// Publishes a ledger that decisions have changed, all but its gate.
pub(super) fn republish(
    job: &Job,
    conversation: &Conversation,
    decided: &Decided<'_>,
    ledger: &mut Ledger,
    posted: &mut Option<CommentId>,
) {
    threads::sync(job, &decided.threads, ledger);
    write_summary(job, conversation, ledger, posted);
    write_check_run(job, ledger, None, true);
}

/// Posts the report's annotations, or with no report only the verdict. Returns whether that worked.
pub(super) fn write_check_run(job: &Job, ledger: &Ledger, report: Option<&Report>, on_pull_request: bool) -> bool {
    let (title, summary) = (report::headline(ledger), summary::render(ledger, on_pull_request));
    let page = check_run::Page {
        head: &ledger.head,
        verdict: verdict::standing(ledger).verdict,
        title: &title,
        summary: &summary,
    };
    let written = match report {
        Some(report) => check_run::post(&job.client, &page, report),
        None => check_run::refresh(&job.client, &page),
    };
    if report.is_some_and(|report| report.findings.len() > check_run::MOST_ANNOTATIONS) {
        job.warn(format!(
            "only the first {} findings are annotated; FINDINGS.N.md has them all",
            check_run::MOST_ANNOTATIONS
        ));
    }
    job.optional("post the check run, which takes an app's token or the workflow's,", check_run::PERMISSION, written)
        .is_some()
}

/// Whether a command was added, edited or deleted between two looks.
pub(super) fn has_news(before: &Conversation, after: &Conversation) -> bool {
    !replay::commands(before).map(|(comment, _)| comment).eq(replay::commands(after).map(|(comment, _)| comment))
}

/// Answers a command, once. A plain yes is a reaction, unless its marker has something to keep.
pub(super) fn answer(job: &Job, number: u64, ruling: &Ruling<'_>) {
    let is_plain_yes =
        ruling.answers.iter().all(|answer| matches!(answer, Answer::Justified(_) | Answer::Reviewing | Answer::Heard));
    let written = match () {
        () if ruling.answered => return,
        () if is_plain_yes && !is_owed(ruling) => comments::approve_of(&job.client, ruling.comment.id),
        () => {
            let mut texts: Vec<_> = ruling.answers.iter().map(Answer::render).collect();
            texts.dedup();
            texts.truncate(20);
            let body = format!("{}\n{}", ruling.mark.encode(), texts.join("\n\n"));
            comments::post(&job.client, number, ruling.thread, &body).map(drop)
        }
    };
    job.optional("answer a command", comments::PERMISSION, written);
}

/// Whether the command's meaning would be lost with the summary until it is answered.
pub(super) fn is_owed(ruling: &Ruling<'_>) -> bool {
    !ruling.mark.findings.is_empty()
        || ruling.mark.head.is_some()
        || ruling.answers.iter().any(|answer| matches!(answer, Answer::Overridden(_) | Answer::Accepted(_)))
}
