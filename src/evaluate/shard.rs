//! Divides a review's work among shards, the same way on every machine.

use std::collections::{HashMap, HashSet};

use super::Task;
use crate::change::Change;
use crate::checks::{Catalog, Check, Subject};
use crate::domain::{CheckId, Fingerprint, Keyword, Kind, Result, Scope, Shard, ShardMark};

/// Leaves in `tasks` this shard's checks and files. Returns the other checks, each with a shard that has it.
pub(super) fn keep_own<'a>(
    shard: Shard,
    tasks: &mut Vec<Task<'a>>,
    catalog: &Catalog,
    change: &Change<'_>,
) -> Vec<(&'a Check, Shard)> {
    let linked = linked_checks(&catalog.checks);
    let file_owners = file_owners(shard, change);
    // The shard of each check, or set of linked checks, that is not divided by file.
    let mut check_owners = HashMap::new();
    let mut others = Vec::new();
    tasks.retain_mut(|task| {
        let check = task.check;
        let representative = linked.get(&check.id).copied();
        let owner = if representative.is_some() || !is_divisible_by_file(task) {
            let next = shard.owner_of(check_owners.len());
            *check_owners.entry(representative.unwrap_or(&check.id)).or_insert(next)
        } else if check.settings.redact && check.kind() == Kind::Pattern {
            // Every shard has to know the secrets that it finds, to mask them.
            shard
        } else {
            let first = file_owners[&task.files[0].path];
            task.files.retain(|file| file_owners[&file.path] == shard);
            if task.files.is_empty() { first } else { shard }
        };
        if owner != shard {
            others.push((check, owner));
        }
        owner == shard
    });
    others
}

/// The shard of each changed file. Files are assigned, not pairs of a check and a file, so that each is parsed and
/// shown to a model in one shard.
fn file_owners<'c>(shard: Shard, change: &'c Change<'_>) -> HashMap<&'c String, Shard> {
    let mut paths: Vec<_> = change.files.iter().chain(&change.excluded).map(|file| &file.path).collect();
    paths.sort_by_key(|path| change.files.binary_search_by(|file| file.path.cmp(path)).is_err());
    let mut owners: HashMap<_, _> =
        paths.into_iter().enumerate().map(|(position, path)| (path, shard.owner_of(position))).collect();
    // A check may know a renamed file by its old name only.
    for file in change.unfiltered() {
        if let Some(old_path) = &file.old_path {
            let owner = owners[&file.path];
            owners.entry(old_path).or_insert(owner);
        }
    }
    owners
}

/// Whether what a check finds in one file is independent of every other.
fn is_divisible_by_file(Task { check, scope, .. }: &Task<'_>) -> bool {
    let is_about_files = matches!(check.settings.on, Subject::Added | Subject::Removed | Subject::Paths)
        && !check.is_about_the_pull_request();
    check.kind() == Kind::Judgment || (check.kind() == Kind::Pattern && is_about_files && *scope != Scope::New)
}

/// Maps each check that needs another, or is needed, to one representative of all that it is so linked with.
fn linked_checks(checks: &[Check]) -> HashMap<&CheckId, &CheckId> {
    let mut representatives: HashMap<&CheckId, &CheckId> = HashMap::new();
    for (check, need) in checks.iter().flat_map(|check| check.needs.iter().map(|need| (&check.id, need))) {
        let [kept, joined] = [check, need].map(|id| *representatives.entry(id).or_insert(id));
        for representative in representatives.values_mut() {
            if *representative == joined {
                *representative = kept;
            }
        }
    }
    representatives
}

/// Fingerprints the whole review's `tasks`, so that shards can be checked to have divided the same work. A label that
/// changes between two jobs can change it.
pub(super) fn mark(shard: Shard, tasks: &[Task<'_>], change: &Change<'_>) -> Result<ShardMark> {
    let mut parts = vec![change.digest()?.to_string(), env!("CARGO_PKG_VERSION").into()];
    let mut sources = HashSet::new();
    for Task { check, files, scope, .. } in tasks {
        parts.push(format!("{} {} {} {}", check.id, check.tier.word(), scope.word(), files.len()));
        if sources.insert(&check.file.name) {
            parts.push(check.file.text.clone());
        }
    }
    Ok(ShardMark { shard, work: Fingerprint::of(&parts.iter().map(String::as_str).collect::<Vec<_>>()) })
}
