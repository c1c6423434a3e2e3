//! What the providers that are programs have in common.

use std::ffi::OsString;
use std::path::Path;
use std::time::Duration;

use serde_json::Value;
use tempfile::TempDir;

use super::{Answer, Choice, Errand, Failure};
use crate::domain::Result;
use crate::process::{self, Code, Program, Variables};
use crate::text;

/// Bytes of an agent's events, which hold the output of all that it runs.
pub(super) const MOST_EVENTS: usize = 64 << 20;
const ERRAND_TIMEOUT: Duration = Duration::from_secs(30 * 60);

pub(super) struct Launcher {
    variables: Variables,
    timeout: Duration,
    install_hint: &'static str,
}

pub(super) struct Output {
    pub stdout: String,
    stderr: String,
    /// What to say if the program failed and its output gives no better reason.
    pub failure: Option<Failure>,
}

impl Launcher {
    pub fn new(choice: &Choice) -> Result<Self> {
        Ok(Self {
            variables: choice.variables.clone(),
            timeout: choice.timeout()?,
            install_hint: process::install_hint(&choice.variables),
        })
    }

    /// For an agent that will run the change's code. It gets only the credentials whose names start with `own`.
    pub fn on_errand(&self, errand: &Errand<'_>, own: &[&str], more: &[(&str, &str)]) -> Self {
        let starts =
            |name: &OsString, starts: &[&str]| starts.iter().any(|start| name.to_string_lossy().starts_with(start));
        // These lead back to the real repository.
        let harmless = errand.variables.iter().filter(|(name, _)| !starts(name, &["GIT_", "GITHUB_", "PWD", "OLDPWD"]));
        let mut variables: Variables =
            harmless.chain(self.variables.iter().filter(|(name, _)| starts(name, own))).cloned().collect();
        variables.extend(more.iter().map(|(name, value)| (name.into(), value.into())));
        let timeout =
            process::variable(&self.variables, "TIERCEL_MODEL_TIMEOUT").map_or(ERRAND_TIMEOUT, |_| self.timeout);
        Self { variables, timeout, ..*self }
    }

    /// An empty folder to run in, where nothing of the repository can instruct the program or stand in for it.
    pub fn folder() -> Result<TempDir, Failure> {
        crate::files::temporary_folder().map_err(|problem| Failure::Outage(format!("{problem}.")))
    }

    /// `limit` is the bytes of stdout that make a reply too large.
    pub fn run(
        &self,
        code: Code<'_>,
        arguments: &[&str],
        folder: &Path,
        prompt: String,
        limit: usize,
    ) -> Result<Output, Failure> {
        // A relative folder on PATH would be looked for among the change's own files.
        let mut variables = self.variables.clone();
        for (_, path) in variables.iter_mut().filter(|(name, _)| name == "PATH") {
            *path = std::env::join_paths(std::env::split_paths(path).filter(|folder| folder.is_absolute()))
                .unwrap_or_default();
        }
        let program = Program {
            code,
            arguments: arguments.iter().map(OsString::from).collect(),
            folder,
            variables: &variables,
            input: Some(prompt),
            timeout: self.timeout,
            output_limit: limit,
        };
        let finished = program.run().map_err(|error| {
            Failure::Outage(format!("`{}` could not be started ({error}); {}.", code.program(), self.install_hint))
        })?;
        let stderr = String::from_utf8_lossy(&finished.stderr).into_owned();
        let failure = match finished.status {
            None => Some(Failure::timed_out()),
            _ if finished.stdout.len() >= limit => Some(Failure::too_large(limit)),
            Some(status) if status.success() => None,
            Some(status) => {
                let last_line = stderr.lines().rfind(|line| !line.trim().is_empty()).unwrap_or_default();
                Some(Failure::Question(format!(
                    "The model's program ended with {status}: {}",
                    text::clip(last_line, 1000)
                )))
            }
        };
        Ok(Output { stdout: String::from_utf8_lossy(&finished.stdout).into_owned(), stderr, failure })
    }
}

impl Output {
    pub fn events(&self) -> Vec<Value> {
        self.stdout.lines().filter_map(|line| serde_json::from_str(line).ok()).collect()
    }

    /// `too_long` is how the agent says that the prompt does not fit.
    pub fn agent_failure(&self, own_words: Option<String>, too_long: &str) -> Option<Failure> {
        let reason = own_words.or_else(|| self.failure.clone().map(Failure::reason))?;
        Some(if reason.contains(too_long) { Failure::TooLong(reason) } else { Failure::Transient(reason) })
    }

    /// `answer`, with what the program printed. `has_events` says that stdout is more than the reply.
    pub fn logged(self, answer: Answer, has_events: bool) -> Answer {
        let events = if has_events || answer.text.is_err() { self.stdout } else { String::new() };
        Answer { events, stderr: self.stderr, ..answer }
    }
}
