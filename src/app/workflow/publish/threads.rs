//! Keeps a pull request's threads in step with the ledger: one for each finding, resolved when it is closed.

use std::collections::BTreeMap;

use crate::app::workflow::job::Job;
use crate::domain::{FindingId, LineRange, Report, ReportedFinding, Resolution, Status};
use crate::github::comments;
use crate::github::conversation::Thread;
use crate::github::review::{self, InlineComment};
use crate::ledger::marker::{FindingMark, Marker};
use crate::ledger::{self, Ledger};
use crate::report::inline;
use crate::text;

/// The lines of each file that can take an inline comment.
type Hunks = BTreeMap<String, Vec<LineRange>>;

/// Resolves and reopens threads, and stops asking at the first failure. Returns how many should now be open.
pub fn sync(job: &Job, threads: &[(FindingId, &Thread)], ledger: &mut Ledger) -> usize {
    let mut open = 0;
    let mut has_failed = false;
    for (id, thread) in threads {
        let Some(entry) = ledger.entry_mut(*id) else { continue };
        let is_closed =
            entry.status != Status::Open && !matches!(entry.resolution, Some(Resolution::ThreadResolved { .. }));
        let has_come_back = entry.is_open() && entry.thread == ledger::Thread::Resolved;
        let should_be_resolved = is_closed || (thread.is_resolved && !has_come_back);
        if should_be_resolved != thread.is_resolved && !has_failed {
            let write = if should_be_resolved { comments::resolve } else { comments::reopen };
            let written = write(&job.client, thread);
            has_failed = job.best_effort("resolve or reopen a thread", "contents: write", written).is_none();
        }
        if is_closed {
            entry.thread = ledger::Thread::Resolved;
        } else if has_come_back && !has_failed {
            entry.thread = ledger::Thread::Opened;
        }
        if !should_be_resolved {
            open += 1;
        }
    }
    open
}

/// Opens threads for up to `limit` findings that have never had one, blockers first, in one review. A minor
/// finding gets none.
pub fn open_new(job: &Job, number: u64, report: &Report, limit: usize, ledger: &mut Ledger) {
    let post = |hunks: &Hunks| {
        let findings = report.blockers().chain(report.advisories()).filter(|finding| !finding.is_minor());
        let new_comments = findings.filter_map(|finding| inline_comment(report, finding, hunks, ledger));
        let (ids, comments): (Vec<_>, Vec<_>) = new_comments.take(limit).unzip();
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
    for id in job.best_effort("post inline comments", comments::PERMISSION, posted).unwrap_or_default() {
        if let Some(entry) = ledger.entry_mut(id) {
            entry.thread = ledger::Thread::Opened;
        }
    }
}

/// The comment that starts a finding's thread. `None` if it has had a thread, or lies outside the diff.
fn inline_comment(
    report: &Report,
    finding: &ReportedFinding,
    hunks: &Hunks,
    ledger: &Ledger,
) -> Option<(FindingId, InlineComment)> {
    let entry = ledger.entry(finding.id?).filter(|entry| entry.thread == ledger::Thread::None)?;
    let path = finding.path()?.to_owned();
    let whole = finding.lines()?;
    let lines = hunks.get(&path)?.iter().find_map(|hunk| hunk.intersection(whole))?;
    let body = format!("{}\n{}", FindingMark::from(entry).encode(), inline::comment(report, finding, lines == whole));
    Some((entry.id, InlineComment { path, lines, body }))
}
