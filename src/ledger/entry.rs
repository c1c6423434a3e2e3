//! One finding in a ledger, and the form in which it is stored.

use std::ops::Deref;

use serde::{Deserialize, Serialize};

use crate::domain::{
    Anchor, Area, Assessment, CheckDetail, CheckId, Critique, Extent, Finding, FindingId, FindingSource, Fingerprint,
    Fix, FixSource, Ignore, Location, PlanState, Presence, Resolution, Status, Tag, Tier, TrackedFinding,
};
use crate::text;

/// The longest message that is stored for a written check's finding.
const MAX_MESSAGE: usize = 120;
/// The same for one that may have no thread to show the rest, such as a test's name and its assertion.
const MAX_MESSAGE_WITHOUT_THREAD: usize = 300;

/// A finding and its state across runs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "StoredEntry", into = "StoredEntry")]
pub struct Entry {
    pub id: FindingId,
    /// As it was last seen, and shortened: its first line only, and no excerpt or replacement.
    pub finding: Finding,
    pub status: Status,
    pub resolution: Option<Resolution>,
    /// Its check did not run in full on the latest head, so nothing new is known of it.
    pub stale: bool,
    /// The run that raised it.
    pub raised_in: u32,
    /// When it was raised. A command that was written earlier cannot have meant it.
    pub raised_at: i64,
    /// When the latest comment had been written before it last appeared. No comment up to then can have seen it.
    pub shown_after: Option<i64>,
    /// When it last became more serious or larger. An older justification no longer holds.
    pub grew_at: Option<i64>,
    /// The workflows that have found it on this head.
    pub seen_by: Vec<Tag>,
    /// The run in which it last appeared or went.
    pub changed_in: u32,
    pub thread: Thread,
}

/// What Tiercel last did with a finding's thread. What people have done with it since is not recorded or undone.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Thread {
    #[default]
    None,
    Opened,
    Resolved,
}

impl Entry {
    /// An open entry for a finding that `run` has raised at `time`.
    pub(super) fn new(id: FindingId, finding: &Finding, run: u32, time: i64) -> Self {
        Self {
            id,
            finding: shortened(finding),
            status: Status::Open,
            resolution: None,
            stale: false,
            raised_in: run,
            raised_at: time,
            shown_after: None,
            grew_at: None,
            seen_by: Vec::new(),
            changed_in: run,
            thread: Thread::None,
        }
    }

    /// Records that the finding has gone in `run`.
    pub(super) fn close(&mut self, status: Status, resolution: Resolution, run: u32) {
        self.status = status;
        self.resolution = Some(resolution);
        self.stale = false;
        self.changed_in = run;
    }

    /// Whether it is a finding on this plan that was not looked for, because the plan's skeleton failed validation.
    pub(super) fn is_unchecked_in(&self, plan: &PlanState) -> bool {
        plan.is_cut_short && self.critique().is_some_and(|critique| critique.area != Area::Skeleton)
    }

    /// Its status and staleness, as the blocking rule takes them.
    pub fn presence(&self) -> Presence {
        Presence::of(self.status, self.stale)
    }

    /// Whether the reviewed head was seen to have it, and it is not justified.
    pub fn is_open(&self) -> bool {
        self.presence() == Presence::Open
    }

    /// Whether it is fixed or withdrawn.
    pub fn is_gone(&self) -> bool {
        matches!(self.status, Status::Fixed | Status::Withdrawn)
    }

    /// Whether a plain `/tiercel fix` has something for it.
    pub fn has_fix_to_commit(&self) -> bool {
        self.fix().is_some_and(|fix| match fix.source {
            FixSource::Pattern => true,
            FixSource::Command | FixSource::UntrustedCommand => !fix.edits.is_empty(),
            FixSource::Model => false,
        })
    }

    /// A finding's status before any decision: open, unless a `tiercel-ignore` comment applies. With `strict`, a
    /// comment that the change adds does not.
    pub fn initial_status(finding: &Finding, strict: bool) -> (Status, Option<Resolution>) {
        match finding.honoured_ignore(strict) {
            Some(ignore) => (Status::Justified, Some(Resolution::IgnoreComment { reason: ignore.reason.clone() })),
            None => (Status::Open, None),
        }
    }

    /// A copy of the finding with the part of its state that matters outside the ledger.
    pub fn tracked(&self) -> TrackedFinding {
        TrackedFinding {
            finding: self.finding.clone(),
            id: Some(self.id),
            status: self.status,
            resolution: self.resolution.clone(),
            stale: self.stale,
        }
    }
}

impl Deref for Entry {
    type Target = Finding;

    fn deref(&self) -> &Finding {
        &self.finding
    }
}

/// A finding's message as a ledger stores it: on one line, and clipped if a written check will give it again.
pub(super) fn stored_message(finding: &Finding) -> String {
    let max_length = if !finding.is_from_check() {
        usize::MAX
    } else if finding.anchor.is_name() || finding.path().is_none() {
        MAX_MESSAGE_WITHOUT_THREAD
    } else {
        MAX_MESSAGE
    };
    text::clip(&text::collapse_whitespace(&finding.message), max_length).into_owned()
}

/// What a ledger keeps of a finding. An adversarial or a plan's finding may never be found afresh, so it keeps its
/// details.
fn shortened(finding: &Finding) -> Finding {
    let source = match &finding.source {
        FindingSource::Check(detail) => {
            FindingSource::Check(CheckDetail { fix: detail.fix.clone().map(stored_fix), ..CheckDetail::default() })
        }
        whole => whole.clone(),
    };
    Finding {
        location: Location::from_parts(finding.path().map(str::to_owned), finding.line(), None),
        message: stored_message(finding),
        excerpt: None,
        source,
        ..finding.clone()
    }
}

/// What a ledger keeps of a fix. A pattern's edits can be worked out again without running any code.
fn stored_fix(mut fix: Fix) -> Fix {
    if fix.source == FixSource::Pattern {
        fix.edits.clear();
    }
    for edit in &mut fix.edits {
        edit.following.clear();
    }
    fix
}

/// An entry as every release has written it. No field may be renamed, moved or removed.
#[derive(Serialize, Deserialize)]
#[serde(expecting = "struct Entry")]
struct StoredEntry {
    id: FindingId,
    check: CheckId,
    tier: Tier,
    path: Option<String>,
    line: Option<u32>,
    message: String,
    fingerprint: Fingerprint,
    anchor: Anchor,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    particulars: Option<Fingerprint>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    extent: Option<Extent>,
    status: Status,
    resolution: Option<Resolution>,
    ignore: Option<Ignore>,
    stale: bool,
    raised_in: u32,
    raised_at: i64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    grew_at: Option<i64>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    seen_by: Vec<Tag>,
    changed_in: u32,
    thread: Thread,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    assessment: Option<Assessment>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    suggestion: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    detail: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    critique: Option<Critique>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    fix: Option<Fix>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    shown_after: Option<i64>,
}

impl From<Entry> for StoredEntry {
    fn from(entry: Entry) -> Self {
        let finding = entry.finding;
        Self {
            path: finding.path().map(str::to_owned),
            line: finding.line(),
            assessment: finding.assessment().cloned(),
            suggestion: finding.suggestion().map(str::to_owned),
            detail: finding.evidence().map(str::to_owned),
            critique: finding.critique().cloned(),
            fix: finding.fix().cloned(),
            shown_after: entry.shown_after,
            check: finding.check,
            tier: finding.tier,
            message: finding.message,
            fingerprint: finding.fingerprint,
            anchor: finding.anchor,
            particulars: finding.particulars,
            extent: finding.extent,
            ignore: finding.ignore,
            id: entry.id,
            status: entry.status,
            resolution: entry.resolution,
            stale: entry.stale,
            raised_in: entry.raised_in,
            raised_at: entry.raised_at,
            grew_at: entry.grew_at,
            seen_by: entry.seen_by,
            changed_in: entry.changed_in,
            thread: entry.thread,
        }
    }
}

impl From<StoredEntry> for Entry {
    fn from(stored: StoredEntry) -> Self {
        let finding = Finding {
            location: Location::from_parts(stored.path, stored.line, None),
            particulars: stored.particulars,
            extent: stored.extent,
            ignore: stored.ignore,
            source: FindingSource::from_parts(stored.assessment, stored.critique, stored.suggestion, stored.detail)
                .with_fix(stored.fix),
            ..Finding::new(stored.check, stored.tier, stored.message, stored.fingerprint, stored.anchor)
        };
        Self {
            finding,
            id: stored.id,
            status: stored.status,
            resolution: stored.resolution,
            stale: stored.stale,
            raised_in: stored.raised_in,
            raised_at: stored.raised_at,
            shown_after: stored.shown_after,
            grew_at: stored.grew_at,
            seen_by: stored.seen_by,
            changed_in: stored.changed_in,
            thread: stored.thread,
        }
    }
}
