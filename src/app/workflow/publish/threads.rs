//! Keeps a pull request's threads in step with the ledger: each is resolved once all of its findings are closed.

use std::collections::BTreeSet;

use crate::app::workflow::job::Job;
use crate::app::workflow::state::stored::LinkedThread;
use crate::domain::{FindingId, Report, ReportedFinding, Resolution, Status};
use crate::github::comments;
use crate::github::review::{self, InlineComment};
use crate::ledger::marker::{FindingMark, Marker, ThreadMark};
use crate::ledger::{self, Entry, Ledger};
use crate::report::threads::{self, Hunks, NewThread, progress};
use crate::text;

/// Resolves, reopens and updates threads, and stops asking at the first failure. Returns how many should now be open.
pub fn sync(job: &Job, threads: &[LinkedThread<'_>], ledger: &mut Ledger) -> usize {
    let mut open = 0;
    let mut has_failed = false;
    // A finding may have several threads, so none is noted before all have been looked at.
    let mut done = Vec::new();
    for LinkedThread { ids, thread, .. } in threads {
        let entries: Vec<_> = ids.iter().filter_map(|id| ledger.entry(*id)).collect();
        if entries.is_empty() {
            continue;
        }
        let is_closed = entries.iter().all(|entry| {
            entry.status != Status::Open && !matches!(entry.resolution, Some(Resolution::ThreadResolved { .. }))
        });
        let has_come_back = entries.iter().any(|entry| entry.is_open() && entry.thread == ledger::Thread::Resolved);
        let should_be_resolved = is_closed || (thread.is_resolved && !has_come_back);
        if should_be_resolved != thread.is_resolved && !has_failed {
            let write = if should_be_resolved { comments::resolve } else { comments::reopen };
            let written = write(&job.client, thread);
            has_failed = job.best_effort("resolve or reopen a thread", "contents: write", written).is_none();
        }
        if let Some(first) = thread.comments.first().filter(|first| !first.is_tampered && !has_failed)
            && let Some(body) = progress::updated(&first.body, &entries).filter(|it| it.len() <= comments::MAX_SIZE)
        {
            let written = comments::edit(&job.client, first.id, &body);
            has_failed = job.best_effort("update a shared thread", comments::PERMISSION, written).is_none();
        }
        if is_closed {
            done.push((ids, ledger::Thread::Resolved));
        } else if has_come_back && !has_failed {
            done.push((ids, ledger::Thread::Opened));
        }
        if !should_be_resolved {
            open += 1;
        }
    }
    for (ids, state) in done {
        note_threads(ledger, ids, state);
    }
    open
}

/// Opens up to `limit` threads in one review: for findings that have never had one, and for suggestions that no
/// `linked` thread has.
pub fn open_new(
    job: &Job,
    number: u64,
    report: &Report,
    linked: &[LinkedThread<'_>],
    limit: usize,
    ledger: &mut Ledger,
) {
    let with_tags = linked.iter().filter_map(|thread| Some((&thread.ids, thread.suggested.as_ref()?)));
    let suggested: BTreeSet<_> = with_tags.flat_map(|(ids, tag)| ids.iter().map(|id| (*id, tag.clone()))).collect();
    let post = |hunks: &Hunks| {
        let has_none =
            |finding: &ReportedFinding| entry_of(ledger, finding).is_some_and(|it| it.thread == ledger::Thread::None);
        let planned = threads::plan(report, hunks, has_none, &suggested, limit);
        let ids: Vec<_> = planned.iter().flat_map(|thread| &thread.findings).filter_map(|finding| finding.id).collect();
        let comments: Vec<_> =
            planned.iter().filter_map(|thread| inline_comment(job, report, ledger, thread)).collect();
        if comments.is_empty() {
            return Ok(ids);
        }
        let body =
            format!("Tiercel: {} on {}.", text::count(comments.len(), "new comment"), text::short_sha(&ledger.head));
        review::post(&job.client, number, &ledger.head, &body, &comments).map(|()| ids)
    };
    let posted = match post(&report.hunks) {
        // GitHub's diff differs from git's. What it does not show stays in the annotations and the summary.
        Err(error) if error.status == Some(422) => {
            review::commentable_lines(&job.client, number).and_then(|hunks| post(&hunks))
        }
        posted => posted,
    };
    let ids = job.best_effort("post inline comments", comments::PERMISSION, posted).unwrap_or_default();
    note_threads(ledger, &ids, ledger::Thread::Opened);
}

/// Records what has been done with the threads of these findings.
fn note_threads(ledger: &mut Ledger, ids: &[FindingId], state: ledger::Thread) {
    for id in ids {
        if let Some(entry) = ledger.entry_mut(*id) {
            entry.thread = state;
        }
    }
}

/// A finding's entry, unless the ledger has had no room for it.
fn entry_of<'a>(ledger: &'a Ledger, finding: &ReportedFinding) -> Option<&'a Entry> {
    ledger.entry(finding.id?)
}

/// The comment that starts a thread, after the markers of its findings.
fn inline_comment(job: &Job, report: &Report, ledger: &Ledger, thread: &NewThread<'_>) -> Option<InlineComment> {
    let mut marks = thread.findings.iter().filter_map(|finding| entry_of(ledger, finding)).map(FindingMark::from);
    let marker = ThreadMark {
        first: marks.next()?,
        others: marks.collect(),
        is_further: thread.is_further,
        suggested: thread.suggested.clone(),
    }
    .encode();
    let room = comments::MAX_SIZE.saturating_sub(marker.len());
    let body = format!("{marker}\n{}", threads::render(report, ledger, &job.links(), thread, room));
    Some(InlineComment { path: thread.path.into(), lines: thread.lines, body })
}
