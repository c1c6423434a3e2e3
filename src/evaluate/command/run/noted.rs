//! Failures that a script notes in a variable. Each counts by itself, once the script fails for them.

use super::unclaimed::Share;
use super::{Run, Start};
use crate::evaluate::command::failure::Unrun;
use crate::process::{Offsets, Recording};
use crate::shell::{self, Progress, Step};

pub(super) struct Noted {
    /// The step that sets the variable.
    step: usize,
    cause: Start,
    status: i32,
    pub share: Share,
}

impl Run<'_, '_> {
    /// A step is about to start, which may end the noting of one failure and begin that of another.
    pub(super) fn watch_for_noting(&mut self, progress: &Progress<'_>, at: Offsets) {
        let step = &self.steps[progress.step];
        let decision = self
            .noting
            .as_ref()
            .and_then(|noting| self.steps[noting.step].flagging.as_ref())
            .map(|flagging| &flagging.decision);
        if decision.is_some_and(|decision| step.span.start == decision.start || !decision.contains(&step.span.start)) {
            self.finish_noting(at);
        }
        if let Some(flagging) = step.flagging.as_ref().filter(|flagging| progress.status != 0 || !flagging.saves_status)
        {
            let cause = self
                .started
                .iter()
                .rfind(|start| start.step > 0 && self.steps[start.step].span.start == flagging.decision.start);
            let noted = cause.cloned().map(|cause| Noted {
                step: progress.step,
                cause,
                status: progress.status.max(1),
                share: Share::default(),
            });
            self.noting = self.noting.take().or(noted);
        }
    }

    pub(super) fn finish_noting(&mut self, at: Offsets) {
        if let Some(noted) = self.noting.take() {
            let reports = self.unclaimed.earlier.reports.clone();
            self.noted.push(Noted { share: self.unclaimed.take(noted.cause.at..at, reports), ..noted });
        }
    }

    /// Returns whether there were any.
    pub(super) fn record_noted(&mut self, recording: &Recording) -> bool {
        let noted = std::mem::take(&mut self.noted);
        // What a noted failure has kept from running, as in `[ -n "$failed" ] || test`.
        let is_unrun = |(index, step): &(usize, &Step)| {
            step.reads_flag
                && !shell::commands_in(&step.text).is_empty()
                && self.started.iter().all(|start| start.step != *index)
        };
        let mut unrun = self.steps.iter().enumerate().find(is_unrun).map(|(_, step)| step.text.clone());
        for Noted { step, cause, status, share } in &noted {
            let failure = self.analyse(recording, cause, cause.step, *status, share);
            let breaks = self.steps[*step].flagging.as_ref().is_some_and(|flagging| flagging.breaks);
            let skipped = self.steps[*step].skipped.clone().or(unrun.take());
            self.record(failure, skipped.map(Unrun::Command).or(breaks.then_some(Unrun::ItsOwnRest)));
        }
        !noted.is_empty()
    }
}
