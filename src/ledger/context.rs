//! What the ledger has to know of a run besides its results.

use super::{Entry, Peer};
use crate::domain::{FindingId, Tag};

/// The circumstances of the run that is being recorded.
#[derive(Default)]
pub struct RecordContext<'a> {
    /// The time in seconds since 1970, by the clock that dates people's commands.
    pub time: i64,
    /// When the latest comment was written. Nobody can have seen this run's findings by then.
    pub latest_comment: i64,
    pub base_branch: String,
    /// Whether a blocker stays open under a `tiercel-ignore` comment that the change adds.
    pub strict_ignores: bool,
    pub absence: AbsenceMeaning,
    /// The entries whose lines are now part of the base.
    pub in_base: &'a [FindingId],
    /// Whether to keep the findings of plans outside the change, which `tiercel plan` may have recorded.
    pub keeps_plans: bool,
    /// Tells whether the reviewed head has a file. `None` where its tree is not at hand.
    pub head_has: Option<&'a dyn Fn(&str) -> bool>,
    /// A hash of this run's workflow and inputs.
    pub reviewer: Option<Tag>,
    pub peers: Vec<Peer>,
    /// Whether it is a workflow's run that has been given no organisation's rules.
    pub lacks_rules: bool,
}

impl RecordContext<'_> {
    /// A time after every justification that has been written for `entry`.
    pub(super) fn time_after_justifications(&self, entry: &Entry) -> i64 {
        self.latest_comment.max(entry.grew_at.unwrap_or(0)).saturating_add(1)
    }
}

/// What it means that an earlier finding is missing from a check that ran in full.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum AbsenceMeaning {
    #[default]
    Fixed,
    /// The run saw only part of the branch's change.
    Unknown,
    /// What was reviewed before is now part of the base, fixed or not.
    MergedIntoBase,
}
