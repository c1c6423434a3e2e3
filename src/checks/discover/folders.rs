//! Decides which folders are searched for rules.

use std::collections::BTreeSet;

use crate::change::{Change, Oid, Repo};
use crate::checks::config::{PROJECT_FILES, Policy};
use crate::checks::foreign;
use crate::domain::{REVIEWS_FOLDER, Result};
use crate::repo_path::RepoPath;

/// Beside `foreign::TOP_NAMES`, the names under which rules are kept.
const RULE_NAMES: [&str; 6] =
    [".claude", ".continue", ".coderabbit.yaml", ".coderabbit.yml", "copilot-instructions.md", "instructions"];

/// The set of folders that holds only the root.
pub(in crate::checks) fn root_folder_only() -> BTreeSet<String> {
    BTreeSet::from([String::new()])
}

/// The folders whose rules can apply to a change: those above its files, the root, and `more`.
pub(in crate::checks) fn folders_above(
    change: &Change<'_>,
    policy: &Policy,
    more: impl IntoIterator<Item = String>,
) -> BTreeSet<String> {
    let paths = change.files.iter().flat_map(|file| file.names());
    let paths = paths.filter(|path| !policy.excludes(path));

    let may_have_rules = |folder: &String| !folder.split('/').any(|name| matches!(name, "node_modules" | ".claude"));
    let above = paths.flat_map(|path| RepoPath::new(path).ancestors().skip(1)).map(|(folder, _)| folder.to_owned());
    above.filter(may_have_rules).chain(more).chain([String::new()]).collect()
}

/// The folders of a commit that may have rules of their own, found in one walk.
pub(in crate::checks) fn folders_with_rules(repo: &Repo, commit: Oid, policy: &Policy) -> Result<BTreeSet<String>> {
    let mut folders = BTreeSet::new();
    repo.walk(commit, |path, is_folder| {
        let bare = path.trim_end_matches('/');
        let (folder, name) = bare.split_at(bare.rfind('/').map_or(0, |slash| slash + 1));
        let is_excluded = || policy.excludes(&format!("{folder}file"));
        if (name == ".claude" || foreign::TOP_NAMES.contains(&name)) && !is_excluded() {
            folders.insert(folder.to_owned());
        }
        !is_folder || !matches!(name, "node_modules" | ".claude")
    })?;
    Ok(folders)
}

/// Whether the file at `path` may hold rules or configuration, judging by the path alone.
pub fn may_hold_rules(path: &str) -> bool {
    let is_rules = |name: &str| RULE_NAMES.contains(&name) || foreign::TOP_NAMES.contains(&name);
    PROJECT_FILES.contains(&path) || (path.split('/').any(is_rules) && !path.starts_with(REVIEWS_FOLDER))
}
