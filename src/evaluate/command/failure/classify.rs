//! Decides what a failure's lines and status show, beyond what the readers have found.

use std::collections::HashSet;

use super::{FailedCommand, Failure, PlacedDiagnostic};
use crate::tool_output::{Incomplete, Role, wording};

/// How many lines below a diagnostic a line may be taken for its quoted source.
const MAX_QUOTE_DISTANCE: usize = 12;

impl Failure {
    /// Makes each line a diagnostic's free text, a sign of an incomplete run or an unmatched line, unless it is
    /// harmless. `source_lines` are the trimmed lines of the files that the output may quote.
    pub(super) fn classify_lines(&mut self, source_lines: &HashSet<&str>) {
        // Some tools head each file's diagnostics with its path.
        let real = self.diagnostics.iter().filter(|placed| !placed.is_false_guess());
        let paths: HashSet<_> =
            real.filter_map(|placed| Some(placed.diagnostic.locations.first()?.path.clone())).collect();
        let mut last_diagnostic = None;
        for at in 0..self.roles.len() {
            if let Role::Structured(index) | Role::FreeText(index) = self.roles[at] {
                if self.diagnostics[index].is_false_guess() {
                    self.roles[at] = Role::Unread;
                } else {
                    last_diagnostic = Some(at);
                }
            }
            let line = self.line(at);
            if line.is_empty() {
                continue;
            }
            let is_quoted = || wording::source_candidates(line).iter().any(|text| source_lines.contains(text));
            let is_near = last_diagnostic.is_some_and(|last| at - last <= MAX_QUOTE_DISTANCE);
            match self.roles[at] {
                Role::Known | Role::Structured(_) => {}
                Role::FreeText(_) if is_quoted() => {}
                Role::FreeText(index) => {
                    if !self.diagnostics[index].is_test() && wording::incomplete_reason(line) == Some(Incomplete::Crash)
                    {
                        self.incomplete.push((Incomplete::Crash, Some(at)));
                    } else {
                        self.diagnostics[index].free_text.push(at);
                    }
                }
                Role::Unread if (is_near && is_quoted()) || paths.contains(line) => {}
                Role::Unread if let Some(reason) = wording::incomplete_reason(line) => {
                    self.incomplete.push((reason, Some(at)))
                }
                Role::Unread | Role::Informational | Role::TestLog => {
                    if !wording::is_harmless(line) {
                        self.unmatched_lines.push(at);
                    }
                }
            }
        }
        let is_fatal = |placed: &PlacedDiagnostic| {
            !placed.is_false_guess() && !placed.is_test() && wording::is_fatal(&placed.diagnostic.message)
        };
        if self.diagnostics.iter().any(is_fatal) {
            self.incomplete.push((Incomplete::StoppedEarly, None));
        }
    }

    /// Compares the summary of a tool that has no reader with what the tool lists.
    pub(super) fn check_counts(&mut self) {
        let is_count = |at: usize| {
            self.roles[at] == Role::Unread
                && wording::count_in(self.line(at)).is_some()
                && wording::is_summary(self.line(at), "")
        };
        let (counts, others): (Vec<_>, Vec<_>) = self.unmatched_lines.iter().partition(|&&at| is_count(at));
        let plain_errors = others.iter().filter(|&&at| wording::plainly_reports_failure(self.line(at))).count();
        let listed = self.diagnostics.len() + plain_errors;
        self.has_count = !counts.is_empty();
        self.unmatched_lines = others;
        for at in counts {
            if wording::count_in(self.line(at)) > Some(listed) && !self.diagnostics.is_empty() {
                self.incomplete.push((Incomplete::TruncatedList, Some(at)));
            } else if self.line(at).to_lowercase().contains("fail") {
                // It may count something else than what is listed.
                self.unmatched_lines.push(at);
            }
        }
    }

    /// Records a status that shows the command to have been ended by a signal, or by `timeout`.
    pub(super) fn check_status(&mut self) {
        // A shell adds 128 to the number of a signal. Some tools exit with their count of errors.
        let FailedCommand { status, text, .. } = &self.command;
        if (129..=159).contains(status) && usize::try_from(*status) != Ok(self.diagnostics.len()) {
            self.incomplete.push((Incomplete::Crash, None));
        } else if *status == 124 && text.contains("timeout") {
            self.incomplete.push((Incomplete::StoppedEarly, None));
        }
    }
}
