//! Which checks run, on which files, and in what order.

use std::collections::HashMap;

use super::Task;
use crate::change::Change;
use crate::checks::{Catalog, Check, Off};
use crate::domain::{CheckId, Coverage, Kind, Outcome};

pub(super) struct Schedule<'a> {
    waiting: Vec<Task<'a>>,
    settled: HashMap<&'a CheckId, Settled>,
    stopped: bool,
}

struct Settled {
    outcome: Outcome,
    coverage: Coverage,
    /// Whether checks that need this one may run.
    passed: bool,
}

impl<'a> Schedule<'a> {
    pub fn new(catalog: &'a Catalog, change: &'a Change<'_>) -> Self {
        let mut schedule = Self { waiting: Vec::new(), settled: HashMap::new(), stopped: false };
        for check in &catalog.checks {
            if let Some(off) = &check.off {
                let coverage = if matches!(off, Off::Disabled(_)) { Coverage::Disabled } else { Coverage::Partial };
                schedule.settle(check, Outcome::Skipped(off.reason()), coverage, true);
                continue;
            }
            let files: Vec<_> = change.files.iter().filter_map(|file| file.within(|path| check.covers(path))).collect();
            if files.is_empty() {
                schedule.settle(
                    check,
                    Outcome::Skipped("No changed file is in its paths.".into()),
                    Coverage::Full,
                    true,
                );
            } else {
                schedule.waiting.push(Task {
                    check,
                    files,
                    scope: check.settings.scope.unwrap_or(catalog.policy.scope),
                });
            }
        }
        schedule
    }

    pub fn waiting(&self) -> &[Task<'a>] {
        &self.waiting
    }

    /// The next check whose needs are settled, with the judgments that can share its requests.
    /// Cheap kinds go first. A pull request's own checks go last and apart, so that they cannot sway the base's.
    pub fn next_batch(&mut self, across_tiers: bool) -> Option<(Kind, Vec<Task<'a>>)> {
        let settled = &self.settled;
        let is_ready = |task: &Task<'_>| task.check.needs.iter().all(|need| settled.contains_key(need));
        let rank = |Task { check, .. }: &Task<'_>| {
            (check.proposed, check.tier, check.kind() == Kind::Judgment, check.kind() == Kind::Command)
        };
        let (first, _) =
            self.waiting.iter().enumerate().filter(|(_, task)| is_ready(task)).min_by_key(|(_, task)| rank(task))?;
        let mut batch = vec![self.waiting.remove(first)];
        let (kind, shared) = (batch[0].check.kind(), rank(&batch[0]));
        let can_share = |Task { check, .. }: &Task<'_>| {
            check.kind() == kind && check.proposed == shared.0 && (across_tiers || check.tier == shared.1)
        };
        if kind == Kind::Judgment {
            batch.extend(self.waiting.extract_if(.., |task| is_ready(task) && can_share(task)));
        }
        Some((kind, batch))
    }

    /// Why a check whose turn has come cannot run.
    pub fn obstacle(&self, check: &Check) -> Option<String> {
        if self.stopped {
            return Some("Not run after an earlier blocker (--fail-fast).".into());
        }
        let unmet = check.needs.iter().find(|need| self.settled.get(need).is_some_and(|settled| !settled.passed))?;
        Some(format!("It needs `{unmet}`, which did not pass."))
    }

    pub fn settle(&mut self, check: &'a Check, outcome: Outcome, coverage: Coverage, passed: bool) {
        self.settled.insert(&check.id, Settled { outcome, coverage, passed });
    }

    pub fn stop(&mut self) {
        self.stopped = true;
    }

    pub fn result_of(&self, check: &Check) -> (Outcome, Coverage) {
        match self.settled.get(&check.id) {
            Some(settled) => (settled.outcome.clone(), settled.coverage),
            None => (Outcome::Error("Its turn never came.".into()), Coverage::Partial),
        }
    }
}
