//! The combined results of all sources of findings on one commit.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{
    AdversarialState, Basis, Ceiling, CheckResult, CommentPolicy, Coverage, FailOn, Finding, Fingerprint, Keyword,
    Kind, LineRange, ModelUse, Outcome, PlanState, ReviewInputs, ShardMark, Sketch, SkipReason, Tag, TrackRecord,
    VolatileBasis,
};

/// What was found on one commit. It holds no IDs or statuses, so another job can publish it.
#[derive(Clone, Debug)]
pub struct Evaluation {
    /// The commit that the change is measured from; empty where it is measured from nothing.
    pub base: String,
    /// The reviewed commit, or the one that the reviewed working tree or index is based on.
    pub head: String,
    pub tier: Ceiling,
    pub fail_on: FailOn,
    /// The commit that the rules were read from; none where they came from the working tree.
    pub rules_from: Option<String>,
    pub etiquette: CommentPolicy,
    pub checks: Vec<CheckResult>,
    pub findings: Vec<Finding>,
    /// The changed files, less those that the configuration excludes.
    pub files: Vec<FileChange>,
    /// For each file with a finding, the lines of the head that its diff shows.
    pub hunks: BTreeMap<String, Vec<LineRange>>,
    pub usage: Usage,
    /// Ways in which a pull request changes the rules or the setup of its own review.
    pub notices: Vec<String>,
    pub warnings: Vec<String>,
    pub adversarial: Option<AdversarialState>,
    pub plans: Vec<PlanState>,
    /// Present where this is only one part of a review.
    pub shard: Option<ShardMark>,
    /// Present where a workflow made it.
    pub basis: Option<Basis>,
    /// Samples of some changed files, by which a later run detects that they have been renamed.
    pub sketches: BTreeMap<String, Sketch>,
    /// Of the checks that a pull request adds or edits.
    pub track_records: Vec<TrackRecord>,
}

/// One changed file.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct FileChange {
    pub path: String,
    pub status: FileStatus,
    /// The earlier name of a renamed file.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub old_path: Option<String>,
}

/// What the change does to a file.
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

/// What a review spent on models.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Usage {
    pub model_requests: usize,
    pub input_tokens: usize,
    pub output_tokens: usize,
    /// How many answers came from the cache.
    pub cached: usize,
}

impl Usage {
    /// What has been spent since `earlier` was read from the same counter.
    pub fn since(self, earlier: Self) -> Self {
        Self {
            model_requests: self.model_requests - earlier.model_requests,
            input_tokens: self.input_tokens - earlier.input_tokens,
            output_tokens: self.output_tokens - earlier.output_tokens,
            cached: self.cached - earlier.cached,
        }
    }

    /// Adds `other` to the totals.
    pub fn add(&mut self, other: Self) {
        self.model_requests = self.model_requests.saturating_add(other.model_requests);
        self.input_tokens = self.input_tokens.saturating_add(other.input_tokens);
        self.output_tokens = self.output_tokens.saturating_add(other.output_tokens);
        self.cached = self.cached.saturating_add(other.cached);
    }
}

impl Evaluation {
    /// Inserts a check after the others of its tier, which keeps the checks in the order of their tiers.
    pub fn add_check(&mut self, check: CheckResult) {
        self.checks.insert(self.checks.partition_point(|other| other.tier <= check.tier), check);
    }

    /// A hash that is equal for two runs that found the same on the same head, however it was worded.
    pub fn digest(&self) -> Fingerprint {
        result_digest(&self.head, self.fail_on, &self.checks, self.findings.iter(), self.adversarial.as_ref())
    }

    /// The part of its basis that can change without a push. `None` unless a workflow made it.
    pub fn volatile_basis(&self) -> Option<VolatileBasis> {
        let Basis { pull_request, excusing_labels, fetched_rules, skeleton, .. } = self.basis.clone()?;
        Some(VolatileBasis {
            rules_from: self.rules_from.clone(),
            pull_request,
            excusing_labels,
            fetched_rules,
            skeleton,
        })
    }

    /// The name of the first of these settings that it lacked, whether inputs or the configuration gave it its own.
    pub fn first_lacking(&self, inputs: &ReviewInputs, model_use: ModelUse) -> Option<&'static str> {
        let given = self.basis.as_ref()?.inputs.clone();
        let own = ReviewInputs {
            tier: Some(self.tier),
            fail_on: Some(self.fail_on),
            adversarial: given.adversarial || self.adversarial.is_some(),
            ..given
        };
        own.first_lacking(inputs).or_else(|| self.first_lacking_model_use(model_use))
    }

    /// `model` or `depth`, if it had less of that than `other`, and had work for it. A judgment that blocks says by
    /// itself that it has no model.
    pub fn first_lacking_model_use(&self, other: ModelUse) -> Option<&'static str> {
        let basis = self.basis.as_ref()?;
        let has_work_for_a_model = !self.plans.is_empty() || self.unasked_judgments().next().is_some();
        if other.has_model && !basis.model_use.has_model && has_work_for_a_model {
            return Some("model");
        }
        (self.adversarial.is_some() && basis.model_use.depth < other.depth).then_some("depth")
    }

    /// The advisory judgments that had work in this job, and that no model has decided.
    pub fn unasked_judgments(&self) -> impl Iterator<Item = &CheckResult> {
        self.checks.iter().filter(|check| {
            check.kind == Kind::Judgment
                && check.coverage == Coverage::Partial
                && check.left_to.is_none()
                && matches!(&check.outcome, Outcome::Skipped(reason) if *reason != SkipReason::AlreadyPassed)
                && self.basis.as_ref().is_some_and(|basis| basis.checks.contains_key(&check.id))
        })
    }

    /// A stricter `digest`, which also differs for another base, another title, body or labels, or another number in a
    /// message.
    pub fn result_tag(&self) -> Tag {
        let digest = self.digest();
        let mut parts = vec![digest.as_str(), &self.base];
        parts.extend(self.findings.iter().filter_map(|finding| finding.particulars.as_ref()).map(Fingerprint::as_str));
        if let Some(basis) = &self.basis {
            parts.extend(basis.pull_request.values().map(|part| part.0.as_str()));
        }
        Tag::of(&parts)
    }
}

/// Hashes what a review found and none of its wording. Ledgers and check runs store it, so the recipe is fixed.
pub(super) fn result_digest<'a>(
    head: &str,
    fail_on: FailOn,
    checks: &[CheckResult],
    findings: impl Iterator<Item = &'a Finding>,
    adversarial: Option<&AdversarialState>,
) -> Fingerprint {
    let mut parts = vec![head, fail_on.word()];
    for check in checks {
        parts.extend([check.id.as_str(), check.tier.word(), check.outcome.word()]);
    }
    for finding in findings {
        parts.push(finding.fingerprint.as_str());
    }
    let round;
    if let Some(state) = adversarial {
        round = state.iteration.to_string();
        parts.extend([round.as_str(), state.memory.change.as_ref().map_or("", Fingerprint::as_str)]);
    }
    Fingerprint::of(&parts)
}
