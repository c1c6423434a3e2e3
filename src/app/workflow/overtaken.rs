//! Undoes the writes of a run that another overtook between its last look and its write.
//!
//! GitHub has no conditional write, so the only way never to overwrite is to look afterwards and put back.

use super::gate_log::GateLog;
use super::replay::Judge;
use super::{Job, cannot_read, history, settle};
use crate::domain::Result;
use crate::github::comments;
use crate::github::conversation::{CommentId, Conversation};
use crate::ledger::Ledger;
use crate::ledger::marker::{FindingMark, LedgerMark, Marker};

/// `before` is what this run saw when it began to write. `log` is the gate's, where the head is still the same.
pub(super) fn make_way(job: &Job, before: &Conversation, mut now: Conversation, log: Option<&GateLog>) -> Result<()> {
    let Some(mut ledger) = recover(job, &now, |ledger| log.is_none_or(|log| log.agrees_with(ledger)))? else {
        // A clean review has left no ledger to put back. Any other will build on what it finds.
        if log.is_some_and(|log| !log.vouchers().is_empty()) && history::summary(before).is_none() {
            remove_surplus(job, before, &mut now, &Ledger::default())?;
            remove(job, history::summaries(&now).map(|summary| &summary.id));
        }
        return Ok(());
    };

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
    remove(job, &surplus);
    now.comments.retain(|comment| !surplus.contains(&comment.id));
    now.threads.retain(|thread| thread.comments.first().is_some_and(|first| !surplus.contains(&first.id)));
    Ok(())
}

fn remove<'a>(job: &Job, outdated: impl IntoIterator<Item = &'a CommentId>) {
    for comment in outdated {
        job.optional("remove an outdated comment", comments::PERMISSION, comments::delete(&job.client, *comment));
    }
}

/// A ledger of the live head that `is_wanted`, from a second summary or from the first one's earlier text.
pub(super) fn recover(job: &Job, now: &Conversation, is_wanted: impl Fn(&Ledger) -> bool) -> Result<Option<Ledger>> {
    for summary in history::summaries(now).filter(|summary| !summary.tampered) {
        let earlier = summary.own_revisions(&job.client).map_err(cannot_read)?;
        for body in std::iter::once(&summary.body).chain(earlier.iter().take(8)) {
            if let Some(ledger) = LedgerMark::decode(body)?.and_then(|mark| mark.unpack())
                && is_wanted(&ledger)
                && history::is_current(job, &ledger, now)?
            {
                return Ok(Some(ledger));
            }
        }
    }
    Ok(None)
}
