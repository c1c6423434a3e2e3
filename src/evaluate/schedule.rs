//! Which checks run, on which files, and in what order.

use std::borrow::Cow;
use std::collections::HashMap;

use super::{RunContext, Task, shard};
use crate::change::{Change, ChangedFile, Generated};
use crate::checks::{Catalog, Check, Exemption, Subject, with_needs};
use crate::domain::{CheckId, Coverage, FileStatus, Kind, Outcome, Result, ShardMark};

pub(super) struct Schedule<'a> {
    waiting: Vec<Task<'a>>,
    settled: HashMap<&'a CheckId, Settled>,
    /// The group or shard that each check is left to.
    pub left_to: HashMap<&'a CheckId, String>,
    /// Each `unless:` that has applied.
    pub exemptions: Vec<String>,
    pub mark: Option<ShardMark>,
    stopped: bool,
}

struct Settled {
    outcome: Outcome,
    coverage: Coverage,
    /// Whether checks that need this one may run.
    passed: bool,
}

impl<'a> Schedule<'a> {
    pub fn new(catalog: &'a Catalog, change: &'a Change<'_>, run_context: &RunContext<'_>) -> Result<Self> {
        let mut schedule = Self {
            waiting: Vec::new(),
            settled: HashMap::new(),
            left_to: HashMap::new(),
            exemptions: Vec::new(),
            mark: None,
            stopped: false,
        };
        let mut generated = Generated::at_base_of(change);
        for check in &catalog.checks {
            if let Some(off) = &check.off {
                schedule.settle(check, Outcome::skipped(off.reason()), off.coverage(), true);
                continue;
            }
            let files = files_of(check, change, &mut generated)?;
            if files.is_empty() {
                schedule.settle(check, Outcome::skipped("No changed file is in its paths."), Coverage::Full, true);
            } else if let Some(exemption) =
                check.settings.unless.iter().find(|exemption| applies(exemption, change, run_context))
            {
                schedule.exemptions.push(format!("`{}` does not apply, by its `unless: {exemption}`.", check.id));
                schedule.settle(
                    check,
                    Outcome::skipped(format!("Not applicable, by its `unless: {exemption}`.")),
                    Coverage::Disabled,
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
        if !catalog.groups.is_empty() {
            schedule.keep_to_groups(catalog);
        }
        if let Some(own) = catalog.shard {
            schedule.mark = Some(shard::mark(own, &schedule.waiting, change)?);
            for (check, owner) in shard::deal(own, &mut schedule.waiting, catalog, change) {
                schedule.settle(check, Outcome::skipped(format!("Left to shard {owner}.")), Coverage::Partial, true);
                schedule.left_to.insert(&check.id, owner.to_string());
            }
        }
        Ok(schedule)
    }

    /// Patterns in no group run in every job. Other checks in none run once, with the first group that has work.
    fn keep_to_groups(&mut self, catalog: &'a Catalog) {
        let first = self.waiting.iter().filter_map(|task| task.check.settings.group.as_ref()).min();
        let group_of =
            |check: &'a Check| check.settings.group.as_ref().or(first.filter(|_| check.kind() != Kind::Pattern));
        let is_ours = |task: &&Task<'a>| group_of(task.check).is_none_or(|group| catalog.groups.contains(group));
        let ours = with_needs(
            &catalog.checks,
            self.waiting.iter().filter(is_ours).map(|task| task.check.id.clone()).collect(),
        );
        for task in self.waiting.extract_if(.., |task| !ours.contains(&task.check.id)).collect::<Vec<_>>() {
            let group = group_of(task.check).cloned().unwrap_or_default();
            self.settle(task.check, Outcome::skipped(format!("Left to the group `{group}`.")), Coverage::Partial, true);
            self.left_to.insert(&task.check.id, group);
        }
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

/// The changed files in a check's paths, each as that check sees it.
fn files_of<'a>(
    check: &Check,
    change: &'a Change<'_>,
    generated: &mut Generated<'_>,
) -> Result<Vec<Cow<'a, ChangedFile>>> {
    let settings = &check.settings;
    let watches_deletions = settings.on == Subject::Removed
        || (settings.on == Subject::Paths && settings.files.contains(&FileStatus::Deleted));
    let visible = if check.is_pinned() { change.unfiltered() } else { &change.files };
    let mut files = Vec::new();
    for file in visible.iter().filter_map(|file| check.view_of(file)) {
        files.push(if check.kind() == Kind::Judgment {
            generated.as_written(file)?
        } else if watches_deletions && !check.covers(&file.path) {
            // A rename out of its paths takes every line out of them.
            Cow::Owned(file.as_deleted())
        } else {
            file
        });
    }
    files.sort_by(|one, other| one.path.cmp(&other.path));
    Ok(files)
}

/// Anyone can name a fork's branch, so there the name excuses nothing.
fn applies(exemption: &Exemption, change: &Change<'_>, run_context: &RunContext<'_>) -> bool {
    match (exemption, run_context.pull_request) {
        (Exemption::Label(name), Some(Ok(pull))) => pull.labels.iter().any(|label| label.eq_ignore_ascii_case(name)),
        (Exemption::Author(login), Some(Ok(pull))) => pull.author.eq_ignore_ascii_case(login),
        (Exemption::Branch(names), Some(Ok(pull))) => !pull.from_fork && names.contains(&pull.branch),
        (Exemption::Branch(names), None) => !run_context.shell.in_workflow && names.contains(&change.repo.branch()),
        _ => false,
    }
}
