//! A git repository: opening it, and reading its commits.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, OnceLock};

use git2::{BranchType, ErrorCode, Oid, Repository};

use super::opening::{OpenFailure, cannot_open, discover};
use super::storage::{ObjectReaders, Promisor, RefStorage};
use super::{FileVersion, Target};
use crate::domain::{Problem, Result};
use crate::process::{self, Variables};
use crate::text;

/// How to reach a repository, as the environment tells it.
#[derive(Clone, Default)]
pub struct RepoAccess {
    /// The environment of the `git` program.
    pub variables: Variables,
    /// The index that git hands to a hook in place of the usual one.
    pub index_file: Option<PathBuf>,
    /// Opens a repository that belongs to another user, as a container's workspace does.
    pub any_owner: bool,
}

/// An open repository with a working tree. Threads can share it.
pub struct Repo {
    git: Mutex<Repository>,
    pub(super) objects: ObjectReaders,
    root: PathBuf,
    pub(super) git_folder: PathBuf,
    pub(super) access: RepoAccess,
    pub(super) ref_storage: RefStorage,
    /// The remote that has the objects which a partial clone lacks.
    pub(super) promisor: Option<Promisor>,
    /// The index entries that git does not compare with the disk, by path, once they have been listed.
    pub(super) assumed_unchanged: OnceLock<Result<BTreeMap<String, FileVersion>>>,
    /// The untracked folders that are repositories of their own, once the working tree has been listed.
    pub(super) nested_repositories: OnceLock<BTreeSet<String>>,
}

/// A commit's full hash and its message.
pub struct Commit {
    pub id: String,
    pub message: String,
}

impl From<git2::Error> for Problem {
    fn from(error: git2::Error) -> Self {
        let message = error.message();
        let help = if message.contains("sdir") || message.contains("'link'") {
            "git could not make a plain copy of the sparse or split index: put git on PATH, or run \
             `git sparse-checkout reapply --no-sparse-index` or `git update-index --no-split-index`"
        } else {
            "check the repository with `git status` and `git fsck`"
        };
        Self::new(format!("the repository cannot be read: {message}"), help)
    }
}

impl Repo {
    /// Opens the repository that holds `folder`.
    pub fn open(folder: &Path, access: RepoAccess) -> Result<Self> {
        // Like git itself, it trusts an object that it reads to have its hash.
        git2::opts::strict_hash_verification(false);
        if access.any_owner {
            // SAFETY: it sets one global flag, and no other thread uses libgit2 before a repository is open.
            #[allow(unsafe_code)]
            unsafe { git2::opts::set_verify_owner_validation(false) }?;
        }
        let git = discover(folder).map_err(|error| cannot_open(folder, &error))?;
        let Some(root) = git.workdir().map(|root| root.components().collect()) else {
            let message = format!("`{}` is a bare repository", folder.display());
            return Err(Problem::new(message, "run Tiercel in a clone that has a working tree"));
        };
        let repo = Self::new(git, root, access);
        repo.check_refs_are_readable()?;
        repo.refresh_index();
        Ok(repo)
    }

    /// Whether no repository holds `folder`, as opposed to one that cannot be opened.
    pub fn is_missing(folder: &Path) -> bool {
        discover(folder).is_err_and(|error| OpenFailure::of(&error) == OpenFailure::OutsideGit)
    }

    /// Makes an empty repository to fetch into.
    pub fn create(folder: &Path, access: RepoAccess) -> Result<Self> {
        Repository::init(folder)?;
        Self::open(folder, access)
    }

    fn new(git: Repository, root: PathBuf, access: RepoAccess) -> Self {
        Self {
            git_folder: git.path().into(),
            ref_storage: RefStorage::of(&git),
            promisor: Promisor::of(&git),
            objects: ObjectReaders::of(&git),
            git: Mutex::new(git),
            root,
            access,
            assumed_unchanged: OnceLock::new(),
            nested_repositories: OnceLock::new(),
        }
    }

    /// Reads a plain folder as a working tree whose files are all untracked. Its git directory is `scratch`.
    pub fn over_folder(folder: &Path, scratch: &Path) -> Result<Self> {
        const MOST_ENTRIES: usize = 50_000;
        let unusable = |fault: &str| {
            Problem::new(
                format!("`{}` {fault}", folder.display()),
                "run Tiercel in the project's folder, or pass `-C DIR`",
            )
        };
        let root = crate::files::real_path(folder).map_err(|_| unusable("does not exist"))?;
        let mut pending = vec![root.clone()];
        let mut seen = 0;
        while let Some(next) = pending.pop() {
            for entry in std::fs::read_dir(next).into_iter().flatten().flatten() {
                seen += 1;
                if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                    pending.push(entry.path());
                }
            }
            if seen > MOST_ENTRIES {
                return Err(unusable("is no git repository, and is too large to be taken for a project"));
            }
        }
        let git = Repository::init(scratch)?;
        git.set_workdir(&root, false)?;
        Ok(Self::new(git, root, RepoAccess::default()))
    }

    /// Opens the repository anew. libgit2 reads the shallow boundary once, so a fetch calls for a new handle.
    pub(super) fn reopen(&self) -> Result<()> {
        *self.git() = Repository::open(&self.root)?;
        self.refresh_index();
        Ok(())
    }

    /// Locks the libgit2 handle. A second call on the same thread would deadlock while the first is held.
    pub(super) fn git(&self) -> MutexGuard<'_, Repository> {
        process::lock(&self.git)
    }

    /// The top folder of the working tree.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// Tiercel's own folder under the git directory, which no commit can write to.
    pub fn private_folder(&self) -> PathBuf {
        self.git_folder.join("tiercel")
    }

    /// Whether git's ignore rules cover the path.
    pub fn ignores(&self, path: &str) -> bool {
        self.git().is_path_ignored(path).unwrap_or(false)
    }

    /// The paths in the index.
    pub fn tracked(&self) -> Vec<String> {
        let index = self.git().index();
        index
            .iter()
            .flat_map(|index| index.iter())
            .map(|entry| String::from_utf8_lossy(&entry.path).into_owned())
            .collect()
    }

    /// The files and whole folders on disk that git ignores.
    pub fn ignored(&self) -> Result<Vec<PathBuf>> {
        let git = self.git();
        let mut options = git2::DiffOptions::new();
        let listed = git.diff_index_to_workdir(None, Some(options.include_ignored(true).include_untracked(true)))?;
        let ignored = listed.deltas().filter(|delta| delta.status() == git2::Delta::Ignored);
        Ok(ignored.filter_map(|delta| Some(delta.new_file().path()?.components().collect())).collect())
    }

    /// The git operation that has stopped half-way, if any. The working tree then holds other people's lines.
    pub fn unfinished_operation(&self) -> Option<&'static str> {
        use git2::RepositoryState as State;
        let state = self.git().state();
        match state {
            // libgit2 looks for these two as files, which they are not beside a reftable.
            State::Clean | State::Bisect if self.ref_target("REVERT_HEAD").is_some() => Some("revert"),
            State::Clean | State::Bisect if self.ref_target("CHERRY_PICK_HEAD").is_some() => Some("cherry-pick"),
            State::Clean | State::Bisect => {
                self.git().index().is_ok_and(|index| index.has_conflicts()).then_some("merge")
            }
            State::Merge => Some("merge"),
            State::Revert | State::RevertSequence => Some("revert"),
            State::CherryPick | State::CherryPickSequence => Some("cherry-pick"),
            _ => Some("rebase"),
        }
    }

    /// Whether the clone lacks the older part of its history.
    pub fn is_shallow(&self) -> bool {
        self.git().is_shallow()
    }

    /// The checked-out commit. `None` before the first commit.
    pub fn head(&self) -> Option<Oid> {
        self.ref_target("HEAD")
    }

    /// git's `user.name`, or a stand-in where it is not set.
    pub fn user_name(&self) -> String {
        self.git()
            .config()
            .and_then(|config| config.get_string("user.name"))
            .unwrap_or_else(|_| "the local user".into())
    }

    /// The target's own commit, or the checked-out one for the index and the working tree.
    pub fn commit_under(&self, target: Target) -> Option<Oid> {
        match target {
            Target::Commit(commit) => Some(commit),
            Target::WorkingTree | Target::Index => self.head(),
        }
    }

    /// The commit that `revision` names. `option` is the flag that it came from, for the error.
    pub fn resolve(&self, revision: &str, option: &str) -> Result<Oid> {
        if let Some(commit) = self.commit_named(revision) {
            return Ok(commit);
        }
        let branches = [self.branch_names(BranchType::Local), self.branch_names(BranchType::Remote)].concat();
        let remote = format!("origin/{revision}");
        let help = if branches.contains(&remote) {
            format!("did you mean `{remote}`?")
        } else {
            let otherwise = "name a branch, tag or commit that this clone has; `git fetch` may bring it";
            text::suggest(revision, branches.iter().map(String::as_str), otherwise)
        };
        Err(Problem::new(format!("{option} `{revision}` is not a commit in this repository"), help))
    }

    /// The name of the default branch: `origin/HEAD`, else a usual name, else the only branch.
    pub fn default_branch(&self) -> Result<String> {
        let configured = self.git().config().and_then(|config| config.get_string("init.defaultBranch")).ok();
        let names = ["main", "master", "trunk"].into_iter().chain(configured.as_deref());
        let mut candidates = vec!["refs/remotes/origin/HEAD".to_owned()];
        candidates.extend(names.clone().map(|name| format!("refs/remotes/origin/{name}")));
        candidates.extend(names.map(|name| format!("refs/heads/{name}")));
        if let Some(found) = candidates.into_iter().find(|name| self.ref_target(name).is_some()) {
            return Ok(found);
        }
        let has_no_remote = self.git().remotes()?.is_empty();
        match (self.branch_names(BranchType::Local).as_slice(), has_no_remote) {
            ([only], true) => Ok(only.clone()),
            _ => Err(Problem::new(
                "the default branch is not known",
                "pass `--base BRANCH`, or run `git remote set-head origin --auto`",
            )),
        }
    }

    /// The latest commit that the two have in common, if there is one.
    pub fn merge_base(&self, one: Oid, other: Oid) -> Result<Option<Oid>> {
        match self.git().merge_base(one, other) {
            Err(error) if error.code() == ErrorCode::NotFound => Ok(None),
            found => Ok(Some(found?)),
        }
    }

    /// A commit's parents, read from its own text, since a shallow clone hides parents that it lacks.
    pub fn parents(&self, commit: Oid) -> Result<Vec<Oid>> {
        let git = self.git();
        let commit = git.find_commit(commit)?;
        let header = String::from_utf8_lossy(commit.raw_header_bytes()).into_owned();
        Ok(header.lines().filter_map(|line| line.strip_prefix("parent ")?.parse().ok()).collect())
    }

    /// The commits that `head` has and `base` has not, oldest first, merges left out.
    pub(super) fn commits_between(&self, base: Oid, head: Oid) -> Result<Vec<Commit>> {
        let git = self.git();
        let mut walk = git.revwalk()?;
        walk.set_sorting(git2::Sort::TOPOLOGICAL | git2::Sort::REVERSE)?;
        walk.push(head)?;
        walk.hide(base)?;
        let mut commits = Vec::new();
        for id in walk {
            let commit = git.find_commit(id?)?;
            if commit.parent_count() < 2 {
                commits.push(Commit { id: commit.id().to_string(), message: text::decode(commit.message_bytes()) });
            }
        }
        Ok(commits)
    }

    /// Shows `visit` the commit's paths, with whether each is a folder. A folder's path ends in `/`.
    ///
    /// After a `false` it leaves a folder unopened, or for a file, stops. So it need not list the whole tree.
    pub fn walk(&self, commit: Oid, mut visit: impl FnMut(&str, bool) -> bool) -> Result<()> {
        self.fetch_trees(commit)?;
        let git = self.git();
        let mut pending = vec![(String::new(), git.find_commit(commit)?.tree_id())];
        while let Some((folder, tree)) = pending.pop() {
            for entry in &git.find_tree(tree)? {
                let is_folder = entry.kind() == Some(git2::ObjectType::Tree);
                let path =
                    format!("{folder}{}{}", text::escape_bytes(entry.name_bytes()), if is_folder { "/" } else { "" });
                match (visit(&path, is_folder), is_folder) {
                    (true, true) => pending.push((path, entry.id())),
                    (false, false) => return Ok(()),
                    _ => {}
                }
            }
        }
        Ok(())
    }
}
