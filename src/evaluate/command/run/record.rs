//! Makes a [`Failure`] of a step that failed and its share of the output, and records it.

use std::ops::Range;

use super::unassigned::OutputShare;
use super::{BROKEN_PIPE, NOT_EXECUTABLE, NOT_FOUND, ScriptRun, StartedStep};
use crate::checks::Check;
use crate::evaluate::command::execution::Executor;
use crate::evaluate::command::failure::{FailedCommand, Failure, NotRun};
use crate::evaluate::command::output::Output;
use crate::process::{self, Offsets, Recording};
use crate::shell::Step;
use crate::text::{self, static_regex};
use crate::tool_output::{CustomFormat, wording};

/// How the current step's failure has become known.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum RecordContext {
    /// It has signalled it.
    StepFailed,
    /// The script has ended with a status above 0.
    ScriptFailed,
}

impl ScriptRun<'_, '_> {
    /// Records the current step's failure, and before it those that the script has deferred to this moment.
    pub(super) fn record_current(
        &mut self,
        recording: &Recording,
        at: Offsets,
        status: i32,
        record_context: RecordContext,
    ) {
        let step = self.current_step();
        self.finish_deferring(self.current().at);
        let deferred_are_due = record_context == RecordContext::ScriptFailed || step.reads_flag;
        let had_deferred = deferred_are_due && self.record_deferred(recording);
        let failure = self.take_failure(recording, at, self.current().step, status);
        // `exit $status` only passes those on, and `exit $((status + $?))` may add one.
        let adds_one = step.text.contains("$?") && self.current().previous_status != 0;
        let says_nothing = failure.diagnostics.is_empty() && failure.incomplete.is_empty();
        if had_deferred && step.reads_flag && !adds_one && says_nothing {
            return;
        }
        let skipped = step.skipped.clone().map(NotRun::Command);
        self.record(failure, skipped.or(step.hides_commands.then_some(NotRun::InnerCommands)));
    }

    /// Records the errors in the reports that no failure has taken. A command may list some and still pass.
    pub(super) fn record_other_reports(&mut self, recording: &Recording) {
        let mut reports = std::mem::take(&mut self.unassigned.earlier.reports);
        reports.extend(self.reports.newly_written());
        reports.extend(self.deferred.drain(..).flat_map(|deferred| deferred.share.reports));
        if reports.is_empty() {
            return;
        }
        let failure = self.analyse(recording, &self.started[0], 0, 0, &OutputShare { parts: Vec::new(), reports });
        if !failure.diagnostics.is_empty() {
            self.execution.failures.push(failure);
        }
    }

    /// Warns where output that no failure has taken holds a problem in the check's own format.
    pub(super) fn warn_of_problems_in_passing_output(&mut self, recording: &Recording) {
        let formats = custom_formats(self.executor.check);
        if formats.is_empty() {
            return;
        }
        let mut parts = self.unassigned.earlier.parts.clone();
        parts.push(self.unassigned.within([0; 2]..recording.end()));
        if self.output(recording, &parts).has_match_of(formats) {
            let message =
                "a command printed problems in the form under `### Format`, but exited 0, so they do not count";
            self.warn(0, message, "have it exit non-zero when it finds any");
        }
    }

    /// Reads these parts of the recording as lines.
    pub(super) fn output(&self, recording: &Recording, parts: &[Range<Offsets>]) -> Output {
        let added_masks = self.added_masks.borrow_mut().so_far(recording);
        Output::of(recording, parts, self.executor.limits.command_output, added_masks)
    }

    /// What the current step has printed up to `at`, less what a failure has taken already.
    fn current_output(&self, recording: &Recording, at: Offsets) -> Output {
        self.output(recording, &[self.unassigned.within(self.current().at..at)])
    }

    /// Whether the current step has printed a diagnostic.
    pub(super) fn lists_a_problem(&self, recording: &Recording, at: Offsets) -> bool {
        !self.current_output(recording, at).parse(custom_formats(self.executor.check)).diagnostics.is_empty()
    }

    /// Whether the current step has printed a diagnostic, or spoken of a failure in any words.
    pub(super) fn reports_an_error(&self, recording: &Recording, at: Offsets) -> bool {
        let output = self.current_output(recording, at);
        let is_error = |line: &String| wording::may_report_failure(line) || wording::incomplete_reason(line).is_some();
        !output.parse(custom_formats(self.executor.check)).diagnostics.is_empty() || output.lines.iter().any(is_error)
    }

    /// Makes a failure of the current step's output and reports, which no later failure then gets. `index` is that
    /// step's, or that of one within it.
    pub(super) fn take_failure(&mut self, recording: &Recording, at: Offsets, index: usize, status: i32) -> Failure {
        // An earlier stage that was killed, or is missing, matters more.
        let mut dropped = std::mem::take(&mut self.dropped_statuses).into_iter().map(|(_, status)| status);
        let status = dropped.find(|status| *status >= NOT_EXECUTABLE && *status != BROKEN_PIPE).unwrap_or(status);
        self.status_before_and = None;
        let start = self.current().clone();
        let own = self.unassigned.take(start.at..at, self.reports.newly_written());
        let failure = self.analyse(recording, &start, index, status, &own);

        let step = &self.steps[index];
        let may_forward = step.forwards_failure || !step.function.is_empty() || !start.stops_at_failure;
        if failure.diagnostics.is_empty()
            && may_forward
            && let Some(all) = self.unassigned.take_earlier_with(own)
        {
            let mut forwarded = self.analyse(recording, &start, index, status, &all);
            forwarded.is_forwarded = true;
            return forwarded;
        }
        failure
    }

    /// Parses `share` as the output of the step `index`, which is `start`'s or one within it.
    pub(super) fn analyse(
        &self,
        recording: &Recording,
        start: &StartedStep,
        index: usize,
        status: i32,
        share: &OutputShare,
    ) -> Failure {
        let step = &self.steps[index];
        // `exit 1`, or a function's `"$@"`, says less about what failed than its caller or the whole script does.
        static_regex!(VAGUE, r#"^(?:exit|return|false|"\$)"#);
        let is_specific = |step: &&Step| !VAGUE.is_match(&step.text);
        let named = [step, &self.steps[start.caller]].into_iter().find(is_specific).unwrap_or(&self.steps[0]);
        let command = FailedCommand {
            text: named.text.clone(),
            line: self.script.line(step.line),
            context: format!("{}\n{}", self.steps[start.step].text, step.function),
            key: format!("{}.{}.{index}", self.script_index, start.caller),
            status,
            folder: start.folder.clone(),
        };
        let mut names = share.reports.clone();
        names.sort_unstable();
        names.dedup();
        let reports = names.iter().filter_map(|name| self.reports.read(name)).collect();
        let Executor { check, checkout, .. } = self.executor;
        Failure::new(command, self.output(recording, &share.parts), reports, custom_formats(check), checkout)
    }

    /// Adds a failure to the execution. A program that could not be started is a fault instead.
    pub(super) fn record(&mut self, mut failure: Failure, not_run: Option<NotRun>) {
        failure.not_run = not_run;
        match failure.command.status {
            NOT_FOUND => {
                let hint = process::install_hint(self.executor.variables);
                self.set_fault(format!("A program is missing{}; {hint}.", self.last_line(&failure)));
            }
            NOT_EXECUTABLE => {
                self.set_fault(format!("A program could not be run{}; make it executable.", self.last_line(&failure)));
            }
            _ => self.execution.failures.push(failure),
        }
    }

    /// A failure's last line in brackets, after a space. Empty where it has none, or the check forbids showing it.
    fn last_line(&self, failure: &Failure) -> String {
        let Executor { check, redactor, .. } = self.executor;
        match failure.output.lines.iter().rfind(|line| !line.trim().is_empty()) {
            Some(line) if !check.settings.redact => {
                format!(" ({})", text::clip(failure.output.mask(line, redactor).trim(), 200))
            }
            _ => String::new(),
        }
    }
}

/// The formats that the check describes under `### Format`.
fn custom_formats(check: &Check) -> &[CustomFormat] {
    check.commands().map_or(&[], |commands| &commands.formats)
}
