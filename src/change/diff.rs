//! Lists the paths that differ, without reading their contents.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use git2::{Diff, DiffOptions, Index, Oid, Repository, Tree};

use super::{ChangedFile, FileKind, FileVersion, Repo, Target, assume_unchanged, commit_diff, stored};
use crate::domain::{Problem, Result};
use crate::{files, text};

/// Every file of `target`, Tiercel's own reports included.
pub(super) fn all_files(repo: &Repo, target: Target) -> Result<Vec<FileVersion>> {
    Ok(changed_files(repo, None, target)?.into_iter().filter_map(|file| file.new).map(Arc::unwrap_or_clone).collect())
}

/// The files that differ between `base` and `target`. A rename is still a deletion and an addition.
pub(super) fn changed_files(repo: &Repo, base: Option<Oid>, target: Target) -> Result<Vec<ChangedFile>> {
    if let Some(base) = base {
        repo.fetch_trees(base)?;
    }
    match target {
        Target::Commit(head) => {
            repo.fetch_trees(head)?;
            commit_diff::changed_files(&repo.git(), base, head)
        }
        Target::Index => staged(repo, base),
        Target::WorkingTree => in_working_tree(repo, base),
    }
}

/// The files that differ between `base` and the index. A conflict is an error.
fn staged(repo: &Repo, base: Option<Oid>) -> Result<Vec<ChangedFile>> {
    let git = repo.git();
    let index = repo.access.index_file.as_deref().map_or_else(|| git.index(), |file| repo.open_index(file))?;
    let base = tree_of(&git, base)?;
    let file = |path: PathBuf| {
        if is_in_conflict(&index, &path) {
            let message = format!("`{}` has a conflict, so nothing of it is staged", path.display());
            return Err(Problem::new(message, "resolve it and run `git add`, or leave out `--staged`"));
        }
        let new = index.get_path(&path, 0).and_then(|entry| FileVersion::stored(&path, entry.id, entry.mode as i32));
        Ok(ChangedFile::new(in_tree(base.as_ref(), &path), new))
    };
    staged_paths(&git, base.as_ref(), &index)?.into_iter().map(file).collect()
}

/// The paths that differ between `base` and `index`.
fn staged_paths(git: &Repository, base: Option<&Tree<'_>>, index: &Index) -> Result<BTreeSet<PathBuf>> {
    let mut paths: BTreeSet<_> = paths_in(&git.diff_tree_to_index(base, Some(index), Some(&mut options()))?).collect();
    // libgit2 passes over a new file that is marked `assume-unchanged`.
    for entry in index.iter().filter(assume_unchanged::is_assumed_unchanged) {
        let path = files::path_of_bytes(&entry.path);
        if in_tree(base, &path).is_none_or(|old| old.blob != Some(entry.id)) {
            paths.insert(path);
        }
    }
    Ok(paths)
}

/// Whether the index has an unmerged entry for the path.
fn is_in_conflict(index: &Index, path: &Path) -> bool {
    (1..=3).any(|stage| index.get_path(path, stage).is_some())
}

/// How a path on disk stands to the index.
#[derive(Clone, Copy, PartialEq)]
enum OnDisk {
    AsInIndex,
    /// Edited, deleted, untracked or in conflict.
    Different,
}

/// What `git add -A` would stage. libgit2's own diff of a tree with the disk loses a new file that a sparse
/// checkout has left out.
fn in_working_tree(repo: &Repo, base: Option<Oid>) -> Result<Vec<ChangedFile>> {
    let assumed_unchanged = repo.assumed_unchanged()?;
    let is_sparse = repo.is_sparse();
    let mut paths = candidates(repo, base)?;
    let back_on_disk = assumed_unchanged.values().filter(|version| is_sparse && repo.is_on_disk(version));
    paths.extend(back_on_disk.map(|version| (version.raw_path.clone(), OnDisk::Different)));

    let mut sides = Vec::new();
    {
        let git = repo.git();
        let base = tree_of(&git, base)?;
        let index = git.index()?;
        for (path, state) in &paths {
            let in_index = assumed_unchanged.get(&text::escape_bytes(path.as_os_str().as_encoded_bytes()));
            let new = match in_index {
                Some(version) if !(is_sparse && repo.is_on_disk(version)) => Some(version.clone()),
                _ => on_disk(repo, &index, path, *state),
            };
            sides.push((in_tree(base.as_ref(), path), new, in_index.is_some(), *state));
        }
    }

    let mut files = Vec::new();
    for (old, new, is_assumed_unchanged, state) in sides {
        let is_same = match (&old, &new) {
            (None, None) => true,
            // libgit2 could not compare these, and only suspects them.
            (Some(old), Some(new)) if is_assumed_unchanged => is_alike(repo, old, new),
            (Some(old), Some(new)) if state == OnDisk::Different => {
                stored::needs_git(repo, &new.raw_path)? && is_alike(repo, old, new)
            }
            _ => false,
        };
        if !is_same {
            files.push(ChangedFile::new(old, new));
        }
    }
    Ok(files)
}

/// The paths that differ between the base and the index, or between the index and the disk.
fn candidates(repo: &Repo, base: Option<Oid>) -> Result<BTreeMap<PathBuf, OnDisk>> {
    let tracked = || -> Result<BTreeMap<_, _>> {
        let git = repo.git();
        let staged = staged_paths(&git, tree_of(&git, base)?.as_ref(), &git.index()?)?;
        let edited = git.diff_index_to_workdir(None, Some(&mut options()))?;
        let staged = staged.into_iter().map(|path| (path, OnDisk::AsInIndex));
        Ok(staged.chain(edited_paths(repo, &edited).map(|path| (path, OnDisk::Different))).collect())
    };
    let (tracked, untracked) = rayon::join(tracked, || repo.untracked());
    let mut paths = tracked?;
    paths.extend(untracked?.into_iter().map(|path| (path, OnDisk::Different)));
    Ok(paths)
}

/// The version of a path in the working tree. `None` if a commit would not have it.
fn on_disk(repo: &Repo, index: &Index, path: &Path, state: OnDisk) -> Option<FileVersion> {
    let entry = index.get_path(path, 0);
    // What has left the index and is ignored counts as deleted.
    if entry.is_none() && state == OnDisk::AsInIndex && !is_in_conflict(index, path) {
        return None;
    }
    let metadata = repo.root().join(path).symlink_metadata().ok()?;
    let kind = if metadata.is_file() {
        FileKind::File
    } else if metadata.is_symlink() {
        FileKind::Symlink
    } else {
        FileKind::of_mode(entry.as_ref()?.mode as i32).filter(|kind| *kind == FileKind::Submodule)?
    };
    let same_in_index = if state == OnDisk::AsInIndex { entry.map(|entry| entry.id) } else { None };
    Some(FileVersion { same_in_index, ..FileVersion::on_disk(path.into(), kind) })
}

/// Whether two versions have the same mode and, as git would store them, the same content.
fn is_alike(repo: &Repo, old: &FileVersion, new: &FileVersion) -> bool {
    let has_same_mode = old.kind == new.kind && (cfg!(windows) || old.executable == stored::is_executable(repo, new));
    has_same_mode && stored::blob_id(repo, new).ok() == old.blob
}

/// Options under which a file that becomes a symlink is one entry of a diff, not two.
fn options() -> DiffOptions {
    let mut options = DiffOptions::new();
    options.include_typechange(true);
    options
}

/// The path of each entry of a diff.
fn paths_in<'d>(diff: &'d Diff<'_>) -> impl Iterator<Item = PathBuf> + 'd {
    diff.deltas().filter_map(|delta| delta.old_file().path_bytes().map(files::path_of_bytes))
}

/// The paths that really differ, of a diff with the disk.
pub(super) fn edited_paths<'d>(repo: &'d Repo, diff: &'d Diff<'_>) -> impl Iterator<Item = PathBuf> + 'd {
    let edits = diff.deltas().filter(|delta| !repo.is_untouched_submodule(delta));
    edits.filter_map(|delta| delta.old_file().path_bytes().map(files::path_of_bytes))
}

/// The tree of a commit, if there is a commit.
fn tree_of(git: &Repository, commit: Option<Oid>) -> Result<Option<Tree<'_>>> {
    Ok(commit.map(|commit| git.find_commit(commit)?.tree()).transpose()?)
}

/// The version of a path in a tree, if it is there and is no folder.
fn in_tree(tree: Option<&Tree<'_>>, path: &Path) -> Option<FileVersion> {
    let entry = tree?.get_path(path).ok()?;
    FileVersion::stored(path, entry.id(), entry.filemode())
}
