//! A finding together with its state in a ledger.

use std::ops::Deref;

use super::{Finding, FindingId, Resolution, Status};

/// A finding and what a ledger has made of it. The sources get earlier findings in this form.
#[derive(Clone, Debug)]
pub struct TrackedFinding {
    pub finding: Finding,
    /// None where no saved ledger holds it.
    pub id: Option<FindingId>,
    pub status: Status,
    pub resolution: Option<Resolution>,
    /// Left from an earlier run, because its check did not run in full this time.
    pub stale: bool,
}

/// A tracked finding as a report shows it.
#[derive(Clone, Debug)]
pub struct ReportedFinding {
    pub tracked: TrackedFinding,
    /// Whether it blocks the merge. After an override none does.
    pub blocking: bool,
    /// Whether it would block but for an override.
    pub is_overridden: bool,
}

/// Whether the reviewed head was seen to have a finding, and if so whether it is excused.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Presence {
    Open,
    Justified,
    /// Fixed, withdrawn, or not looked for on this head.
    NotSeen,
}

impl Presence {
    /// The presence of a finding with this status, which is stale or not.
    pub fn of(status: Status, stale: bool) -> Self {
        match status {
            Status::Open if !stale => Self::Open,
            Status::Justified if !stale => Self::Justified,
            _ => Self::NotSeen,
        }
    }
}

impl TrackedFinding {
    /// An open finding that no ledger has recorded.
    pub fn unrecorded(finding: Finding) -> Self {
        Self { finding, id: None, status: Status::Open, resolution: None, stale: false }
    }

    /// A copy of the finding without its state, for a source to report again.
    pub fn to_finding(&self) -> Finding {
        self.finding.clone()
    }

    /// Its status and staleness, as the blocking rule takes them.
    pub fn presence(&self) -> Presence {
        Presence::of(self.status, self.stale)
    }

    /// Whether the reviewed head was seen to have it, justified or not.
    pub fn is_present(&self) -> bool {
        self.presence() != Presence::NotSeen
    }

    /// Whether the reviewed head was seen to have it, and it is not justified.
    pub fn is_open(&self) -> bool {
        self.presence() == Presence::Open
    }

    /// Whether it was there when it was last looked for: open or justified, stale or not.
    pub fn is_open_or_justified(&self) -> bool {
        matches!(self.status, Status::Open | Status::Justified)
    }
}

impl ReportedFinding {
    /// `blocks` says whether it would block if there were no override.
    pub fn new(tracked: TrackedFinding, blocks: bool, has_override: bool) -> Self {
        Self { tracked, blocking: blocks && !has_override, is_overridden: blocks && has_override }
    }
}

impl Deref for TrackedFinding {
    type Target = Finding;

    fn deref(&self) -> &Finding {
        &self.finding
    }
}

impl Deref for ReportedFinding {
    type Target = TrackedFinding;

    fn deref(&self) -> &TrackedFinding {
        &self.tracked
    }
}
