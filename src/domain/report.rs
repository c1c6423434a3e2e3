//! The result of a review, once a ledger has given its findings their states.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::evaluation::result_digest;
use super::{
    AdversarialState, Approval, Basis, Ceiling, CheckId, CheckResult, CommentPolicy, FailOn, FileChange, Fingerprint,
    Keyword, LineRange, PlanState, ReportedFinding, RuleText, ShardMark, Sketch, TrackRecord, Usage,
};

/// The result of a review as a whole: it passed, a finding blocks, or it could not finish.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Pass,
    Blocked,
    Error,
}

impl Keyword for Verdict {
    const WORDS: &'static [(&'static str, Self)] =
        &[("pass", Self::Pass), ("blocked", Self::Blocked), ("error", Self::Error)];
}

/// What every output format shows. Fields without a comment are those of the `Evaluation` that it was made from.
#[derive(Clone, Debug)]
pub struct Report {
    pub verdict: Verdict,
    /// Who cleared this head's blockers and errors, and why.
    pub overridden: Option<Approval>,
    pub base: String,
    pub head: String,
    pub tier: Ceiling,
    pub fail_on: FailOn,
    pub rules_from: Option<String>,
    pub etiquette: CommentPolicy,
    pub checks: Vec<CheckResult>,
    /// This run's findings, then the earlier ones that have just gone or may still be there.
    pub findings: Vec<ReportedFinding>,
    pub files: Vec<FileChange>,
    pub hunks: BTreeMap<String, Vec<LineRange>>,
    pub usage: Usage,
    pub notices: Vec<String>,
    pub warnings: Vec<String>,
    pub adversarial: Option<AdversarialState>,
    pub plans: Vec<PlanState>,
    pub shard: Option<ShardMark>,
    pub basis: Option<Basis>,
    pub sketches: BTreeMap<String, Sketch>,
    pub track_records: Vec<TrackRecord>,
}

impl Report {
    /// The findings that the head was seen to have, and that are not justified.
    pub fn open_findings(&self) -> impl Iterator<Item = &ReportedFinding> {
        self.findings.iter().filter(|finding| finding.is_open())
    }

    /// The findings that block the merge.
    pub fn blockers(&self) -> impl Iterator<Item = &ReportedFinding> {
        self.findings.iter().filter(|finding| finding.blocking)
    }

    /// The open findings that do not block.
    pub fn advisories(&self) -> impl Iterator<Item = &ReportedFinding> {
        self.open_findings().filter(|finding| !finding.blocking)
    }

    /// The result of the check with this ID.
    pub fn check(&self, id: &CheckId) -> Option<&CheckResult> {
        self.checks.iter().find(|check| check.id == *id)
    }

    /// The words of the check with this ID, if it has a finding.
    pub fn rule(&self, id: &CheckId) -> Option<&RuleText> {
        self.check(id)?.rule.as_ref()
    }

    /// A hash that is equal for two reports that show the same on the same head, however it is worded.
    pub fn digest(&self) -> Fingerprint {
        let present = self.findings.iter().filter(|finding| finding.is_present()).map(|present| &present.finding);
        result_digest(&self.head, self.fail_on, &self.checks, present, self.adversarial.as_ref())
    }
}
