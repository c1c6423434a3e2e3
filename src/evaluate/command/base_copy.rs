//! A temporary copy of the merge base, with what the head has installed lent to it.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::checkout::Checkout;
use crate::change::{Access, Change, Oid, Repo, Target, TempCheckout};
use crate::domain::Result;
use crate::files;
use crate::process::{self, Variables};
use crate::text::static_regex;

// A run on the base would write to these.
static_regex!(CACHE, r"(?i)^target$|cache|\.tsbuildinfo$|^\.gradle$");
// With these, the base's tests would try the head's code.
static_regex!(BUILT, r"^(?:build|dist|out|obj|lib|\.next|[^.]*\.(?:o|a|obj|class|out|exe|test))$");

pub(super) struct BaseCopy {
    pub repo: Repo,
    _replica: TempCheckout,
}

impl BaseCopy {
    pub fn of(head: &Repo, base: Oid) -> Result<Self> {
        let replica = TempCheckout::of(
            &Change::between(head, None, Target::Commit(base))?,
            TempCheckout::folder(None)?,
            Path::to_path_buf,
        )?;
        Ok(Self { repo: Repo::open(replica.check_out()?, Access::default())?, _replica: replica })
    }

    /// Lends the copy what git ignores in the head, such as installed packages. `for_tests` leaves out what was built.
    pub fn borrow<'p>(&self, head: &Repo, ignored: impl Iterator<Item = &'p PathBuf>, for_tests: bool) {
        for path in ignored {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            let (original, lent) = (head.root().join(path), self.repo.root().join(path));
            if CACHE.is_match(&name) || (for_tests && BUILT.is_match(&name)) || lent.symlink_metadata().is_ok() {
                continue;
            }
            // It fails where the base lacks that folder, and then needs no link.
            let _ = if for_tests && name == "node_modules" && !original.is_symlink() {
                self.lend_packages(head, &original, &lent)
            } else {
                files::symlink(&original, &lent)
            };
        }
    }

    /// Links to each package by itself, so that a workspace's own packages can be the base's.
    fn lend_packages(&self, head: &Repo, original: &Path, lent: &Path) -> std::io::Result<()> {
        std::fs::create_dir(lent)?;
        let root = files::real_path(head.root())?;
        for entry in std::fs::read_dir(original)?.flatten() {
            let (package, link) = (entry.path(), lent.join(entry.file_name()));
            let real = files::real_path(&package).unwrap_or_else(|_| package.clone());
            let own = real.strip_prefix(&root).ok().filter(|own| !own.iter().any(|part| part == "node_modules"));
            match own {
                Some(own) => files::symlink(&self.repo.root().join(own), &link)?,
                None if entry.file_name().to_string_lossy().starts_with('@') => {
                    self.lend_packages(head, &package, &link)?
                }
                None => files::symlink(&package, &link)?,
            }
        }
        Ok(())
    }
}

/// The head's variables, turned to the copy.
pub(super) fn variables(head: &Variables, head_root: &Path, base: &Checkout<'_>, for_tests: bool) -> Variables {
    let mut variables = head.clone();
    variables.retain(|(name, _)| !matches!(name.to_str(), Some("GIT_DIR" | "GIT_INDEX_FILE" | "GIT_WORK_TREE")));
    // Its cache is shared between folders, and would answer the head's next run with the copy's paths.
    variables.retain(|(name, _)| !process::is_named(name, "GOLANGCI_LINT_CACHE"));
    variables.push(("GOLANGCI_LINT_CACHE".into(), base.root.join(".git/golangci-lint").into()));
    if !for_tests {
        return variables;
    }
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
        let given = process::variable(&variables, name);
        let paths: Vec<_> = given.iter().flat_map(std::env::split_paths).map(moved).chain(more).collect();
        if let Some(value) = std::env::join_paths(paths).ok().filter(|value| !value.is_empty()) {
            variables.retain(|(other, _)| !process::is_named(other, name));
            variables.push((OsString::from(name), value));
        }
    }
    variables
}
