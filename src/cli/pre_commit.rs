//! What `--staged` means under pre-commit, which runs one hook for a commit, a range of commits or all files.

use std::collections::BTreeSet;
use std::ffi::OsString;

use super::Environment;
use crate::change::{Change, Repo, Selection};
use crate::domain::{Problem, Result};
use crate::repo_path::RepoPath;
use crate::text;

/// The arguments that pre-commit passes to the hook.
#[derive(clap::Args)]
#[group(id = "pre-commit-hook")]
#[command(about = None, long_about = None)]
pub struct Arguments {
    /// Expect pre-commit to pass the names of its files, as it does to this repository's hooks
    #[arg(long, requires = "staged")]
    pre_commit: bool,
    /// The names that pre-commit passes. It puts no `--` before one that starts with a dash.
    #[arg(hide = true, allow_hyphen_values = std::env::var_os("PRE_COMMIT").is_some())]
    files: Vec<OsString>,
}

impl Arguments {
    /// What to review, where the flags ask for `asked`.
    pub fn selection(&self, asked: Selection, environment: &Environment, repo: &Repo) -> Result<Selection> {
        let is_hook = asked.staged && environment.get("PRE_COMMIT").is_some();
        let is_misspelt_flag = |name: &OsString| {
            name.as_encoded_bytes().starts_with(b"-") && repo.root().join(name).symlink_metadata().is_err()
        };
        if let Some(stray) = self.files.iter().find(|name| !is_hook || is_misspelt_flag(name)) {
            return Err(Problem::new(
                format!("unexpected argument `{}`", stray.display()),
                "a review takes a change, not names of files; see `tiercel review --help`",
            ));
        }
        if !is_hook {
            return Ok(asked);
        }
        if let Some((from, to)) = environment.get("PRE_COMMIT_FROM_REF").zip(environment.get("PRE_COMMIT_TO_REF")) {
            return Ok(Selection { base: asked.base.or(Some(from)), head: Some(to), staged: false, ..asked });
        }
        let is_committing = environment.get("GIT_INDEX_FILE").is_some();
        if is_committing {
            return Ok(asked);
        }

        // Only the names tell `pre-commit run` from the same with `--all-files` or `--files`.
        let named = self.file_names();
        let staged = Change::select(repo, &asked)?;
        if !named.iter().all(|name| staged.touches(name)) {
            return Ok(Selection { all: true, only: named, ..Selection::default() });
        }
        if named.is_empty() && !self.pre_commit && staged.files.is_empty() {
            tracing::warn!("Nothing is staged and pre-commit has named no file, so every file is reviewed.");
            return Ok(Selection { all: true, ..Selection::default() });
        }
        Ok(asked)
    }

    /// The files that pre-commit has named, as paths in the repository.
    fn file_names(&self) -> BTreeSet<String> {
        let as_path =
            |name: &OsString| RepoPath::normalize(&text::escape_bytes(name.as_encoded_bytes())).as_str().into();
        self.files.iter().map(as_path).collect()
    }
}

/// Puts `./` before each file that pre-commit names, so that one called `-h` is not taken for a flag.
pub fn with_names_marked(mut arguments: Vec<OsString>) -> Vec<OsString> {
    let is_file = |name: &&mut OsString| std::fs::symlink_metadata(name).is_ok();
    if std::env::var_os("PRE_COMMIT").is_some() && arguments.iter().any(|argument| argument == "--staged") {
        let names = arguments.iter_mut().skip(1).rev().take_while(is_file);
        for name in names.filter(|name| name.as_encoded_bytes().starts_with(b"-")) {
            *name = OsString::from_iter(["./".as_ref(), name.as_os_str()]);
        }
    }
    arguments
}
