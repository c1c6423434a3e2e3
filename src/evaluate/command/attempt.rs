//! Runs one check, perhaps beside others, and holds it to what has happened to the files meanwhile.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::{Arc, PoisonError};

use super::checkout::Checkout;
use super::execution::{Execution, Job};
use super::findings::FindingBuilder;
use super::neighbours::{self, Rewrite, Start};
use super::rewrites::Rewrites;
use super::triage::Triage;
use super::{Preparation, Runner};
use crate::change::Workspace;
use crate::domain::{CheckId, Result};
use crate::evaluate::{CheckOutput, Task};

/// One run of a check.
struct Attempt {
    result: CheckOutput,
    execution: Execution,
    start: Result<Start>,
    /// The files that held something else at its end than at its start.
    rewritten: BTreeSet<String>,
    /// The checks that ran at the same time.
    beside: Vec<CheckId>,
}

impl Runner<'_> {
    /// Runs one check. If a command beside it may have swayed its result, it runs once more, by itself.
    pub fn run(&self, task: &Task<'_>) -> Result<CheckOutput> {
        let check = task.check;
        let scripts = check.commands().map_or(&[][..], |commands| &commands.scripts);
        let (workspace, jobs) = match self.prepare(task, scripts)? {
            Preparation::Ready(workspace, jobs) => (workspace, jobs),
            Preparation::Skipped(result) => return Ok(result),
        };
        let checkout = self.checkout();
        let shared = self.turn.read().unwrap_or_else(PoisonError::into_inner);
        // Listed before the run: what the command builds from the head must not reach the base's tests.
        let ignored = if check.settings.scope.is_some() { Some(self.change.repo.ignored()?) } else { None };
        let try_once = || self.attempt(task, workspace, &jobs, &checkout, ignored.clone());
        let mut attempt = try_once()?;
        drop(shared);

        let (mut _alone, repo) = (None, self.change.repo);
        if let Ok(Start { at_rest, .. }) = &attempt.start
            && !attempt.beside.is_empty()
        {
            let written = at_rest.written_since(repo, self.change.unfiltered())?;
            let has_collided = neighbours::has_collided(&attempt.execution);
            if has_collided || !written.is_empty() {
                _alone = Some(self.turn.write().unwrap_or_else(PoisonError::into_inner));
                // A rewrite that stays is reported. One that was undone would leave no trace.
                let lasting = at_rest.rewritten_since(repo)?;
                attempt.rewritten.retain(|path| lasting.contains(path));
                if has_collided || !written.is_subset(&lasting) {
                    tracing::info!("{} runs again by itself, since a command may have got in its way", check.id);
                    checkout.clear_cache();
                    let again = try_once()?;
                    attempt.rewritten.extend(again.rewritten);
                    (attempt.result, attempt.execution) = (again.result, again.execution);
                }
            }
        }

        let Attempt { mut result, execution, start, rewritten, beside } = attempt;
        result.gaps.extend(self.neighbours.rewrite_out_of_turn(task.position, repo)?.map(Into::into));
        let (change, max_file_size) = (self.change, self.limits.source_file);
        let rewrites =
            Rewrites { check, change, workspace, checkout: &checkout, execution: &execution, beside, max_file_size };
        match start {
            Ok(start) => rewrites.report(rewritten, &start.at_rest, &mut result)?,
            Err(problem) => {
                result.warnings.push(format!("{}: a rewrite would go unseen: {}", check.id, problem.message))
            }
        }
        Ok(result)
    }

    /// Runs a check on the head, and on the merge base where that is needed to judge the result.
    fn attempt(
        &self,
        task: &Task<'_>,
        workspace: &Workspace<'_>,
        jobs: &[Job<'_>],
        checkout: &Checkout<'_>,
        ignored: Option<Vec<PathBuf>>,
    ) -> Result<Attempt> {
        let check = task.check;
        let variables = self.variables(task)?;
        let executor = self.executor(task, checkout, &variables, check.id.to_string());
        let start = self.neighbours.enter(&check.id, self.change.repo);
        tracing::info!("running {}", check.id);
        let execution = executor.run(jobs);

        let head = self.context.shell.pull_request_head.or_else(|| self.change.repo.commit_under(self.change.target));
        let head = head.map(|head| head.to_string()).unwrap_or_default();
        let builder = FindingBuilder { check, change: self.change, checkout, redactor: self.redactor, head };
        let triage = Triage::new(task, builder, &execution.failures, workspace, self.limits.source_file)?;
        let mut result = self.judge(task, &executor, &execution, triage, ignored)?;
        let mut diagnostics = execution.failures.iter().flat_map(|failure| &failure.diagnostics);
        // Tests are not run again for the sake of a suggestion.
        let prints_diff =
            diagnostics.clone().any(|placed| placed.diagnostic.edit.is_some()) && !diagnostics.any(|it| it.is_test());
        result.has_formatter = (check.fix_script.is_some() || prints_diff) && execution.fault.is_none();
        let mut rewritten = BTreeSet::new();
        if let Ok(Start { before, at_rest }) = &start {
            rewritten = before.rewritten_since(self.change.repo)?;
            if !rewritten.is_empty() {
                let (paths, at_rest) = (rewritten.clone(), Arc::clone(at_rest));
                self.neighbours.note(Rewrite { check: check.id.clone(), position: task.position, paths, at_rest });
            }
        }
        Ok(Attempt { result, execution, start, rewritten, beside: self.neighbours.leave(&check.id) })
    }
}
