//! Deals a review's work out to shards, the same way on every machine.

use std::collections::HashMap;

use super::Task;
use crate::change::Change;
use crate::checks::{Catalog, Check, Subject};
use crate::domain::{CheckId, Fingerprint, Keyword, Kind, Result, Scope, Shard, ShardMark};

/// Leaves in `tasks` this shard's checks and files. Returns the other checks, each with a shard that has it.
pub(super) fn deal<'a>(
    shard: Shard,
    tasks: &mut Vec<Task<'a>>,
    catalog: &Catalog,
    change: &Change<'_>,
) -> Vec<(&'a Check, Shard)> {
    let families = families(&catalog.checks);
    // Files are dealt, not pairs of a check and a file, so that each is parsed and shown to a model in one shard.
    let mut paths: Vec<_> = change.files.iter().chain(&change.excluded).map(|file| &file.path).collect();
    paths.sort_by_key(|path| change.files.binary_search_by(|file| file.path.cmp(path)).is_err());
    let mut owners: HashMap<_, _> =
        paths.into_iter().enumerate().map(|(position, path)| (path, shard.owner_of(position))).collect();
    // A check may know a renamed file by its old name only.
    for (old_path, file) in change.unfiltered().iter().filter_map(|file| Some((file.old_path.as_ref()?, file))) {
        let owner = owners[&file.path];
        owners.entry(old_path).or_insert(owner);
    }

    let (mut wholes, mut others) = (HashMap::new(), Vec::new());
    tasks.retain_mut(|task| {
        let (check, family) = (task.check, families.get(&task.check.id));
        let owner = if family.is_some() || !goes_by_file(task) {
            let next = shard.owner_of(wholes.len());
            *wholes.entry(family.copied().unwrap_or(&check.id)).or_insert(next)
        } else if check.settings.redact && check.kind() == Kind::Pattern {
            // Every shard has to know the secrets that it finds, to mask them.
            shard
        } else {
            let first = owners[&task.files[0].path];
            task.files.retain(|file| owners[&file.path] == shard);
            if task.files.is_empty() { first } else { shard }
        };
        others.extend((owner != shard).then_some((check, owner)));
        owner == shard
    });
    others
}

/// Whether what it finds in one file is independent of every other.
fn goes_by_file(Task { check, scope, .. }: &Task<'_>) -> bool {
    let is_about_files = matches!(check.settings.on, Subject::Added | Subject::Removed | Subject::Paths)
        && !check.is_about_the_pull_request();
    check.kind() == Kind::Judgment || (check.kind() == Kind::Pattern && is_about_files && *scope != Scope::New)
}

/// For each check that needs another or is needed, one member of all those that it is so linked with.
fn families(checks: &[Check]) -> HashMap<&CheckId, &CheckId> {
    let mut heads: HashMap<&CheckId, &CheckId> = HashMap::new();
    for (check, need) in checks.iter().flat_map(|check| check.needs.iter().map(|need| (&check.id, need))) {
        let [kept, joined] = [check, need].map(|id| *heads.entry(id).or_insert(id));
        heads.values_mut().filter(|head| **head == joined).for_each(|head| *head = kept);
    }
    heads
}

/// `tasks` are the whole review's. A label that changes between two jobs can change them, and so the deal.
pub(super) fn mark(shard: Shard, tasks: &[Task<'_>], change: &Change<'_>) -> Result<ShardMark> {
    let mut parts = vec![change.digest()?.to_string(), env!("CARGO_PKG_VERSION").into()];
    let mut sources = std::collections::HashSet::new();
    for Task { check, files, scope } in tasks {
        let how = format!("{} {} {} {}", check.id, check.tier.word(), scope.word(), files.len());
        parts.extend(std::iter::once(how).chain(sources.insert(&check.file.name).then(|| check.file.text.clone())));
    }
    Ok(ShardMark { shard, work: Fingerprint::of(&parts.iter().map(String::as_str).collect::<Vec<_>>()) })
}
