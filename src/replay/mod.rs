//! Runs today's checks on a branch's past commits, and says what each would have done.
//!
//! `stand_in` makes a pull request of a commit's message, `follow/` finds out what became of each finding, and `advice`
//! weighs the record. Nothing here writes to the repository.

mod advice;
mod follow;
mod newer_file;
mod record;
mod stand_in;

use std::collections::HashMap;
use std::time::Instant;

use rayon::prelude::*;
pub use record::{Advice, CheckRecord, Fate, Hit, PastCommit, PastFinding, Replay};

use crate::change::{Change, FirstParents, Repo, SharedClone, Step, Stretch, Target};
use crate::checks::{Catalog, Check, apply_exclusions};
use crate::domain::{CheckId, CheckResult, Coverage, Finding, Kind, Outcome, PullRequestInfo, Result};
use crate::evaluate::{self, Estimate, RunContext};
use crate::text;

/// How many commits are replayed unless more or fewer are asked for.
pub const DEFAULT_COMMITS: usize = 50;
/// How many commits are reviewed side by side, between two looks at the clock.
const COMMITS_AT_ONCE: usize = 64;
/// Why a command check is not evaluated.
const NO_COMMANDS: &str = "Commands are replayed only with `--commands`.";

/// Replays the checks of one catalog.
pub struct Replayer<'a> {
    pub repo: &'a Repo,
    pub catalog: &'a Catalog,
    pub run_context: &'a RunContext<'a>,
    pub runs_commands: bool,
    /// When to leave the older commits out.
    pub deadline: Option<Instant>,
    /// Is told how many commits are done, and of how many.
    pub progress: &'a (dyn Fn(usize, usize) + Sync),
}

impl<'a> Replayer<'a> {
    /// One that runs no command, takes its time and shows no progress.
    pub fn new(repo: &'a Repo, catalog: &'a Catalog, run_context: &'a RunContext<'a>) -> Self {
        Self { repo, catalog, run_context, runs_commands: false, deadline: None, progress: &|_, _| {} }
    }

    /// Reviews each commit, and follows the findings from there to the checked-out commit.
    pub fn run(&self, history: &FirstParents) -> Result<Replay> {
        let mut replay = self.review_all(history)?;
        let reviewed = &history.steps[..replay.commits];
        let later = self.steps_after(reviewed)?;
        follow::all(self, &mut replay.checks, reviewed.iter().rev().chain(later.iter().rev()))?;
        for record in &mut replay.checks {
            record.count_fates();
            (record.advice, record.reason) = advice::weigh(record, replay.commits);
        }
        Ok(replay)
    }

    /// Reviews each commit. The newest go first, so that they get the model's budget.
    pub fn review_all(&self, history: &FirstParents) -> Result<Replay> {
        let clone = self.runs_commands.then(|| SharedClone::of(self.repo)).transpose()?;
        let spent = self.run_context.models.usage();
        let mut replay = Replay { checks: self.checks().map(CheckRecord::new).collect(), ..Replay::default() };
        // Commands share one clone, and judgments one budget.
        let is_serial = self.runs_commands || self.checks().any(|check| check.kind() == Kind::Judgment);
        for steps in history.steps.chunks(if is_serial { 1 } else { COMMITS_AT_ONCE }) {
            if self.deadline.is_some_and(|deadline| Instant::now() > deadline) {
                replay.note_gap("Time ran out, so older commits are left out.");
                break;
            }
            (self.progress)(replay.commits, history.steps.len());
            let reviewed = match steps {
                [step] => vec![self.review(*step, clone.as_ref())],
                _ => steps.par_iter().map(|step| self.review(*step, None)).collect(),
            };
            for reviewed in reviewed {
                self.record(reviewed?, clone.as_ref(), &mut replay);
            }
        }
        (self.progress)(history.steps.len(), history.steps.len());
        replay.usage = self.run_context.models.usage().since(spent);
        replay.note_ends(history);
        Ok(replay)
    }

    /// What the judgments would cost on these commits. Nothing is run, and no model is asked.
    pub fn estimate(&self, history: &FirstParents) -> Result<Estimate> {
        let mut total = Estimate::default();
        for (done, step) in history.steps.iter().enumerate() {
            (self.progress)(done, history.steps.len());
            let pull = stand_in::pull_request(self.repo, &self.repo.logged(step.commit)?)?;
            let run_context = RunContext { pull_request: Some(Ok(&pull)), ..*self.run_context };
            let estimate = evaluate::estimate(self.catalog, &self.change(self.repo, *step)?, &run_context)?;
            total.requests += estimate.requests;
            total.input_tokens += estimate.input_tokens;
            total.cached += estimate.cached;
        }
        (self.progress)(history.steps.len(), history.steps.len());
        Ok(total)
    }

    /// One commit's change in `repo`, as the checks see it.
    pub fn change<'r>(&self, repo: &'r Repo, step: Step) -> Result<Change<'r>> {
        Ok(apply_exclusions(Change::between(repo, step.parent, Target::Commit(step.commit))?, self.catalog))
    }

    /// The checks that are on. Each has a record, in this order.
    fn checks(&self) -> impl Iterator<Item = &'a Check> + use<'a> {
        self.catalog.checks.iter().filter(|check| check.off.is_none())
    }

    /// Runs the checks on one commit, as the pull request that it stands for.
    fn review(&self, step: Step, clone: Option<&SharedClone>) -> Result<Reviewed> {
        let logged = self.repo.logged(step.commit)?;
        let pull = stand_in::pull_request(self.repo, &logged)?;
        let commit = PastCommit { commit: step.commit, time: logged.time, subject: String::new() };
        Ok(Reviewed { evaluated: self.evaluate(step, clone, &pull), commit, pull })
    }

    /// Adds one commit to the replay. One that cannot be read counts as not evaluated.
    fn record(
        &self,
        Reviewed { mut commit, pull, evaluated }: Reviewed,
        clone: Option<&SharedClone>,
        replay: &mut Replay,
    ) {
        match evaluated {
            Ok(Evaluated { results, mut findings, title }) => {
                commit.subject = title;
                let results = results.iter().zip(&self.catalog.checks).filter(|(_, check)| check.off.is_none());
                for ((result, check), record) in results.zip(&mut replay.checks) {
                    let found = findings.remove(&check.id).unwrap_or_default();
                    let missed = |it: &SharedClone| newer_file::missed(check, &found, self.repo.root(), it.repo.root());
                    if let Some(reason) = clone.and_then(missed) {
                        record.add_gap(&reason);
                        continue;
                    }
                    match gap(check, result, &pull) {
                        Some(reason) => record.add_gap(&reason),
                        None if result.outcome.reason().is_none() => record.evaluated.push(commit.commit),
                        None => {}
                    }
                    record.add_hit(&commit, &found);
                }
            }
            Err(problem) => replay.checks.iter_mut().for_each(|record| record.add_gap(&problem.message)),
        }
        replay.commits += 1;
        replay.history.push(commit);
    }

    /// Runs the checks on one commit: in the clone, if a command has work there.
    fn evaluate(&self, step: Step, clone: Option<&SharedClone>, pull: &PullRequestInfo) -> Result<Evaluated> {
        let mut change = self.change(self.repo, step)?;
        let mut shell = self.run_context.shell.clone();
        let has_work = |check: &Check| {
            check.kind() == Kind::Command && change.unfiltered().iter().any(|file| check.view_of(file).is_some())
        };
        match clone {
            Some(clone) if self.checks().any(has_work) => {
                clone.check_out(self.repo, step)?;
                shell.move_to_copy(self.repo, &clone.ignored, &clone.repo);
                change = self.change(&clone.repo, step)?;
            }
            _ => shell.forbidden = Some(NO_COMMANDS.into()),
        }
        let run_context =
            RunContext { shell: &shell, pull_request: Some(Ok(pull)), observer: &(), ..*self.run_context };
        let (result, redactor) = evaluate::evaluate(self.catalog, &change, &run_context)?;
        let result = result.redacted(&redactor);
        let mut findings: HashMap<_, Vec<_>> = HashMap::new();
        for finding in result.findings.into_iter().filter(|finding| finding.honoured_ignore(false).is_none()) {
            findings.entry(finding.check.clone()).or_default().push(finding);
        }
        Ok(Evaluated { results: result.checks, findings, title: redactor.clip(&pull.title, 120) })
    }

    /// The commits from the newest of `reviewed` to the checked-out one, if that continues the same line.
    fn steps_after(&self, reviewed: &[Step]) -> Result<Vec<Step>> {
        let (Some(newest), Some(tip)) = (reviewed.first(), self.repo.head()) else { return Ok(Vec::new()) };
        let stretch = Stretch { tip, after: Some(newest.commit), last: None, since: None };
        let steps = self.repo.first_parents(stretch)?.steps;
        Ok(if steps.last().is_some_and(|step| step.parent == Some(newest.commit)) { steps } else { Vec::new() })
    }
}

/// A commit, and how its review went.
struct Reviewed {
    commit: PastCommit,
    pull: PullRequestInfo,
    evaluated: Result<Evaluated>,
}

/// What the checks made of one commit.
struct Evaluated {
    /// One for each check of the catalog.
    results: Vec<CheckResult>,
    findings: HashMap<CheckId, Vec<Finding>>,
    /// Its title, with secrets masked.
    title: String,
}

/// Lets each check run without those of its `needs:` that a replay leaves out.
pub fn drop_needs(catalog: &mut Catalog, is_left_out: impl Fn(&Check) -> bool) {
    let left_out: Vec<_> = catalog.checks.iter().filter(|it| is_left_out(it)).map(|it| it.id.clone()).collect();
    for check in &mut catalog.checks {
        check.needs.retain(|need| !left_out.contains(need));
    }
}

/// Why a check had work on a commit, and could not do all of it.
fn gap<'r>(check: &Check, result: &'r CheckResult, pull: &PullRequestInfo) -> Option<std::borrow::Cow<'r, str>> {
    match (&result.outcome, result.coverage) {
        (Outcome::Error(_), _) | (Outcome::Skipped(_), Coverage::Partial) => {
            result.outcome.reason().map(|reason| text::clip(reason, 300))
        }
        (Outcome::Skipped(_), Coverage::Disabled) => stand_in::lack(check, pull).map(Into::into),
        _ => None,
    }
}
