//! Gives checks their IDs, and resolves the IDs that `needs` names.

use std::collections::HashSet;

use super::Check;
use crate::domain::{CheckId, Keyword, Problem, Result};
use crate::globs::PathSet;
use crate::text;

/// Appends `newcomers` to `checks` under IDs of their own. No earlier check is renamed.
pub(super) fn enrol(checks: &mut Vec<Check>, newcomers: Vec<Check>, warnings: &mut Vec<String>) {
    let first_new = checks.len();
    let written: HashSet<_> =
        checks.iter().chain(&newcomers).map(|check| CheckId::short(&check.namespace, &check.slug)).collect();
    for mut check in newcomers {
        // The second check of a heading follows the first, under whatever name that has got.
        if let (Some((_, part)), Some(first)) = (check.slug.split_once(Check::PART), checks.last())
            && (&first.file.name, first.line) == (&check.file.name, check.line)
        {
            check.slug = format!("{}{}{part}", first.slug, Check::PART);
        }
        let twin = |slug: &str| {
            checks
                .iter()
                .find(|other| (&*other.namespace, other.tier, &*other.slug) == (&check.namespace, check.tier, slug))
        };
        if let Some(first) = twin(&check.slug) {
            let is_free =
                |slug: &String| twin(slug).is_none() && !written.contains(&CheckId::short(&check.namespace, slug));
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

/// Adds a level's checks, in place of the earlier ones that have the same short ID.
pub(super) fn replace(checks: &mut Vec<Check>, level: Vec<Check>) {
    checks.retain(|check| {
        !level.iter().any(|other| other.namespace == check.namespace && other.heading_slug() == check.heading_slug())
    });
    checks.extend(level);
}

/// Takes the folder of each nearer check of the same name out of those that yield to it.
pub(super) fn yield_to_nearer(checks: &mut [Check]) {
    let yielding: Vec<_> = checks
        .iter()
        .filter(|check| check.yields_to_nearer)
        .map(|check| (check.slug.clone(), check.territory.root.clone()))
        .collect();
    for check in checks.iter_mut().filter(|check| check.yields_to_nearer) {
        let nearer = yielding.iter().filter(|(slug, root)| {
            *slug == check.slug && *root != check.territory.root && root.starts_with(&check.territory.root)
        });
        let outside = PathSet::new(nearer.map(|(_, root)| format!("!/{}", globset::escape(root))).collect());
        check.territory.limits.extend(outside.map(|paths| (String::new(), paths)));
    }
}

/// `wanted`, and all that those checks need.
pub fn with_needs(checks: &[Check], mut wanted: Vec<CheckId>) -> Vec<CheckId> {
    let mut next = 0;
    while let Some(id) = wanted.get(next) {
        let needs = checks.iter().filter(|check| check.id == *id).flat_map(|check| &check.needs);
        let new: Vec<_> = needs.filter(|need| !wanted.contains(need)).cloned().collect();
        wanted.extend(new);
        next += 1;
    }
    wanted
}

/// Each need that is unknown, runs later or leads round in a circle adds to `faults`, and is left out.
pub(super) fn resolve_needs(checks: &mut [Check], faults: &mut Vec<Problem>) {
    for index in 0..checks.len() {
        let check = &checks[index];
        let mut needs = Vec::new();
        for name in &check.settings.needs {
            match needed(checks, check, name) {
                Ok(ids) => needs.extend(ids),
                Err(problem) => faults.push(problem),
            }
        }
        checks[index].needs = needs;
    }
    let is_in_a_circle = |check: &&Check| with_needs(checks, check.needs.clone()).contains(&check.id);
    let circling: Vec<_> = checks.iter().filter(is_in_a_circle).map(|check| check.id.clone()).collect();
    for check in checks.iter_mut().filter(|check| circling.contains(&check.id)) {
        let message = format!("the `needs` of `{}` lead round in a circle", check.id);
        faults.push(check.problem(message, "remove one of them"));
        check.needs.retain(|need| !circling.contains(need));
    }
}

fn needed(checks: &[Check], check: &Check, name: &str) -> Result<Vec<CheckId>> {
    let full = if name.contains('#') { name.to_owned() } else { format!("{}#{name}", check.namespace) };
    let mut named: Vec<_> = checks.iter().filter(|other| other.answers_to(&full)).collect();
    // A pull request's own checks must not be able to hold up the base's, unless they supply what the base lacks.
    if !check.proposed && named.iter().any(|other| !other.proposed) {
        named.retain(|other| !other.proposed);
    }
    let Some(first) = named.first() else {
        let otherwise = "change this `needs:` to an ID that `tiercel list` shows, remove it, or bring that check back";
        let help = text::suggest(&full, checks.iter().map(|other| other.id.as_str()), otherwise);
        return Err(check.problem(format!("`{}` needs `{name}`, which is no check", check.id), help));
    };
    let earlier: Vec<_> = named.iter().filter(|other| other.tier <= check.tier).map(|other| other.id.clone()).collect();
    if earlier.is_empty() {
        let message = format!("`{}` needs `{name}`, which runs later, in the {} tier", check.id, first.tier.word());
        return Err(check.problem(message, "move one of them to the other's tier"));
    }
    Ok(earlier)
}
