//! Lists the paths that differ, without reading their contents.

use git2::{Delta, DiffFile, DiffOptions, FileMode, Index, IndexEntryExtendedFlag, Oid};

use super::{ChangedFile, Form, Repo, Target, Version};
use crate::domain::{Problem, Result};

pub(super) fn changed_files(repo: &Repo, base: Option<Oid>, target: Target) -> Result<Vec<ChangedFile>> {
    let git = repo.git();
    if let Target::Commit(head) = target {
        return super::trees::changed_files(&git, base, head);
    }
    let tree_of = |commit| git.find_commit(commit)?.tree();
    let base = base.map(tree_of).transpose()?;
    let mut options = DiffOptions::new();
    options.include_typechange(true);
    let index = || match &repo.access.index_file {
        Some(file) if target == Target::Index => Index::open(file),
        _ => git.index(),
    };
    let (diff, index) = if target == Target::Index {
        (git.diff_tree_to_index(base.as_ref(), Some(&index()?), Some(&mut options))?, None)
    } else {
        options.include_untracked(true).recurse_untracked_dirs(true).include_unreadable(true);
        (git.diff_tree_to_workdir_with_index(base.as_ref(), Some(&mut options))?, Some(index()?))
    };

    let mut files = Vec::new();
    for delta in diff.deltas() {
        let Some(path) = delta.new_file().path() else { continue };
        // For a conflict or a file that left the index, the delta's old side is not the base's.
        let in_base = base.as_ref().and_then(|tree| tree.get_path(path).ok());
        let old = in_base.and_then(|entry| Version::stored(path, entry.id(), entry.filemode()));
        let new = match &index {
            Some(index) => in_working_tree(repo, index, &delta.new_file()),
            None if delta.status() == Delta::Conflicted => {
                let message = format!("`{}` has a conflict, so nothing of it is staged", path.display());
                return Err(Problem::new(message, "resolve it and run `git add`, or leave out `--staged`"));
            }
            None => stored(&delta.new_file()),
        };
        let same_blob = old.as_ref().zip(new.as_ref()).is_some_and(|(old, new)| old.blob == new.blob);
        if (old.is_some() || new.is_some()) && !(same_blob && index.is_some()) {
            files.push(ChangedFile::new(old, new));
        }
    }
    files.dedup_by(|later, earlier| later.path == earlier.path);
    Ok(files)
}

fn stored(file: &DiffFile<'_>) -> Option<Version> {
    let mode = i32::from(Some(file.mode()).filter(|mode| *mode != FileMode::Unreadable)?);
    Version::stored(file.path()?, file.id(), mode)
}

fn in_working_tree(repo: &Repo, index: &Index, file: &DiffFile<'_>) -> Option<Version> {
    let path = file.path()?;
    let version = |form| Some(Version::on_disk(path.into(), form));
    match repo.root().join(path).symlink_metadata() {
        Ok(metadata) if metadata.is_file() => version(Form::File),
        Ok(metadata) if metadata.is_symlink() => version(Form::Symlink),
        Ok(_) if file.mode() == FileMode::Commit => version(Form::Submodule),
        Ok(_) => None,
        Err(_) => {
            // A sparse checkout leaves files out of the working tree without deleting them.
            let entry = index.get_path(path, 0)?;
            let left_out = IndexEntryExtendedFlag::from_bits_truncate(entry.flags_extended).is_skip_worktree();
            Version::stored(path, entry.id, entry.mode as i32).filter(|_| left_out)
        }
    }
}

pub(super) fn form_of(mode: i32) -> Option<Form> {
    match mode & 0o170_000 {
        0o100_000 => Some(Form::File),
        0o120_000 => Some(Form::Symlink),
        0o160_000 => Some(Form::Submodule),
        _ => None,
    }
}
