//! Recovers the ledger from what Tiercel has posted on a pull request: the summary, threads and replies.

use crate::app::workflow::job::{Job, cannot_read};
use crate::change::Oid;
use crate::domain::{FindingId, Result, Tag};
use crate::github::conversation::{Comment, Conversation, Thread};
use crate::github::pulls;
use crate::ledger::marker::{LedgerMark, Marker, ReplyMark, ThreadMark};
use crate::ledger::{self, Ledger};

/// How many of a summary's earlier texts are searched for an overwritten ledger.
const MAX_REVISIONS: usize = 8;

/// One of Tiercel's threads, and the findings that it is about.
pub struct LinkedThread<'a> {
    pub ids: Vec<FindingId>,
    pub thread: &'a Thread,
    /// A hash of the command's fix that it suggests.
    pub suggested: Option<Tag>,
}

/// The summary comment, even if it is damaged. One that has lost its marker is known by its title.
pub fn summary(conversation: &Conversation) -> Option<&Comment> {
    let is_damaged_summary = |comment: &&Comment| {
        comment.is_own && comment.is_tampered && comment.body.lines().any(crate::report::summary::is_title)
    };
    summaries(conversation).next().or_else(|| conversation.comments.iter().find(is_damaged_summary))
}

/// Tiercel's comments that start with a ledger, oldest first. There is more than one only where two runs raced.
pub fn summaries(conversation: &Conversation) -> impl Iterator<Item = &Comment> {
    conversation.comments.iter().filter(|comment| comment.is_own && LedgerMark::starts(&comment.body))
}

/// The ledger in the summary. It is believed only while Tiercel is both the summary's author and its last editor.
pub fn ledger(conversation: &Conversation) -> Result<Option<Ledger>> {
    match summary(conversation) {
        Some(summary) if !summary.is_tampered => ledger_in(&summary.body),
        _ => Ok(None),
    }
}

/// Unpacks the ledger that a summary's text holds.
fn ledger_in(body: &str) -> Result<Option<Ledger>> {
    Ok(LedgerMark::decode(body)?.and_then(|mark| mark.unpack()))
}

/// Finds a current ledger that `is_wanted`, in any summary or in a summary's edit history.
pub fn recover_ledger(
    job: &Job,
    conversation: &Conversation,
    is_wanted: impl Fn(&Ledger) -> bool,
) -> Result<Option<Ledger>> {
    for summary in summaries(conversation).filter(|summary| !summary.is_tampered) {
        let revisions = summary.own_revisions(&job.client).map_err(cannot_read)?;
        for body in std::iter::once(&summary.body).chain(revisions.iter().take(MAX_REVISIONS)) {
            if let Some(ledger) = ledger_in(body)?
                && is_wanted(&ledger)
                && is_current(job, &ledger, conversation)?
            {
                return Ok(Some(ledger));
            }
        }
    }
    Ok(None)
}

/// Whether `ledger` is about the pull request's present base and head, FINDINGS commits aside.
pub fn is_current(job: &Job, ledger: &Ledger, conversation: &Conversation) -> Result<bool> {
    let pull = &conversation.pull;
    Ok(ledger.base_branch == pull.base_branch
        && pulls::is_same_change(&job.client, &ledger.head, pull.head).map_err(cannot_read)?)
}

/// The commits that a verdict is for: the one that the current ledger reviewed, if there is one, then the live head.
pub fn heads(current_ledger: Option<&Ledger>, conversation: &Conversation) -> Vec<Oid> {
    let reviewed = current_ledger.and_then(|ledger| ledger.head.parse().ok());
    reviewed.into_iter().chain([conversation.pull.head]).collect()
}

/// The markers of Tiercel's replies to commands, each with the time of the reply.
pub fn reply_marks(conversation: &Conversation) -> Result<Vec<(i64, ReplyMark)>> {
    let mut marks = Vec::new();
    for (comment, _) in conversation.all_comments() {
        if comment.is_own
            && !comment.is_tampered
            && let Some(mark) = ReplyMark::decode(&comment.body)?
        {
            marks.push((comment.created_at, mark));
        }
    }
    Ok(marks)
}

/// Adds to the ledger every finding that a thread or a reply has named, so that no ID is given twice.
pub fn restore_findings(conversation: &Conversation, ledger: &mut Ledger) -> Result<()> {
    link_threads(conversation, ledger)?;
    for (time, reply) in reply_marks(conversation)? {
        for mark in &reply.findings {
            ledger.adopt(mark, time, &[]);
        }
    }
    Ok(())
}

/// Pairs Tiercel's threads with their entries. A thread that the ledger does not know is added to it.
pub fn link_threads<'a>(conversation: &'a Conversation, ledger: &mut Ledger) -> Result<Vec<LinkedThread<'a>>> {
    let after_last_comment = conversation.all_comments().map(|(comment, _)| comment.created_at + 1).max().unwrap_or(0);
    let mut threads: Vec<_> = conversation.threads.iter().collect();
    threads.sort_by_key(|thread| thread.comments.first().is_some_and(|first| first.is_tampered));

    let mut linked = Vec::new();
    let mut taken = Vec::new();
    for thread in threads {
        let Some(first) = thread.comments.first().filter(|first| first.is_own) else { continue };
        let mark = match ThreadMark::decode(&first.body) {
            Ok(Some(mark)) => mark,
            Err(newer_format) if !first.is_tampered => return Err(newer_format),
            _ => continue,
        };
        let mut ids = Vec::new();
        for finding in mark.findings() {
            // A further part of a fix is about findings that another thread has too.
            let others = if mark.is_further { &ids } else { &taken };
            // An edited marker keeps a finding from being posted again, but may not claim another's ID.
            let id = if first.is_tampered {
                ledger.adopt_unnumbered(finding, after_last_comment, others)
            } else {
                ledger.adopt(finding, first.created_at, others)
            };
            if let Some(entry) = ledger.entry_mut(id) {
                if thread.is_resolved && thread.resolved_by_hand.is_none() {
                    entry.thread = ledger::Thread::Resolved;
                } else if entry.thread == ledger::Thread::None {
                    entry.thread = ledger::Thread::Opened;
                }
            }
            ids.push(id);
            taken.extend((!mark.is_further).then_some(id));
        }
        linked.push(LinkedThread { ids, thread, suggested: mark.suggested });
    }
    Ok(linked)
}

/// The findings that a thread is about. None if someone has edited the comment that says so.
pub fn findings_of(thread: Option<&Thread>, linked: &[LinkedThread<'_>]) -> Vec<FindingId> {
    let is_intact = |thread: &&Thread| thread.comments.first().is_some_and(|first| !first.is_tampered);
    let own = thread.filter(is_intact).and_then(|thread| linked.iter().find(|it| it.thread.node == thread.node));
    own.map(|linked| linked.ids.clone()).unwrap_or_default()
}
