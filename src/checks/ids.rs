//! Gives each check an ID that no other has.

use std::collections::HashSet;

use super::check::Check;
use crate::domain::CheckId;

/// Appends `added` to `checks` and gives them IDs. A duplicate name gets a number; no earlier check is renamed.
pub(super) fn append_with_ids(checks: &mut Vec<Check>, added: Vec<Check>, warnings: &mut Vec<String>) {
    let first_new = checks.len();
    let original_ids: HashSet<_> =
        checks.iter().chain(&added).map(|check| CheckId::short(&check.namespace, &check.slug)).collect();
    for mut check in added {
        // The second check of a heading follows the first, under whatever name that has got.
        if let (Some((_, part)), Some(first)) = (check.slug.split_once(Check::PART), checks.last())
            && (&first.file.name, first.line) == (&check.file.name, check.line)
        {
            check.slug = format!("{}{}{part}", first.slug, Check::PART);
        }
        let same_named = |slug: &str| {
            checks
                .iter()
                .find(|other| (&*other.namespace, other.tier, &*other.slug) == (&check.namespace, check.tier, slug))
        };
        if let Some(first) = same_named(&check.slug) {
            let is_free = |slug: &String| {
                same_named(slug).is_none() && !original_ids.contains(&CheckId::short(&check.namespace, slug))
            };
            let slug = (2..).map(|number| format!("{}-{number}", check.slug)).find(is_free).unwrap_or_default();
            warnings.push(format!(
                "{}: `{}` is also at {}, so this one runs as `{slug}`; rename one of them",
                check.source(),
                check.slug,
                first.source()
            ));
            check.slug = slug;
        }
        checks.push(check);
    }
    for index in first_new..checks.len() {
        let Check { namespace, slug, tier, .. } = &checks[index];
        let in_two_tiers =
            checks.iter().any(|other| other.namespace == *namespace && other.slug == *slug && other.tier != *tier);
        checks[index].id =
            if in_two_tiers { CheckId::tiered(namespace, *tier, slug) } else { CheckId::short(namespace, slug) };
    }
}
