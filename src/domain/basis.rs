//! The conditions under which a workflow's review was made. Its results are reused only under the same conditions.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Ceiling, CheckId, Depth, FailOn, FindingsDestination, Tag, Tier};

/// The conditions under which a workflow's review was made. Its results hold only while they do.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Basis {
    pub inputs: ReviewInputs,
    #[serde(default)]
    pub model_use: ModelUse,
    /// The skeleton that plans were held to, if there were plans.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub skeleton: Option<String>,
    /// The branch that a pull request was to be merged into.
    pub base_branch: Option<String>,
    /// The base branch's commit that was merged into the checkout, if one was.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub merged_with: Option<String>,
    /// When the review began, in milliseconds since 1970.
    #[serde(default)]
    pub began: i64,
    /// For each check that has work, a hash of its definition and of the files that it was given.
    pub checks: BTreeMap<CheckId, Tag>,
    /// The same hashes, combined by kind of check.
    pub kinds: KindTags,
    /// A hash of the commands with `reuse: true`, and of where and on what they ran.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub marked_commands: Option<Tag>,
    /// A hash of each part of the pull request that a rule has read.
    pub pull_request: BTreeMap<PullRequestPart, Tag>,
    /// For each label that would exempt the change from a check, whether it was set.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub excusing_labels: BTreeMap<String, bool>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub fetched_rules: Vec<FetchedRules>,
    /// What the commit was reviewed as: a pull request with its base branch, a queue's entry or a push.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub subject: Option<Tag>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub made_in: Option<RunAttempt>,
    #[serde(default)]
    pub commit_findings: FindingsDestination,
    /// Tiercel's own commits on top of the reviewed one, oldest first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub findings_commits: Vec<String>,
    /// The pull requests that a queued or pushed commit brings in, oldest first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub merged_pulls: Vec<u64>,
    /// Whether it also brings in edits that their reviews have not seen.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub has_unreviewed_commits: bool,
}

/// The settings that decide how much a model is asked. Unlike `ReviewInputs`, they are in no stamp.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct ModelUse {
    pub has_model: bool,
    /// The adversarial review's, unless the size of the change decides it.
    pub depth: Option<Depth>,
}

/// Where a branch or tag of an organisation's rules was when they were fetched.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct FetchedRules {
    pub repository: String,
    pub revision: String,
    pub commit: String,
}

/// One attempt of a workflow's run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct RunAttempt {
    /// A hash of the workflow's file name.
    pub workflow: Option<Tag>,
    pub id: u64,
    pub attempt: u32,
}

/// One hash for all checks of each kind whose results an earlier pass can replace.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct KindTags {
    pub commands: Tag,
    pub judgments: Tag,
    pub pull_request_rules: Tag,
}

/// The part of a review's basis that can change without a push.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(expecting = "struct MadeUnder")]
pub struct VolatileBasis {
    /// The commit that the rules were read from.
    pub rules_from: Option<String>,
    pub pull_request: BTreeMap<PullRequestPart, Tag>,
    pub excusing_labels: BTreeMap<String, bool>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub fetched_rules: Vec<FetchedRules>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub skeleton: Option<String>,
}

/// A part of a pull request that a rule can read and that can be edited without a push.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum PullRequestPart {
    Title,
    Body,
    Labels,
    Assignees,
    Milestone,
}

/// The inputs of a job that decide how much its review can find.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct ReviewInputs {
    pub tier: Option<Ceiling>,
    pub fail_on: Option<FailOn>,
    /// A hash of the names of the organisation's folders of rules.
    pub rules: Option<Tag>,
    pub adversarial: bool,
    pub prove: bool,
}

impl ReviewInputs {
    /// Whether a review with these inputs can find all that one with `other` can.
    pub fn include(&self, other: &Self) -> bool {
        let tiers_run = |ceiling: Ceiling| Tier::ALL.into_iter().filter(|tier| ceiling.admits(*tier)).count();
        let runs_as_much =
            has_as_many_tiers(self.tier.map(tiers_run), other.tier.map(tiers_run), tiers_run(Ceiling::default()));
        let blocks_as_much = has_as_many_tiers(
            self.fail_on.map(FailOn::tiers_blocked),
            other.fail_on.map(FailOn::tiers_blocked),
            FailOn::default().tiers_blocked(),
        );
        runs_as_much
            && blocks_as_much
            && (other.rules.is_none() || other.rules == self.rules)
            && (self.adversarial || !other.adversarial)
            && (self.prove || !other.prove)
    }

    /// The name of the first input that `other` sets, and that finds more there than here.
    pub fn first_lacking(&self, other: &Self) -> Option<&'static str> {
        let own = || self.clone();
        let trials = [
            ("rules", Self { rules: other.rules.clone(), ..own() }),
            ("fail-on", Self { fail_on: other.fail_on.or(self.fail_on), ..own() }),
            ("tier", Self { tier: other.tier.or(self.tier), ..own() }),
            ("adversarial", Self { adversarial: other.adversarial, ..own() }),
            ("prove", Self { prove: other.prove, ..own() }),
        ];
        trials.into_iter().find(|(_, trial)| trial != self && !self.include(trial)).map(|(name, _)| name)
    }
}

/// Compares the numbers of tiers that two inputs name. Where an input is not set the configuration decides, and it may
/// ask for more than the `default`.
fn has_as_many_tiers(own: Option<usize>, other: Option<usize>, default: usize) -> bool {
    match (own, other) {
        (None, None) => true,
        (Some(own), None) => own > default || own == Tier::ALL.len(),
        (own, Some(other)) => own.unwrap_or(default) >= other,
    }
}
