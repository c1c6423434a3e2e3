//! Runs command checks and turns their output into findings.
//!
//! `run` gives each failed command its own output, `failure` accounts for each line of that, and `account` holds
//! the result against the scope and the `baseline`. Whatever is left over is the `rest`, which blocks.

mod account;
mod added;
mod arguments;
mod base_copy;
mod baseline;
mod change_file;
mod checkout;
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
mod unclaimed;
mod wrapped;

use std::cell::OnceCell;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

pub use environment::{Shell, is_the_runners};
use tempfile::TempPath;

use super::redact::Redactor;
use super::{Attempt, Means, Task};
use crate::change::{Change, Workspace};
use crate::checks::{Origin, Script};
use crate::domain::{FileStatus, Limits, Result, Scope, hash_parts};
use crate::process::Variables;
use crate::text;
use account::Account;
use added::Added;
use base_copy::BaseCopy;
use baseline::{Baseline, Hasher};
use checkout::Checkout;
use execution::{Execution, Job, Setting};
use located::Standing;

/// The version of the format. An entry of another version is a miss.
const CACHE_FOLDER: &str = "baselines-v2";

pub(super) struct Runner<'a> {
    means: &'a Means<'a>,
    change: &'a Change<'a>,
    limits: &'a Limits,
    redactor: &'a Redactor,
    /// Looked at before the first command, which may itself change files.
    workspace: OnceCell<Result<Option<Workspace<'a>>>>,
    change_file: OnceCell<Result<TempPath>>,
    /// Made for the first command that needs it, and shared by those that run no tests.
    base_copy: OnceCell<Result<BaseCopy>>,
}

impl<'a> Runner<'a> {
    pub fn new(means: &'a Means<'a>, change: &'a Change<'a>, limits: &'a Limits, redactor: &'a Redactor) -> Self {
        let (workspace, change_file, base_copy) = Default::default();
        Self { means, change, limits, redactor, workspace, change_file, base_copy }
    }

    pub fn run(&self, task: &Task<'_>) -> Result<Attempt> {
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
        let mut attempt =
            Attempt { fault: execution.fault.clone(), warnings: execution.warnings.clone(), ..Attempt::default() };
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
        let account = Account {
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
            attempt.sightings = account.findings(&tests);
            attempt.gaps.push(format!(
                "The output is larger than {}; raise `tiercel.limits.command-output`.",
                text::size(self.limits.command_output)
            ));
            return Ok(attempt);
        }

        let mut baseline = None;
        if account.needs_baseline() {
            let ignored = ignored.map_or_else(|| self.change.repo.ignored(), Ok)?;
            match (self.baseline(task, &setting, &execution, &ignored, &mut attempt.warnings), scope) {
                (Ok(Ok(found)), _) => baseline = Some(found),
                (Err(problem), Some(Scope::New)) => return Err(problem),
                (Ok(Err(reason)), Some(Scope::New))
                    if account.located.iter().any(|(_, standing)| *standing != Standing::Counts) =>
                {
                    return Ok(Attempt { fault: Some(format!("On the merge base: {reason}")), ..attempt });
                }
                (Ok(Err(reason)), Some(_)) => {
                    attempt.warnings.push(format!("{}: on the merge base: {reason}", check.id))
                }
                // Then nothing counts as old, and lines are judged by their words.
                _ => {}
            }
        }
        account.settle(baseline.as_ref(), &mut attempt);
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
    ) -> Result<Result<(&'s Workspace<'a>, Vec<Job<'s>>), Attempt>> {
        let shell = self.means.shell;
        let fault = |reason: String| Ok(Err(Attempt { fault: Some(reason), ..Attempt::default() }));
        if let Some(reason) = &shell.forbidden {
            return Ok(Err(Attempt::gap(reason)));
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
        if let Some(file) = task.files.iter().find(|file| workspace.differs_on_disk(file)) {
            return fault(format!(
                "`{}` has edits on disk that are not under review; set them aside with `git stash --keep-index`.",
                file.path
            ));
        }

        let root = &task.check.territory.root;
        let jobs =
            jobs(scripts, root, &task.files.iter().filter_map(|file| workspace.name_on_disk(file)).collect::<Vec<_>>());
        if jobs.iter().all(|(_, batches)| batches.is_empty()) || !workspace.root().join(root).is_dir() {
            return Ok(Err(Attempt::idle("No changed file in its paths still exists.")));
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

    /// Runs the check on the merge base, unless the cache has that. The inner error says why it could not be run there.
    fn baseline(
        &self,
        task: &Task<'_>,
        head: &Setting<'_>,
        on_head: &Execution,
        ignored: &[PathBuf],
        warnings: &mut Vec<String>,
    ) -> Result<Result<Baseline, String>> {
        let (repo, check, root) = (self.change.repo, task.check, &task.check.territory.root);
        let (Some(base), Some(commands)) = (self.change.base, check.commands()) else {
            return Ok(Ok(Baseline::default()));
        };
        let old_files = task.files.iter().filter(|file| file.status() != FileStatus::Added);
        let old_names: Vec<PathBuf> =
            old_files.map(|file| file.old_path.as_ref().unwrap_or(&file.path).into()).collect();
        let jobs = jobs(&commands.scripts, root, &old_names);
        let has_tests = on_head.failures.iter().any(|failure| failure.has_tests);

        let runs: Vec<_> = jobs.iter().map(|(script, batches)| (&script.text, script.shell, batches)).collect();
        let formats: Vec<_> = commands.formats.iter().map(|format| format.as_str()).collect();
        let inputs = format!("{runs:?} {formats:?} {:?} {has_tests}", check.settings.reports.written());
        let key = hash_parts(blake3::Hasher::new(), &[env!("CARGO_PKG_VERSION"), &base.to_string(), root, &inputs]);
        let cached = self.means.shell.cache_folder.as_ref().map(|folder| folder.join(CACHE_FOLDER).join(key));
        if let Some(known) = cached.as_ref().and_then(|file| serde_json::from_slice(&std::fs::read(file).ok()?).ok()) {
            return Ok(Ok(known));
        }

        let own_copy = (has_tests || !on_head.reports.is_empty()).then(|| BaseCopy::of(repo, base)).transpose()?;
        let copy = match &own_copy {
            Some(copy) => copy,
            None => self.base_copy.get_or_init(|| BaseCopy::of(repo, base)).as_ref().map_err(Clone::clone)?,
        };
        let holds_a_report =
            |path: &&PathBuf| on_head.reports.iter().any(|report| Path::new(root).join(report).starts_with(path));
        copy.borrow(repo, ignored.iter().filter(|path| !holds_a_report(path)), has_tests);
        let checkout = Checkout::new(&copy.repo, Vec::new(), self.limits.source_file);
        if !checkout.root.join(root).is_dir() {
            return Ok(Ok(Baseline::default()));
        }
        tracing::info!("running {} on the merge base", check.id);
        let variables = base_copy::variables(head.variables, repo.root(), &checkout, has_tests);
        let execution = self.setting(task, &checkout, &variables, format!("{} on the merge base", check.id)).run(&jobs);
        if let Some(fault) = execution.fault {
            return Ok(Err(fault));
        }
        if execution.failures.iter().any(|failure| failure.output.is_abridged) {
            return Ok(Err("its output is too large; raise `tiercel.limits.command-output`.".into()));
        }

        let mut baseline = Baseline::of(
            &execution.failures,
            &Hasher { checkout: &checkout, head: head.checkout, renames: Vec::new() },
        );
        baseline.is_whole = jobs.iter().all(|(_, batches)| !batches.is_empty());
        if check.settings.scope == Some(Scope::New) && baseline.failures.iter().any(|failure| !failure.has_list) {
            warnings.push(format!(
                "{}: on the merge base it fails without naming a place, so all that it reports counts as new",
                check.id
            ));
        }
        if let Some((file, folder)) =
            cached.as_ref().filter(|_| !baseline.is_doubtful).and_then(|file| Some((file, file.parent()?)))
        {
            let written = std::fs::create_dir_all(folder)
                .and_then(|()| crate::files::replace(file, &serde_json::to_vec(&baseline)?));
            written.unwrap_or_else(|error| tracing::debug!("a baseline could not be cached: {error}"));
        }
        Ok(Ok(baseline))
    }

    fn variables(&self, task: &Task<'_>) -> Result<Variables> {
        let write = || change_file::write(self.change, self.means.pull_request.and_then(Result::ok), self.limits);
        let file: PathBuf = self.change_file.get_or_init(write).as_ref().map_err(Clone::clone)?.to_path_buf();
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

fn jobs<'s>(scripts: &'s [Script], root: &str, files: &[PathBuf]) -> Vec<Job<'s>> {
    scripts.iter().map(|script| (script, arguments::batches(&script.text, root, files.iter().cloned()))).collect()
}
