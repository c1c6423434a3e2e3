use std::collections::BTreeSet;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, OnceLock};
use std::time::Duration;

use git2::{BranchType, ErrorCode, Oid, Repository, RepositoryOpenFlags};

use super::Target;
use super::frozen::Frozen;
use crate::domain::{Problem, Result};
use crate::process::{self, Code, Finished, Program, Variables};
use crate::text;

const OUTSIDE_GIT: &str = "is not in a git repository";
const GIT_TIMEOUT: Duration = Duration::from_secs(15 * 60);

/// How to reach a repository, as the environment tells it.
#[derive(Clone, Default)]
pub struct Access {
    /// The environment of the `git` program.
    pub variables: Variables,
    /// The index that git hands to a hook in place of the usual one.
    pub index_file: Option<PathBuf>,
    /// Opens a repository that belongs to another user, as a container's workspace does.
    pub any_owner: bool,
}

pub struct Repo {
    git: Mutex<Repository>,
    root: PathBuf,
    git_folder: PathBuf,
    pub(super) access: Access,
    pub(super) frozen: OnceLock<Result<Frozen>>,
    /// The untracked folders that are repositories of their own, once the working tree has been listed.
    pub(super) nested: OnceLock<BTreeSet<String>>,
}

pub struct Commit {
    pub id: String,
    pub message: String,
}

impl From<git2::Error> for Problem {
    fn from(error: git2::Error) -> Self {
        let message = error.message();
        let help = if message.contains("sdir") || message.contains("'link'") {
            "a sparse or split index cannot be read: run `git sparse-checkout reapply --no-sparse-index` \
             or `git update-index --no-split-index`, or review a commit with `--head`"
        } else {
            "check the repository with `git status` and `git fsck`"
        };
        Self::new(format!("the repository cannot be read: {message}"), help)
    }
}

impl Repo {
    pub fn open(folder: &Path, access: Access) -> Result<Self> {
        // Like git itself, it trusts an object that it reads to have its hash.
        git2::opts::strict_hash_verification(false);
        if access.any_owner {
            // SAFETY: it sets one global flag, and no other thread uses libgit2 before a repository is open.
            #[allow(unsafe_code)]
            unsafe { git2::opts::set_verify_owner_validation(false) }?;
        }
        let git = Repository::open_ext(folder, RepositoryOpenFlags::CROSS_FS, [] as [&OsStr; 0])
            .map_err(|error| cannot_open(folder, &error))?;
        let Some(root) = git.workdir().map(|root| root.components().collect()) else {
            let message = format!("`{}` is a bare repository", folder.display());
            return Err(Problem::new(message, "run Tiercel in a clone that has a working tree"));
        };
        Ok(Self::new(git, root, access))
    }

    /// An empty one to fetch into.
    pub fn create(folder: &Path, access: Access) -> Result<Self> {
        Repository::init(folder)?;
        Self::open(folder, access)
    }

    fn new(git: Repository, root: PathBuf, access: Access) -> Self {
        Self {
            git_folder: git.path().into(),
            git: Mutex::new(git),
            root,
            access,
            frozen: OnceLock::new(),
            nested: OnceLock::new(),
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
        let (mut pending, mut seen) = (vec![root.clone()], 0);
        while let Some(next) = pending.pop() {
            for entry in std::fs::read_dir(next).into_iter().flatten().flatten() {
                seen += 1;
                pending.extend(entry.file_type().is_ok_and(|kind| kind.is_dir()).then(|| entry.path()));
            }
            if seen > MOST_ENTRIES {
                return Err(unusable("is no git repository, and is too large to be taken for a project"));
            }
        }
        let git = Repository::init(scratch)?;
        git.set_workdir(&root, false)?;
        Ok(Self::new(git, root, Access::default()))
    }

    /// libgit2 reads the shallow boundary once, so a fetch calls for a new handle.
    pub(super) fn reopen(&self) -> Result<()> {
        *self.git() = Repository::open(&self.root)?;
        Ok(())
    }

    pub(super) fn git(&self) -> MutexGuard<'_, Repository> {
        process::lock(&self.git)
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// Tiercel's own folder under the git directory, which no commit can write to.
    pub fn private_folder(&self) -> PathBuf {
        self.git_folder.join("tiercel")
    }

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
        let (git, mut options) = (self.git(), git2::DiffOptions::new());
        let listed = git.diff_index_to_workdir(None, Some(options.include_ignored(true).include_untracked(true)))?;
        let ignored = listed.deltas().filter(|delta| delta.status() == git2::Delta::Ignored);
        Ok(ignored.filter_map(|delta| Some(delta.new_file().path()?.components().collect())).collect())
    }

    /// The git operation that has stopped half-way, if any. The working tree then holds other people's lines.
    pub fn unfinished_operation(&self) -> Option<&'static str> {
        use git2::RepositoryState as State;
        let git = self.git();
        match git.state() {
            State::Clean | State::Bisect => git.index().is_ok_and(|index| index.has_conflicts()).then_some("merge"),
            State::Merge => Some("merge"),
            State::Revert | State::RevertSequence => Some("revert"),
            State::CherryPick | State::CherryPickSequence => Some("cherry-pick"),
            _ => Some("rebase"),
        }
    }

    pub fn is_shallow(&self) -> bool {
        self.git().is_shallow()
    }

    /// `None` before the first commit.
    pub fn head(&self) -> Option<Oid> {
        self.git().head().ok()?.target()
    }

    pub fn user_name(&self) -> String {
        self.git()
            .config()
            .and_then(|config| config.get_string("user.name"))
            .unwrap_or_else(|_| "the local user".into())
    }

    pub fn commit_under(&self, target: Target) -> Option<Oid> {
        match target {
            Target::Commit(commit) => Some(commit),
            Target::WorkingTree | Target::Index => self.head(),
        }
    }

    /// `option` is the flag that `revision` came from.
    pub fn resolve(&self, revision: &str, option: &str) -> Result<Oid> {
        let git = self.git();
        if let Ok(commit) = git.revparse_single(revision).and_then(|object| object.peel_to_commit()) {
            return Ok(commit.id());
        }
        let branches = branch_names(&git, None);
        let remote = format!("origin/{revision}");
        let help = if branches.contains(&remote) {
            format!("did you mean `{remote}`?")
        } else {
            let otherwise = "name a branch, tag or commit that this clone has; `git fetch` may bring it";
            text::suggest(revision, branches.iter().map(String::as_str), otherwise)
        };
        Err(Problem::new(format!("{option} `{revision}` is not a commit in this repository"), help))
    }

    pub fn default_branch(&self) -> Result<String> {
        let git = self.git();
        let configured = git.config().and_then(|config| config.get_string("init.defaultBranch")).ok();
        let names = ["main", "master", "trunk"].into_iter().chain(configured.as_deref());
        let mut candidates = vec!["refs/remotes/origin/HEAD".to_owned()];
        candidates.extend(names.clone().map(|name| format!("refs/remotes/origin/{name}")));
        candidates.extend(names.map(|name| format!("refs/heads/{name}")));
        if let Some(found) = candidates.into_iter().find(|name| git.refname_to_id(name).is_ok()) {
            return Ok(found);
        }
        match (branch_names(&git, Some(BranchType::Local)).as_slice(), git.remotes()?.is_empty()) {
            ([only], true) => Ok(only.clone()),
            _ => Err(Problem::new(
                "the default branch is not known",
                "pass `--base BRANCH`, or run `git remote set-head origin --auto`",
            )),
        }
    }

    pub fn merge_base(&self, one: Oid, other: Oid) -> Result<Option<Oid>> {
        match self.git().merge_base(one, other) {
            Err(error) if error.code() == ErrorCode::NotFound => Ok(None),
            found => Ok(Some(found?)),
        }
    }

    /// Read from the commit's own text, since a shallow clone hides parents that it lacks.
    pub fn parents(&self, commit: Oid) -> Result<Vec<Oid>> {
        let git = self.git();
        let commit = git.find_commit(commit)?;
        let header = String::from_utf8_lossy(commit.raw_header_bytes()).into_owned();
        Ok(header.lines().filter_map(|line| line.strip_prefix("parent ")?.parse().ok()).collect())
    }

    /// Oldest first, merges left out.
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

    /// Shows `visit` the commit's paths, with whether each is a folder. After a `false` it leaves a folder unopened, or for a file, stops.
    pub fn walk(&self, commit: Oid, mut visit: impl FnMut(&str, bool) -> bool) -> Result<()> {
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

    pub(super) fn blob(&self, id: Oid) -> Result<Vec<u8>> {
        let found = self.git().find_blob(id).map(|blob| blob.content().to_vec());
        match found {
            // A partial clone lacks blobs, and only git can fetch them.
            Err(error) if error.code() == ErrorCode::NotFound => self.run_git(&["cat-file", "blob", &id.to_string()]),
            found => Ok(found?),
        }
    }

    /// Runs a git command that reaches the remote.
    pub(super) fn run_git(&self, arguments: &[&str]) -> Result<Vec<u8>> {
        let finished = self.start_git(arguments.iter().map(OsString::from).collect(), &self.access.variables);
        let finished = finished.map_err(|cause| Problem::new(cause, "install git and put it on PATH"))?;
        output_of(finished).map_err(|cause| {
            Problem::new(
                format!("`git {}` failed: {cause}", arguments.first().unwrap_or(&"")),
                "check that the remote can be reached; on GitHub the token needs `contents: read`",
            )
        })
    }

    /// Runs git on this working tree and its usual index, whatever a hook's environment says. An error is the cause.
    pub(super) fn ask_git(&self, arguments: &[&OsStr], more: &[(&str, &Path)]) -> Result<Vec<u8>, String> {
        let mut variables = self.access.variables.clone();
        variables.retain(|(name, _)| !process::is_named(name, "GIT_INDEX_FILE"));
        let own = [("GIT_DIR", self.git_folder.as_path()), ("GIT_WORK_TREE", &self.root)];
        variables.extend(own.iter().chain(more).map(|(name, value)| (name.into(), value.into())));
        output_of(self.start_git(arguments.iter().map(OsString::from).collect(), &variables)?)
    }

    fn start_git(&self, arguments: Vec<OsString>, variables: &Variables) -> Result<Finished, String> {
        let program = Program {
            code: Code::Named("git"),
            arguments,
            folder: &self.root,
            variables,
            input: None,
            timeout: GIT_TIMEOUT,
            output_limit: usize::MAX,
        };
        program.run().map_err(|error| format!("git could not be started: {error}"))
    }
}

fn output_of(finished: Finished) -> Result<Vec<u8>, String> {
    match finished.status {
        Some(status) if status.success() => Ok(finished.stdout),
        Some(_) => Err(text::squeeze(&String::from_utf8_lossy(&finished.stderr))),
        None => Err("it timed out".to_owned()),
    }
}

fn branch_names(git: &Repository, kind: Option<BranchType>) -> Vec<String> {
    let branches = git.branches(kind).into_iter().flatten().flatten();
    branches.filter_map(|(branch, _)| Some(text::escape_bytes(branch.name_bytes().ok()?))).collect()
}

pub fn is_outside_git(problem: &Problem) -> bool {
    problem.message.ends_with(OUTSIDE_GIT)
}

fn cannot_open(folder: &Path, error: &git2::Error) -> Problem {
    let (folder, cause) = (folder.display(), error.message());
    let (fault, help) = if error.code() == ErrorCode::Owner {
        (
            "belongs to another user".into(),
            format!("if you trust it, run `git config --global --add safe.directory {folder}`"),
        )
    } else if cause.contains("refstorage") {
        (
            "keeps its refs in a reftable, which cannot be read".into(),
            "run `git refs migrate --ref-format=files`".into(),
        )
    } else if cause.contains("sha256") || cause.contains("objectformat") {
        ("uses SHA-256 object names, which cannot be read".into(), "review a SHA-1 repository".into())
    } else if error.code() == ErrorCode::NotFound {
        let help = "run Tiercel inside one or pass `-C DIR`; in a workflow, run `actions/checkout` first";
        (OUTSIDE_GIT.into(), help.into())
    } else {
        (format!("cannot be opened: {cause}"), "check it with `git status`".into())
    };
    Problem::new(format!("`{folder}` {fault}"), help)
}
