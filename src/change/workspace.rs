//! The files on disk that commands read, and how they relate to the reviewed head.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use super::reading::{self, SideContent};
use super::text_change::{Hunk, hunks, unix_endings};
use super::{
    Change, ChangedFile, Content, Entry, FileKind, FileSource, FileVersion, Oid, Target, TextChange, diff, stored,
};
use crate::domain::Result;
use crate::files;
use crate::text::{self, Lines};

/// The checkout in which a change's commands run.
pub struct Workspace<'a> {
    change: &'a Change<'a>,
    /// Names in the head to names on disk, for files that the base has renamed meanwhile.
    moved: HashMap<String, String>,
    /// Files that have edits on disk which the review does not cover.
    unreviewed_edits: HashSet<String>,
    /// Files whose edits on disk `skip-worktree` or `assume-unchanged` hides from git.
    hidden_edits: BTreeSet<String>,
    /// The checked-out commit, where that merges the head.
    merge: Option<Oid>,
}

/// Whose checkout the commands run in.
#[derive(Clone, Copy, PartialEq)]
pub enum CheckoutKind {
    /// A person's, which may hold edits that are not under review.
    Local,
    /// A workflow's, which may be a merge of the head.
    Workflow,
}

/// A file that a command's output names.
pub struct CommandFile {
    /// The file in the reviewed head, if it is there and is text.
    pub in_head: Option<Arc<TextChange>>,
    /// From the repository root, as it is named on disk.
    pub path: String,
    pub lines_on_disk: u32,
    /// Its text in the checked-out merge, where the base has edited it since the head left it.
    pub in_merge: Option<Lines>,
    /// What turns the file on disk into the head's.
    to_head: Vec<Hunk>,
}

impl<'a> Workspace<'a> {
    /// The workspace of a change. `None` where the head is not checked out.
    pub fn of(change: &'a Change<'a>, kind: CheckoutKind) -> Result<Option<Self>> {
        let repo = change.repo;
        let in_workflow = kind == CheckoutKind::Workflow;
        let hidden_edits = if in_workflow { BTreeSet::new() } else { repo.hidden_edits()? };
        let mut workspace =
            Self { change, moved: HashMap::new(), unreviewed_edits: HashSet::new(), hidden_edits, merge: None };
        match (change.target, repo.head()) {
            (Target::WorkingTree, _) => return Ok(Some(workspace)),
            (Target::Index, _) => {}
            (Target::Commit(head), Some(checked_out)) if head == checked_out => {}
            (Target::Commit(head), Some(checked_out)) if in_workflow && repo.parents(checked_out)?.contains(&head) => {
                workspace.moved = Change::between(repo, Some(head), Target::Commit(checked_out))?.renames();
                workspace.merge = Some(checked_out);
            }
            (Target::Commit(_), _) => return Ok(None),
        }
        // In a workflow, what earlier steps did to the checkout is the team's own doing.
        if !in_workflow {
            let git = repo.git();
            let edits = match (change.target, &repo.access.index_file) {
                (Target::Index, Some(file)) => git.diff_index_to_workdir(Some(&repo.open_index(file)?), None),
                (Target::Index, None) | (Target::WorkingTree, _) => git.diff_index_to_workdir(None, None),
                (Target::Commit(head), _) => {
                    git.diff_tree_to_workdir_with_index(Some(&git.find_commit(head)?.tree()?), None)
                }
            }?;
            workspace.unreviewed_edits = diff::edited_paths(repo, &edits)
                .map(|path| text::escape_bytes(path.as_os_str().as_encoded_bytes()))
                .collect();
        }
        Ok(Some(workspace))
    }

    /// The top folder of the checkout.
    pub fn root(&self) -> &Path {
        self.change.repo.root()
    }

    /// Why a command would not read the version of a file that is under review, and what to do.
    pub fn mismatch(&self, file: &ChangedFile) -> Option<String> {
        let path = &file.path;
        let remedy = if self.hidden_edits.contains(path) {
            format!(
                "run `git update-index --no-skip-worktree {path}` or the same with `--no-assume-unchanged`, then stash them"
            )
        } else if self.differs_on_disk(file) {
            "set them aside with `git stash --keep-index`".into()
        } else {
            return None;
        };
        Some(format!("`{path}` has edits on disk that are not under review; {remedy}."))
    }

    /// Whether the file on disk is not the version under review.
    fn differs_on_disk(&self, file: &ChangedFile) -> bool {
        // libgit2 runs no filter, so it takes a filtered file that was only touched for an edited one.
        let is_as_reviewed = |version: &FileVersion| {
            let repo = self.change.repo;
            let on_disk = FileVersion::on_disk(version.raw_path.clone(), version.kind);
            stored::needs_git(repo, &version.raw_path).unwrap_or(false)
                && stored::blob_id(repo, &on_disk).is_ok_and(|id| Some(id) == version.blob)
        };
        self.unreviewed_edits.contains(&file.path) && !file.new.as_deref().is_some_and(is_as_reviewed)
    }

    /// Whether a sparse checkout keeps a changed file off the disk.
    pub fn lacks(&self, file: &ChangedFile) -> Result<bool> {
        Ok(file.new.is_some()
            && self.change.repo.is_sparsely_absent(self.moved.get(&file.path).unwrap_or(&file.path))?)
    }

    /// The name under which a changed file is on disk, if it is there as a regular file.
    pub fn name_on_disk(&self, file: &ChangedFile) -> Option<PathBuf> {
        let own_name = &file.new.as_ref()?.raw_path;
        let name = self.moved.get(&file.path).map_or_else(|| own_name.clone(), PathBuf::from);
        self.root().join(&name).symlink_metadata().is_ok_and(|metadata| metadata.is_file()).then_some(name)
    }

    /// The head's name for a file on disk, which differs where a checked-out merge has renamed it.
    pub fn path_in_head<'p>(&'p self, on_disk: &'p str) -> &'p str {
        self.moved.iter().find(|(_, moved_to)| *moved_to == on_disk).map_or(on_disk, |(in_head, _)| in_head)
    }

    /// Looks up a path as a tool printed it. Only the repository's own files are found.
    pub fn find(&self, printed: &str, limit: usize) -> Result<Option<CommandFile>> {
        let Some(relative) = self.relative(printed) else { return Ok(None) };
        let repo = self.change.repo;
        let version = FileVersion::on_disk(relative, FileKind::File);
        let path = version.path();
        let head_path = self.path_in_head(&path);
        let changed = self.change.file(head_path);
        if changed.is_none() && repo.git().is_path_ignored(&version.raw_path)? {
            return Ok(None);
        }
        let bytes = stored::unconverted(repo, &version, limit)?;
        let SideContent::Text(on_disk) = reading::of_bytes(&version.raw_path, &bytes, limit) else { return Ok(None) };
        // What git stores encrypted is not quoted.
        if stored::needs_git(repo, &version.raw_path)?
            && !matches!(reading::read(repo, &version, limit)?, SideContent::Text(_))
        {
            return Ok(None);
        }
        let in_head = match (changed, self.change.target) {
            (Some(file), _) => match self.change.content(file, limit)? {
                Content::Text(text) => Some(text),
                _ => None,
            },
            (None, Target::Commit(head)) => match FileSource::Commit(repo, head).get(head_path)? {
                Entry::File(bytes) => Some(TextChange::unchanged(head_path, text::decode(&bytes))),
                _ => None,
            },
            (None, _) => Some(TextChange::unchanged(head_path, on_disk.clone())),
        };
        let head_text = in_head.as_ref().map_or("", |text| text.new.as_str());
        let to_head = hunks(&unix_endings(&on_disk), &unix_endings(head_text))?;
        let on_disk = Lines::new(on_disk);
        let lines_on_disk = on_disk.count();
        // A command may have rewritten the file, and what it wrote is not the base's.
        let is_committed = |merge| {
            let committed = FileSource::Commit(repo, merge).get(&path);
            matches!(committed, Ok(Entry::File(committed)) if committed == bytes)
        };
        let in_merge = (!to_head.is_empty() && self.merge.is_some_and(is_committed)).then_some(on_disk);
        Ok(Some(CommandFile { in_head: in_head.map(Arc::new), path, lines_on_disk, in_merge, to_head }))
    }

    /// The real path from the root of a printed one. `None` outside the repository, and under `.git`.
    fn relative(&self, printed: &str) -> Option<PathBuf> {
        // Resolving symlinks keeps a printed path from reaching a file outside the repository.
        let relative = files::real_path_under(self.root(), printed)?;
        (!relative.components().any(|part| part == Component::Normal(".git".as_ref()))).then_some(relative)
    }
}

impl CommandFile {
    /// The head's number for a line of the file on disk. `None` for a line that only the file on disk has.
    pub fn line_in_head(&self, line: u32) -> Option<u32> {
        let Some(hunk) = self.to_head.iter().rev().find(|hunk| hunk.old_start <= line) else {
            return Some(line);
        };
        Some(hunk.new_start + hunk.added + line.checked_sub(hunk.old_start + hunk.removed)?)
    }
}
