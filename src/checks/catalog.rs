//! The checks and settings that judge a change.

use super::check::Check;
use super::config::Policy;
use super::pattern::Expression;
use crate::change::Oid;
use crate::domain::{CheckId, Shard, Tier};

/// All the checks that apply to a change, whether on or off, and the settings of the run.
pub struct Catalog {
    /// In the order of their tiers.
    pub checks: Vec<Check>,
    pub policy: Policy,
    /// The commit that the rules come from, unless they come from the working tree.
    pub commit: Option<Oid>,
    /// The starter checks' expressions for secrets, which are masked even where those checks are off or replaced.
    pub secret_patterns: Vec<Expression>,
    /// Whether `--check` has named what to run.
    pub is_selective: bool,
    /// The groups to run; all where empty.
    pub groups: Vec<String>,
    pub shard: Option<Shard>,
    /// Whether an issue's acceptance criteria were read.
    pub has_criteria: bool,
    /// What merging the pull request will do to the checks.
    pub merge_effects: MergeEffects,
    /// Facts about which rules were used, for the report.
    pub notices: Vec<String>,
    /// Likely mistakes in the check files and the configuration.
    pub warnings: Vec<String>,
}

/// What becomes of the checks once a pull request is merged. Empty where it edits no rules.
#[derive(Default)]
pub struct MergeEffects {
    /// The checks that it edits or removes, and those that need them.
    pub superseded: Vec<CheckId>,
    /// Whether it changes nothing but rules and workflows.
    pub is_only_rules: bool,
    /// The judgment checks that will block, and do not now.
    pub blocking_judgments: Vec<BlockingJudgment>,
}

/// A judgment check that starts to block after the merge, and will then need a model for its tier.
pub struct BlockingJudgment {
    pub id: CheckId,
    pub tier: Tier,
    /// Whether the pull request adds the check, and does not only make it block.
    pub is_new: bool,
}
