//! Failures that the shell passes over. Each is caught, or gets a warning with its line.

use super::{BROKEN_PIPE, Run};
use crate::evaluate::command::failure::Unrun;
use crate::process::{self, Offsets, Recording};
use crate::shell::{Meant, StepKind};
use crate::text::{self, static_regex};

impl Run<'_, '_> {
    /// Deals with the statuses that the shell has passed over in the current step.
    pub(super) fn leave_step(&mut self, recording: &Recording, at: Offsets) {
        let current = self.step();
        if let Some(status) = self.unheeded.take() {
            let message = format!(
                "{} exited with status {status}, and before `&&` that does not fail the check",
                self.quote(current)
            );
            self.warn(current.line, &message, "put each command on a line of its own, or write `if`");
        }
        let mut is_taken = false;
        for (index, status) in std::mem::take(&mut self.dropped) {
            let (step, is_missing) = (&self.steps[index], matches!(status, 126 | 127));
            let (counts, status) = match step.kind {
                StepKind::Negated { searches } if status == 0 => (searches, 1),
                StepKind::Negated { searches } if is_missing || (searches && status > 1) => (true, status),
                StepKind::Dropped { searches, .. }
                    if matches!(status, 0 | BROKEN_PIPE) || (searches && status == 1) =>
                {
                    continue;
                }
                StepKind::Dropped { .. } if is_missing => (true, status),
                StepKind::Dropped { meant: Meant::Plainly, .. } => (true, status),
                StepKind::Dropped { meant: Meant::IfItComplains, .. } => (self.complains(recording, at, true), status),
                StepKind::Dropped { meant: Meant::Unclear, .. } => (false, status),
                _ => continue,
            };
            if !counts {
                let message =
                    format!("{} exited with status {status}, and the shell does not notice", self.quote(step));
                self.warn(step.line, &message, "give it a line of its own and `|| exit 1`, or else `|| true`");
            } else if !is_taken || is_missing {
                is_taken = true;
                let failure = self.take_failure(recording, at, index, status);
                self.record(failure, current.hides_commands.then_some(Unrun::ItsOwnRest));
            }
        }
    }

    /// In a condition, a missing program only counts as "false".
    pub(super) fn warn_of_missing_programs(&mut self, recording: &Recording) {
        static_regex!(MISSING, r"^(?:ba)?sh: (?:line )?([0-9]+): (\S+): (?:command )?not found$");
        if self.execution.fault.is_none() && self.steps.len() > 1 {
            let errors = self.output(recording, &[[0; 2]..[0, recording.end()[1]]]);
            for found in errors.lines.iter().filter_map(|line| MISSING.captures(line)).take(3) {
                let line = found[1].parse().map_or(0, |line: usize| line.saturating_sub(1));
                let message = format!("{} is missing, and the script went on without it", text::code(&found[2]));
                self.warn(line, &message, process::install_hint(self.setting.variables));
            }
        }
    }
}
