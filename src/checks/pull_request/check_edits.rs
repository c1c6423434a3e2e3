//! Tells the checks that a pull request adds from those that it edits or removes.

use super::merge::MergePreview;
use crate::checks::{Check, parse};

/// What a pull request does to the checks.
pub(super) struct CheckEdits {
    /// The checks that it adds.
    pub proposed: Vec<Check>,
    /// The files in which it changes or removes others.
    pub edited_files: Vec<String>,
}

/// Compares the edited check files with the `established` checks of the base branch.
pub(super) fn compare(merge: &MergePreview, established: &[Check]) -> CheckEdits {
    let edited_files = merge.merged.files.iter().filter(|(name, _)| merge.is_edited(name));
    let mut after: Vec<_> = edited_files
        .filter_map(|(_, file)| file.as_ref().ok())
        .flat_map(|file| parse::parse_leniently(file, &mut Vec::new(), &mut Vec::new()))
        .collect();
    let mut before: Vec<_> = established.iter().filter(|check| merge.is_edited(&check.file.name)).collect();
    let same_name = |one: &Check, other: &Check| {
        (&one.namespace, one.tier, &one.slug) == (&other.namespace, other.tier, &other.slug)
    };
    let identical =
        |one: &Check, other: &Check| same_name(one, other) && one.text == other.text && one.settings == other.settings;

    before.retain(|old| !remove_first(&mut after, |new| identical(old, new)));
    let mut edited = Vec::new();
    for old in before {
        // The new wording of an edited check waits for the merge.
        remove_first(&mut after, |new| same_name(old, new));
        if !edited.contains(&old.file.name) {
            edited.push(old.file.name.clone());
        }
    }
    after.retain(|new| !established.iter().any(|established| identical(established, new)));
    for check in &mut after {
        check.proposed = true;
    }
    CheckEdits { proposed: after, edited_files: edited }
}

/// Removes the first of `checks` that `matches`, and says whether there was one.
fn remove_first(checks: &mut Vec<Check>, matches: impl Fn(&Check) -> bool) -> bool {
    checks.iter().position(matches).map(|index| checks.remove(index)).is_some()
}
