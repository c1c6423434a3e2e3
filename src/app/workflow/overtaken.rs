//! Undoes the writes of a run that another overtook between its last look and its write.
//!
//! GitHub has no conditional write, so the only way never to overwrite is to look afterwards and put back.

use super::replay::Judge;
use super::{Job, cannot_read, history, settle};
use crate::domain::Result;
use crate::github::comments;
use crate::github::conversation::Conversation;
use crate::ledger::Ledger;
use crate::ledger::marker::{FindingMark, LedgerMark, Marker};

/// `before` is what this run saw when it began to write.
pub(super) fn make_way(job: &Job, before: &Conversation, mut now: Conversation) -> Result<()> {
    // Where the newer run has written nothing yet, it will build on what it finds.
    let Some(mut ledger) = newer_ledger(job, &now)? else { return Ok(()) };

    remove_surplus(job, before, &mut now, &ledger)?;
    let mut judge = Judge::new(job, history::heads(&ledger, true, &now));
    let decided = settle::decide(&mut judge, &now, &mut ledger)?;
    settle::republish(job, &now, &decided, &mut ledger, &mut None);
    Ok(())
}

/// Deletes a second summary, and threads opened since `before` that repeat another or that `ledger` does not know.
/// Runs that race keep the older of two, so they agree on which goes.
pub(super) fn remove_surplus(job: &Job, before: &Conversation, now: &mut Conversation, ledger: &Ledger) -> Result<()> {
    let mut surplus: Vec<_> = history::summaries(now).skip(1).map(|summary| summary.id).collect();
    let mut said = Vec::new();
    for thread in &now.threads {
        let Some(first) = thread.comments.first().filter(|first| first.own && !first.tampered) else { continue };
        let Some(mark) = FindingMark::decode(&first.body)? else { continue };
        let is_wanted = !said.contains(&mark.id)
            && ledger.entry(mark.id).is_some_and(|entry| entry.anchor.text == mark.anchor.text);
        if is_wanted {
            said.push(mark.id);
        } else if thread.comments.len() == 1 && !before.threads.iter().any(|known| known.node == thread.node) {
            surplus.push(first.id);
        }
    }
    for comment in &surplus {
        job.optional("remove an outdated comment", comments::PERMISSION, comments::delete(&job.client, *comment));
    }
    now.comments.retain(|comment| !surplus.contains(&comment.id));
    now.threads.retain(|thread| thread.comments.first().is_some_and(|first| !surplus.contains(&first.id)));
    Ok(())
}

/// The ledger of the live head, from a second summary or from the first one's earlier text.
fn newer_ledger(job: &Job, now: &Conversation) -> Result<Option<Ledger>> {
    for summary in history::summaries(now).filter(|summary| !summary.tampered) {
        let earlier = summary.own_revisions(&job.client).map_err(cannot_read)?;
        for body in std::iter::once(&summary.body).chain(earlier.iter().take(3)) {
            if let Some(ledger) = LedgerMark::decode(body)?.and_then(|mark| mark.unpack())
                && history::is_current(job, &ledger, now)?
            {
                return Ok(Some(ledger));
            }
        }
    }
    Ok(None)
}
