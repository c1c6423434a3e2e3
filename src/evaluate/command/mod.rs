//! Runs command checks and turns their output into findings.
//!
//! 1. `execution` runs the check's scripts, and `run/` gives each command that fails its own output.
//! 2. `failure/` parses that output, and says what each line of it is.
//! 3. `located` finds each diagnostic in the change, and `baseline/` says which of them the merge base has too.
//! 4. `triage` decides which count, and `findings/` words them.
//! 5. Whatever the diagnostics leave `unexplained`, `skipped_work/` included, blocks by itself. So do the
//!    command's `rewrites` of reviewed files.
//!
//! `attempt` takes a check through these. Once all checks have run, `fixes/` works out what a formatter would do about their findings.

mod added_text;
mod arguments;
mod attempt;
mod baseline;
mod change_file;
mod checkout;
mod copy;
mod environment;
mod execution;
mod failure;
mod findings;
mod fixes;
mod identity;
mod invoked_script;
mod located;
mod neighbours;
mod old_ignores;
mod output;
mod report_files;
mod rewrites;
mod run;
mod skipped_work;
mod triage;
mod unexplained;

use std::path::PathBuf;
use std::sync::{OnceLock, RwLock};

pub use environment::{Shell, is_runner_variable};
use tempfile::TempPath;

use super::{CheckOutput, RunContext, Task};
use crate::change::{Change, CheckoutKind, Workspace};
use crate::checks::{Check, Origin, Script};
use crate::domain::{Limits, Result, Scope};
use crate::process::Variables;
use crate::redact::Redactor;
use crate::text;
use baseline::BaseRun;
use checkout::Checkout;
use copy::TreeCopy;
use execution::{Execution, Executor, Job};
use neighbours::Neighbours;
use triage::Triage;

/// Runs the command checks of one review, and holds what they share.
pub(super) struct Runner<'a> {
    context: &'a RunContext<'a>,
    change: &'a Change<'a>,
    limits: &'a Limits,
    redactor: &'a Redactor,
    /// Looked at before the first command, which may itself change files.
    workspace: OnceLock<Result<Option<Workspace<'a>>>>,
    /// The file that `TIERCEL_CHANGE` names.
    change_file: OnceLock<Result<TempPath>>,
    /// The same for an organisation's checks, with what the repository excludes.
    unfiltered_change_file: OnceLock<Result<TempPath>>,
    /// Made for the first command that needs it, and shared by those that run no tests.
    base_copy: OnceLock<Result<TreeCopy>>,
    neighbours: Neighbours,
    /// Shared by the commands that run side by side, and held alone by one that must not.
    turn: RwLock<()>,
}

/// Whether a check's scripts are to run.
enum Preparation<'s, 'a> {
    Ready(&'s Workspace<'a>, Vec<Job<'s>>),
    /// They cannot or need not, and this is the check's result.
    Skipped(CheckOutput),
}

impl<'a> Runner<'a> {
    pub fn new(
        context: &'a RunContext<'a>,
        change: &'a Change<'a>,
        limits: &'a Limits,
        redactor: &'a Redactor,
    ) -> Self {
        Self {
            context,
            change,
            limits,
            redactor,
            workspace: OnceLock::new(),
            change_file: OnceLock::new(),
            unfiltered_change_file: OnceLock::new(),
            base_copy: OnceLock::new(),
            neighbours: Neighbours::default(),
            turn: RwLock::default(),
        }
    }

    /// Makes the check's result from its run on the head. `ignored` is what git ignored before that run, if known.
    fn judge(
        &self,
        task: &Task<'_>,
        executor: &Executor<'_>,
        execution: &Execution,
        mut triage: Triage<'_>,
        ignored: Option<Vec<PathBuf>>,
    ) -> Result<CheckOutput> {
        let check = task.check;
        let scope = check.settings.scope;
        let mut result = CheckOutput {
            fault: execution.fault.clone(),
            warnings: execution.warnings.clone(),
            ..CheckOutput::default()
        };
        result.warnings.extend(missing_report_warning(check, execution));
        // Under a scope, what was not kept might have held the one line that counts.
        if scope.is_some()
            && execution.failures.iter().any(|failure| failure.output.is_truncated && !failure.diagnostics.is_empty())
        {
            result.raw_findings = triage.failed_tests();
            result.gaps.push(
                format!(
                    "The output is larger than {}; raise `tiercel.limits.command-output`.",
                    text::size(self.limits.command_output)
                )
                .into(),
            );
            return Ok(result);
        }

        let needs_baseline = triage.needs_baseline();
        let mut baseline = None;
        if needs_baseline || triage.has_old_ignores() {
            let ignored = ignored.map_or_else(|| self.change.repo.ignored(), Ok)?;
            match self.baseline(task, executor, execution, &ignored, &mut result.warnings) {
                Ok(BaseRun::Done(found)) => baseline = Some(found),
                Err(problem) if scope == Some(Scope::New) => return Err(problem),
                Ok(BaseRun::Failed(reason)) if scope == Some(Scope::New) && !triage.all_count() => {
                    result.fault = Some(format!("On the merge base: {reason}"));
                    return Ok(result);
                }
                Ok(BaseRun::Failed(reason)) if scope.is_some() => {
                    result.warnings.push(format!("{}: on the merge base: {reason}", check.id));
                }
                // Then nothing counts as old, and lines are judged by their words.
                Ok(BaseRun::Failed(_)) | Err(_) => {}
            }
        }
        triage.check_old_ignores(baseline.as_ref(), &mut result);
        triage.finish(if needs_baseline { baseline.as_ref() } else { None }, &mut result);
        Ok(result)
    }

    /// Runs the check's fix command. Returns why it could not, if it could not.
    pub fn fix(&self, task: &Task<'_>) -> Result<Option<String>> {
        let jobs = match self.prepare(task, task.check.fix_script.as_slice())? {
            Preparation::Ready(_, jobs) => jobs,
            Preparation::Skipped(result) => {
                let gap = result.gap_reason().map(|reason| reason.as_str().to_owned());
                return Ok(result.fault.or(gap));
            }
        };
        let checkout = self.checkout();
        let variables = self.variables(task)?;
        let title = format!("the fix of {}", task.check.id);
        Ok(self.executor(task, &checkout, &variables, title).run(&jobs).fault)
    }

    /// Checks that commands may run and that the disk has the reviewed head, and gives each script its files.
    fn prepare<'s>(&'s self, task: &Task<'_>, scripts: &'s [Script]) -> Result<Preparation<'s, 'a>> {
        let shell = self.context.shell;
        let fault =
            |reason: String| Ok(Preparation::Skipped(CheckOutput { fault: Some(reason), ..CheckOutput::default() }));
        if let Some(reason) = &shell.forbidden {
            return Ok(Preparation::Skipped(CheckOutput::gap(reason)));
        }
        let kind = if shell.in_workflow { CheckoutKind::Workflow } else { CheckoutKind::Local };
        let workspace = self.workspace.get_or_init(|| Workspace::of(self.change, kind));
        let Some(workspace) = workspace.as_ref().map_err(Clone::clone)? else {
            return fault(
                "The reviewed head is not checked out, and a command reads what is on disk; check it out first.".into(),
            );
        };
        for file in &task.files {
            if workspace.lacks(file)? {
                return Ok(Preparation::Skipped(CheckOutput::gap(outside_sparse_checkout(&file.path))));
            }
        }
        if let Some(reason) = task.files.iter().find_map(|file| workspace.mismatch(file)) {
            return fault(reason);
        }

        let root = &task.check.path_scope.root;
        let on_disk = task.files.iter().filter_map(|file| workspace.name_on_disk(file)).count();
        let has_folder = workspace.root().join(root).is_dir();
        // A folder that is deleted but for a few files leaves nothing to check.
        if !has_folder && on_disk * 2 >= task.files.len() {
            return Ok(Preparation::Skipped(CheckOutput::gap(format!(
                "Its folder `{root}` is gone, and the files are in no one place where it could run; \
                 move the folder as a whole first, or change the check (for a pull request, on its base branch)."
            ))));
        }
        // A file that is renamed out of the check's paths may be of a kind that its tool cannot read.
        let covered = task.files.iter().filter(|file| task.check.covers(&file.path));
        let names: Vec<_> = covered.filter_map(|file| workspace.name_on_disk(file)).collect();
        let jobs = execution::jobs(scripts, root, &names);
        if !has_folder || jobs.iter().all(|job| job.batches.is_empty()) {
            return Ok(Preparation::Skipped(CheckOutput::idle("No changed file in its paths still exists.")));
        }
        Ok(Preparation::Ready(workspace, jobs))
    }

    /// The head's files, as they are on disk now.
    fn checkout(&self) -> Checkout<'a> {
        let changed = self.change.files.iter().chain(&self.change.excluded).map(|file| file.path.clone());
        Checkout::new(self.change.repo, changed.collect(), self.limits.source_file)
    }

    /// What runs the task's scripts in `checkout`. `title` names the run in the log.
    fn executor<'s>(
        &'s self,
        task: &Task<'s>,
        checkout: &'s Checkout<'s>,
        variables: &'s Variables,
        title: String,
    ) -> Executor<'s> {
        let Self { limits, redactor, context, .. } = self;
        Executor { check: task.check, checkout, variables, limits, redactor, observer: context.observer, title }
    }

    /// The environment of the task's commands, with the variables that describe the change.
    fn variables(&self, task: &Task<'_>) -> Result<Variables> {
        let (cell, files) = if task.check.is_organisation_rule() {
            (&self.unfiltered_change_file, self.change.unfiltered())
        } else {
            (&self.change_file, self.change.files.as_slice())
        };
        let pull_request = self.context.pull_request.and_then(Result::ok);
        let file = cell.get_or_init(|| change_file::write(self.change, files, pull_request, self.limits));
        let file = file.as_ref().map_err(Clone::clone)?;

        let mut variables = self.context.shell.variables_for(self.change);
        variables.push(("TIERCEL_CHANGE".into(), file.to_path_buf().into()));
        if let Origin::Pinned(folder) = &task.check.origin {
            variables.push(("TIERCEL_RULES".into(), folder.clone().into()));
        }
        Ok(variables)
    }
}

/// Warns of a check that has `report:`, ran to its end, and wrote no such file.
fn missing_report_warning(check: &Check, execution: &Execution) -> Option<String> {
    let globs = check.settings.reports.written();
    if globs.is_empty() || !execution.reports.is_empty() || execution.fault.is_some() {
        return None;
    }
    let message = format!("the command wrote no file that `report: {}` names", globs.join(", "));
    Some(check.file.problem(check.line, "", message, "correct the glob, or have the tool write there").to_string())
}

/// Why a check cannot run where a sparse checkout lacks one of its files.
fn outside_sparse_checkout(path: &str) -> String {
    let folder = path.rsplit_once('/').map_or(path, |(folder, _)| folder);
    format!(
        "`{path}` is outside the sparse checkout, and a command reads what is on disk; run `git sparse-checkout add {folder}`."
    )
}
