//! What has been said about a pull request or branch so far: each finding's identity and status across runs.

mod command;
mod decision;
mod growth;
mod hunt;
mod local;
pub mod marker;
mod matching;
mod plans;
mod rebuild;
mod reconcile;
mod renames;
pub mod result_file;
mod reviews;
pub mod transcripts;
mod twins;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

pub use command::Command;
pub use decision::{Decision, Lapse, LapseCause, REASON_EXAMPLES, says_something};
pub use local::LocalLedger;
pub use reconcile::{Absence, Occasion};
pub use reviews::{CommandsRun, Peer};
pub use twins::Twins;

use crate::domain::{
    Anchor, Approval, Assessment, CheckId, Coverage, Critique, Etiquette, Extent, FailOn, Finding, FindingId,
    Fingerprint, Hunt, Ignore, Kind, MadeUnder, Outcome, PlanState, Resolution, Status, Tag, Tier, Usage,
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
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub hunt: Option<Hunt>,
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

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    pub id: FindingId,
    pub check: CheckId,
    pub tier: Tier,
    pub path: Option<String>,
    pub line: Option<u32>,
    pub message: String,
    pub fingerprint: Fingerprint,
    pub anchor: Anchor,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub particulars: Option<Fingerprint>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub extent: Option<Extent>,
    pub status: Status,
    pub resolution: Option<Resolution>,
    pub ignore: Option<Ignore>,
    /// Its check did not run in full on the latest head, so nothing new is known of it.
    pub stale: bool,
    /// The run that raised it.
    pub raised_in: u32,
    /// A command that was written before this time cannot have meant it.
    pub raised_at: i64,
    /// When it last became graver or larger. A justification that is older was for less.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub grew_at: Option<i64>,
    /// The reviewers that have found it on this head.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub seen_by: Vec<Tag>,
    /// The run in which it last appeared or went.
    pub changed_in: u32,
    pub thread: Thread,
    /// A reviewer's or critic's finding is not found afresh by every run, so these keep the rest of it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub assessment: Option<Assessment>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub suggestion: Option<String>,
    /// Also what a command printed of it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub detail: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub critique: Option<Critique>,
}

/// What Tiercel last did with a finding's thread. What people did with it since is theirs to decide.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Thread {
    #[default]
    None,
    Opened,
    Resolved,
}

impl Ledger {
    /// The earliest format that holds it, so that an older release refuses only what it would misread.
    pub fn version(&self) -> u32 {
        if self.hunt.is_some() || !self.plans.is_empty() { 2 } else { 1 }
    }

    pub fn entry(&self, id: FindingId) -> Option<&Entry> {
        self.entries.get(self.entries.binary_search_by_key(&id, |entry| entry.id).ok()?)
    }

    pub fn entry_mut(&mut self, id: FindingId) -> Option<&mut Entry> {
        let index = self.entries.binary_search_by_key(&id, |entry| entry.id).ok()?;
        self.entries.get_mut(index)
    }

    pub fn blocks(&self, entry: &Entry) -> bool {
        self.is_blocker(entry) && self.overridden.is_none()
    }

    /// The same, an override notwithstanding. Some findings on a plan block although they are justified.
    pub fn is_blocker(&self, entry: &Entry) -> bool {
        let is_accepted_in_vain =
            entry.status == Status::Justified && !entry.stale && self.holds_back(entry, entry.status);
        (entry.is_open() || is_accepted_in_vain) && self.would_block(entry)
    }

    /// Whether it blocks while it is open. An adversarial finding may need others beside it.
    pub fn would_block(&self, entry: &Entry) -> bool {
        if entry.critique.is_some() {
            return self.fail_on.blocks(Tier::Gate) && self.holds_back(entry, Status::Open);
        }
        let open = || {
            self.hunted()
                .filter(|other| other.is_open() || other.id == entry.id)
                .filter_map(|other| other.assessment.as_ref())
        };
        let thresholds = self.hunt.as_ref().map(|hunt| hunt.thresholds).unwrap_or_default();
        self.could_block(entry)
            && entry.assessment.as_ref().is_none_or(|assessment| thresholds.are_met(assessment, open()))
    }

    /// Whether it could block, whatever else is open.
    pub fn could_block(&self, entry: &Entry) -> bool {
        match &entry.critique {
            Some(_) => self.would_block(entry),
            None => self.fail_on.blocks(entry.tier) && entry.assessment.as_ref().is_none_or(Assessment::is_grave),
        }
    }

    /// Whether there is nothing in it that a person needs to be told.
    pub fn is_clean(&self) -> bool {
        self.entries.is_empty()
            && self.failure.is_none()
            && self.overridden.is_none()
            && self.notices.is_empty()
            && self.warnings.is_empty()
            && self.current_plans().next().is_none()
            && self.current_hunt().is_none_or(|hunt| hunt.questions.is_empty())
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
            (entry.is_gone(), !is_discussed, entry.status != Status::Open, !self.could_block(entry), entry.id)
        });
        let keeping = |count: usize| {
            let mut smaller = self.clone();
            smaller.entries = ranked[..count].to_vec();
            smaller.entries.sort_by_key(|entry| entry.id);
            smaller.last_id = smaller.entries.last().map_or(0, |entry| entry.id.0).max(given);
            for entry in ranked[count..].iter().filter(|entry| entry.is_open()) {
                *if self.could_block(entry) {
                    &mut smaller.unlisted.blocking
                } else {
                    &mut smaller.unlisted.advisory
                } += 1;
            }
            smaller
        };
        // Whole steps, so that a few bytes more or less do not move the cut from run to run.
        let counts: Vec<_> = (0..ranked.len()).step_by(50).collect();
        let fitting = counts.partition_point(|&count| fits(&keeping(count)));
        *self = keeping(counts.get(fitting.saturating_sub(1)).copied().unwrap_or(0));
    }
}

impl Entry {
    /// Open, and seen on the reviewed head.
    pub fn is_open(&self) -> bool {
        self.status == Status::Open && !self.stale
    }

    /// Whether it is a reviewer's or a critic's, which no later run can be counted on to find afresh.
    pub fn is_kept_whole(&self) -> bool {
        self.assessment.is_some() || self.critique.is_some()
    }

    pub fn is_gone(&self) -> bool {
        matches!(self.status, Status::Fixed | Status::Withdrawn)
    }

    /// A finding's status before anybody has said anything.
    pub fn first_standing(finding: &Finding, strict: bool) -> (Status, Option<Resolution>) {
        match finding.honoured_ignore(strict) {
            Some(ignore) => (Status::Justified, Some(Resolution::IgnoreComment { reason: ignore.reason.clone() })),
            None => (Status::Open, None),
        }
    }

    pub fn finding(&self) -> Finding {
        Finding {
            id: Some(self.id),
            path: self.path.clone(),
            line: self.line,
            end_line: self.line,
            status: self.status,
            resolution: self.resolution.clone(),
            stale: self.stale,
            ignore: self.ignore.clone(),
            assessment: self.assessment.clone(),
            suggestion: self.suggestion.clone(),
            detail: self.detail.clone(),
            critique: self.critique.clone(),
            particulars: self.particulars.clone(),
            extent: self.extent.clone(),
            ..Finding::new(
                self.check.clone(),
                self.tier,
                self.message.clone(),
                self.fingerprint.clone(),
                self.anchor.clone(),
            )
        }
    }
}
