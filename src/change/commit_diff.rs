//! Compares two commits' trees. libgit2 would open every folder, also those that the two share.

use std::collections::BTreeMap;

use git2::{Oid, Repository};

use super::{ChangedFile, FileKind, FileVersion};
use crate::domain::Result;
use crate::files;

/// The files that differ between two commits, sorted by path. With no `base`, all of `head`.
pub(super) fn changed_files(git: &Repository, base: Option<Oid>, head: Oid) -> Result<Vec<ChangedFile>> {
    let tree_of = |commit| git.find_commit(commit).map(|commit| commit.tree_id());
    let mut pending = vec![(Vec::new(), [base.map(tree_of).transpose()?, Some(tree_of(head)?)])];
    let mut files = Vec::new();
    while let Some((folder, trees)) = pending.pop() {
        // By name and by whether it is a folder: a tree that git would not have written may hold both.
        let mut entries: BTreeMap<_, [Option<(Oid, i32)>; 2]> = BTreeMap::new();
        for (side, tree) in trees.into_iter().enumerate() {
            for entry in tree.map(|tree| git.find_tree(tree)).transpose()?.iter().flatten() {
                let key = (entry.name_bytes().to_vec(), FileKind::of_mode(entry.filemode()).is_none());
                entries.entry(key).or_default()[side] = Some((entry.id(), entry.filemode()));
            }
        }
        for ((name, is_folder), sides) in entries.into_iter().filter(|(_, [old, new])| old != new) {
            let path = [&folder[..], &name].concat();
            if is_folder {
                pending.push(([&path[..], b"/"].concat(), sides.map(|side| side.map(|(tree, _)| tree))));
            } else {
                let path = files::path_of_bytes(&path);
                let [old, new] = sides.map(|side| side.and_then(|(blob, mode)| FileVersion::stored(&path, blob, mode)));
                files.push(ChangedFile::new(old, new));
            }
        }
    }
    files.sort_by(|one, other| one.path.cmp(&other.path));
    Ok(files)
}
