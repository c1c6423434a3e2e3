//! Recovers the ledger from what Tiercel has posted on a pull request.

use super::Job;
use crate::change::Oid;
use crate::domain::{FindingId, Result};
use crate::github::conversation::{Comment, Conversation, Thread};
use crate::github::pulls;
use crate::ledger::marker::{FindingMark, LedgerMark, Marker};
use crate::ledger::{self, Ledger};

/// The summary comment, even if it is damaged. One that has lost its marker is known by its title.
pub(super) fn summary(conversation: &Conversation) -> Option<&Comment> {
    let is_damaged =
        |comment: &&Comment| comment.tampered && comment.body.lines().any(crate::report::summary::is_title);
    summaries(conversation)
        .next()
        .or_else(|| conversation.comments.iter().filter(|comment| comment.own).find(is_damaged))
}

/// More than one only where two runs raced.
pub(super) fn summaries(conversation: &Conversation) -> impl Iterator<Item = &Comment> {
    conversation.comments.iter().filter(|comment| comment.own && LedgerMark::heads(&comment.body))
}

/// The ledger is believed only while Tiercel is both the summary's author and its last editor.
pub(super) fn stored_ledger(conversation: &Conversation) -> Result<Option<Ledger>> {
    let Some(summary) = summary(conversation).filter(|summary| !summary.tampered) else { return Ok(None) };
    Ok(LedgerMark::decode(&summary.body)?.and_then(|mark| mark.unpack()))
}

/// Whether `ledger` is about the pull request as it is now.
pub(super) fn is_current(job: &Job, ledger: &Ledger, conversation: &Conversation) -> Result<bool> {
    let pull = &conversation.pull;
    Ok(ledger.base_branch == pull.base_branch
        && pulls::is_same_change(&job.client, &ledger.head, pull.head).map_err(super::cannot_read)?)
}

/// The live head, after the commit that `ledger` reviewed if that is the same change.
pub(super) fn heads(ledger: &Ledger, is_current: bool, conversation: &Conversation) -> Vec<Oid> {
    ledger.head.parse().ok().filter(|_| is_current).into_iter().chain([conversation.pull.head]).collect()
}

/// Pairs Tiercel's threads with their entries. A thread that the ledger does not know is taken into it.
pub(super) fn link<'a>(conversation: &'a Conversation, ledger: &mut Ledger) -> Result<Vec<(FindingId, &'a Thread)>> {
    let (mut linked, mut taken) = (Vec::new(), Vec::new());
    let latest = conversation.all_comments().map(|(comment, _)| comment.created_at + 1).max().unwrap_or(0);
    let mut threads: Vec<_> = conversation.threads.iter().collect();
    threads.sort_by_key(|thread| thread.comments.first().is_some_and(|first| first.tampered));
    for thread in threads {
        let Some(first) = thread.comments.first().filter(|first| first.own) else { continue };
        let Some(mark) =
            FindingMark::decode(&first.body).or_else(|newer| if first.tampered { Ok(None) } else { Err(newer) })?
        else {
            continue;
        };
        // An edited marker keeps a finding from being said again, but may not claim another's ID.
        let id = if first.tampered {
            ledger.adopt_unnumbered(&mark, latest, &taken)
        } else {
            ledger.adopt(&mark, first.created_at, &taken)
        };
        if let Some(entry) = ledger.entry_mut(id) {
            entry.thread = match entry.thread {
                _ if thread.resolved && thread.resolved_by_hand.is_none() => ledger::Thread::Resolved,
                ledger::Thread::None => ledger::Thread::Opened,
                known => known,
            };
        }
        taken.push(id);
        linked.push((id, thread));
    }
    Ok(linked)
}
