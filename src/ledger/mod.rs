//! The history of a pull request or branch: each finding's identity and status across runs, and people's decisions.

mod adversarial;
mod close;
mod command;
mod context;
mod decision;
mod duplicates;
mod entry;
mod file_name;
mod growth;
mod local;
pub mod marker;
mod matching;
mod peers;
mod plans;
mod reason;
mod rebuild;
mod reconcile;
mod renames;
mod rules;
mod selection;
mod shrink;
pub mod transcripts;

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

pub use command::Command;
pub use context::{AbsenceMeaning, RecordContext};
pub use decision::{Decision, Lapse, LapseCause};
pub use duplicates::DuplicateGroup;
pub use entry::{Entry, Thread};
pub use local::LocalLedger;
pub use peers::{CommandsRun, Peer};
pub use reason::{REASON_EXAMPLES, is_real_reason, is_wordy_reason};
pub use selection::Selection;

use crate::domain::{
    AdversarialState, Approval, BlockingRule, CheckId, CommentPolicy, Coverage, FailOn, Finding, FindingId,
    Fingerprint, Impact, Kind, Outcome, PlanState, Presence, ReportedFinding, RuleText, Tag, Tier, TrackRecord, Usage,
    VolatileBasis,
};

/// Every finding of a pull request or branch with its status, and the latest review's other results. The verdict
/// follows from it alone. It is stored, so no field's serialised name may change.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Ledger {
    /// The number of the latest run. A re-run with the same result does not count as a new one.
    pub run: u32,
    pub head: String,
    /// Tiercel's own commits on top of the head, as far as the latest review saw them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub findings_commits: Vec<String>,
    /// The branch that the head was reviewed against.
    pub base_branch: String,
    /// When this head was first reviewed, in seconds since 1970.
    pub head_since: i64,
    /// The commit that the change was measured from.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub merge_base: String,
    /// The latest result's digest, by which a re-run is recognised.
    pub digest: Option<Fingerprint>,
    pub fail_on: FailOn,
    pub etiquette: CommentPolicy,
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
    /// The override that clears this head's blockers and errors.
    pub overridden: Option<Approval>,
    /// How many files the change has.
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
    /// The latest result of each workflow that has reviewed this head.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub reviews: Vec<peers::Review>,
    /// What is needed to detect that a file has been renamed since the latest review.
    #[serde(default, skip_serializing_if = "renames::KnownFiles::is_empty")]
    pub known_files: renames::KnownFiles,
    /// The conditions of the latest review that can change without a push.
    #[serde(rename = "made_under", default, skip_serializing_if = "Option::is_none")]
    pub volatile_basis: Option<VolatileBasis>,
    /// For each override that was given before its commit was reviewed, the blockers and errors that the first review
    /// found.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    early_overrides: BTreeMap<Tag, Vec<Tag>>,
    /// The words of the checks that have an entry, as far as there is room for them.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub rules: BTreeMap<CheckId, RuleText>,
    /// The files with an entry that the change deletes.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub deleted_files: BTreeSet<String>,
    /// The FINDINGS file of the latest result, if that has been committed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub findings_file: Option<CommittedFile>,
    /// What the checks that the head adds or edits would have done on the base branch.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub track_records: Vec<TrackRecord>,
    /// The pull request's author, as of the latest commands that were applied.
    #[serde(skip)]
    pub author: String,
    /// Whether the pull request is a fork's, as of the same moment.
    #[serde(skip)]
    pub is_from_fork: bool,
    /// The approvals that no longer hold, as of the latest `apply`.
    #[serde(skip)]
    pub lapses: Vec<Lapse>,
}

/// What the ledger keeps of a check's latest result.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CheckState {
    pub id: CheckId,
    pub tier: Tier,
    pub kind: Kind,
    #[serde(flatten)]
    pub outcome: Outcome,
    pub coverage: Coverage,
    /// A hash of the definition and the files that the outcome holds for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub basis: Option<Tag>,
    /// The workflow that produced the outcome.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub by: Option<Tag>,
}

/// A file on a branch or in a commit.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CommittedFile {
    pub revision: String,
    pub path: String,
}

/// The stored form of the `Problem` that stopped a review.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Failure {
    pub message: String,
    pub help: String,
}

/// The numbers of open findings that were dropped from the ledger for lack of room.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Unlisted {
    pub blocking: usize,
    pub advisory: usize,
}

impl Ledger {
    /// The earliest version of the stored format that holds it, so that an older release refuses only what it would
    /// misread.
    pub fn version(&self) -> u32 {
        if self.adversarial.is_some() || !self.plans.is_empty() { 2 } else { 1 }
    }

    /// The head, and Tiercel's own commits on top of it.
    pub fn commits(&self) -> impl Iterator<Item = &String> {
        std::iter::once(&self.head).chain(&self.findings_commits)
    }

    /// The entry with this ID.
    pub fn entry(&self, id: FindingId) -> Option<&Entry> {
        self.entries.get(self.entries.binary_search_by_key(&id, |entry| entry.id).ok()?)
    }

    /// The entry with this ID, to change.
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
        ReportedFinding::new(entry.tracked(), self.impact(entry) == Impact::Blocks, self.overridden.is_some())
    }

    /// Whether `login` is the pull request's author.
    pub fn is_author(&self, login: &str) -> bool {
        !self.author.is_empty() && self.author == login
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
            && self.track_records.is_empty()
            && self.current_plans().next().is_none()
            && self.current_adversarial().is_none_or(|adversarial| adversarial.questions.is_empty())
            && !self.checks.iter().any(|check| check.outcome.is_error())
    }
}
