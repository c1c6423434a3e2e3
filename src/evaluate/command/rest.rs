//! What is left of a failure once its diagnostics are accounted for. It blocks by itself, whatever becomes of them.

use std::collections::{HashMap, HashSet};

use super::added::Added;
use super::baseline::{Baseline, Hasher};
use super::failure::{Failure, Found};
use crate::domain::Fingerprint;
use crate::tool_output::{Role, Stop, wording};

pub(super) struct Rest {
    pub reason: Reason,
    /// The lines that show it.
    pub lines: Vec<usize>,
}

pub(super) enum Reason {
    /// It lists no problem at all.
    Unlisted,
    Stopped(Stop),
    /// A part of its work was not done, for this reason and with this remedy.
    Unfinished(String),
    /// It says more than its diagnostics.
    SaysMore,
    /// Its status is not the one that it had on the base, if it failed there at all.
    OtherStatus(Option<i32>),
}

/// What has become of one of a failure's diagnostics.
pub(super) enum Fate<'a> {
    Reported,
    /// The base has it too, with this free text.
    Old(&'a [Fingerprint]),
    OutOfScope,
}

pub(super) struct Examiner<'a> {
    pub baseline: Option<&'a Baseline>,
    pub hasher: &'a Hasher<'a>,
    pub added: &'a Added<'a>,
}

impl Examiner<'_> {
    /// `unfinished` is what the project shows the command to have left out.
    pub fn rest(
        &self,
        failure: &Failure,
        fates: &[(&Found, Fate<'_>)],
        unfinished: Option<(String, usize)>,
    ) -> Option<Rest> {
        if failure.found.is_empty() {
            return Some(Rest { reason: Reason::Unlisted, lines: Vec::new() });
        }
        let mut lines = self.loose_lines(failure);
        lines.extend(fates.iter().flat_map(|(found, fate)| self.body_lines(failure, found, fate)));
        let reason = if let Some(stop) = failure.stops.iter().map(|(stop, _)| *stop).min() {
            lines.extend(failure.stops.iter().filter_map(|(_, line)| *line));
            Reason::Stopped(stop)
        } else if let Some((reason, line)) = unfinished {
            lines.extend((line < failure.output.lines.len()).then_some(line));
            Reason::Unfinished(reason)
        } else if !lines.is_empty() {
            Reason::SaysMore
        } else {
            self.against_the_bases_end(failure, fates)?
        };
        lines.sort_unstable();
        Some(Rest { reason, lines })
    }

    /// With a base that failed in the same way, any line that it lacks. Without one, any that speaks of failure.
    fn loose_lines(&self, failure: &Failure) -> Vec<usize> {
        let on_base = || {
            self.baseline.iter().flat_map(|baseline| &baseline.failures).filter(|old| old.key == failure.culprit.key)
        };
        let is_comparable = on_base().any(|old| old.has_list);
        let mut old: HashMap<_, usize> = HashMap::new();
        on_base().flat_map(|old| &old.loose).for_each(|line| *old.entry(line).or_default() += 1);

        let is_unexplained = |&at: &usize| {
            let (line, role) = (failure.line(at), failure.role(at));
            let is_alarming = wording::may_report_failure(line);
            let left = if old.is_empty() { None } else { old.get_mut(&self.hasher.line(failure, at)) };
            match left {
                // One more error in the same words is a new error.
                Some(left) if *left > 0 || !is_alarming || role != Role::Unread => {
                    *left = left.saturating_sub(1);
                    false
                }
                _ if !is_comparable => {
                    role == Role::Unread && is_alarming && !wording::is_warning(line) && !sums_up(failure, line)
                }
                _ if role == Role::Log && !is_alarming => false,
                // A new test may print what it likes, so long as its runner has got to the end.
                _ if role != Role::Unread || (failure.has_tests && !is_alarming) => !self.added.has_literal(line),
                _ => true,
            }
        };
        failure.loose.iter().copied().filter(is_unexplained).collect()
    }

    fn body_lines(&self, failure: &Failure, found: &Found, fate: &Fate<'_>) -> Vec<usize> {
        let is_test = found.diagnostic.test.is_some();
        let own = found.body.iter().copied();
        let Fate::Old(old) = fate else {
            return own.filter(|&at| !is_test && wording::plainly_reports_failure(failure.line(at))).collect();
        };
        let mut gone: HashSet<_> = old.iter().cloned().collect();
        let (mut new, mut seen) = (Vec::new(), HashSet::new());
        for at in own {
            let line = self.hasher.line(failure, at);
            if seen.insert(line.clone()) && !gone.remove(&line) {
                new.push(at);
            }
        }
        // A test that goes on failing may say it in other words, but not say more.
        if is_test && new.len() <= gone.len() { Vec::new() } else { new }
    }

    /// A tool that dies in silence shows it only by its status, or by the summary that it never got to.
    fn against_the_bases_end(&self, failure: &Failure, fates: &[(&Found, Fate<'_>)]) -> Option<Reason> {
        let baseline = self.baseline.filter(|_| !fates.iter().any(|(_, fate)| matches!(fate, Fate::Reported)))?;
        let on_base: Vec<_> =
            baseline.failures.iter().filter(|old| old.key == failure.culprit.key && old.has_list).collect();
        match on_base.iter().map(|old| old.status).max() {
            Some(status) if failure.culprit.status > status => Some(Reason::OtherStatus(Some(status))),
            Some(_) if !failure.has_count && on_base.iter().all(|old| old.has_count) => {
                Some(Reason::Stopped(Stop::NoSummary))
            }
            // The diagnostics were there on the base too, and did not fail it.
            None if fates.iter().any(|(_, fate)| matches!(fate, Fate::Old(_))) => Some(Reason::OtherStatus(None)),
            // They may be a passing command's warnings, with the failure itself unspoken.
            None if failure.is_relayed && baseline.has_passed(&failure.culprit.key) => Some(Reason::OtherStatus(None)),
            _ => None,
        }
    }
}

/// Whether a line only says that the listed problems were found.
fn sums_up(failure: &Failure, line: &str) -> bool {
    let is_verdict = wording::is_verdict(line, &failure.culprit.command);
    match wording::count_in(line) {
        Some(count) if count > failure.found.len() => false,
        Some(_) => is_verdict || !(wording::plainly_reports_failure(line) || line.to_lowercase().contains("fail")),
        None => is_verdict,
    }
}
