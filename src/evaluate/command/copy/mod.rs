//! A temporary copy of the merge base or of the checkout, with what the head has installed.

mod ignored;

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use crate::change::{Change, Oid, Repo, RepoAccess, Target, TempCheckout};
use crate::domain::Result;
use crate::evaluate::command::checkout::Checkout;
use crate::evaluate::command::environment::Shell;
use crate::files;
use crate::process::{self, Variables};

/// What a check does in the copy.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Purpose {
    /// It only reads the code.
    Lint,
    /// It runs the code, which therefore has to be the base's throughout.
    Tests,
}

/// A tree, checked out in a folder that is deleted with this value.
pub struct TreeCopy {
    pub repo: Repo,
    /// Also locked while files are added, so that no command starts among half of them.
    folder: Mutex<TempCheckout>,
}

impl TreeCopy {
    /// Checks out the commit `base` of the head's repository.
    pub(super) fn of(head: &Repo, base: Oid) -> Result<Self> {
        Self::of_target(head, Target::Commit(base))
    }

    /// Copies the head's files as they are on disk, less what git ignores.
    pub(super) fn of_disk(head: &Repo) -> Result<Self> {
        Self::of_target(head, Target::WorkingTree)
    }

    /// Copies one tree of the head's repository.
    fn of_target(head: &Repo, target: Target) -> Result<Self> {
        let whole_tree = Change::between(head, None, target)?;
        let folder = TempCheckout::of(&whole_tree, TempCheckout::folder(None)?, Path::to_path_buf)?;
        Ok(Self { repo: Repo::open(folder.check_out()?, RepoAccess::default())?, folder: Mutex::new(folder) })
    }

    /// Gives files these texts, and commits them in the copy.
    pub(super) fn replace(&self, texts: &BTreeMap<String, String>) -> Result<()> {
        process::lock(&self.folder).replace(texts)
    }

    /// Adds what git ignores in the head.
    pub(super) fn add_ignored<'p>(&self, head: &Repo, paths: impl Iterator<Item = &'p PathBuf>, purpose: Purpose) {
        let _filling = process::lock(&self.folder);
        add_ignored(&self.repo, head, paths, purpose);
    }
}

impl Shell {
    /// Sets commands up to run in `copy`, on its own code and with what is installed in `head`.
    pub fn move_to_copy(&mut self, head: &Repo, ignored: &[PathBuf], copy: &Repo) {
        process::uninterrupted(|| add_ignored(copy, head, ignored.iter(), Purpose::Tests));
        self.variables = variables(&self.variables, head.root(), &Checkout::new(copy, Vec::new(), 0), Purpose::Tests);
    }
}

/// Adds what git ignores in the head, such as installed packages. For tests, what was built is left out.
fn add_ignored<'p>(copy: &Repo, head: &Repo, paths: impl Iterator<Item = &'p PathBuf>, purpose: Purpose) {
    let for_tests = purpose == Purpose::Tests;
    for path in paths {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let original = head.root().join(path);
        let in_copy = copy.root().join(path);
        if ignored::is_cache(&name) || (for_tests && ignored::is_built(&name)) || in_copy.symlink_metadata().is_ok() {
            continue;
        }
        // It fails where the base lacks that folder, and then needs none of it.
        let _ = if for_tests && name == "node_modules" && !original.is_symlink() {
            link_packages(copy, head, &original, &in_copy)
        } else {
            ignored::copy_or_link(&original, &in_copy)
        };
    }
}

/// Links to each package in a `node_modules` by itself, so that a workspace's own packages can be the base's.
fn link_packages(copy: &Repo, head: &Repo, original: &Path, in_copy: &Path) -> std::io::Result<()> {
    std::fs::create_dir(in_copy)?;
    let root = files::real_path(head.root())?;
    for entry in std::fs::read_dir(original)?.flatten() {
        let package = entry.path();
        let link = in_copy.join(entry.file_name());
        let real = files::real_path(&package).unwrap_or_else(|_| package.clone());
        let own = real.strip_prefix(&root).ok().filter(|own| !own.iter().any(|part| part == "node_modules"));
        match own {
            Some(own) => files::symlink(&copy.root().join(own), &link)?,
            None if entry.file_name().to_string_lossy().starts_with('@') => link_packages(copy, head, &package, &link)?,
            None => files::symlink(&package, &link)?,
        }
    }
    Ok(())
}

/// The environment for a run in the copy: the head's, without what would lead a tool back to the head's files.
pub(super) fn variables(head: &Variables, head_root: &Path, base: &Checkout<'_>, purpose: Purpose) -> Variables {
    let mut variables = head.clone();
    variables.retain(|(name, _)| !matches!(name.to_str(), Some("GIT_DIR" | "GIT_INDEX_FILE" | "GIT_WORK_TREE")));
    // Its cache is shared between folders, and would answer the head's next run with the copy's paths.
    variables.retain(|(name, _)| !process::is_named(name, "GOLANGCI_LINT_CACHE"));
    variables.push(("GOLANGCI_LINT_CACHE".into(), base.root.join(".git/golangci-lint").into()));
    if purpose == Purpose::Tests {
        redirect_search_paths(&mut variables, head_root, base);
    }
    variables
}

/// Makes the paths from which interpreters load code point into the copy.
fn redirect_search_paths(variables: &mut Variables, head_root: &Path, base: &Checkout<'_>) {
    let moved =
        |path: PathBuf| path.strip_prefix(head_root).map_or_else(|_| path.clone(), |inside| base.root.join(inside));
    // A project that is installed with `pip install -e` would be imported from the head.
    let projects = ["pyproject.toml", "setup.py"].into_iter().flat_map(|name| base.named(name));
    let projects: BTreeSet<_> = projects.filter_map(|file| Some(base.root.join(Path::new(file).parent()?))).collect();
    let sources = projects
        .into_iter()
        .take(100)
        .map(|folder| Some(folder.join("src")).filter(|src| src.is_dir()).unwrap_or(folder));
    for (name, more) in [
        ("PYTHONPATH", sources.collect()),
        ("NODE_PATH", Vec::new()),
        ("RUBYLIB", Vec::new()),
        ("GITHUB_WORKSPACE", Vec::new()),
    ] {
        let given = process::variable(variables, name);
        let paths: Vec<_> = given.iter().flat_map(std::env::split_paths).map(moved).chain(more).collect();
        if let Some(value) = std::env::join_paths(paths).ok().filter(|value| !value.is_empty()) {
            variables.retain(|(other, _)| !process::is_named(other, name));
            variables.push((OsString::from(name), value));
        }
    }
}
