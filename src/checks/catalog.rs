//! The checks and settings that judge a change.

use super::check::{Check, DisabledReason};
use super::config::Policy;
use super::pattern::Expression;
use crate::change::{Change, Oid};
use crate::domain::{CheckId, Keyword, Shard, Tag, Tier};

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

impl Catalog {
    /// A hash of what a check looks for, and where.
    pub fn definition_of(&self, check: &Check) -> Tag {
        let globs = [&check.settings.paths, &check.namespace_paths].into_iter().chain(&self.policy.exclude);
        let globs: Vec<_> = globs.map(|globs| globs.written().join("\n")).collect();
        let scope = check.settings.scope.unwrap_or(self.policy.scope);
        Tag::of(&[check.text.trim(), &globs.join("\0"), scope.word()])
    }

    /// A catalog of all these checks, from the working tree, with nothing to report.
    pub(super) fn of(checks: Vec<Check>, policy: Policy, secret_patterns: Vec<Expression>) -> Self {
        Self {
            checks,
            policy,
            commit: None,
            secret_patterns,
            is_selective: false,
            groups: Vec::new(),
            shard: None,
            has_criteria: false,
            merge_effects: MergeEffects::default(),
            notices: Vec::new(),
            warnings: Vec::new(),
        }
    }

    /// Turns these checks on, and all others off.
    pub fn select_only(&mut self, ids: &[&CheckId]) {
        for check in &mut self.checks {
            check.off = (!ids.contains(&&check.id)).then_some(DisabledReason::NotSelected);
        }
    }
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
    /// The pattern checks that it adds or edits, as they will be, if there are any.
    pub revised: Option<Box<Catalog>>,
}

/// A judgment check that starts to block after the merge, and will then need a model for its tier.
pub struct BlockingJudgment {
    pub id: CheckId,
    pub tier: Tier,
    /// Whether the pull request adds the check, and does not only make it block.
    pub is_new: bool,
}

/// Leaves out of a change what checks do not see: excluded paths, and Tiercel's own reports.
pub fn apply_exclusions<'a>(mut change: Change<'a>, catalog: &Catalog) -> Change<'a> {
    // Tiercel masks every secret that it reports, so a report that holds one is somebody else's text.
    change.review_reports_if(|text| catalog.secret_patterns.iter().any(|shape| shape.regex.is_match(text)));
    if let Some(excluded) = &catalog.policy.exclude {
        change.exclude(excluded);
    }
    change
}
