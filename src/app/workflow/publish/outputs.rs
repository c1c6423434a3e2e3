//! Writes the summary, the check run and replies to commands. If one fails, the run goes on.

use super::threads;
use crate::app::workflow::commands::{Applied, CommandResult};
use crate::app::workflow::job::Job;
use crate::app::workflow::state::stored;
use crate::domain::Report;
use crate::github::conversation::{CommentId, Conversation};
use crate::github::{check_run, comments, commits, findings_commit};
use crate::ledger::Ledger;
use crate::ledger::marker::{LedgerMark, Marker};
use crate::report::replies::CommandReply;
use crate::report::{self, ReviewOf, summary};
use crate::verdict;

/// The most commands that one comment replies to.
const MAX_REPLIES: usize = 20;

/// Brings the threads, the summary and the check run in line with a ledger that commands have changed.
pub fn refresh(
    job: &Job,
    conversation: &Conversation,
    applied: &Applied<'_>,
    ledger: &mut Ledger,
    posted_summary: &mut Option<CommentId>,
) {
    threads::sync(job, &applied.threads, ledger);
    write_summary(job, conversation, ledger, posted_summary);
    write_check_run(job, ledger, None, ReviewOf::PullRequest);
}

/// Edits the summary in place, or posts one unless there is nothing to tell. `posted` remembers the summary's ID,
/// since a read straight after the write may not show it yet.
pub fn write_summary(job: &Job, conversation: &Conversation, ledger: &Ledger, posted: &mut Option<CommentId>) {
    let existing = stored::summary(conversation);
    let text = summary::render(ledger, ReviewOf::PullRequest, &job.links());
    let body = format!("{}\n{text}", LedgerMark::pack(ledger).encode());
    if existing.is_some_and(|comment| !comment.is_tampered && comment.body == body) {
        return;
    }
    let written = match existing.map(|comment| comment.id).or(*posted) {
        Some(id) => comments::edit(&job.client, id, &body).map(|()| id),
        None if ledger.is_clean() => return,
        None => comments::post(&job.client, conversation.pull.number, None, &body),
    };
    if let Some(id) = job.best_effort("post the summary", comments::PERMISSION, written) {
        *posted = Some(id);
    }
}

/// Posts the report's annotations, or with no report only the verdict. Returns whether that worked.
pub fn write_check_run(job: &Job, ledger: &Ledger, report: Option<&Report>, review_of: ReviewOf) -> bool {
    let page = check_run::Page {
        head: &ledger.head,
        verdict: verdict::decide(ledger).verdict,
        title: &report::headline(ledger),
        summary: &summary::render(ledger, review_of, &job.links()),
    };
    let written = match report {
        Some(report) => check_run::post(&job.client, &page, report),
        None => check_run::refresh(&job.client, &page),
    };
    if report.is_some_and(|report| report.findings.len() > check_run::MAX_ANNOTATIONS) {
        job.warn(format!(
            "only the first {} findings are annotated; FINDINGS.N.md has them all",
            check_run::MAX_ANNOTATIONS
        ));
    }
    let doing = "post the check run, which takes an app's token or the workflow's,";
    job.best_effort(doing, check_run::PERMISSION, written).is_some()
}

/// Lets the findings branch know what has become of the ledger's findings.
pub fn update_record(job: &Job, number: u64, ledger: &Ledger) {
    if !ledger.entries.is_empty() {
        let updated = findings_commit::update_record(&job.client, number, ledger);
        job.best_effort("record the decisions for `tiercel stats`", commits::PERMISSION, updated);
    }
}

/// Replies to a comment's commands, once. A plain yes is a reaction, unless its marker has something to keep.
pub fn reply(job: &Job, number: u64, result: &CommandResult<'_>) {
    if result.has_reply {
        return;
    }
    let is_plain_yes = result.replies.iter().all(|reply| {
        matches!(reply, CommandReply::Justified(_) | CommandReply::Reviewing | CommandReply::AnswerRecorded)
    });
    let written = if is_plain_yes && !result.needs_reply() {
        comments::add_thumbs_up(&job.client, result.comment.id)
    } else {
        let mut texts: Vec<_> = result.replies.iter().map(CommandReply::render).collect();
        texts.dedup();
        texts.truncate(MAX_REPLIES);
        let body = format!("{}\n{}", result.mark.encode(), texts.join("\n\n"));
        comments::post(&job.client, number, result.thread, &body).map(drop)
    };
    job.best_effort("answer a command", comments::PERMISSION, written);
}
