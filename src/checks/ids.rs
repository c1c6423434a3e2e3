//! Gives each check an ID that no other has.

use std::collections::{HashMap, HashSet};

use super::check::Check;
use crate::domain::{CheckId, Tier};

/// Appends `added` to `checks` and gives them IDs. A duplicate name gets a number; no earlier check is renamed.
pub(super) fn append_with_ids(checks: &mut Vec<Check>, added: Vec<Check>, warnings: &mut Vec<String>) {
    let first_new = checks.len();
    let original_ids: HashSet<_> =
        checks.iter().chain(&added).map(|check| CheckId::short(&check.namespace, &check.slug)).collect();
    let name = |check: &Check, slug: &str| (check.namespace.clone(), check.tier, slug.to_owned());
    let mut positions: HashMap<_, _> = checks.iter().map(|check| name(check, &check.slug)).zip(0_usize..).collect();
    for mut check in added {
        // The second check of a heading follows the first, under whatever name that has got.
        if let (Some((_, part)), Some(first)) = (check.slug.split_once(Check::PART), checks.last())
            && (&first.file.name, first.line) == (&check.file.name, check.line)
        {
            check.slug = format!("{}{}{part}", first.slug, Check::PART);
        }
        let same_named = |slug: &str| positions.get(&name(&check, slug)).map(|position| &checks[*position]);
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
        positions.insert(name(&check, &check.slug), checks.len());
        checks.push(check);
    }
    for Check { namespace, slug, tier, id, .. } in &mut checks[first_new..] {
        let has_twin_in =
            |other: Tier| other != *tier && positions.contains_key(&(namespace.clone(), other, slug.clone()));
        let in_two_tiers = Tier::ALL.into_iter().any(has_twin_in);
        *id = if in_two_tiers { CheckId::tiered(namespace, *tier, slug) } else { CheckId::short(namespace, slug) };
    }
}
