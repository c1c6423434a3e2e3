//! Checks a diagnostic under an old ignore comment against the base: the comment cannot excuse a new problem.

use super::baseline::{self, Baseline, OutputHasher};
use super::checkout::Checkout;
use super::failure::Failure;
use super::located::{self, LocatedDiagnostic};
use crate::change::{Change, CheckoutKind, Workspace};
use crate::checks::Check;
use crate::evaluate::ignore;

/// Whether an ignore comment that the base has too would clear this diagnostic.
pub(super) fn covers(check: &Check, located: &LocatedDiagnostic<'_>) -> bool {
    !located.is_test() && located.in_head().is_some_and(|(text, lines)| ignore::has_old_comment(check, text, lines))
}

/// For each diagnostic of `failures`, whether the base lacks it. Empty where the base's result does not tell.
pub(super) fn are_new(
    baseline: &Baseline,
    failures: &[Failure],
    change: &Change<'_>,
    checkout: &Checkout<'_>,
    max_file_size: usize,
) -> Vec<bool> {
    if !baseline.ran_every_script || baseline.failures.iter().any(|failure| !failure.has_list) {
        return Vec::new();
    }
    let merged = baseline::as_merged(change);
    let change = merged.as_ref().unwrap_or(change);
    let Ok(Some(workspace)) = Workspace::of(change, CheckoutKind::Workflow) else { return Vec::new() };
    let Ok(located) = located::locate(failures, &workspace, max_file_size) else { return Vec::new() };
    let renames = change.renames().into_iter().map(|(old, new)| (new, old)).collect();
    let hasher = OutputHasher { checkout, head: checkout, renames };
    baseline.pair(&located, &hasher).iter().map(Option::is_none).collect()
}
