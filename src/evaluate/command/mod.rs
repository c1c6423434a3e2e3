//! Runs command checks and turns their output into findings.

mod baseline;
mod change_file;
mod environment;
mod output;
mod places;
mod rdjson;
mod sarif;
mod script;

use std::cell::OnceCell;
use std::ffi::OsString;
use std::path::PathBuf;

pub use environment::{Shell, is_the_runners};
use tempfile::TempPath;

use super::redact::Redactor;
use super::{Attempt, Means, Sighting, Task};
use crate::change::{Change, Workspace};
use crate::checks::Origin;
use crate::domain::{Limits, Result, Scope};
use crate::process::Variables;
use crate::text;
use baseline::Baseline;
use places::Places;
use script::{Failed, Script};

const SHOWN_OUTPUT_LINES: usize = 40;

pub(super) struct Runner<'a> {
    means: &'a Means<'a>,
    change: &'a Change<'a>,
    limits: &'a Limits,
    redactor: &'a Redactor,
    /// Looked at before the first command, which may itself change files.
    workspace: OnceCell<Result<Option<Workspace<'a>>>>,
    change_file: OnceCell<Result<TempPath>>,
    baseline: Baseline,
}

impl<'a> Runner<'a> {
    pub fn new(means: &'a Means<'a>, change: &'a Change<'a>, limits: &'a Limits, redactor: &'a Redactor) -> Self {
        Self {
            means,
            change,
            limits,
            redactor,
            workspace: OnceCell::new(),
            change_file: OnceCell::new(),
            baseline: Baseline::default(),
        }
    }

    pub fn run(&self, task: &Task<'_>) -> Result<Attempt> {
        let (workspace, script) = match self.prepare(task, task.check.script().unwrap_or_default())? {
            Ok(ready) => ready,
            Err(attempt) => return Ok(attempt),
        };
        tracing::info!("running {}", task.check.id);
        let (failures, fault) = script.run(self.redactor);
        let mut attempt = Attempt { fault, ..Attempt::default() };
        let mut places = Places::new(workspace, &task.check.territory.root, self.limits.source_file);
        let mut located = Vec::new();
        for failed in &failures {
            let found = places.locate(&failed.streams)?;
            if found.is_empty() && attempt.sightings.is_empty() {
                attempt.sightings.push(self.unlocated(task, failed));
            }
            located.extend(found);
        }
        if failures.iter().any(|failed| failed.truncated) {
            let reason = format!(
                "The output is larger than {}; raise `tiercel.limits.command-output`.",
                text::size(self.limits.command_output)
            );
            // Under a scope, the lost output might have held the one line that counts.
            if task.check.settings.scope.is_some() {
                attempt.gaps.push(reason)
            } else {
                attempt.warnings.push(format!("{}: {reason}", task.check.id))
            }
        }

        places::drop_repeats(&mut located);
        if task.check.settings.scope == Some(Scope::New) && !located.is_empty() {
            match self.baseline.of(self, task, script, &mut attempt.warnings)? {
                Ok(old) => baseline::drop_old(&mut located, old, workspace.root()),
                Err(reason) => return Ok(Attempt { fault: Some(format!("On the merge base: {reason}")), ..attempt }),
            }
        }
        // A bare place says nothing of the cause, so the first one comes with the end of the output.
        let mut unshown = failures.first();
        for found in located {
            let is_bare = found.diagnostic.message.is_empty();
            let Some(sighting) = found.sighting(task) else { continue };
            let detail = unshown.take_if(|_| is_bare).and_then(|failed| self.end_of_output(failed));
            attempt.sightings.push(Sighting { detail, ..sighting });
        }
        Ok(attempt)
    }

    /// Runs the check's fix command. Returns why it could not, if it could not.
    pub fn fix(&self, task: &Task<'_>, script: &str) -> Result<Option<String>> {
        Ok(match self.prepare(task, script)? {
            Ok((_, script)) => script.run(self.redactor).1,
            Err(attempt) => attempt.fault.clone().or(attempt.gap_reason()),
        })
    }

    /// The inner error is the check's result, where its script cannot or need not run.
    fn prepare<'s>(
        &'s self,
        task: &'s Task<'_>,
        text: &'s str,
    ) -> Result<Result<(&'s Workspace<'a>, Script<'s>), Attempt>> {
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
        let script = Script {
            text,
            check: task.check,
            folder: workspace.root().join(root),
            batches: script::batches(text, root, task.files.iter().filter_map(|file| workspace.name_on_disk(file))),
            variables: self.variables(task)?,
            output_limit: self.limits.command_output,
        };
        if script.batches.is_empty() || !script.folder.is_dir() {
            return Ok(Err(Attempt::idle("No changed file in its paths still exists.")));
        }
        Ok(Ok((workspace, script)))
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

    fn end_of_output(&self, failed: &Failed) -> Option<String> {
        let output = failed.streams.each_ref().map(|stream| stream.trim_end()).join("\n");
        Some(text::last_lines(&self.redactor.mask(&output), SHOWN_OUTPUT_LINES)).filter(|tail| !tail.is_empty())
    }

    fn unlocated(&self, task: &Task<'_>, failed: &Failed) -> Sighting {
        let script = task.check.script().unwrap_or_default();
        let subject =
            if script.contains('\n') { "the command".into() } else { text::code(&self.redactor.clip(script, 100)) };
        let head = self.means.shell.stands_for.or_else(|| self.change.repo.commit_under(self.change.target));
        Sighting {
            message: Some(format!("{subject} exited with status {}", failed.code)),
            detail: self.end_of_output(failed),
            // Nothing says that the next head fails for the same reason.
            identity: head.map(|head| head.to_string()).unwrap_or_default(),
            ..Sighting::default()
        }
    }
}
