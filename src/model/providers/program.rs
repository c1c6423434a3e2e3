//! What the providers that are programs have in common: starting one, and reading how it ended.

use std::ffi::OsString;
use std::path::Path;
use std::process::ExitStatus;
use std::time::Duration;

use serde_json::Value;
use tempfile::TempDir;

use crate::domain::Result;
use crate::model::failure::Failure;
use crate::model::request::AgentTask;
use crate::model::response::Response;
use crate::model::settings::{Settings, TIMEOUT_VARIABLE};
use crate::process::{self, Code, Program, Variables};
use crate::text;

/// The limit on an agent's events, which hold the output of all that it runs.
pub(super) const MAX_EVENT_BYTES: usize = 64 << 20;
/// How long an agent may work where the user sets no time-out.
const AGENT_TIMEOUT: Duration = Duration::from_secs(30 * 60);
/// The characters of a program's error that a message shows.
const MAX_ERROR_LENGTH: usize = 1000;

/// Runs a provider's program with a given environment and time-out.
pub(super) struct Launcher {
    variables: Variables,
    timeout: Duration,
    install_hint: &'static str,
}

/// What a program printed, and how it ended.
pub(super) struct Output {
    pub stdout: String,
    stderr: String,
    exit: Exit,
}

/// How a program ended.
enum Exit {
    Success,
    TimedOut,
    /// Its stdout reached this many bytes.
    TooMuchOutput(usize),
    Failed(ExitStatus),
}

/// How an agent's program tells of an error.
pub(super) struct AgentError<'a> {
    /// The program's name.
    pub program: &'a str,
    /// The error that its events report, if they report one.
    pub reported: Option<&'a str>,
    /// The words in which it says that the prompt does not fit.
    pub too_long: &'a str,
}

impl Launcher {
    pub fn new(settings: &Settings) -> Result<Self> {
        Ok(Self {
            variables: settings.variables.clone(),
            timeout: settings.timeout()?,
            install_hint: process::install_hint(&settings.variables),
        })
    }

    /// The launcher for an agent that will run the change's code. It gets the task's environment, the `extra`
    /// variables, and only those credentials whose names start with one of `own_prefixes`.
    pub fn for_agent(&self, task: &AgentTask<'_>, own_prefixes: &[&str], extra: &[(&str, &str)]) -> Self {
        let has_prefix =
            |name: &OsString, prefixes: &[&str]| prefixes.iter().any(|start| name.to_string_lossy().starts_with(start));
        // These lead back to the real repository.
        let harmless =
            task.variables.iter().filter(|(name, _)| !has_prefix(name, &["GIT_", "GITHUB_", "PWD", "OLDPWD"]));
        let credentials = self.variables.iter().filter(|(name, _)| has_prefix(name, own_prefixes));
        let mut variables: Variables = harmless.chain(credentials).cloned().collect();
        variables.extend(extra.iter().map(|(name, value)| (name.into(), value.into())));
        let has_timeout = process::variable(&self.variables, TIMEOUT_VARIABLE).is_some();
        let timeout = if has_timeout { self.timeout } else { AGENT_TIMEOUT };
        Self { variables, timeout, ..*self }
    }

    /// Runs a program in `folder` with `prompt` on its stdin. `limit` bytes of stdout make a reply too large.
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
            let absolute = std::env::split_paths(path).filter(|folder| folder.is_absolute());
            *path = std::env::join_paths(absolute).unwrap_or_default();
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
        let exit = match finished.status {
            None => Exit::TimedOut,
            Some(_) if finished.stdout.len() >= limit => Exit::TooMuchOutput(limit),
            Some(status) if status.success() => Exit::Success,
            Some(status) => Exit::Failed(status),
        };
        Ok(Output {
            stdout: String::from_utf8_lossy(&finished.stdout).into_owned(),
            stderr: String::from_utf8_lossy(&finished.stderr).into_owned(),
            exit,
        })
    }
}

/// An empty folder to run in, where nothing of the repository can instruct the program or stand in for it.
pub(super) fn empty_folder() -> Result<TempDir, Failure> {
    crate::files::temporary_folder().map_err(|problem| Failure::Outage(format!("{problem}.")))
}

impl Output {
    /// The lines of stdout that are JSON.
    pub fn events(&self) -> Vec<Value> {
        self.stdout.lines().filter_map(|line| serde_json::from_str(line).ok()).collect()
    }

    /// The response of a program whose stdout is the reply. That is logged only if it cannot be used.
    pub fn into_plain_response(self) -> Response {
        let text = self.exit_failure().map_or(Ok(self.stdout.as_str()), Err);
        let mut response = Response::new(text, Default::default());
        if response.text.is_err() {
            response.events = self.stdout;
        }
        Response { stderr: self.stderr, ..response }
    }

    /// The response of an agent's program, whose stdout is events: `response`, unless the program failed.
    pub fn into_agent_response(self, mut response: Response, error: &AgentError<'_>) -> Response {
        let (said, reason) = match error.reported {
            Some(said) => {
                let said = text::clip(said, MAX_ERROR_LENGTH).into_owned();
                let reason = format!("{} failed: {said}", error.program);
                (said, Some(reason))
            }
            None => (self.last_error_line(), self.exit_failure().map(Failure::reason)),
        };
        if let Some(reason) = reason {
            let is_too_long = said.contains(error.too_long);
            response.text = Err(if is_too_long { Failure::TooLong(reason) } else { Failure::Transient(reason) });
        }
        let is_conversation_lost = says_conversation_is_lost(&(said + &self.stderr));
        Response { events: self.stdout, stderr: self.stderr, is_conversation_lost, ..response }
    }

    /// What to say if the program failed and its output gives no better reason.
    fn exit_failure(&self) -> Option<Failure> {
        match self.exit {
            Exit::Success => None,
            Exit::TimedOut => Some(Failure::timed_out()),
            Exit::TooMuchOutput(limit) => Some(Failure::too_large(limit)),
            Exit::Failed(status) => {
                Some(Failure::Request(format!("The model's program ended with {status}: {}", self.last_error_line())))
            }
        }
    }

    /// The last line on stderr of a program that ended with an error status. Empty for any other.
    fn last_error_line(&self) -> String {
        if !matches!(self.exit, Exit::Failed(_)) {
            return String::new();
        }
        let line = self.stderr.lines().rfind(|line| !line.trim().is_empty()).unwrap_or_default();
        text::clip(line, MAX_ERROR_LENGTH).into_owned()
    }
}

/// Whether an agent's error says that it has no such conversation.
fn says_conversation_is_lost(error: &str) -> bool {
    let says = |line: &str, words: &[&str]| words.iter().any(|word| line.contains(word));
    error.to_lowercase().lines().any(|line| {
        says(line, &["conversation", "session", "thread", "rollout"])
            && says(line, &["found", "no such", "unknown", "not exist"])
    })
}
