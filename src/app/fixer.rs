//! Hands the open findings to a coding agent.

use std::time::Duration;

use crate::change::{Change, Repo, Selection};
use crate::domain::{Fingerprint, Problem, Report, Result};
use crate::ledger::LocalLedger;
use crate::process::{Code, Interpreter, Program, Variables};
use crate::report::{fix_prompt, json};
use crate::{files, text};

/// How long the agent may run.
const TIMEOUT: Duration = Duration::from_secs(60 * 60);

/// The `--fix-with` command, and its environment.
pub struct FixAgent<'a> {
    pub command: &'a str,
    pub variables: Variables,
}

impl FixAgent<'_> {
    /// Runs the agent on the report's open findings. Returns whether it changed a file or answered the reviewer.
    pub fn run(&self, repo: &Repo, selection: &Selection, report: &Report) -> Result<bool> {
        let before = progress(repo, selection)?;
        let failed =
            |what: String| Problem::new(format!("the `--fix-with` command {what}"), "mend it and run the review again");
        let folder = files::temporary_folder()?;
        let file = folder.path().join("findings.json");
        let open: Vec<_> = report.open_findings().map(json::v1::Finding::from).collect();
        std::fs::write(&file, json::versioned(&serde_json::json!({ "findings": open })))
            .map_err(|error| failed(format!("cannot be given its findings: {error}")))?;

        tracing::info!("handing {} to the `--fix-with` command", text::count(open.len(), "finding"));
        let program = Program {
            code: Code::Script { shell: Interpreter::Sh, text: self.command, stops_at_failure: false },
            arguments: Vec::new(),
            folder: repo.root(),
            variables: &self.variables.iter().cloned().chain([("TIERCEL_FINDINGS".into(), file.into())]).collect(),
            input: Some(fix_prompt::render(report)),
            timeout: TIMEOUT,
            output_limit: 1 << 20,
        };
        let finished = program.run().map_err(|error| failed(format!("could not be started: {error}")))?;
        match finished.status {
            Some(status) if status.success() => Ok(progress(repo, selection)? != before),
            Some(status) => Err(failed(format!(
                "ended with {status}: {}",
                text::last_lines(&String::from_utf8_lossy(&finished.stderr), 5)
            ))),
            None => Err(failed("did not finish within an hour".into())),
        }
    }
}

/// The change's digest and the number of decisions, one of which differs once the agent has done anything.
fn progress(repo: &Repo, selection: &Selection) -> Result<(Fingerprint, usize)> {
    Ok((Change::select(repo, selection)?.digest()?, LocalLedger::read(repo)?.decisions.len()))
}
