use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{
    Approval, Basis, Ceiling, CheckId, CheckResult, Etiquette, FailOn, Finding, Fingerprint, Hunt, Keyword, LineRange,
    PlanState, ShardMark, Sketch, Tag, Tier,
};

/// What was found on one commit. It knows no history.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Evaluation {
    /// The commit that the change is measured from; empty where it is measured from nothing.
    pub base: String,
    /// The reviewed commit, or the one that the reviewed working tree or index stands on.
    pub head: String,
    pub tier: Ceiling,
    pub fail_on: FailOn,
    /// The commit that the rules were read from; none where they came from the working tree.
    pub rules_from: Option<String>,
    pub etiquette: Etiquette,
    pub checks: Vec<CheckResult>,
    pub findings: Vec<Finding>,
    /// The changed files, less those that the configuration excludes.
    pub files: Vec<FileChange>,
    /// For each file with a finding, the lines of the head that its diff shows.
    pub hunks: BTreeMap<String, Vec<LineRange>>,
    pub usage: Usage,
    /// Ways in which a pull request touches the means of its own review.
    pub notices: Vec<String>,
    pub warnings: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub adversarial: Option<Hunt>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub plans: Vec<PlanState>,
    /// Present where this is only one part of a review.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shard: Option<ShardMark>,
    /// Present where a workflow made it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub basis: Option<Basis>,
    /// For some of the changed files, what tells whether a later head has renamed them.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub sketches: BTreeMap<String, Sketch>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct FileChange {
    pub path: String,
    pub status: FileStatus,
    /// The earlier name of a renamed file.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub old_path: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum FileStatus {
    Added,
    Modified,
    Deleted,
    Renamed,
}

impl Keyword for FileStatus {
    const WORDS: &'static [(&'static str, Self)] =
        &[("added", Self::Added), ("modified", Self::Modified), ("deleted", Self::Deleted), ("renamed", Self::Renamed)];
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Usage {
    pub model_requests: usize,
    pub input_tokens: usize,
    pub output_tokens: usize,
    /// Verdicts that were taken from a cache.
    pub cached: usize,
}

impl Usage {
    pub fn since(self, earlier: Self) -> Self {
        Self {
            model_requests: self.model_requests - earlier.model_requests,
            input_tokens: self.input_tokens - earlier.input_tokens,
            output_tokens: self.output_tokens - earlier.output_tokens,
            cached: self.cached - earlier.cached,
        }
    }

    pub fn add(&mut self, other: Self) {
        self.model_requests = self.model_requests.saturating_add(other.model_requests);
        self.input_tokens = self.input_tokens.saturating_add(other.input_tokens);
        self.output_tokens = self.output_tokens.saturating_add(other.output_tokens);
        self.cached = self.cached.saturating_add(other.cached);
    }
}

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

/// The result of a review.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Report {
    /// The version of this format. Fields may be added without changing it.
    pub schema: u32,
    pub verdict: Verdict,
    /// Who cleared this head's blockers and errors, and why.
    #[serde(rename = "override")]
    pub overridden: Option<Approval>,
    #[serde(flatten)]
    pub evaluation: Evaluation,
}

impl Report {
    pub const SCHEMA: u32 = 1;

    pub fn open_findings(&self) -> impl Iterator<Item = &Finding> {
        self.evaluation.findings.iter().filter(|finding| finding.is_open())
    }

    pub fn blockers(&self) -> impl Iterator<Item = &Finding> {
        self.evaluation.findings.iter().filter(|finding| finding.blocking)
    }

    pub fn advisories(&self) -> impl Iterator<Item = &Finding> {
        self.open_findings().filter(|finding| !finding.blocking)
    }

    pub fn check(&self, id: &CheckId) -> Option<&CheckResult> {
        self.evaluation.checks.iter().find(|check| check.id == *id)
    }
}

impl Evaluation {
    /// Keeps the checks in the order of their tiers.
    pub fn add_gate_check(&mut self, check: CheckResult) {
        self.checks.insert(self.checks.partition_point(|check| check.tier == Tier::Gate), check);
    }

    /// Equal for two runs that found the same on the same head, however it was worded.
    pub fn digest(&self) -> Fingerprint {
        let mut parts = vec![self.head.as_str(), self.fail_on.word()];
        for check in &self.checks {
            parts.extend([check.id.as_str(), check.tier.word(), check.outcome.word()]);
        }
        parts.extend(
            self.findings.iter().filter(|finding| finding.is_present()).map(|finding| finding.fingerprint.as_str()),
        );
        let round = self.adversarial.as_ref().map(|hunt| (hunt.iteration.to_string(), hunt.memory.change.as_ref()));
        parts.extend(
            round.iter().flat_map(|(number, change)| [number.as_str(), change.map_or("", Fingerprint::as_str)]),
        );
        Fingerprint::of(&parts)
    }

    /// The same, and different also for another base, other labels or the like, or another number in a message.
    pub fn result_tag(&self) -> Tag {
        let digest = self.digest();
        let particulars =
            self.findings.iter().filter_map(|finding| finding.particulars.as_ref()).map(Fingerprint::as_str);
        let read = self.basis.iter().flat_map(|basis| basis.pull_request.values()).map(|part| part.0.as_str());
        Tag::of(&[digest.as_str(), &self.base].into_iter().chain(particulars).chain(read).collect::<Vec<_>>())
    }
}
