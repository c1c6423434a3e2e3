//! Runs a check's scripts, on their files in batches.

use std::ffi::OsString;
use std::hash::{BuildHasher, RandomState};
use std::io::ErrorKind;
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::time::Instant;

use super::arguments;
use super::checkout::Checkout;
use super::failure::Failure;
use super::report_files::ReportFiles;
use super::run::ScriptRun;
use crate::checks::{Check, Script};
use crate::domain::Limits;
use crate::evaluate::Observer;
use crate::process::{Code, Interpreter, Program, Variables};
use crate::redact::Redactor;
use crate::shell::{self, Instrumented, Pauses};

/// A script, and the arguments of each of its runs.
pub(super) struct Job<'a> {
    pub script: &'a Script,
    pub batches: Vec<Vec<OsString>>,
}

/// Makes a job of each script, for those of the `files` that are in the folder `root`.
pub(super) fn jobs<'a>(scripts: &'a [Script], root: &str, files: &[PathBuf]) -> Vec<Job<'a>> {
    scripts.iter().map(|script| Job { script, batches: arguments::batches(&script.text, root, files) }).collect()
}

/// Runs one check's scripts in one checkout.
pub(super) struct Executor<'a> {
    pub check: &'a Check,
    pub checkout: &'a Checkout<'a>,
    pub variables: &'a Variables,
    pub limits: &'a Limits,
    pub redactor: &'a Redactor,
    pub observer: &'a dyn Observer,
    /// What the log calls the run.
    pub title: String,
}

/// What came of running all of a check's scripts.
#[derive(Default)]
pub(super) struct Execution {
    pub failures: Vec<Failure>,
    /// Why a command could not be run to its end.
    pub fault: Option<String>,
    pub warnings: Vec<String>,
    /// The report files that it wrote, from the check's folder.
    pub reports: Vec<String>,
}

impl Executor<'_> {
    /// Whether the check names report files. Then each command waits to start, so that its report is never taken for
    /// an earlier command's.
    pub fn has_reports(&self) -> bool {
        !self.check.settings.reports.written().is_empty()
    }

    /// Runs each batch of each job, until one times out, floods its output or cannot be started.
    pub fn run(&self, jobs: &[Job<'_>]) -> Execution {
        let mut reports =
            ReportFiles::before_the_run(&self.check.settings.reports, self.folder(), self.limits.source_file);
        let mut execution = Execution::default();
        let started = Instant::now();
        let marker = format!("{:016x}", RandomState::new().hash_one(0));
        let pauses = if self.has_reports() { Pauses::AtFailuresAndStarts } else { Pauses::AtFailures };
        'all: for (index, Job { script, batches }) in jobs.iter().enumerate() {
            let instrumented = shell::instrument(&script.text, &marker, pauses);
            for arguments in batches {
                let run = ScriptRun::new(self, script, index, &instrumented, &mut reports, &mut execution);
                if self.run_batch(run, script.shell, &instrumented, arguments, &marker, started).is_break() {
                    break 'all;
                }
            }
        }
        execution.reports = reports.written;
        execution
    }

    /// The absolute path of the folder that the scripts start in.
    fn folder(&self) -> PathBuf {
        self.checkout.root.join(self.checkout.folder_of(self.check))
    }

    /// Starts a script once, and passes its signals to `run`. The check's timeout counts from `started`.
    fn run_batch(
        &self,
        mut run: ScriptRun<'_, '_>,
        shell: Interpreter,
        script: &Instrumented,
        arguments: &[OsString],
        marker: &str,
        started: Instant,
    ) -> ControlFlow<()> {
        let folder = self.folder();
        let mut record = |shell| {
            let program = Program {
                code: Code::Script { shell, text: &script.text, stops_at_failure: true },
                arguments: arguments.to_vec(),
                folder: &folder,
                variables: self.variables,
                input: script.reads_answers.then(String::new),
                timeout: self.check.settings.timeout.saturating_sub(started.elapsed()),
                output_limit: self.limits.command_output,
            };
            program.record(marker, |recording, signal| run.on_signal(recording, &signal))
        };
        let mut recorded = record(shell);
        if shell == Interpreter::Bash && recorded.as_ref().is_err_and(|error| error.kind() == ErrorKind::NotFound) {
            recorded = record(Interpreter::Sh);
            run.warn(0, "`bash` is not installed, so this ran under `sh`", "install it");
        }
        match recorded {
            Ok((recording, ending)) => run.finish(&recording, ending),
            Err(error) => {
                run.set_fault(format!("`sh` could not be started: {error}."));
                ControlFlow::Break(())
            }
        }
    }
}
