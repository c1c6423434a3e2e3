//! Runs each batch of checks when its turn comes, and records the results as if they had run one by one.

use std::collections::BTreeMap;
use std::panic::{self, AssertUnwindSafe};
use std::sync::mpsc;
use std::{mem, thread};

use super::change_rules::ChangeRules;
use super::findings::FindingCollector;
use super::queue::{Concurrency, Queue};
use super::schedule::{Batch, Schedule};
use super::{CheckOutput, RunContext, Task, command, judgment};
use crate::change::{Change, ChangedFile};
use crate::checks::{Catalog, Check};
use crate::domain::{CheckId, Cost, Finding, Kind, Result};
use crate::redact::Redactor;
use crate::source::Meter;

/// Has the checks of one review run.
pub(super) struct Dispatcher<'r, 'a> {
    pub catalog: &'a Catalog,
    pub change: &'a Change<'a>,
    pub run_context: &'r RunContext<'r>,
    pub redactor: &'r Redactor,
    pub commands: &'r command::Runner<'r>,
    /// What the patterns have found on added lines, and what that has cost each.
    pub matched: BTreeMap<CheckId, CheckOutput>,
    pub search_cost: Cost,
}

/// The output of each task that has run, and what each has cost.
type Outputs = Result<(Vec<CheckOutput>, Cost)>;

/// A batch that has started.
struct Started<'a> {
    number: usize,
    /// The outputs of its checks that do not run.
    known: Vec<(&'a Check, CheckOutput)>,
    running: Vec<Task<'a>>,
}

/// What a batch adds to the review.
struct Recorded<'a> {
    findings: Vec<Finding>,
    warnings: Vec<String>,
    formatters: Vec<Task<'a>>,
}

impl<'a> Dispatcher<'_, 'a> {
    /// Runs all that `schedule` has waiting. Returns the tasks whose formatters may have edits to suggest.
    pub fn run(mut self, schedule: &mut Schedule<'a>, collector: &mut FindingCollector<'_>) -> Result<Vec<Task<'a>>> {
        let Self { catalog, change, run_context, redactor, commands, .. } = self;
        let judgments = judgment::Runner::new(change, &catalog.policy, redactor, run_context.observer);
        let run_slow = |kind: Kind, tasks: &[Task<'_>]| -> Outputs {
            let meter = Meter::start(run_context.models);
            if kind == Kind::Judgment {
                return Ok((judgments.run(tasks, run_context)?, meter.share(tasks.len())));
            }
            let outputs = tasks.iter().map(|task| commands.run(task)).collect::<Result<_>>()?;
            // A model may have been asked meanwhile.
            Ok((outputs, Cost { tokens: 0, ..meter.share(tasks.len()) }))
        };
        let concurrency = self.concurrency();
        let mut queue = Queue::new(schedule.take_batches(!run_context.fail_fast), concurrency);
        let mut recorded = BTreeMap::new();
        let (sender, finished) = mpsc::channel();
        thread::scope(|scope| -> Result<()> {
            while !queue.is_empty() {
                let (started, outputs) = match queue.start_next() {
                    Some((number, batch)) => {
                        let (kind, started) = (batch.kind, self.start(number, batch, schedule));
                        if kind != Kind::Pattern && concurrency.jobs > 1 && !started.running.is_empty() {
                            let (sender, run_slow) = (sender.clone(), &run_slow);
                            scope.spawn(move || {
                                let outputs =
                                    panic::catch_unwind(AssertUnwindSafe(|| run_slow(kind, &started.running)));
                                let _ = sender.send((started, outputs));
                            });
                            continue;
                        }
                        let tasks = &started.running;
                        let outputs = if kind == Kind::Pattern { self.run_rules(tasks) } else { run_slow(kind, tasks) };
                        (started, outputs)
                    }
                    None => {
                        let Ok((started, outputs)) = finished.recv() else { break };
                        (started, outputs.unwrap_or_else(|panic| panic::resume_unwind(panic)))
                    }
                };
                queue.finish(started.number);
                recorded.insert(started.number, self.record_batch(started, outputs?, schedule, collector));
            }
            Ok(())
        })?;

        let mut formatters = Vec::new();
        for batch in recorded.into_values() {
            collector.findings.extend(batch.findings);
            collector.warnings.extend(batch.warnings);
            formatters.extend(batch.formatters);
        }
        Ok(formatters)
    }

    /// Beside a command, a pattern or a model may read only what it cannot rewrite. And `--fail-fast` spends nothing on
    /// a model until the commands before it have passed.
    fn concurrency(&self) -> Concurrency {
        let mixes_kinds = !self.run_context.fail_fast && self.change.unfiltered().iter().all(ChangedFile::is_stored);
        Concurrency { jobs: self.catalog.policy.jobs.map_or(1, usize::from), mixes_kinds }
    }

    /// Sets aside the checks of a batch that cannot run, or whose result another run has already given.
    fn start(&self, number: usize, batch: Batch<'a>, schedule: &Schedule<'_>) -> Started<'a> {
        let mut started = Started { number, known: Vec::new(), running: Vec::new() };
        for task in batch.tasks {
            let reused =
                || self.run_context.reused_results.iter().find_map(|it| it.output_for(task.check, self.redactor));
            match schedule.reason_not_to_run(task.check).map(CheckOutput::gap).or_else(reused) {
                Some(output) => started.known.push((task.check, output)),
                None => started.running.push(task),
            }
        }
        started
    }

    /// Completes pattern checks with their rules about the change as a whole.
    fn run_rules(&mut self, tasks: &[Task<'_>]) -> Outputs {
        let meter = Meter::start(self.run_context.models);
        let apply = |task| {
            let rules = ChangeRules {
                task,
                change: self.change,
                limits: &self.catalog.policy.limits,
                redactor: self.redactor,
                number: self.run_context.pull_request.map(|read| read.map(|pull| pull.number)),
                output: self.matched.remove(&task.check.id).unwrap_or_default(),
            };
            rules.apply(self.run_context)
        };
        let outputs = tasks.iter().map(apply).collect::<Result<_>>()?;
        let mut cost = Cost { tokens: 0, ..meter.share(tasks.len()) };
        cost.add(self.search_cost);
        Ok((outputs, cost))
    }

    /// Records each check of a batch that has finished.
    fn record_batch(
        &self,
        Started { mut known, running, .. }: Started<'a>,
        (outputs, cost): (Vec<CheckOutput>, Cost),
        schedule: &mut Schedule<'a>,
        collector: &mut FindingCollector<'_>,
    ) -> Recorded<'a> {
        let mut formatters = Vec::new();
        for (task, output) in running.into_iter().zip(outputs) {
            schedule.costs.insert(&task.check.id, cost);
            let has_formatter = output.has_formatter && self.run_context.works_out_fixes && !task.check.settings.redact;
            known.push((task.check, output));
            formatters.extend(has_formatter.then_some(task));
        }
        for (check, output) in known {
            self.record(check, output, collector, schedule);
        }
        Recorded {
            findings: mem::take(&mut collector.findings),
            warnings: mem::take(&mut collector.warnings),
            formatters,
        }
    }

    /// Turns a check's output into findings and an outcome, and tells the schedule whether what needs it may run.
    fn record(
        &self,
        check: &'a Check,
        mut output: CheckOutput,
        collector: &mut FindingCollector<'_>,
        schedule: &mut Schedule<'a>,
    ) {
        let Self { catalog, run_context, .. } = self;
        let blocks = catalog.policy.fail_on.blocks(check.tier);
        let strict = blocks && catalog.commit.is_some();
        let found = collector.record(check, &mut output).iter();
        let unignored: Vec<_> = found.filter(|finding| finding.honoured_ignore(strict).is_none()).collect();
        let failed = !unignored.is_empty();
        let is_needed = || catalog.checks.iter().any(|other| other.needs.contains(&check.id));
        let is_waived = || (run_context.is_waived)(&unignored.iter().copied().cloned().collect::<Vec<_>>());
        let failure_stands = failed && !((run_context.fail_fast || is_needed()) && is_waived());
        let is_left = run_context.is_finished_later && check.kind() == Kind::Judgment;
        let passed = !failure_stands && (is_left || (output.fault.is_none() && output.gaps.is_empty()));
        schedule.finish(check, output.outcome(blocks, failed), output.coverage(), passed);
        if run_context.fail_fast && blocks && failure_stands {
            schedule.stop();
        }
    }
}
