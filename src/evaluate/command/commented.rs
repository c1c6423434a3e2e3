//! Holds a diagnostic under an old ignore comment against what the command said of the base.

use super::base_run;
use super::baseline::{Baseline, Hasher};
use super::checkout::Checkout;
use super::failure::Failure;
use super::located::{self, Located, Standing};
use crate::change::{Change, Workspace};
use crate::checks::Check;
use crate::evaluate::ignore;

/// The indices of the diagnostics that count, and that a comment from the base would clear.
pub(super) fn among(check: &Check, located: &[(Located<'_>, Standing)]) -> Vec<usize> {
    let is_commented = |(one, standing): &(Located<'_>, Standing)| {
        *standing == Standing::Counts
            && one.found.diagnostic.test.is_none()
            && one.in_head().is_some_and(|(text, lines)| ignore::has_old_comment(check, text, lines))
    };
    (0..located.len()).filter(|&index| is_commented(&located[index])).collect()
}

/// For each diagnostic of `failures`, whether the base lacks it. Empty where the base's result does not tell.
pub(super) fn are_new(
    baseline: &Baseline,
    failures: &[Failure],
    change: &Change<'_>,
    checkout: &Checkout<'_>,
    limit: usize,
) -> Vec<bool> {
    let merged = base_run::as_merged(change);
    let change = merged.as_ref().unwrap_or(change);
    let renames = change.renames().into_iter().map(|(old, new)| (new, old)).collect();
    let hasher = Hasher { checkout, head: checkout, renames };
    let is_telling = baseline.is_whole && baseline.failures.iter().all(|failure| failure.has_list);
    let workspace = Workspace::of(change, true).ok().flatten().filter(|_| is_telling);
    let located = workspace.and_then(|workspace| located::locate(failures, &workspace, limit).ok());
    baseline.pair(&located.unwrap_or_default(), &hasher).iter().map(Option::is_none).collect()
}
