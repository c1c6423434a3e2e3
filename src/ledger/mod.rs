//! What has been said about a pull request or branch so far: each finding's identity and status across runs.

mod adversarial;
mod command;
mod decision;
mod entry;
mod growth;
mod local;
pub mod marker;
mod matching;
mod plans;
mod rebuild;
mod reconcile;
mod renames;
mod reviews;
pub mod transcripts;
mod twins;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

pub use command::Command;
pub use decision::{Decision, Lapse, LapseCause, REASON_EXAMPLES, says_something};
pub use entry::{Entry, Thread};
pub use local::LocalLedger;
pub use reconcile::{Absence, Occasion};
pub use reviews::{CommandsRun, Peer};
pub use twins::Twins;

use crate::domain::{
    AdversarialState, Approval, BlockingRule, CheckId, Coverage, Etiquette, FailOn, Finding, FindingId, Fingerprint,
    Impact, Kind, MadeUnder, Outcome, PlanState, Presence, ReportedFinding, Resolution, Status, Tag, Tier, Usage,
};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Ledger {
    /// Counts the reviews that came to something new. A plain re-run is not one.
    pub run: u32,
    pub head: String,
    /// The branch that the head was reviewed against.
    pub base_branch: String,
    /// When this head was first reviewed, in seconds since 1970.
    pub head_since: i64,
    /// The commit that the change was measured from.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub merge_base: String,
    pub digest: Option<Fingerprint>,
    pub fail_on: FailOn,
    pub etiquette: Etiquette,
    /// Whether a blocker stays open under a `tiercel-ignore` comment that the change adds.
    pub strict_ignores: bool,
    /// Whether someone has asked for a model to read this head.
    pub model_allowed: bool,
    pub checks: Vec<CheckState>,
    /// Why the review of this head could not finish.
    pub failure: Option<Failure>,
    /// Sorted by ID.
    pub entries: Vec<Entry>,
    /// The highest ID ever given, so that none is given twice.
    pub last_id: u32,
    /// Open findings for which there was no room.
    pub unlisted: Unlisted,
    pub overridden: Option<Approval>,
    pub files: usize,
    pub usage: Usage,
    pub notices: Vec<String>,
    pub warnings: Vec<String>,
    /// Kept through runs that have no adversarial review.
    #[serde(rename = "hunt", default, skip_serializing_if = "Option::is_none")]
    pub adversarial: Option<AdversarialState>,
    /// Who has accepted the adversarial findings as they stand, for this head.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub accepted: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub plans: Vec<PlanState>,
    /// Whether any run has had an organisation's rules.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub has_had_rules: bool,
    /// The workflows' results that it holds.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub reviews: Vec<reviews::Review>,
    #[serde(default, skip_serializing_if = "renames::KnownFiles::is_empty")]
    pub known_files: renames::KnownFiles,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub made_under: Option<MadeUnder>,
    /// What each override that came before its commit's review has met with.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    early_overrides: BTreeMap<Tag, Vec<Tag>>,
    /// The approvals that no longer hold, as of the latest `apply`.
    #[serde(skip)]
    pub lapses: Vec<Lapse>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CheckState {
    pub id: CheckId,
    pub tier: Tier,
    pub kind: Kind,
    #[serde(flatten)]
    pub outcome: Outcome,
    pub coverage: Coverage,
    /// The definition and the files that the outcome holds for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub basis: Option<Tag>,
    /// The reviewer whose outcome it is.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub by: Option<Tag>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Failure {
    pub message: String,
    pub help: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Unlisted {
    pub blocking: usize,
    pub advisory: usize,
}

impl Ledger {
    /// The earliest format that holds it, so that an older release refuses only what it would misread.
    pub fn version(&self) -> u32 {
        if self.adversarial.is_some() || !self.plans.is_empty() { 2 } else { 1 }
    }

    pub fn entry(&self, id: FindingId) -> Option<&Entry> {
        self.entries.get(self.entries.binary_search_by_key(&id, |entry| entry.id).ok()?)
    }

    pub fn entry_mut(&mut self, id: FindingId) -> Option<&mut Entry> {
        let index = self.entries.binary_search_by_key(&id, |entry| entry.id).ok()?;
        self.entries.get_mut(index)
    }

    /// The settings that decide which of its entries block.
    pub fn blocking_rule(&self) -> BlockingRule {
        let thresholds = self.adversarial.as_ref().map(|state| state.thresholds).unwrap_or_default();
        BlockingRule { fail_on: self.fail_on, thresholds }
    }

    /// What an entry does to the gate, if there is no override.
    pub fn impact(&self, entry: &Entry) -> Impact {
        self.blocking_rule().impact(&entry.finding, entry.presence(), self.presences())
    }

    /// An entry as a report shows it.
    pub fn reported(&self, entry: &Entry) -> ReportedFinding {
        let blocking = self.impact(entry) == Impact::Blocks && self.overridden.is_none();
        ReportedFinding { tracked: entry.tracked(), blocking }
    }

    /// Every finding with its presence, as the blocking rule takes them.
    fn presences(&self) -> impl Iterator<Item = (&Finding, Presence)> + Clone {
        self.entries.iter().map(|entry| (&entry.finding, entry.presence()))
    }

    /// Whether there is nothing in it that a person needs to be told.
    pub fn is_clean(&self) -> bool {
        self.entries.is_empty()
            && self.failure.is_none()
            && self.overridden.is_none()
            && self.notices.is_empty()
            && self.warnings.is_empty()
            && self.current_plans().next().is_none()
            && self.current_adversarial().is_none_or(|adversarial| adversarial.questions.is_empty())
            && !self.checks.iter().any(|check| check.outcome.is_error())
    }

    /// Drops the entries that matter least until it `fits`. Open ones stay as counts, and still block.
    /// IDs above `given` have been shown to nobody yet, and are taken back.
    pub fn shrink(&mut self, given: u32, fits: impl Fn(&Self) -> bool) {
        for open_too in [false, true] {
            if fits(self) {
                return;
            }
            self.slim(open_too);
            self.known_files = Default::default();
        }
        if fits(self) {
            return;
        }
        let mut ranked = std::mem::take(&mut self.entries);
        ranked.sort_by_key(|entry| {
            let is_discussed =
                entry.thread != Thread::None || matches!(entry.resolution, Some(Resolution::Justification(_)));
            (
                entry.is_gone(),
                !is_discussed,
                entry.status != Status::Open,
                self.impact(entry) == Impact::Advisory,
                entry.id,
            )
        });
        let keeping = |count: usize| {
            let mut smaller = self.clone();
            smaller.entries = ranked[..count].to_vec();
            smaller.entries.sort_by_key(|entry| entry.id);
            smaller.last_id = smaller.entries.last().map_or(0, |entry| entry.id.0).max(given);
            for entry in ranked[count..].iter().filter(|entry| entry.is_open()) {
                if self.impact(entry) == Impact::Advisory {
                    smaller.unlisted.advisory += 1;
                } else {
                    smaller.unlisted.blocking += 1;
                }
            }
            smaller
        };
        // Whole steps, so that a few bytes more or less do not move the cut from run to run.
        let counts: Vec<_> = (0..ranked.len()).step_by(50).collect();
        let fitting = counts.partition_point(|&count| fits(&keeping(count)));
        *self = keeping(counts.get(fitting.saturating_sub(1)).copied().unwrap_or(0));
    }
}
