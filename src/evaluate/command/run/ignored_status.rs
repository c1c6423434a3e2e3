//! Failures that the shell ignores. Each is recorded all the same, or gets a warning with its line.

use super::{BROKEN_PIPE, NOT_EXECUTABLE, NOT_FOUND, ScriptRun};
use crate::evaluate::command::failure::NotRun;
use crate::process::{self, Offsets, Recording};
use crate::shell::{Intent, Step, StepKind};
use crate::text::{self, static_regex};

impl ScriptRun<'_, '_> {
    /// Deals with the statuses that the shell has ignored in the current step, which ends at `at`.
    pub(super) fn leave_step(&mut self, recording: &Recording, at: Offsets) {
        let current = self.current_step();
        if let Some(status) = self.status_before_and.take() {
            let message = format!(
                "{} exited with status {status}, and before `&&` that does not fail the check",
                self.quote(current)
            );
            self.warn(current.line, &message, "put each command on a line of its own, or write `if`");
        }
        let mut has_recorded = false;
        for (index, status) in std::mem::take(&mut self.dropped_statuses) {
            let step = &self.steps[index];
            let did_not_start = matches!(status, NOT_EXECUTABLE | NOT_FOUND);
            let (counts, status) = match step.kind {
                StepKind::Negated { searches } if status == 0 => (searches, 1),
                StepKind::Negated { searches } if did_not_start || (searches && status > 1) => (true, status),
                StepKind::Dropped { searches, .. }
                    if matches!(status, 0 | BROKEN_PIPE) || (searches && status == 1) =>
                {
                    continue;
                }
                StepKind::Dropped { .. } if did_not_start => (true, status),
                StepKind::Dropped { intent: Intent::Counts, .. } => (true, status),
                StepKind::Dropped { intent: Intent::CountsWithError, .. } => {
                    (self.reports_an_error(recording, at), status)
                }
                StepKind::Dropped { intent: Intent::Unclear, .. } => (false, status),
                _ => continue,
            };
            if !counts {
                let message =
                    format!("{} exited with status {status}, and the shell does not notice", self.quote(step));
                self.warn(step.line, &message, "give it a line of its own and `|| exit 1`, or else `|| true`");
            } else if !has_recorded || did_not_start {
                has_recorded = true;
                let failure = self.take_failure(recording, at, index, status);
                self.record(failure, current.hides_commands.then_some(NotRun::InnerCommands));
            }
        }
    }

    /// A step's text for a message: masked, cut short, and as code.
    fn quote(&self, step: &Step) -> String {
        text::code(&self.executor.redactor.clip(&step.text, 80))
    }

    /// Warns of the programs that the shell could not find. In a condition, that only counts as "false".
    pub(super) fn warn_of_missing_programs(&mut self, recording: &Recording) {
        static_regex!(MISSING, r"^(?:ba)?sh: (?:line )?([0-9]+): (\S+): (?:command )?not found$");
        if self.execution.fault.is_none() && self.steps.len() > 1 {
            let errors = self.output(recording, &[[0; 2]..[0, recording.end()[1]]]);
            for found in errors.lines.iter().filter_map(|line| MISSING.captures(line)).take(3) {
                let line = found[1].parse().map_or(0, |line: usize| line.saturating_sub(1));
                let message = format!("{} is missing, and the script went on without it", text::code(&found[2]));
                self.warn(line, &message, process::install_hint(self.executor.variables));
            }
        }
    }
}
