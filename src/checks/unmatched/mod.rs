//! Warns of a check whose paths match no file. It can never fail, which is most likely a mistake.

mod repo_files;
mod typos;

use super::catalog::Catalog;
use super::check::Check;
use super::check_file::Origin;
use crate::change::Change;
use crate::domain::Result;
use repo_files::RepoFiles;

/// Adds a warning for each of the team's checks that matches no file, and for each glob that looks mistyped.
pub(super) fn warn(catalog: &mut Catalog, change: &Change<'_>) -> Result<()> {
    let files = RepoFiles::after(change);
    // On a pull request, the change may have updated the paths that are read from its base.
    let is_updated = |check: &Check| {
        catalog.commit.is_some() && files.moved_out_of(check).is_some() && change.touches(&check.file.name)
    };
    // A rule against adding a file is met for as long as there is none.
    let expects_no_files = |check: &Check| check.settings.max_files == Some(0);
    let should_match = |check: &&Check| {
        check.origin == Origin::Team && check.off.is_none() && !expects_no_files(check) && !is_updated(check)
    };
    let checks: Vec<_> = catalog.checks.iter().filter(should_match).collect();

    let mut empty = empty_checks(&checks, &files)?;
    let others = checks.iter().copied().filter(|check| !empty.iter().any(|empty| empty.id == check.id));
    let mut warnings = typos::warnings(others, &files)?;
    empty.dedup_by(|one, other| one.file.name == other.file.name && one.rooted_paths() == other.rooted_paths());
    warnings.extend(empty.iter().map(|check| empty_check_warning(check, &files)));
    catalog.warnings.append(&mut warnings);
    Ok(())
}

/// Those of `checks` whose paths match no file.
fn empty_checks<'c>(checks: &[&'c Check], files: &RepoFiles<'_>) -> Result<Vec<&'c Check>> {
    let is_narrowed = |check: &&Check| !(check.rooted_paths().is_empty() && check.namespace_paths.written().is_empty());
    let mut empty: Vec<_> = checks.iter().copied().filter(is_narrowed).collect();
    if !empty.is_empty() {
        files.walk(|path, is_folder| {
            empty.retain(|check| is_folder || !check.covers(path));
            if is_folder { empty.iter().any(|check| check.may_cover_under(path)) } else { !empty.is_empty() }
        })?;
    }
    Ok(empty)
}

/// The warning for a check that matches no file. It names a file that has moved away, if there is one.
fn empty_check_warning(check: &Check, files: &RepoFiles<'_>) -> String {
    let globs = [check.rooted_paths(), check.namespace_paths.written().to_vec()].concat().join(", ");
    let moved = files.moved_out_of(check).map(|file| format!(", since `{}` is now `{}`", file.base_path(), file.path));
    format!(
        "{}: the paths of `{}` ({globs}) match no file in the repository{}; mend them, or it never runs",
        check.source(),
        check.id,
        moved.unwrap_or_default()
    )
}
