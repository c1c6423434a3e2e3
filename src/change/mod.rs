//! The change under review: which files differ and how, and the files of the tree that it leads to.

mod assume_unchanged;
mod blame;
mod blanked_reports;
mod blobs;
mod branch;
mod commit_diff;
mod content;
mod diff;
mod disk_state;
mod download;
mod edits;
mod encoding;
mod fetch;
mod file;
mod file_source;
mod findings_commits;
mod first_parents;
mod generated;
mod git_program;
mod ignores;
mod lfs;
mod merge;
mod moves;
mod omission;
mod opening;
mod origin;
mod partial_clone;
mod plain_index;
mod reading;
mod refs;
mod renames;
mod repo;
mod repo_tree;
mod reports;
mod scratch;
mod shared_clone;
mod storage;
mod stored;
mod temp_checkout;
mod text_change;
mod text_file;
mod version;
mod workspace;

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

pub use blame::{BlamedLine, LoggedCommit};
pub use content::Content;
pub use disk_state::DiskState;
pub use fetch::{Base, Remote};
pub use file::ChangedFile;
pub use file_source::{Entry, FileSource};
pub use first_parents::{FirstParents, Step, Stretch};
pub use generated::{GeneratedFiles, is_lock_file};
pub use git2::Oid;
use omission::Omission;
pub use repo::{Commit, Repo, RepoAccess};
pub use repo_tree::{FileContent, RepoTree, TreeFile};
pub use scratch::ScratchRepo;
pub use shared_clone::SharedClone;
pub use temp_checkout::{Side, TempCheckout};
pub use text_change::{Hunk, TextChange, hunks, unified_diff};
pub use text_file::TextFile;
use version::{FileKind, FileVersion};
pub use workspace::{CheckoutKind, CommandFile, Workspace};

use crate::domain::{Fingerprint, Problem, Result};
use crate::globs::PathSet;
use crate::process;

/// The side of the change that is reviewed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    WorkingTree,
    Index,
    Commit(Oid),
}

/// What a person asked to review.
#[derive(Clone, Debug, Default)]
pub struct Selection {
    pub base: Option<String>,
    pub head: Option<String>,
    pub staged: bool,
    pub all: bool,
    /// Narrows the change to these paths, unless there are none.
    pub only: BTreeSet<String>,
}

/// The files that differ between a base and a target.
pub struct Change<'a> {
    pub repo: &'a Repo,
    /// `None` where everything counts as added.
    pub base: Option<Oid>,
    pub target: Target,
    /// Sorted by path.
    pub files: Vec<ChangedFile>,
    /// What the configuration has taken out of `files`, likewise sorted.
    pub excluded: Vec<ChangedFile>,
    /// Where it merges pull requests, the fork point and the head of each. Their commits then count as its own.
    pub branches: Option<Vec<(Oid, Oid)>>,
    /// `files` as they were before any was excluded, if one was.
    unfiltered: Option<Vec<ChangedFile>>,
    /// Tiercel's own reports, which no check sees.
    reports: Vec<ChangedFile>,
    /// Whether it is one commit's worth of a branch that may have earlier ones.
    is_part_of_branch: bool,
    /// The files that were asked for and could not be read, although they may be text.
    omitted: Mutex<BTreeMap<Omission, BTreeSet<String>>>,
    /// All files of `target`.
    tree: RepoTree<'a>,
}

impl<'a> Change<'a> {
    /// The change that a person's options describe.
    pub fn select(repo: &'a Repo, selection: &Selection) -> Result<Self> {
        let target = match &selection.head {
            Some(head) => Target::Commit(repo.resolve(head, "--head")?),
            None if selection.staged => Target::Index,
            None => Target::WorkingTree,
        };
        let head = repo.commit_under(target);
        // What a merge under way brings in from the base is no part of the change.
        let incoming = selection.incoming_merge_commit(repo);
        let base = if incoming.is_some() { incoming } else { selection.base_commit(repo, target, head)? };
        let mut change = Self::between(repo, base, target)?;
        change.is_part_of_branch = target == Target::Index && selection.base.is_none() && !selection.all;
        if change.is_part_of_branch && incoming.is_some() {
            let staged: BTreeSet<_> = diff::changed_files(repo, head, target)?.into_iter().map(|it| it.path).collect();
            change.files.retain(|file| file.names().any(|name| staged.contains(name)));
        }
        change.files.retain(|file| selection.only.is_empty() || selection.only.contains(&file.path));
        Ok(change)
    }

    /// The change from `base` to `target`, with renames paired and Tiercel's own reports left out.
    pub fn between(repo: &'a Repo, base: Option<Oid>, target: Target) -> Result<Self> {
        let mut files = diff::changed_files(repo, base, target)?;
        repo.fetch_blobs(files.iter().flat_map(|file| [file.old.as_deref(), file.new.as_deref()]).flatten());
        let reports = reports::take(repo, &mut files, reports::default_folder());
        let mut files = renames::pair(repo, files)?;
        for file in files.iter_mut().filter(|file| file.old_path.is_some()) {
            let new = file.new.as_ref().map(|version| stored::blob_id(repo, version)).transpose()?;
            file.is_pure_rename = new == file.old.as_ref().and_then(|old| old.blob);
        }
        files.sort_by(|left, right| left.path.cmp(&right.path));
        Ok(Self {
            repo,
            base,
            target,
            files,
            excluded: Vec::new(),
            branches: None,
            unfiltered: None,
            reports,
            is_part_of_branch: false,
            omitted: Mutex::default(),
            tree: RepoTree::new(repo, target),
        })
    }

    /// Every file of the reviewed side, changed or not. All who hold this change share what is read of it.
    pub fn tree(&self) -> &RepoTree<'a> {
        &self.tree
    }

    /// Moves the files that `globs` holds from `files` to `excluded`.
    ///
    /// A rename across the boundary is a deletion or an addition to those who see only one side of it.
    pub fn exclude(&mut self, globs: &PathSet) {
        let all = std::mem::take(&mut self.files);
        for file in &all {
            match (globs.contains(file.base_path()), globs.contains(&file.path)) {
                (false, false) => self.files.push(file.clone()),
                (true, true) => self.excluded.push(file.clone()),
                (true, false) => self.files.push(file.as_added()),
                (false, true) => {
                    self.files.push(file.as_deleted());
                    self.excluded.push(file.clone());
                }
            }
        }
        self.files.sort_by(|left, right| left.path.cmp(&right.path));
        self.unfiltered = Some(all);
    }

    /// The changed files as they are to an organisation's checks, which the repository's `exclude` does not bind.
    pub fn unfiltered(&self) -> &[ChangedFile] {
        self.unfiltered.as_ref().unwrap_or(&self.files)
    }

    /// The files that the whole branch changes, excluded or not. Under `--staged`, its earlier commits count too.
    pub fn files_of_branch(&self) -> Result<Cow<'_, [ChangedFile]>> {
        if self.is_part_of_branch
            && let Ok(branch) = self.repo.default_branch()
            && let Ok(fork) = fork_point(self.repo, &branch, self.base)
        {
            return Ok(Self::between(self.repo, Some(fork), self.target)?.files.into());
        }
        // With no default branch to go by, the staged files are all that is known.
        Ok(self.unfiltered().into())
    }

    /// Whether git lists this path as changed, be it hidden from checks or not.
    pub fn touches(&self, path: &str) -> bool {
        self.file(path).is_some() || self.reports.iter().any(|report| report.path == path)
    }

    /// Notices that name the files which have gone unread so far, although they may be text.
    pub fn omissions(&self) -> Result<Vec<String>> {
        let mut omitted = process::lock(&self.omitted).clone();
        if self.target == Target::WorkingTree {
            omitted.insert(Omission::HiddenEdit, self.repo.hidden_edits()?);
            omitted
                .insert(Omission::NestedRepository, self.repo.nested_repositories.get().cloned().unwrap_or_default());
        }
        Ok(omitted.iter().filter_map(|(why, paths)| why.notice(paths)).collect())
    }

    /// The changed file with this path, be it excluded or not.
    pub fn file(&self, path: &str) -> Option<&ChangedFile> {
        [&self.files, &self.excluded]
            .into_iter()
            .find_map(|files| files.get(files.binary_search_by(|file| file.path.as_str().cmp(path)).ok()?))
    }

    /// The ID that the file's new side has as a blob, or would have. `None` for a deleted file.
    pub fn content_id(&self, file: &ChangedFile) -> Result<Option<Oid>> {
        file.new.as_ref().map(|version| stored::blob_id(self.repo, version)).transpose()
    }

    /// Where the file is in the working tree.
    pub fn on_disk(&self, file: &ChangedFile) -> PathBuf {
        self.repo.root().join(file.new.as_ref().map_or(Path::new(&file.path), |version| &version.raw_path))
    }

    /// A hash of both sides of every changed file. Committing them, or moving them to a like base, keeps it.
    pub fn digest(&self) -> Result<Fingerprint> {
        let mut parts = Vec::new();
        for file in &self.files {
            parts.push(file.path.clone());
            for version in [&file.old, &file.new] {
                let id = version.as_ref().map(|version| stored::blob_id(self.repo, version)).transpose()?;
                parts.push(id.map(|id| id.to_string()).unwrap_or_default());
            }
        }
        Ok(Fingerprint::of(&parts.iter().map(String::as_str).collect::<Vec<_>>()))
    }

    /// The change's own commits, oldest first. Tiercel's FINDINGS commits are none of them.
    pub fn commits(&self) -> Result<Vec<Commit>> {
        let whole = self.base.zip(self.repo.commit_under(self.target));
        let mut own = Vec::new();
        for (base, head) in self.branches.as_deref().unwrap_or(whole.as_slice()) {
            for commit in self.repo.commits_between(*base, *head)? {
                if self.repo.parent_of_findings_commit(commit.id.parse()?)?.is_none() {
                    own.push(commit);
                }
            }
        }
        Ok(own)
    }

    /// Maps the old name of each renamed file to its new one.
    pub fn renames(&self) -> HashMap<String, String> {
        self.files.iter().filter_map(|file| Some((file.old_path.clone()?, file.path.clone()))).collect()
    }
}

impl Selection {
    /// The commit of the base branch that an uncommitted merge brings in, where the review covers that merge.
    fn incoming_merge_commit(&self, repo: &Repo) -> Option<Oid> {
        if self.head.is_some() || self.all {
            return None;
        }
        let branch = self.base.clone().or_else(|| repo.default_branch().ok())?;
        repo.incoming_merge_commit(repo.resolve(&branch, "--base").ok()?)
    }

    /// The commit that `target` is compared with. `None` where everything counts as added.
    fn base_commit(&self, repo: &Repo, target: Target, head: Option<Oid>) -> Result<Option<Oid>> {
        if self.all {
            return Ok(None);
        }
        let branch = match &self.base {
            Some(base) => base.clone(),
            None if head.is_some() && target != Target::Index => repo.default_branch()?,
            None => return Ok(head),
        };
        fork_point(repo, &branch, head).map(Some)
    }
}

/// The merge base of `base` and `head`, or the tip of `base` where there is no commit yet.
fn fork_point(repo: &Repo, base: &str, head: Option<Oid>) -> Result<Oid> {
    let tip = repo.resolve(base, "--base")?;
    let Some(head) = head else { return Ok(tip) };
    repo.merge_base(tip, head)?.ok_or_else(|| {
        let help = if repo.is_shallow() {
            "this clone is shallow: run `git fetch --unshallow`"
        } else {
            "pass `--base` a ref that the head branched from, or review every file with `--all`"
        };
        Problem::new(format!("`{base}` and the head have no commit in common"), help)
    })
}
