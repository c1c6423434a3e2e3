//! Lists the paths that differ, without reading their contents.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use git2::{Diff, DiffOptions, Index, Oid, Repository, Tree};

use super::{ChangedFile, Form, Repo, Target, Version, frozen, stored};
use crate::domain::{Problem, Result};
use crate::{files, text};

pub(super) fn changed_files(repo: &Repo, base: Option<Oid>, target: Target) -> Result<Vec<ChangedFile>> {
    match target {
        Target::Commit(head) => super::trees::changed_files(&repo.git(), base, head),
        Target::Index => staged(repo, base),
        Target::WorkingTree => in_working_tree(repo, base),
    }
}

fn staged(repo: &Repo, base: Option<Oid>) -> Result<Vec<ChangedFile>> {
    let git = repo.git();
    let index = repo.access.index_file.as_deref().map_or_else(|| git.index(), Index::open)?;
    let base = tree_of(&git, base)?;
    let file = |path: PathBuf| {
        if is_in_conflict(&index, &path) {
            let message = format!("`{}` has a conflict, so nothing of it is staged", path.display());
            return Err(Problem::new(message, "resolve it and run `git add`, or leave out `--staged`"));
        }
        let new = index.get_path(&path, 0).and_then(|entry| Version::stored(&path, entry.id, entry.mode as i32));
        Ok(ChangedFile::new(in_tree(base.as_ref(), &path), new))
    };
    staged_paths(&git, base.as_ref(), &index)?.into_iter().map(file).collect()
}

fn staged_paths(git: &Repository, base: Option<&Tree<'_>>, index: &Index) -> Result<BTreeSet<PathBuf>> {
    let mut paths: BTreeSet<_> = paths_in(&git.diff_tree_to_index(base, Some(index), Some(&mut options()))?).collect();
    // libgit2 passes over a new file that is marked `assume-unchanged`.
    for entry in index.iter().filter(frozen::is_frozen) {
        let path = files::path_of_bytes(&entry.path);
        if in_tree(base, &path).is_none_or(|old| old.blob != Some(entry.id)) {
            paths.insert(path);
        }
    }
    Ok(paths)
}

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
    let (frozen, is_sparse) = (repo.frozen()?, repo.is_sparse());
    let mut paths = candidates(repo, base)?;
    let revived = frozen.values().filter(|version| is_sparse && repo.is_on_disk(version));
    paths.extend(revived.map(|version| (version.raw_path.clone(), OnDisk::Different)));

    let mut sides = Vec::new();
    {
        let git = repo.git();
        let (base, index) = (tree_of(&git, base)?, git.index()?);
        for (path, state) in &paths {
            let held = frozen.get(&text::escape_bytes(path.as_os_str().as_encoded_bytes()));
            let new = match held {
                Some(version) if !(is_sparse && repo.is_on_disk(version)) => Some(version.clone()),
                _ => on_disk(repo, &index, path, *state),
            };
            sides.push((in_tree(base.as_ref(), path), new, held.is_some(), *state));
        }
    }

    let mut files = Vec::new();
    for (old, new, is_frozen, state) in sides {
        let is_same = match (&old, &new) {
            (None, None) => true,
            // libgit2 could not compare these, and only suspects them.
            (Some(old), Some(new)) if is_frozen => is_alike(repo, old, new),
            (Some(old), Some(new)) if state == OnDisk::Different => {
                stored::needs_git(repo, &new.raw_path)? && is_alike(repo, old, new)
            }
            _ => false,
        };
        files.extend((!is_same).then(|| ChangedFile::new(old, new)));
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
        Ok(staged.chain(paths_in(&edited).map(|path| (path, OnDisk::Different))).collect())
    };
    let (tracked, untracked) = rayon::join(tracked, || repo.untracked());
    let mut paths = tracked?;
    paths.extend(untracked?.into_iter().map(|path| (path, OnDisk::Different)));
    Ok(paths)
}

fn on_disk(repo: &Repo, index: &Index, path: &Path, state: OnDisk) -> Option<Version> {
    let entry = index.get_path(path, 0);
    // What has left the index and is ignored counts as deleted.
    if entry.is_none() && state == OnDisk::AsInIndex && !is_in_conflict(index, path) {
        return None;
    }
    let metadata = repo.root().join(path).symlink_metadata().ok()?;
    let form = if metadata.is_file() {
        Form::File
    } else if metadata.is_symlink() {
        Form::Symlink
    } else {
        form_of(entry.as_ref()?.mode as i32).filter(|form| *form == Form::Submodule)?
    };
    let same_in_index = entry.filter(|_| state == OnDisk::AsInIndex).map(|entry| entry.id);
    Some(Version { same_in_index, ..Version::on_disk(path.into(), form) })
}

fn is_alike(repo: &Repo, old: &Version, new: &Version) -> bool {
    let has_same_mode = old.form == new.form && (cfg!(windows) || old.executable == new.is_executable(repo));
    has_same_mode && stored::blob_id(repo, new).ok() == old.blob
}

fn options() -> DiffOptions {
    let mut options = DiffOptions::new();
    options.include_typechange(true);
    options
}

fn paths_in<'d>(diff: &'d Diff<'_>) -> impl Iterator<Item = PathBuf> + 'd {
    diff.deltas().filter_map(|delta| delta.old_file().path_bytes().map(files::path_of_bytes))
}

fn tree_of(git: &Repository, commit: Option<Oid>) -> Result<Option<Tree<'_>>> {
    Ok(commit.map(|commit| git.find_commit(commit)?.tree()).transpose()?)
}

fn in_tree(tree: Option<&Tree<'_>>, path: &Path) -> Option<Version> {
    let entry = tree?.get_path(path).ok()?;
    Version::stored(path, entry.id(), entry.filemode())
}

pub(super) fn form_of(mode: i32) -> Option<Form> {
    match mode & 0o170_000 {
        0o100_000 => Some(Form::File),
        0o120_000 => Some(Form::Symlink),
        0o160_000 => Some(Form::Submodule),
        _ => None,
    }
}
