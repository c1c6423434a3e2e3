//! Runs a check's scripts, on their files in batches.

use std::ffi::OsString;
use std::time::Instant;

use super::checkout::Checkout;
use super::failure::Failure;
use super::reports::Reports;
use super::run::Run;
use crate::checks::{Check, Script};
use crate::domain::Limits;
use crate::evaluate::{Observer, Redactor};
use crate::process::{Code, Interpreter, Program, Variables};
use crate::shell;

/// A script, and the arguments of each of its runs.
pub(super) type Job<'a> = (&'a Script, Vec<Vec<OsString>>);

/// What scripts are run with.
pub(super) struct Setting<'a> {
    pub check: &'a Check,
    pub checkout: &'a Checkout<'a>,
    pub variables: &'a Variables,
    pub limits: &'a Limits,
    pub redactor: &'a Redactor,
    pub observer: &'a dyn Observer,
    /// What the log calls the run.
    pub title: String,
}

#[derive(Default)]
pub(super) struct Execution {
    pub failures: Vec<Failure>,
    /// Why a command could not be run to its end.
    pub fault: Option<String>,
    pub warnings: Vec<String>,
    /// The report files that it wrote, from the check's folder.
    pub reports: Vec<String>,
}

impl Setting<'_> {
    /// Then each command waits to start, so that a report is never taken for an earlier command's.
    pub fn has_reports(&self) -> bool {
        !self.check.settings.reports.written().is_empty()
    }

    pub fn run(&self, jobs: &[Job<'_>]) -> Execution {
        let folder = self.checkout.root.join(self.checkout.folder_of(self.check));
        let mut reports =
            Reports::before_the_run(&self.check.settings.reports, folder.clone(), self.limits.source_file);
        let (mut execution, started) = (Execution::default(), Instant::now());
        let marker = format!("{:016x}", std::hash::BuildHasher::hash_one(&std::hash::RandomState::new(), 0));
        'all: for (index, (script, batches)) in jobs.iter().enumerate() {
            let instrumented = shell::instrument(&script.text, &marker, self.has_reports());
            for arguments in batches {
                let mut run = Run::new(self, (index, script), &instrumented, &mut reports, &mut execution);
                let mut record = |shell| {
                    let program = Program {
                        code: Code::Script { shell, text: &instrumented.text, stops_at_failure: true },
                        arguments: arguments.clone(),
                        folder: &folder,
                        variables: self.variables,
                        input: instrumented.asks.then(String::new),
                        timeout: self.check.settings.timeout.saturating_sub(started.elapsed()),
                        output_limit: self.limits.command_output,
                    };
                    program.record(&marker, |recording, signal| run.hear(recording, &signal))
                };
                let mut recorded = record(script.shell);
                let lacks_bash = script.shell == Interpreter::Bash
                    && recorded.as_ref().is_err_and(|error| error.kind() == std::io::ErrorKind::NotFound);
                if lacks_bash {
                    recorded = record(Interpreter::Sh);
                    run.warn(0, "`bash` is not installed, so this ran under `sh`", "install it");
                }
                let goes_on = match recorded {
                    Ok((recording, ending)) => run.finish(&recording, ending),
                    Err(error) => run.give_up(format!("`sh` could not be started: {error}.")),
                };
                if !goes_on {
                    break 'all;
                }
            }
        }
        execution.reports = reports.written;
        execution
    }
}
