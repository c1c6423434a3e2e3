//! Keeps a pull request's threads in step with the ledger: one for each finding, resolved when it is closed.

use std::collections::BTreeMap;

use super::Job;
use crate::domain::{FindingId, LineRange, Report, ReportedFinding, Resolution, Status};
use crate::github::comments;
use crate::github::conversation::Thread;
use crate::github::review::{self, InlineComment};
use crate::ledger::marker::{FindingMark, Marker};
use crate::ledger::{self, Ledger};
use crate::report::inline;
use crate::text;

/// Resolves and reopens threads. Returns how many are open afterwards.
pub(super) fn sync(job: &Job, threads: &[(FindingId, &Thread)], ledger: &mut Ledger) -> usize {
    let (mut open, mut able) = (0, true);
    for (id, thread) in threads {
        let Some(entry) = ledger.entry_mut(*id) else { continue };
        let is_closed =
            entry.status != Status::Open && !matches!(entry.resolution, Some(Resolution::ThreadResolved { .. }));
        let is_back = entry.is_open() && entry.thread == ledger::Thread::Resolved;
        let wanted = is_closed || (thread.resolved && !is_back);
        if wanted != thread.resolved && able {
            let result = comments::set_resolved(&job.client, thread, wanted);
            able = job.optional("resolve or reopen a thread", "contents: write", result).is_some();
        }
        if is_closed || (is_back && able) {
            entry.thread = if is_closed { ledger::Thread::Resolved } else { ledger::Thread::Opened };
        }
        open += usize::from(!wanted);
    }
    open
}

/// Opens threads for up to `room` findings that have never had one, blockers first, in one review.
pub(super) fn open_new(job: &Job, number: u64, report: &Report, room: usize, ledger: &mut Ledger) {
    let post = |hunks: &BTreeMap<String, Vec<LineRange>>| {
        let unsaid =
            report.blockers().chain(report.advisories()).filter_map(|finding| comment(report, finding, hunks, ledger));
        let (ids, comments): (Vec<_>, Vec<_>) = unsaid.take(room).unzip();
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
    for id in job.optional("post inline comments", comments::PERMISSION, posted).unwrap_or_default() {
        ledger.entry_mut(id).into_iter().for_each(|entry| entry.thread = ledger::Thread::Opened);
    }
}

fn comment(
    report: &Report,
    finding: &ReportedFinding,
    hunks: &BTreeMap<String, Vec<LineRange>>,
    ledger: &Ledger,
) -> Option<(FindingId, InlineComment)> {
    let entry = ledger.entry(finding.id?).filter(|entry| entry.thread == ledger::Thread::None)?;
    let (path, whole) = (finding.path()?.to_owned(), finding.lines()?);
    let lines = hunks.get(&path)?.iter().find_map(|hunk| hunk.intersection(whole))?;
    let body = format!("{}\n{}", FindingMark::from(entry).encode(), inline::comment(report, finding, lines == whole));
    Some((entry.id, InlineComment { path, lines, body }))
}
