//! Runs the `git` program, for what libgit2 cannot do.

use std::ffi::{OsStr, OsString};
use std::path::Path;
use std::time::Duration;

use super::Repo;
use crate::domain::{Problem, Result};
use crate::process::{self, Code, Finished, Program, Variables};
use crate::text;

/// How long one run of `git` may take.
const GIT_TIMEOUT: Duration = Duration::from_secs(15 * 60);
/// What git needs to start, and to find its configuration.
const BARE_VARIABLES: [&str; 5] = ["PATH", "HOME", "USERPROFILE", "SYSTEMROOT", "GIT_CONFIG_NOSYSTEM"];

impl Repo {
    /// Runs a git command that reaches the remote.
    pub(super) fn run_remote_git(&self, arguments: &[&str]) -> Result<Vec<u8>> {
        self.run_remote_git_on(arguments, None)
    }

    /// Like `run_remote_git`, with what it reads on stdin.
    pub(super) fn run_remote_git_on(&self, arguments: &[&str], input: Option<String>) -> Result<Vec<u8>> {
        let finished = self.start_git(arguments.iter().map(OsString::from).collect(), &self.access.variables, input);
        let finished = finished.map_err(|cause| Problem::new(cause, "install git and put it on PATH"))?;
        output_of(finished).map_err(|cause| {
            Problem::new(
                format!("`git {}` failed: {cause}", arguments.first().unwrap_or(&"")),
                "check that the remote can be reached; on GitHub the token needs `contents: read`",
            )
        })
    }

    /// Runs git on this working tree and its usual index, whatever a hook's environment says. An error is the cause.
    pub(super) fn run_local_git(&self, arguments: &[&OsStr], more: &[(&str, &Path)]) -> Result<Vec<u8>, String> {
        let mut variables = self.access.variables.clone();
        variables.retain(|(name, _)| !process::is_named(name, "GIT_INDEX_FILE"));
        self.run_git_here(arguments, variables, more)
    }

    /// Like `run_local_git`, with no credential in its environment. A check's command may have set up a filter.
    pub(super) fn run_bare_git(&self, arguments: &[&OsStr], more: &[(&str, &Path)]) -> Result<Vec<u8>, String> {
        self.run_git_here(arguments, self.bare_variables(), more)
    }

    /// The first `count` bytes that a command prints, with no credential. `None` where it prints fewer.
    pub(super) fn first_bytes_from_git(&self, arguments: &[&str], count: usize) -> Option<Vec<u8>> {
        let mut variables = self.bare_variables();
        variables.extend([
            ("GIT_DIR".into(), self.git_folder.clone().into()),
            ("GIT_NO_REPLACE_OBJECTS".into(), "1".into()),
        ]);
        let program = self.git_program(arguments.iter().map(OsString::from).collect(), &variables, None);
        Program { output_limit: count, ..program }.first_bytes().ok().filter(|bytes| bytes.len() == count)
    }

    /// What git needs to start.
    fn bare_variables(&self) -> Variables {
        let mut variables = self.access.variables.clone();
        variables.retain(|(name, _)| BARE_VARIABLES.iter().any(|kept| process::is_named(name, kept)));
        variables
    }

    /// Runs git on this working tree, with `more` added to `variables`.
    fn run_git_here(
        &self,
        arguments: &[&OsStr],
        mut variables: Variables,
        more: &[(&str, &Path)],
    ) -> Result<Vec<u8>, String> {
        let own = [("GIT_DIR", self.git_folder.as_path()), ("GIT_WORK_TREE", self.root())];
        variables.extend(own.iter().chain(more).map(|(name, value)| (name.into(), value.into())));
        output_of(self.start_git(arguments.iter().map(OsString::from).collect(), &variables, None)?)
    }

    /// Runs `git` in the root and waits for it. An error is the cause.
    fn start_git(
        &self,
        arguments: Vec<OsString>,
        variables: &Variables,
        input: Option<String>,
    ) -> Result<Finished, String> {
        self.git_program(arguments, variables, input)
            .run()
            .map_err(|error| format!("git could not be started: {error}"))
    }

    fn git_program<'a>(
        &'a self,
        arguments: Vec<OsString>,
        variables: &'a Variables,
        input: Option<String>,
    ) -> Program<'a> {
        Program {
            code: Code::Named("git"),
            arguments,
            folder: self.root(),
            variables,
            input,
            timeout: GIT_TIMEOUT,
            output_limit: usize::MAX,
        }
    }
}

/// What a successful run printed, or else the cause of its failure.
fn output_of(finished: Finished) -> Result<Vec<u8>, String> {
    match finished.status {
        Some(status) if status.success() => Ok(finished.stdout),
        Some(_) => Err(text::collapse_whitespace(&String::from_utf8_lossy(&finished.stderr))),
        None => Err("it timed out".to_owned()),
    }
}
