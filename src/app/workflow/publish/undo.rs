//! Undoes what a run wrote to the conversation, when another run wrote between its last read and its write.
//!
//! Throughout, `before` is what this run saw when it began to write, and `now` what it has read since.

use std::collections::HashSet;

use super::outputs;
use crate::app::workflow::commands::CommandProcessor;
use crate::app::workflow::job::Job;
use crate::app::workflow::state::{GateLog, stored};
use crate::domain::Result;
use crate::github::comments;
use crate::github::conversation::{CommentId, Conversation};
use crate::ledger::Ledger;
use crate::ledger::marker::{FindingMark, Marker, ThreadMark};

/// Puts back the other run's ledger, and publishes that. `gate_log` is given where the head is still the same.
pub fn restore_ledger(
    job: &Job,
    before: &Conversation,
    now: &mut Conversation,
    gate_log: Option<&GateLog>,
) -> Result<()> {
    let agrees_with_gate = |ledger: &Ledger| gate_log.is_none_or(|log| log.agrees_with(ledger));
    let Some(mut ledger) = stored::recover_ledger(job, now, agrees_with_gate)? else {
        // A clean review has left no ledger to put back. Any other will build on what it finds.
        let has_passed_cleanly = gate_log.is_some_and(|log| !log.clean_passes().is_empty());
        if has_passed_cleanly && stored::summary(before).is_none() {
            delete_duplicates(job, before, now, &Ledger::default())?;
            for summary in stored::summaries(now) {
                delete(job, summary.id);
            }
        }
        return Ok(());
    };

    delete_duplicates(job, before, now, &ledger)?;
    let mut processor = CommandProcessor::new(job, stored::heads(Some(&ledger), now));
    let applied = processor.apply(now, &mut ledger)?;
    outputs::refresh(job, now, &applied, &mut ledger, &mut None);
    Ok(())
}

/// Deletes a second summary, and threads opened since `before` that repeat another or that `ledger` does not know.
/// Runs that race keep the older of two, so they agree on which goes.
pub fn delete_duplicates(job: &Job, before: &Conversation, now: &mut Conversation, ledger: &Ledger) -> Result<()> {
    let mut unwanted: Vec<_> = stored::summaries(now).skip(1).map(|summary| summary.id).collect();
    let mut with_thread = HashSet::new();
    for thread in &now.threads {
        let Some(first) = thread.comments.first().filter(|first| first.is_own && !first.is_tampered) else { continue };
        let Some(mark) = ThreadMark::decode(&first.body)? else { continue };
        let part = mark.suggested.clone().filter(|_| mark.is_further).map(|tag| tag.0);
        let is_known = |it: &FindingMark| ledger.entry(it.id).is_some_and(|entry| entry.anchor.text == it.anchor.text);
        let is_news = |it: &FindingMark| !with_thread.contains(&(it.id, part.clone()));
        if mark.findings().all(|finding| is_known(finding) && is_news(finding)) {
            with_thread.extend(mark.findings().map(|finding| (finding.id, part.clone())));
        } else if thread.comments.len() == 1 && !before.threads.iter().any(|old| old.node == thread.node) {
            unwanted.push(first.id);
        } else {
            with_thread.extend(mark.findings().filter(|it| is_known(it)).map(|finding| (finding.id, part.clone())));
        }
    }
    for comment in &unwanted {
        delete(job, *comment);
    }
    now.comments.retain(|comment| !unwanted.contains(&comment.id));
    now.threads.retain(|thread| thread.comments.first().is_some_and(|first| !unwanted.contains(&first.id)));
    Ok(())
}

/// Deletes one of Tiercel's comments, if GitHub allows it.
fn delete(job: &Job, comment: CommentId) {
    job.best_effort("remove an outdated comment", comments::PERMISSION, comments::delete(&job.client, comment));
}
