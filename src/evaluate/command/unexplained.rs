//! What is left of a failure once its diagnostics are accounted for. It blocks by itself, whatever becomes of them.

use std::collections::{HashMap, HashSet};

use super::added_text::AddedText;
use super::baseline::{Baseline, OutputHasher};
use super::failure::{Failure, PlacedDiagnostic};
use super::skipped_work::SkippedWork;
use crate::domain::Fingerprint;
use crate::tool_output::{Incomplete, Role, wording};

/// The part of a failure that its diagnostics do not explain.
pub(super) struct Unexplained {
    pub reason: Reason,
    /// The lines that show it.
    pub lines: Vec<usize>,
}

/// Why a failure's diagnostics do not explain it.
pub(super) enum Reason {
    /// It lists no problem at all.
    NoDiagnostics,
    /// Its output shows that its list is not the whole list.
    Incomplete(Incomplete),
    /// A part of its work was not done. The text gives the cause and the remedy.
    SkippedWork(String),
    /// It says more than its diagnostics.
    ExtraLines,
    /// It failed on the base too, with a lower status.
    HigherStatus { on_base: i32 },
    /// None of its diagnostics counts, and yet it did not fail on the base.
    PassedOnBase,
}

/// What has become of one of a failure's diagnostics.
#[derive(Clone, Copy)]
pub(super) enum Disposition<'a> {
    Reported,
    /// The base has it too, with this free text.
    Old(&'a [Fingerprint]),
    OutOfScope,
}

/// Looks for what is unexplained in each of one check's failures.
pub(super) struct UnexplainedFinder<'a> {
    pub baseline: Option<&'a Baseline>,
    pub hasher: &'a OutputHasher<'a>,
    pub added: &'a AddedText<'a>,
}

impl UnexplainedFinder<'_> {
    /// What is left of a failure, given what has become of its `diagnostics` and what the project shows it to have
    /// skipped. `None` where all of it is explained.
    pub fn find(
        &self,
        failure: &Failure,
        diagnostics: &[(&PlacedDiagnostic, Disposition<'_>)],
        skipped_work: Option<SkippedWork>,
    ) -> Option<Unexplained> {
        if failure.diagnostics.is_empty() {
            return Some(Unexplained { reason: Reason::NoDiagnostics, lines: Vec::new() });
        }
        let mut lines = self.in_unmatched_lines(failure);
        for (placed, disposition) in diagnostics {
            lines.extend(self.in_free_text(failure, placed, *disposition));
        }
        let reason = if let Some(why) = failure.incomplete.iter().map(|(why, _)| *why).min() {
            lines.extend(failure.incomplete.iter().filter_map(|(_, line)| *line));
            Reason::Incomplete(why)
        } else if let Some(skipped) = skipped_work {
            lines.extend(skipped.line);
            Reason::SkippedWork(skipped.reason)
        } else if !lines.is_empty() {
            Reason::ExtraLines
        } else {
            self.in_ending(failure, diagnostics)?
        };
        lines.sort_unstable();
        Some(Unexplained { reason, lines })
    }

    /// The unmatched lines that count. With a base that failed in the same way, that is any line that it lacks.
    /// Without one, it is any that speaks of failure.
    fn in_unmatched_lines(&self, failure: &Failure) -> Vec<usize> {
        let on_base = self.baseline.map(|baseline| baseline.failures_of(&failure.command.key)).unwrap_or_default();
        let is_comparable = on_base.iter().any(|old| old.has_list);
        let mut old_lines: HashMap<_, usize> = HashMap::new();
        for line in on_base.iter().flat_map(|old| &old.unmatched_lines) {
            *old_lines.entry(line).or_default() += 1;
        }

        let is_unexplained = |&at: &usize| {
            let line = failure.line(at);
            let role = failure.role(at);
            let reports_failure = wording::may_report_failure(line);
            // One more error in the same words is a new error.
            if !old_lines.is_empty()
                && let Some(left) = old_lines.get_mut(&self.hasher.line(failure, at))
                && (*left > 0 || !reports_failure || role != Role::Unread)
            {
                *left = left.saturating_sub(1);
                return false;
            }
            if !is_comparable {
                return role == Role::Unread
                    && reports_failure
                    && !wording::is_warning(line)
                    && !sums_up(failure, line);
            }
            if role == Role::TestLog && !reports_failure {
                return false;
            }
            // A new test may print what it likes, so long as its runner has got to the end.
            let may_be_a_tests = role != Role::Unread || (failure.has_tests && !reports_failure);
            !(may_be_a_tests && self.added.has_literal(line))
        };
        failure.unmatched_lines.iter().copied().filter(is_unexplained).collect()
    }

    /// The lines of a diagnostic's free text that count: those that an old one has gained, or else plain errors.
    fn in_free_text(&self, failure: &Failure, placed: &PlacedDiagnostic, disposition: Disposition<'_>) -> Vec<usize> {
        let own = placed.free_text.iter().copied();
        let Disposition::Old(old) = disposition else {
            return own.filter(|&at| !placed.is_test() && wording::plainly_reports_failure(failure.line(at))).collect();
        };
        let mut gone: HashSet<_> = old.iter().cloned().collect();
        let mut seen = HashSet::new();
        let mut new = Vec::new();
        for at in own {
            let line = self.hasher.line(failure, at);
            if seen.insert(line.clone()) && !gone.remove(&line) {
                new.push(at);
            }
        }
        // A test that goes on failing may say it in other words, but not say more.
        if placed.is_test() && new.len() <= gone.len() { Vec::new() } else { new }
    }

    /// Compares how the command ended here and on the base, where none of its diagnostics is reported. A tool that dies
    /// in silence shows it only by its status, or by the summary that it never got to.
    fn in_ending(&self, failure: &Failure, diagnostics: &[(&PlacedDiagnostic, Disposition<'_>)]) -> Option<Reason> {
        let baseline = self.baseline?;
        let mut dispositions = diagnostics.iter().map(|(_, disposition)| disposition);
        if dispositions.clone().any(|disposition| matches!(disposition, Disposition::Reported)) {
            return None;
        }
        let mut on_base = baseline.failures_of(&failure.command.key);
        on_base.retain(|old| old.has_list);
        match on_base.iter().map(|old| old.status).max() {
            Some(status) if failure.command.status > status => Some(Reason::HigherStatus { on_base: status }),
            Some(_) if !failure.has_count && on_base.iter().all(|old| old.has_count) => {
                Some(Reason::Incomplete(Incomplete::NoSummary))
            }
            // The diagnostics were there on the base too, and did not fail it.
            None if dispositions.any(|disposition| matches!(disposition, Disposition::Old(_))) => {
                Some(Reason::PassedOnBase)
            }
            // They may be a passing command's warnings, with the failure itself unspoken.
            None if failure.is_forwarded && baseline.has_passed(&failure.command.key) => Some(Reason::PassedOnBase),
            _ => None,
        }
    }
}

/// Whether a line only says that the listed problems were found.
fn sums_up(failure: &Failure, line: &str) -> bool {
    let is_summary = wording::is_summary(line, &failure.command.text);
    match wording::count_in(line) {
        Some(count) if count > failure.diagnostics.len() => false,
        Some(_) => is_summary || !(wording::plainly_reports_failure(line) || line.to_lowercase().contains("fail")),
        None => is_summary,
    }
}
