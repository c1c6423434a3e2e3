//! Resolves the dependencies that checks declare with `needs:`.

use super::check::Check;
use crate::domain::{CheckId, Keyword, Problem, Result};
use crate::text;

/// `wanted`, and all that those checks need, directly or not.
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

/// Sets each check's `needs`. An entry that is unknown, runs later or is part of a cycle adds to `errors`, and is left
/// out.
pub(super) fn resolve(checks: &mut [Check], errors: &mut Vec<Problem>) {
    for index in 0..checks.len() {
        let check = &checks[index];
        let mut needs = Vec::new();
        for name in &check.settings.needs {
            match resolve_name(checks, check, name) {
                Ok(ids) => needs.extend(ids),
                Err(problem) => errors.push(problem),
            }
        }
        checks[index].needs = needs;
    }
    let is_in_a_cycle = |check: &&Check| with_needs(checks, check.needs.clone()).contains(&check.id);
    let cyclic: Vec<_> = checks.iter().filter(is_in_a_cycle).map(|check| check.id.clone()).collect();
    for check in checks.iter_mut().filter(|check| cyclic.contains(&check.id)) {
        let message = format!("the `needs` of `{}` lead round in a circle", check.id);
        errors.push(check.problem(message, "remove one of them"));
        check.needs.retain(|need| !cyclic.contains(need));
    }
}

/// The IDs that `name`, an entry in the `needs:` of `check`, stands for.
fn resolve_name(checks: &[Check], check: &Check, name: &str) -> Result<Vec<CheckId>> {
    let full = if name.contains('#') { name.to_owned() } else { format!("{}#{name}", check.namespace) };
    let mut named: Vec<_> = checks.iter().filter(|other| other.has_name(&full)).collect();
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
