//! Runs command checks and turns their output into findings.
//!
//! `run` gives each failed command its own output, `failure` accounts for each line of that, and `account` holds
//! the result against the scope and the `baseline`. Whatever is left over is the `rest`, which blocks.

mod account;
mod added;
mod arguments;
mod base_copy;
mod base_run;
mod baseline;
mod change_file;
mod checkout;
mod commented;
mod environment;
mod excerpt;
mod execution;
mod failure;
mod located;
mod log;
mod output;
mod places;
mod reach;
mod reports;
mod rest;
mod run;
mod wrapped;

use std::cell::OnceCell;
use std::ffi::OsString;
use std::path::PathBuf;

pub use environment::{Shell, is_the_runners};
use tempfile::TempPath;

use super::redact::Redactor;
use super::{CheckOutput, RunContext, Task};
use crate::change::{Change, Workspace};
use crate::checks::{Origin, Script};
use crate::domain::{Limits, Result, Scope};
use crate::process::Variables;
use crate::text;
use account::Account;
use added::Added;
use base_copy::BaseCopy;
use checkout::Checkout;
use execution::{Job, Setting};
use located::Standing;

pub(super) struct Runner<'a> {
    means: &'a RunContext<'a>,
    change: &'a Change<'a>,
    limits: &'a Limits,
    redactor: &'a Redactor,
    /// Looked at before the first command, which may itself change files.
    workspace: OnceCell<Result<Option<Workspace<'a>>>>,
    change_file: OnceCell<Result<TempPath>>,
    /// The same for an organisation's checks, with what the repository excludes.
    unfiltered_change_file: OnceCell<Result<TempPath>>,
    /// Made for the first command that needs it, and shared by those that run no tests.
    base_copy: OnceCell<Result<BaseCopy>>,
}

impl<'a> Runner<'a> {
    pub fn new(means: &'a RunContext<'a>, change: &'a Change<'a>, limits: &'a Limits, redactor: &'a Redactor) -> Self {
        let (workspace, change_file, unfiltered_change_file, base_copy) = Default::default();
        Self { means, change, limits, redactor, workspace, change_file, unfiltered_change_file, base_copy }
    }

    pub fn run(&self, task: &Task<'_>) -> Result<CheckOutput> {
        let (check, scope) = (task.check, task.check.settings.scope);
        let scripts = check.commands().map_or(&[][..], |commands| &commands.scripts);
        let (workspace, jobs) = match self.prepare(task, scripts)? {
            Ok(ready) => ready,
            Err(attempt) => return Ok(attempt),
        };
        // What the command builds from the head must not be lent to the base's tests.
        let ignored = scope.map(|_| self.change.repo.ignored()).transpose()?;
        let (checkout, variables) = (self.checkout(), self.variables(task)?);
        let setting = self.setting(task, &checkout, &variables, check.id.to_string());
        tracing::info!("running {}", check.id);
        let execution = setting.run(&jobs);
        let mut attempt = CheckOutput {
            fault: execution.fault.clone(),
            warnings: execution.warnings.clone(),
            ..CheckOutput::default()
        };
        if execution.reports.is_empty() && execution.fault.is_none() && !check.settings.reports.written().is_empty() {
            let message = format!(
                "the command wrote no file that `report: {}` names",
                check.settings.reports.written().join(", ")
            );
            attempt.warnings.push(
                check
                    .file
                    .problem(check.line, "", message, "correct the glob, or have the tool write there")
                    .to_string(),
            );
        }

        let located = located::locate(&execution.failures, workspace, self.limits.source_file)?;
        let head = self.means.shell.stands_for.or_else(|| self.change.repo.commit_under(self.change.target));
        let mut account = Account {
            task,
            change: self.change,
            checkout: &checkout,
            redactor: self.redactor,
            added: Added::new(self.change, self.limits.source_file),
            head: head.map(|head| head.to_string()).unwrap_or_default(),
            failures: &execution.failures,
            located: located
                .into_iter()
                .map(|one| (one.standing(task, self.change), one))
                .map(|(standing, one)| (one, standing))
                .collect(),
        };
        // Under a scope, what was not kept might have held the one line that counts.
        if scope.is_some()
            && execution.failures.iter().any(|failure| failure.output.is_abridged && !failure.found.is_empty())
        {
            let tests: Vec<_> =
                account.located.iter().map(|(one, _)| one).filter(|one| one.found.diagnostic.test.is_some()).collect();
            attempt.raw_findings = account.findings(&tests);
            attempt.gaps.push(format!(
                "The output is larger than {}; raise `tiercel.limits.command-output`.",
                text::size(self.limits.command_output)
            ));
            return Ok(attempt);
        }

        let (mut baseline, commented) = (None, commented::among(check, &account.located));
        let is_needed = account.needs_baseline();
        if is_needed || !commented.is_empty() {
            let ignored = ignored.map_or_else(|| self.change.repo.ignored(), Ok)?;
            match (self.baseline(task, &setting, &execution, &ignored, &mut attempt.warnings), scope) {
                (Ok(Ok(found)), _) => baseline = Some(found),
                (Err(problem), Some(Scope::New)) => return Err(problem),
                (Ok(Err(reason)), Some(Scope::New))
                    if account.located.iter().any(|(_, standing)| *standing != Standing::Counts) =>
                {
                    return Ok(CheckOutput { fault: Some(format!("On the merge base: {reason}")), ..attempt });
                }
                (Ok(Err(reason)), Some(_)) => {
                    attempt.warnings.push(format!("{}: on the merge base: {reason}", check.id))
                }
                // Then nothing counts as old, and lines are judged by their words.
                _ => {}
            }
        }
        if !commented.is_empty() {
            let limit = self.limits.source_file;
            let against = |baseline| commented::are_new(baseline, &execution.failures, self.change, &checkout, limit);
            let are_new = baseline.as_ref().map(against).unwrap_or_default();
            commented.iter().for_each(|&index| account.located[index].0.is_new = are_new.get(index) == Some(&true));
            attempt.warnings.extend(are_new.is_empty().then(|| {
                format!(
                    "{}: it lists nothing on the merge base, so its old ignore comments are taken on trust",
                    check.id
                )
            }));
        }
        account.settle(baseline.as_ref().filter(|_| is_needed), &mut attempt);
        Ok(attempt)
    }

    /// Runs the check's fix command. Returns why it could not, if it could not.
    pub fn fix(&self, task: &Task<'_>) -> Result<Option<String>> {
        Ok(match self.prepare(task, task.check.fix_script.as_slice())? {
            Ok((_, jobs)) => {
                self.setting(task, &self.checkout(), &self.variables(task)?, format!("the fix of {}", task.check.id))
                    .run(&jobs)
                    .fault
            }
            Err(attempt) => attempt.fault.clone().or(attempt.gap_reason()),
        })
    }

    /// The inner error is the check's result, where its scripts cannot or need not run.
    fn prepare<'s>(
        &'s self,
        task: &Task<'_>,
        scripts: &'s [Script],
    ) -> Result<Result<(&'s Workspace<'a>, Vec<Job<'s>>), CheckOutput>> {
        let shell = self.means.shell;
        let fault = |reason: String| Ok(Err(CheckOutput { fault: Some(reason), ..CheckOutput::default() }));
        if let Some(reason) = &shell.forbidden {
            return Ok(Err(CheckOutput::gap(reason)));
        }
        let Some(workspace) = self
            .workspace
            .get_or_init(|| Workspace::of(self.change, shell.in_workflow))
            .as_ref()
            .map_err(Clone::clone)?
        else {
            return fault(
                "The reviewed head is not checked out, and a command reads what is on disk; check it out first.".into(),
            );
        };
        for file in &task.files {
            if workspace.lacks(file)? {
                return Ok(Err(CheckOutput::gap(outside_sparse_checkout(&file.path))));
            }
        }
        if let Some(reason) = task.files.iter().find_map(|file| workspace.mismatch(file)) {
            return fault(reason);
        }

        let root = &task.check.territory.root;
        let on_disk = task.files.iter().filter_map(|file| workspace.name_on_disk(file)).count();
        let has_folder = workspace.root().join(root).is_dir();
        // A folder that is deleted but for a few files leaves nothing to check.
        if !has_folder && on_disk * 2 >= task.files.len() {
            return Ok(Err(CheckOutput::gap(format!(
                "Its folder `{root}` is gone, and the files are in no one place where it could run; \
                 move the folder as a whole first, or change the check (for a pull request, on its base branch)."
            ))));
        }
        // A file that is renamed out of the check's paths may be of a kind that its tool cannot read.
        let own = task.files.iter().filter(|file| task.check.covers(&file.path));
        let jobs = jobs(scripts, root, &own.filter_map(|file| workspace.name_on_disk(file)).collect::<Vec<_>>());
        if !has_folder || jobs.iter().all(|(_, batches)| batches.is_empty()) {
            return Ok(Err(CheckOutput::idle("No changed file in its paths still exists.")));
        }
        Ok(Ok((workspace, jobs)))
    }

    fn checkout(&self) -> Checkout<'a> {
        let changed = self.change.files.iter().chain(&self.change.excluded).map(|file| file.path.clone());
        Checkout::new(self.change.repo, changed.collect(), self.limits.source_file)
    }

    fn setting<'s>(
        &'s self,
        task: &Task<'s>,
        checkout: &'s Checkout<'s>,
        variables: &'s Variables,
        title: String,
    ) -> Setting<'s> {
        let (limits, redactor, observer) = (self.limits, self.redactor, self.means.observer);
        Setting { check: task.check, checkout, variables, limits, redactor, observer, title }
    }

    fn variables(&self, task: &Task<'_>) -> Result<Variables> {
        let (cell, files) = if task.check.is_pinned() {
            (&self.unfiltered_change_file, self.change.unfiltered())
        } else {
            (&self.change_file, self.change.files.as_slice())
        };
        let write =
            || change_file::write(self.change, files, self.means.pull_request.and_then(Result::ok), self.limits);
        let file: PathBuf = cell.get_or_init(write).as_ref().map_err(Clone::clone)?.to_path_buf();
        let rules = if let Origin::Pinned(folder) = &task.check.origin {
            Some(("TIERCEL_RULES", folder.clone()))
        } else {
            None
        };
        let own =
            [("TIERCEL_CHANGE", file)].into_iter().chain(rules).map(|(name, path)| (OsString::from(name), path.into()));
        Ok(self.means.shell.variables_for(self.change).into_iter().chain(own).collect())
    }
}

fn outside_sparse_checkout(path: &str) -> String {
    let folder = path.rsplit_once('/').map_or(path, |(folder, _)| folder);
    format!(
        "`{path}` is outside the sparse checkout, and a command reads what is on disk; run `git sparse-checkout add {folder}`."
    )
}

fn jobs<'s>(scripts: &'s [Script], root: &str, files: &[PathBuf]) -> Vec<Job<'s>> {
    scripts.iter().map(|script| (script, arguments::batches(&script.text, root, files.iter().cloned()))).collect()
}
