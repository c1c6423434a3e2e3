//! What the providers that are programs have in common.

use std::ffi::OsString;
use std::path::Path;
use std::time::Duration;

use tempfile::TempDir;

use super::{Choice, Failure};
use crate::domain::{Limits, Result};
use crate::process::{Program, Variables};
use crate::text;

pub(super) struct Launcher {
    variables: Variables,
    timeout: Duration,
}

pub(super) struct Output {
    pub stdout: String,
    /// What to say if the program failed and its output gives no better reason.
    pub failure: Option<String>,
}

impl Launcher {
    pub fn new(choice: &Choice) -> Result<Self> {
        Ok(Self { variables: choice.variables.clone(), timeout: choice.timeout()? })
    }

    /// An empty folder to run in, where nothing of the repository can instruct the program or stand in for it.
    pub fn folder() -> Result<TempDir, Failure> {
        tempfile::tempdir().map_err(|error| Failure::Outage(format!("No temporary folder could be made: {error}.")))
    }

    pub fn run(
        &self,
        name: &str,
        arguments: &[&str],
        folder: &Path,
        prompt: String,
        limits: &Limits,
    ) -> Result<Output, Failure> {
        let program = Program {
            name,
            arguments: arguments.iter().map(OsString::from).collect(),
            folder,
            variables: &self.variables,
            input: Some(prompt),
            timeout: self.timeout,
            output_limit: limits.model_reply,
        };
        let finished = program
            .run()
            .map_err(|error| Failure::Outage(format!("`{name}` could not be started ({error}); install it.")))?;
        let status = finished.status.ok_or_else(Failure::timed_out)?;
        if finished.stdout.len() >= limits.model_reply {
            return Err(Failure::too_large(limits));
        }
        let stderr = String::from_utf8_lossy(&finished.stderr);
        let last_line = stderr.lines().rfind(|line| !line.trim().is_empty()).unwrap_or_default();
        Ok(Output {
            stdout: String::from_utf8_lossy(&finished.stdout).into_owned(),
            failure: (!status.success())
                .then(|| format!("The model's program ended with {status}: {}", text::clip(last_line, 1000))),
        })
    }
}
