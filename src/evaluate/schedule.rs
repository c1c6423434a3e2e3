//! Which checks run, on which files, and in what order.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet, VecDeque};

use super::task::SeenFile;
use super::{RunContext, Task, conditions, shard};
use crate::change::{Change, GeneratedFiles};
use crate::checks::{Catalog, Check, Exemption, Subject, with_needs};
use crate::domain::{CheckId, Cost, Coverage, FileStatus, Kind, Outcome, Result, ShardMark};

/// The checks that still have to run, and the results of those that have.
pub(super) struct Schedule<'a> {
    waiting: Vec<Task<'a>>,
    finished: HashMap<&'a CheckId, Finished>,
    /// The group or shard that each check is left to.
    pub left_to: HashMap<&'a CheckId, String>,
    /// What each check that has run took.
    pub costs: HashMap<&'a CheckId, Cost>,
    /// Each `unless:` that has applied.
    pub exemptions: Vec<String>,
    pub division: Division,
    /// Whether `--fail-fast` has ended the run.
    stopped: bool,
}

/// One check, or the judgments that share their requests.
pub(super) struct Batch<'a> {
    pub kind: Kind,
    pub tasks: Vec<Task<'a>>,
}

/// How the review is divided among jobs.
#[derive(Clone, Default)]
pub struct Division {
    /// Which shard this is, and of what work.
    pub shard: Option<ShardMark>,
    /// In a group's job, the alphabetically first group that has work.
    pub first_group: Option<String>,
}

/// The result of a check that has run or is skipped.
struct Finished {
    outcome: Outcome,
    coverage: Coverage,
    /// Whether checks that need this one may run.
    passed: bool,
}

impl<'a> Schedule<'a> {
    /// Queues each check that has work in this job, and records why each other one is skipped.
    pub fn new(catalog: &'a Catalog, change: &'a Change<'_>, run_context: &RunContext<'_>) -> Result<Self> {
        let mut schedule = Self {
            waiting: Vec::new(),
            finished: HashMap::new(),
            left_to: HashMap::new(),
            costs: HashMap::new(),
            exemptions: Vec::new(),
            division: Division::default(),
            stopped: false,
        };
        let mut generated = GeneratedFiles::at_base_of(change);
        for check in &catalog.checks {
            if let Some(off) = &check.off {
                schedule.skip(check, off.reason(), off.coverage());
                continue;
            }
            let files = files_of(check, change, &mut generated)?;
            if files.is_empty() {
                schedule.skip(check, "No changed file is in its paths.", Coverage::Full);
                continue;
            }
            let files = meeting_condition(check, files, change, catalog.policy.limits.source_file)?;
            let exempts = |exemption: &&Exemption| conditions::exempts(exemption, change, run_context);
            if files.is_empty() {
                schedule.skip(check, "No changed line matches its `### When`.", Coverage::Full);
            } else if let Some(audience) = check.settings.unless.iter().filter(|it| it.is_by_access()).find(exempts) {
                schedule.skip(check, format!("Not applicable, by its `for: {audience}`."), Coverage::Disabled);
            } else if let Some(exemption) = check.settings.unless.iter().find(exempts) {
                schedule.exemptions.push(format!("`{}` does not apply, by its `unless: {exemption}`.", check.id));
                schedule.skip(check, format!("Not applicable, by its `unless: {exemption}`."), Coverage::Disabled);
            } else {
                let scope = check.settings.scope.unwrap_or(catalog.policy.scope);
                schedule.waiting.push(Task { check, position: 0, files, scope });
            }
        }
        if !catalog.groups.is_empty() {
            schedule.keep_to_groups(catalog);
        }
        if let Some(own) = catalog.shard {
            schedule.division.shard = Some(shard::mark(own, &schedule.waiting, change)?);
            for (check, owner) in shard::keep_own(own, &mut schedule.waiting, catalog, change) {
                schedule.skip(check, format!("Left to shard {owner}."), Coverage::Partial);
                schedule.left_to.insert(&check.id, owner.to_string());
            }
        }
        Ok(schedule)
    }

    /// Records that a check does not run here. That does not hold back the checks that need it.
    fn skip(&mut self, check: &'a Check, reason: impl Into<String>, coverage: Coverage) {
        self.finish(check, Outcome::skipped(reason), coverage, true);
    }

    /// Skips the checks of other jobs' groups. Patterns in no group run in every job. Other checks in none run once,
    /// with the first group that has work.
    fn keep_to_groups(&mut self, catalog: &'a Catalog) {
        let first = self.waiting.iter().filter_map(|task| task.check.settings.group.as_ref()).min();
        self.division.first_group = first.cloned();
        let group_of = |check: &'a Check| match &check.settings.group {
            Some(group) => Some(group),
            None if check.kind() == Kind::Pattern => None,
            None => first,
        };
        let is_ours = |task: &&Task<'a>| group_of(task.check).is_none_or(|group| catalog.groups.contains(group));
        let ours = with_needs(
            &catalog.checks,
            self.waiting.iter().filter(is_ours).map(|task| task.check.id.clone()).collect(),
        );
        for task in self.waiting.extract_if(.., |task| !ours.contains(&task.check.id)).collect::<Vec<_>>() {
            let group = group_of(task.check).cloned().unwrap_or_default();
            self.skip(task.check, format!("Left to the group `{group}`."), Coverage::Partial);
            self.left_to.insert(&task.check.id, group);
        }
    }

    /// The checks that have not had their turn.
    pub fn waiting(&self) -> &[Task<'a>] {
        &self.waiting
    }

    /// Takes all waiting checks, in the order in which they would run one by one: each after its needs, and cheap kinds
    /// first. A pull request's own checks go last and apart, so that they cannot sway the base's.
    pub fn take_batches(&mut self, across_tiers: bool) -> Vec<Batch<'a>> {
        self.waiting.sort_by_key(|Task { check, .. }| {
            (check.proposed, check.tier, check.kind() == Kind::Judgment, check.kind() == Kind::Command)
        });
        let mut waiting = VecDeque::from(std::mem::take(&mut self.waiting));
        let mut earlier: HashSet<_> = self.finished.keys().copied().collect();
        let mut batches = Vec::new();
        loop {
            let is_ready = |task: &Task<'_>| task.check.needs.iter().all(|need| earlier.contains(need));
            let Some(first) = waiting.iter().position(is_ready).and_then(|index| waiting.remove(index)) else {
                return batches;
            };
            let leader = first.check;
            let mut batch = Batch { kind: leader.kind(), tasks: vec![first] };
            let can_share = |Task { check, .. }: &Task<'_>| {
                check.kind() == Kind::Judgment
                    && check.proposed == leader.proposed
                    && (across_tiers || check.tier == leader.tier)
            };
            if batch.kind == Kind::Judgment {
                let sharing: VecDeque<_>;
                (sharing, waiting) = waiting.into_iter().partition(|task| is_ready(task) && can_share(task));
                batch.tasks.extend(sharing);
            }
            batch.tasks.iter_mut().for_each(|task| task.position = batches.len());
            earlier.extend(batch.tasks.iter().map(|task| &task.check.id));
            batches.push(batch);
        }
    }

    /// Why a check whose turn has come cannot run.
    pub fn reason_not_to_run(&self, check: &Check) -> Option<String> {
        if self.stopped {
            return Some("Not run after an earlier blocker (--fail-fast).".into());
        }
        let unmet = check.needs.iter().find(|need| self.finished.get(need).is_some_and(|finished| !finished.passed))?;
        Some(format!("It needs `{unmet}`, which did not pass."))
    }

    /// Records a check's result. `passed` says whether the checks that need it may run.
    pub fn finish(&mut self, check: &'a Check, outcome: Outcome, coverage: Coverage, passed: bool) {
        self.finished.insert(&check.id, Finished { outcome, coverage, passed });
    }

    /// Keeps every check that is still waiting from running.
    pub fn stop(&mut self) {
        self.stopped = true;
    }

    /// A check's recorded result. One that has none is an error, never a pass.
    pub fn result_of(&self, check: &Check) -> (Outcome, Coverage) {
        match self.finished.get(&check.id) {
            Some(finished) => (finished.outcome.clone(), finished.coverage),
            None => (Outcome::error("Its turn never came."), Coverage::Partial),
        }
    }
}

/// The changed files in a check's paths, each as that check sees it.
fn files_of<'a>(
    check: &Check,
    change: &'a Change<'_>,
    generated: &mut GeneratedFiles<'_>,
) -> Result<Vec<SeenFile<'a>>> {
    let settings = &check.settings;
    let watches_deletions = settings.on == Subject::Removed
        || (settings.on == Subject::Paths && settings.files.contains(&FileStatus::Deleted));
    let visible = if check.is_organisation_rule() { change.unfiltered() } else { &change.files };
    let mut files = Vec::new();
    for file in visible.iter().filter_map(|file| check.view_of(file)) {
        files.push(SeenFile::from(if check.kind() == Kind::Judgment {
            generated.as_written(file)?
        } else if watches_deletions && !check.covers(&file.path) {
            // A rename out of its paths takes every line out of them.
            Cow::Owned(file.as_deleted())
        } else {
            file
        }));
    }
    files.sort_by(|one, other| one.path.cmp(&other.path));
    Ok(files)
}

/// Those of `files` that the check's `### When` lets it apply to.
fn meeting_condition<'a>(
    check: &Check,
    files: Vec<SeenFile<'a>>,
    change: &Change<'_>,
    size_limit: usize,
) -> Result<Vec<SeenFile<'a>>> {
    let mut kept = Vec::new();
    for file in files {
        if conditions::applies_to(check, &file, change, size_limit)? {
            kept.push(file);
        }
    }
    Ok(kept)
}
