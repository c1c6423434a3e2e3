//! Failures that a script saves in a variable, as in `lint || status=1`. Each counts by itself, once the script fails
//! for them.

use super::unassigned::OutputShare;
use super::{ScriptRun, StartedStep};
use crate::evaluate::command::failure::NotRun;
use crate::process::{Offsets, Recording};
use crate::shell::{self, Step, StepSignal};

/// A failure that the script has saved in a variable.
pub(super) struct DeferredFailure {
    /// The step that sets the variable.
    step: usize,
    /// The step that failed.
    cause: StartedStep,
    status: i32,
    pub share: OutputShare,
}

impl ScriptRun<'_, '_> {
    /// Looks at a step that is about to start, which may end the output of one deferred failure and defer another.
    pub(super) fn track_deferred(&mut self, signal: &StepSignal<'_>, at: Offsets) {
        let step = &self.steps[signal.step];
        if let Some(deferring) = &self.deferring
            && let Some(assignment) = &self.steps[deferring.step].sets_flag
            && (step.span.start == assignment.decision.start || !assignment.decision.contains(&step.span.start))
        {
            self.finish_deferring(at);
        }
        let Some(assignment) = &step.sets_flag else { return };
        if self.deferring.is_some() || (assignment.saves_status && signal.status == 0) {
            return;
        }
        let is_cause =
            |start: &&StartedStep| start.step > 0 && self.steps[start.step].span.start == assignment.decision.start;
        self.deferring = self.started.iter().rfind(is_cause).map(|cause| DeferredFailure {
            step: signal.step,
            cause: cause.clone(),
            status: signal.status.max(1),
            share: OutputShare::default(),
        });
    }

    /// Gives the failure that is being deferred, if there is one, the output up to `at`.
    pub(super) fn finish_deferring(&mut self, at: Offsets) {
        if let Some(mut deferred) = self.deferring.take() {
            let reports = self.unassigned.earlier.reports.clone();
            deferred.share = self.unassigned.take(deferred.cause.at..at, reports);
            self.deferred.push(deferred);
        }
    }

    /// Records the deferred failures. Returns whether there were any.
    pub(super) fn record_deferred(&mut self, recording: &Recording) -> bool {
        let deferred = std::mem::take(&mut self.deferred);
        // What a deferred failure has kept from running, as in `[ -n "$failed" ] || test`.
        let is_held_back = |(index, step): &(usize, &Step)| {
            step.reads_flag
                && !shell::commands_in(&step.text).is_empty()
                && self.started.iter().all(|start| start.step != *index)
        };
        let mut held_back = self.steps.iter().enumerate().find(is_held_back).map(|(_, step)| step.text.clone());
        for DeferredFailure { step, cause, status, share } in &deferred {
            let failure = self.analyse(recording, cause, cause.step, *status, share);
            let step = &self.steps[*step];
            let breaks = step.sets_flag.as_ref().is_some_and(|assignment| assignment.breaks);
            let skipped = step.skipped.clone().or(held_back.take());
            self.record(failure, skipped.map(NotRun::Command).or(breaks.then_some(NotRun::InnerCommands)));
        }
        !deferred.is_empty()
    }
}
