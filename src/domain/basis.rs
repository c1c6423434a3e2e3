//! What a review in a workflow was made under, and so what its results hold for.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Ceiling, CheckId, FailOn, Tag, Tier};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Basis {
    pub inputs: ReviewInputs,
    /// The branch that a pull request was to be merged into.
    pub base_branch: Option<String>,
    /// The base branch's commit that was merged into the checkout, if one was.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub merged_with: Option<String>,
    /// When it began, in milliseconds since 1970.
    #[serde(default)]
    pub began: i64,
    /// For each check that has work, a hash of its definition and of the files that it was given.
    pub checks: BTreeMap<CheckId, Tag>,
    /// The same for all checks of each kind whose results a pass can stand in for.
    pub kinds: KindTags,
    /// A hash of each part of the pull request that a rule has read.
    pub pull_request: BTreeMap<PullRequestPart, Tag>,
    /// For each label that would excuse from a check, whether it was set.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub excusing_labels: BTreeMap<String, bool>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct KindTags {
    pub commands: Tag,
    pub judgments: Tag,
    pub pull_request_rules: Tag,
}

/// The part of a review's basis that can change with no push.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MadeUnder {
    /// The commit that the rules were read from.
    pub rules_from: Option<String>,
    pub pull_request: BTreeMap<PullRequestPart, Tag>,
    pub excusing_labels: BTreeMap<String, bool>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum PullRequestPart {
    Title,
    Body,
    Labels,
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
    /// Whether a review with these can find all that one with `other` can.
    pub fn include(&self, other: &Self) -> bool {
        let tiers_run = |ceiling: Ceiling| Tier::ALL.into_iter().filter(|tier| ceiling.admits(*tier)).count();
        // Where an input is not set the configuration decides, and it may ask for more than the default.
        let reaches_as_far = |own: Option<usize>, other: Option<usize>, default| match (own, other) {
            (None, None) => true,
            (Some(own), None) => own > default || own == Tier::ALL.len(),
            (own, Some(other)) => own.unwrap_or(default) >= other,
        };
        let [own_fail_on, other_fail_on] = [self, other].map(|inputs| inputs.fail_on.map(FailOn::tiers_blocked));
        reaches_as_far(self.tier.map(tiers_run), other.tier.map(tiers_run), tiers_run(Ceiling::default()))
            && reaches_as_far(own_fail_on, other_fail_on, FailOn::default().tiers_blocked())
            && (other.rules.is_none() || other.rules == self.rules)
            && (self.adversarial || !other.adversarial)
            && (self.prove || !other.prove)
    }
}
