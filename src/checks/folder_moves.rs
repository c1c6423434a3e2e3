//! Keeps a folder's checks with the folder when it is moved.

use std::collections::BTreeMap;

use super::catalog::Catalog;
use super::check::Check;
use crate::change::{Change, Entry, FileSource, Target};
use crate::domain::Result;
use crate::text;

/// Gives each check of a moved folder both of the folder's names, so that the move neither escapes the check nor makes
/// old lines new to it.
pub(super) fn follow(catalog: &mut Catalog, change: &Change<'_>) -> Result<()> {
    let Some(base) = change.base else { return Ok(()) };
    let mut base_branch_change = None;
    let mut by_folder: BTreeMap<String, Vec<&mut Check>> = BTreeMap::new();
    for check in catalog.checks.iter_mut().filter(|check| !check.path_scope.root.is_empty()) {
        by_folder.entry(check.path_scope.root.clone()).or_default().push(check);
    }

    for (folder, checks) in by_folder {
        if let Some(destination) = change.destination_of(&folder)? {
            catalog.notices.push(move_notice(&folder, &destination, &checks));
            for check in checks {
                check.path_scope.root.clone_from(&destination);
                check.path_scope.moved_from = Some(folder.clone());
            }
        } else if matches!(FileSource::Commit(change.repo, base).get(&folder)?, Entry::Missing) {
            // The rules know the new name already: the change has moved them along, or the base branch has.
            let mut old_name = change.origin_of(&folder)?;
            let later_tip = catalog.commit.filter(|tip| *tip != base && old_name.is_none());
            if let Some(tip) = later_tip {
                let since_base = match &base_branch_change {
                    Some(known) => known,
                    None => base_branch_change.insert(Change::between(change.repo, Some(base), Target::Commit(tip))?),
                };
                old_name = since_base.origin_of(&folder)?;
            }
            for check in checks.into_iter().filter(|check| later_tip.is_some() || change.touches(&check.file.name)) {
                check.path_scope.moved_from.clone_from(&old_name);
            }
        }
    }
    Ok(())
}

/// Tells the reader that `checks` have followed their folder.
fn move_notice(folder: &str, destination: &str, checks: &[&mut Check]) -> String {
    let ids: Vec<_> = checks.iter().map(|check| check.id.as_str()).collect();
    let ids = text::list_some(&ids);
    let shown = if destination.is_empty() { "./" } else { destination };
    format!("`{folder}` has moved to `{shown}`, and so has {ids} for this review.")
}
