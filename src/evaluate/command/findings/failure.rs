//! The findings about a command as a whole: what its diagnostics do not explain, and what it kept from running.

use std::collections::BTreeSet;

use super::FindingBuilder;
use crate::change::Target;
use crate::evaluate::RawFinding;
use crate::evaluate::command::failure::{Failure, NotRun};
use crate::evaluate::command::output::excerpt;
use crate::evaluate::command::unexplained::{Reason, Unexplained};
use crate::text;
use crate::tool_output::{Incomplete, Role, figures, wording};

impl FindingBuilder<'_> {
    /// The finding for the part of a failure that its diagnostics do not explain.
    pub fn of_unexplained(&self, failure: &Failure, Unexplained { reason, lines }: &Unexplained) -> RawFinding {
        let mask = |line: &str| failure.output.mask(line, self.redactor);
        let mut message = format!("{} {}", self.command_name(failure), describe(reason, failure.command.status));
        let may_quote = !self.check.settings.redact && !matches!(reason, Reason::SkippedWork(_));
        if may_quote && let Some(&at) = excerpt::ranked(lines, |at| failure.line(at)).first() {
            message = format!("{message}: {}", text::code(&text::clip(&mask(failure.line(at)), 150)));
        }
        let is_outside_diagnostics =
            |at| failure.diagnostics.is_empty() || !matches!(failure.role(at), Role::Structured(_) | Role::FreeText(_));
        RawFinding {
            message: Some(message),
            detail: excerpt::cause(&failure.output.lines, lines, is_outside_diagnostics, mask),
            identity: self.identity(failure, reason, lines),
            particulars: Some(self.particulars(failure, lines)),
            ..RawFinding::default()
        }
    }

    /// The text by which such a finding is known again. It holds the head, since nothing says that the next head fails
    /// for the same reason. It holds the lines too, since a working tree changes under one commit.
    fn identity(&self, failure: &Failure, reason: &Reason, lines: &[usize]) -> String {
        let lines: BTreeSet<_> = lines.iter().map(|&at| self.normalize(failure.line(at))).collect();
        let mut parts = vec![self.head.clone()];
        parts.extend(lines);
        let is_only_script = self.check.commands().is_some_and(|commands| commands.scripts.len() == 1);
        if !is_only_script || !matches!(reason, Reason::NoDiagnostics) {
            parts.push(failure.command.key.clone());
        }
        parts.join("\n")
    }

    /// What the identity leaves out: numbers, the state of a working tree, and the words of a failure that lists
    /// nothing.
    fn particulars(&self, failure: &Failure, lines: &[usize]) -> String {
        let mut words = BTreeSet::new();
        if failure.diagnostics.is_empty() {
            let all = (0..failure.output.lines.len()).map(|at| failure.line(at));
            let last = all.clone().rfind(|line| !wording::is_harmless(line));
            let errors = all.filter(|line| wording::may_report_failure(line) && !wording::is_warning(line));
            words
                .extend(errors.chain(last).map(|line| format!("{} {}", self.normalize(line), figures::codes_in(line))));
        }
        let codes = lines.iter().map(|&at| figures::codes_in(failure.line(at)));
        let codes: BTreeSet<_> = codes.filter(|codes| !codes.is_empty()).collect();
        let uncommitted = match self.change.target {
            Target::Commit(_) => String::new(),
            _ => self.change.digest().map(|digest| digest.to_string()).unwrap_or_default(),
        };
        format!("{} {codes:?} {words:?} {uncommitted}", failure.command.status)
    }

    /// A line without the checkout's path and whatever else differs from run to run.
    fn normalize(&self, line: &str) -> String {
        wording::normalize(&self.checkout.strip_root(line))
    }

    /// The finding for what a failure kept from running, if it did.
    pub fn of_not_run(&self, failure: &Failure) -> Option<RawFinding> {
        let name = self.command_name(failure);
        let message = match failure.not_run.as_ref()? {
            NotRun::Command(command) => {
                format!("{} did not run, since {name} failed", text::code(&self.redactor.clip(command, 100)))
            }
            NotRun::InnerCommands if failure.diagnostics.is_empty() => return None,
            NotRun::InnerCommands => format!(
                "{name} may have ended before all of its commands ran; run each on a line of its own, outside any group that is piped or tested"
            ),
        };
        Some(RawFinding {
            message: Some(message),
            identity: format!("{} after {}", self.head, failure.command.key),
            ..RawFinding::default()
        })
    }
}

/// Says what a command did, in words that follow its name.
fn describe(reason: &Reason, status: i32) -> String {
    match reason {
        Reason::NoDiagnostics => format!("exited with status {status}"),
        Reason::Incomplete(why) => match why {
            Incomplete::Crash => format!("crashed, with status {status}"),
            Incomplete::MissingInput => "could not read all that it needs".into(),
            Incomplete::StoppedEarly => "stopped before it had checked everything".into(),
            Incomplete::TruncatedList => "does not list all that it found".into(),
            Incomplete::NoSummary => format!("exited with status {status} before its summary"),
            Incomplete::BadReport => "gave a report that is not whole".into(),
            Incomplete::TooLarge => "printed more than is read in full; raise `tiercel.limits.command-output`".into(),
            Incomplete::UnlistedTask => "has a task that failed without listing a problem".into(),
        },
        Reason::SkippedWork(reason) => reason.clone(),
        Reason::ExtraLines => "reports more than its findings explain".into(),
        Reason::HigherStatus { on_base } => format!("exited with status {status}, and on the base with {on_base}"),
        Reason::PassedOnBase => format!("exited with status {status}, and did not fail there on the base"),
    }
}
