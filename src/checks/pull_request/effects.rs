//! Works out what becomes of the checks once a pull request is merged.

use super::loaded::LoadedRules;
use crate::change::Change;
use crate::checks::catalog::{BlockingJudgment, MergeEffects};
use crate::checks::config::PROJECT_FILES;
use crate::checks::{Catalog, Check, Policy, with_needs};
use crate::domain::{CheckId, Kind};

/// The most of the checks that a pull request adds or edits which are replayed.
const MAX_REVISED: usize = 20;

/// Compares the rules `before` and `after` the merge of `change`.
pub(super) fn compare(before: &LoadedRules, after: &LoadedRules, change: &Change<'_>) -> MergeEffects {
    let is_rules_or_workflow = |path: &String| {
        let defines_a_check = |rules: &LoadedRules| rules.checks.iter().any(|check| check.file.name == *path);
        defines_a_check(before)
            || defines_a_check(after)
            || PROJECT_FILES.contains(&path.as_str())
            || path.starts_with(".github/workflows/")
            || (path.ends_with(".md") && path.split('/').any(|name| name == ".claude"))
    };
    MergeEffects {
        superseded: superseded(before, after),
        is_only_rules: change.files.iter().flat_map(|file| file.names()).all(is_rules_or_workflow),
        blocking_judgments: newly_blocking_judgments(before, after),
        revised: None,
    }
}

/// The judgment checks that block after the merge, and did not before.
fn newly_blocking_judgments(before: &LoadedRules, after: &LoadedRules) -> Vec<BlockingJudgment> {
    let is_blocking_judgment =
        |rules: &LoadedRules, check: &Check| rules.blocks(check) && check.kind() == Kind::Judgment;
    let mut judgments = Vec::new();
    for check in after.checks.iter().filter(|check| is_blocking_judgment(after, check)) {
        let earlier = before.check(&check.id);
        if !earlier.is_some_and(|earlier| is_blocking_judgment(before, earlier)) {
            judgments.push(BlockingJudgment { id: check.id.clone(), tier: check.tier, is_new: earlier.is_none() });
        }
    }
    judgments
}

/// The checks that the merge changes or removes, and those that need one of them.
fn superseded(before: &LoadedRules, after: &LoadedRules) -> Vec<CheckId> {
    let replaced: Vec<_> =
        before.checks.iter().filter(|old| !is_in_both(old, before, after)).map(|old| &old.id).collect();
    let needs_one =
        |check: &&Check| with_needs(&before.checks, vec![check.id.clone()]).iter().any(|need| replaced.contains(&need));
    before.checks.iter().filter(needs_one).map(|check| check.id.clone()).collect()
}

/// A catalog of the pattern checks that the merge adds or edits, each by itself. The limits stay those `in_force`.
pub(super) fn revised(
    before: &LoadedRules,
    mut after: LoadedRules,
    policy: &Policy,
    in_force: &Catalog,
) -> Option<Box<Catalog>> {
    let is_revised =
        |check: &&Check| check.off.is_none() && check.kind() == Kind::Pattern && !is_in_both(check, &after, before);
    let ids: Vec<_> = after.checks.iter().filter(is_revised).take(MAX_REVISED).map(|check| check.id.clone()).collect();
    after.checks.retain(|check| ids.contains(&check.id));
    after.checks.iter_mut().for_each(|check| check.needs.clear());
    let policy = Policy { limits: in_force.policy.limits, ..policy.clone() };
    (!ids.is_empty()).then(|| Box::new(Catalog::of(after.checks, policy, in_force.secret_patterns.clone())))
}

/// Whether one of `own` rules is just the same among the `others`.
fn is_in_both(check: &Check, own: &LoadedRules, others: &LoadedRules) -> bool {
    others.check(&check.id).is_some_and(|other| {
        others.blocks(other) == own.blocks(check)
            && (&other.text, &other.settings, &other.namespace_paths)
                == (&check.text, &check.settings, &check.namespace_paths)
    })
}
