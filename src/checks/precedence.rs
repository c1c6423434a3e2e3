//! Decides which check applies where two have the same name.

use super::check::Check;
use crate::globs::PathSet;

/// Appends `overriding` to `checks`, and drops the earlier checks that have the same short ID.
pub(super) fn override_by_name(checks: &mut Vec<Check>, overriding: Vec<Check>) {
    checks.retain(|check| {
        !overriding
            .iter()
            .any(|other| other.namespace == check.namespace && other.heading_slug() == check.heading_slug())
    });
    checks.extend(overriding);
}

/// Where checks of one name yield to nearer ones, excludes the folder of each from those above it.
pub(super) fn yield_to_nearer(checks: &mut [Check]) {
    let yielding: Vec<_> = checks
        .iter()
        .filter(|check| check.yields_to_nearer)
        .map(|check| (check.slug.clone(), check.path_scope.root.clone()))
        .collect();
    for check in checks.iter_mut().filter(|check| check.yields_to_nearer) {
        let nearer = yielding.iter().filter(|(slug, root)| {
            *slug == check.slug && *root != check.path_scope.root && root.starts_with(&check.path_scope.root)
        });
        let outside = PathSet::new(nearer.map(|(_, root)| format!("!/{}", globset::escape(root))).collect());
        check.path_scope.limits.extend(outside.map(|paths| (String::new(), paths)));
    }
}
