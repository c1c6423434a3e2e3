//! One run of one script. As its signals come in, each failure gets the output of the command that failed.

mod deferred;
mod ignored_status;
mod record;
mod unassigned;

use std::cell::RefCell;
use std::ops::ControlFlow;

use super::execution::{Execution, Executor};
use super::failure::{Failure, NotRun};
use super::output::{AddedMasks, log};
use super::report_files::ReportFiles;
use crate::checks::Script;
use crate::process::{self, Ending, Offsets, Recording, Signal};
use crate::shell::{self, Event, Instrumented, Step, StepKind, StepSignal};
use deferred::DeferredFailure;
use record::RecordContext;
use unassigned::Unassigned;

/// The fault of a command that prints more than may be recorded.
const FLOODED: &str =
    "The command was stopped, since it prints without end; quiet it, or raise `tiercel.limits.command-output`.";
/// The shell's status for a file that is not executable. Higher ones are the shell's own too, or a signal's.
const NOT_EXECUTABLE: i32 = 126;
/// The shell's status for a program that is missing.
const NOT_FOUND: i32 = 127;
/// The status of a program whose reader has gone, as after `| head`.
const BROKEN_PIPE: i32 = 141;

/// Follows a running script, and adds its failures and warnings to the check's [`Execution`].
pub(super) struct ScriptRun<'a, 'r> {
    executor: &'a Executor<'a>,
    script: &'a Script,
    /// Its index among the check's scripts.
    script_index: usize,
    steps: &'a [Step],
    reports: &'a mut ReportFiles<'r>,
    execution: &'a mut Execution,
    /// How many failures the execution had before this run.
    earlier_failures: usize,
    /// The steps that have started: the whole script first, the current one last.
    started: Vec<StartedStep>,
    unassigned: Unassigned,
    added_masks: RefCell<AddedMasks>,
    /// Steps within the current one that have ended, and the statuses that the shell dropped.
    dropped_statuses: Vec<(usize, i32)>,
    /// The current step's status, where it failed before `&&` and may have been only a condition.
    status_before_and: Option<i32>,
    /// The failure that the script is just saving in a variable.
    deferring: Option<DeferredFailure>,
    /// The failures that it has saved and not yet acted on.
    deferred: Vec<DeferredFailure>,
    /// Whether the current step's failure has been recorded, and the script told to stop.
    is_stopped: bool,
}

/// A step, and the state of the script when it started.
#[derive(Clone)]
struct StartedStep {
    step: usize,
    /// The step outside any function that has led to it.
    caller: usize,
    /// Where its output starts.
    at: Offsets,
    /// The shell's folder, from the root.
    folder: String,
    /// Whether `-e` was on.
    stops_at_failure: bool,
    /// The status of the command before it.
    previous_status: i32,
}

impl<'a, 'r> ScriptRun<'a, 'r> {
    pub fn new(
        executor: &'a Executor<'a>,
        script: &'a Script,
        script_index: usize,
        instrumented: &'a Instrumented,
        reports: &'a mut ReportFiles<'r>,
        execution: &'a mut Execution,
    ) -> Self {
        let whole_script = StartedStep {
            step: 0,
            caller: 0,
            at: [0; 2],
            folder: executor.checkout.folder_of(executor.check).clone(),
            stops_at_failure: true,
            previous_status: 0,
        };
        Self {
            executor,
            script,
            script_index,
            steps: &instrumented.steps,
            reports,
            earlier_failures: execution.failures.len(),
            execution,
            started: vec![whole_script],
            unassigned: Unassigned::default(),
            added_masks: RefCell::default(),
            dropped_statuses: Vec::new(),
            status_before_and: None,
            deferring: None,
            deferred: Vec::new(),
            is_stopped: false,
        }
    }

    /// The step that has started last.
    fn current(&self) -> &StartedStep {
        &self.started[self.started.len() - 1]
    }

    /// What the script says of that step.
    fn current_step(&self) -> &'a Step {
        &self.steps[self.current().step]
    }

    /// Takes in one of the script's signals. Returns the answer, where the script waits for one.
    pub fn on_signal(&mut self, recording: &Recording, signal: &Signal) -> Option<&'static str> {
        let at = signal.at;
        let signal = StepSignal::parse(&signal.text).filter(|signal| signal.step < self.steps.len())?;
        match signal.event {
            Event::Ended => {
                // Under `set +e`, a failure is meant to be ignored.
                if self.current().stops_at_failure {
                    self.dropped_statuses.push((signal.step, signal.status));
                }
                None
            }
            Event::Starts => {
                self.on_start(recording, &signal, at);
                self.executor.has_reports().then_some(shell::NO_OVERRIDE)
            }
            Event::Failed => Some(self.on_failure(recording, at, signal.status)),
        }
    }

    /// Leaves the current step, and makes the one that starts current.
    fn on_start(&mut self, recording: &Recording, signal: &StepSignal<'_>, at: Offsets) {
        self.leave_step(recording, at);
        self.unassigned.earlier.reports.extend(self.reports.newly_written());
        self.track_deferred(signal, at);
        self.started.push(StartedStep {
            step: signal.step,
            caller: if self.steps[signal.step].in_function { self.current().caller } else { signal.step },
            at,
            folder: self.executor.checkout.folder(signal.folder).unwrap_or_else(|| self.started[0].folder.clone()),
            stops_at_failure: signal.stops_at_failure,
            previous_status: signal.status,
        });
        self.is_stopped = false;
    }

    /// Records the current step's failure, and returns the answer. The script goes on after a plain list of problems.
    fn on_failure(&mut self, recording: &Recording, at: Offsets, status: i32) -> &'static str {
        let step = self.current_step();
        if let StepKind::BeforeAnd { guards_a_command } = step.kind
            && status < NOT_EXECUTABLE
        {
            let is_a_check = if guards_a_command {
                self.reports_an_error(recording, at)
            } else {
                self.lists_a_problem(recording, at)
            };
            if !is_a_check {
                self.status_before_and = Some(status);
                return shell::NO_OVERRIDE;
            }
        }
        let known = self.execution.failures.len();
        self.record_current(recording, at, status, RecordContext::StepFailed);
        let recorded = &mut self.execution.failures[known..];
        // After a failed build, what comes next would find nothing to run, or an earlier build.
        let next_needs_its_build = |failure: &Failure| {
            let command = &failure.command.text;
            shell::builds(command)
                && step.next.as_ref().is_some_and(|next| shell::program_of(next) != shell::program_of(command))
        };
        self.is_stopped = recorded.is_empty()
            || recorded.iter().any(|failure| !failure.is_plain_list() || next_needs_its_build(failure));
        if !self.is_stopped {
            return shell::CONTINUE;
        }
        if let Some(last) = recorded.last_mut()
            && last.not_run.is_none()
        {
            last.not_run = step.next.clone().map(NotRun::Command);
        }
        shell::NO_OVERRIDE
    }

    /// Records how the script ended. Returns whether the check's other scripts and batches should still run.
    pub fn finish(mut self, recording: &Recording, ending: Ending) -> ControlFlow<()> {
        let end = recording.end();
        self.log(recording);
        let status = match ending {
            Ending::Flooded => {
                self.set_fault(FLOODED.into());
                return ControlFlow::Break(());
            }
            Ending::TimedOut => {
                let limit = jiff::SignedDuration::try_from(self.executor.check.settings.timeout).unwrap_or_default();
                self.set_fault(format!("The command timed out after {limit:#}; raise `timeout:` under its heading."));
                return ControlFlow::Break(());
            }
            Ending::Exited(status) => status,
        };
        match status.code() {
            None => {
                let signal = process::fatal_signal(status).unwrap_or(0);
                self.set_fault(format!("The command was ended by signal {signal}."));
            }
            Some(0) => self.leave_step(recording, end),
            Some(_) if self.is_stopped => {
                self.record_deferred(recording);
            }
            Some(status) => {
                self.record_current(recording, end, status, RecordContext::ScriptFailed);
                let next = self.current_step().next.clone();
                if let Some(last) = self.execution.failures[self.earlier_failures..].last_mut()
                    && last.not_run.is_none()
                {
                    last.not_run = next.map(NotRun::Command);
                }
            }
        }
        self.clear_false_not_run();
        self.warn_of_missing_programs(recording);
        self.record_other_reports(recording);
        if status.success() {
            self.warn_of_problems_in_passing_output(recording);
        }
        ControlFlow::Continue(())
    }

    /// Withdraws each claim that a command did not run, where it did: after a failure before `&&`, or within a function
    /// that is called twice. Nor is anything lost by not testing a failure flag.
    fn clear_false_not_run(&mut self) {
        let only_reads_a_flag = |step: &&Step| step.reads_flag && shell::commands_in(&step.text).is_empty();
        let started = self.started.iter().map(|start| &self.steps[start.step]);
        let not_missed: Vec<_> = started.chain(self.steps.iter().filter(only_reads_a_flag)).collect();
        for failure in &mut self.execution.failures[self.earlier_failures..] {
            if let Some(NotRun::Command(command)) = &failure.not_run
                && *command != failure.command.text
                && not_missed.iter().any(|step| step.starts_with(command))
            {
                failure.not_run = None;
            }
        }
    }

    /// Hands the script's whole output to the observer, masked, unless the check forbids showing it.
    fn log(&self, recording: &Recording) {
        let Executor { check, observer, redactor, title, .. } = self.executor;
        if recording.end() == [0; 2] || check.settings.redact {
            return;
        }
        let first_line = self.script.text.lines().next().unwrap_or_default();
        let title = format!("{title}: {}", redactor.clip(first_line, 100));
        let mut starts: Vec<_> = self.started.iter().map(|start| start.at).collect();
        starts.dedup();
        observer.command_output(&redactor.mask(&title), &mut log::pieces(recording, &starts, redactor));
    }

    /// Records why the check could not be run to its end. The first reason is kept.
    pub fn set_fault(&mut self, fault: String) {
        self.execution.fault.get_or_insert(fault);
    }

    /// Adds a warning, once, about a line of the script, counted from 0.
    pub fn warn(&mut self, line: usize, message: &str, help: &str) {
        let warning = self.executor.check.file.problem(self.script.line(line), "", message, help).to_string();
        if !self.execution.warnings.contains(&warning) {
            self.execution.warnings.push(warning);
        }
    }
}
