//! Which batches of checks may run at the same time.

use std::collections::VecDeque;

use super::schedule::Batch;
use crate::checks::Check;
use crate::domain::Kind;

/// How much may run at once.
#[derive(Clone, Copy)]
pub(super) struct Concurrency {
    /// The most commands. With one, nothing at all overlaps.
    pub jobs: usize,
    /// Whether patterns and judgments may run beside commands.
    pub mixes_kinds: bool,
}

/// The batches that have not finished, in the order in which they would run one by one.
pub(super) struct Queue<'a> {
    concurrency: Concurrency,
    unfinished: VecDeque<Turn<'a>>,
}

/// A batch, and its place in that order.
struct Turn<'a> {
    number: usize,
    checks: Vec<&'a Check>,
    /// `None` once it has started.
    batch: Option<Batch<'a>>,
}

impl<'a> Queue<'a> {
    pub fn new(batches: Vec<Batch<'a>>, concurrency: Concurrency) -> Self {
        let turn = |(number, batch): (usize, Batch<'a>)| Turn {
            number,
            checks: batch.tasks.iter().map(|task| task.check).collect(),
            batch: Some(batch),
        };
        Self { concurrency, unfinished: batches.into_iter().enumerate().map(turn).collect() }
    }

    /// Starts the first batch that has to wait for no earlier one. Returns it with its number.
    pub fn start_next(&mut self) -> Option<(usize, Batch<'a>)> {
        let turns = &self.unfinished;
        let has_free_job =
            || turns.iter().filter(|turn| turn.is_command() && turn.batch.is_none()).count() < self.concurrency.jobs;
        let may_start = |(index, turn): (usize, &Turn<'_>)| {
            turn.batch.is_some()
                && turns.range(..index).all(|earlier| self.may_overlap(earlier, turn))
                && (!turn.is_command() || has_free_job())
        };
        let index = turns.iter().enumerate().position(may_start)?;
        let turn = &mut self.unfinished[index];
        Some((turn.number, turn.batch.take()?))
    }

    /// Notes that a batch has its results.
    pub fn finish(&mut self, number: usize) {
        if let Some(index) = self.unfinished.iter().position(|turn| turn.number == number) {
            self.unfinished.remove(index);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.unfinished.is_empty()
    }

    /// Whether `later` may start before `earlier` has finished.
    fn may_overlap(&self, earlier: &Turn<'_>, later: &Turn<'_>) -> bool {
        let (first, second) = (earlier.checks[0], later.checks[0]);
        let is_independent = match (first.kind(), second.kind()) {
            (Kind::Command, Kind::Command) => first.tier == second.tier && !share_something(first, second),
            // The budget goes to the earlier one.
            (Kind::Judgment, Kind::Judgment) => false,
            _ => self.concurrency.mixes_kinds,
        };
        let is_needed = |check: &&Check| later.checks.iter().any(|other| other.needs.contains(&check.id));
        self.concurrency.jobs > 1
            && first.proposed == second.proposed
            && is_independent
            && !earlier.checks.iter().any(is_needed)
    }
}

impl Turn<'_> {
    fn is_command(&self) -> bool {
        self.checks[0].kind() == Kind::Command
    }
}

/// Whether two commands have the same `lock:`, or one might overwrite the other's report.
fn share_something(one: &Check, other: &Check) -> bool {
    let places = |check: &Check| match &check.settings.reports {
        // Where no glob says otherwise, a command may write a report anywhere.
        reports if reports.written().is_empty() => vec![String::new()],
        reports => reports.literal_starts().iter().map(|start| format!("{}{start}", check.path_scope.root)).collect(),
    };
    let has_report = [one, other].iter().any(|check| !check.settings.reports.written().is_empty());
    let overlap = || {
        let others = places(other);
        places(one).iter().any(|own| others.iter().any(|place| place.starts_with(own) || own.starts_with(place)))
    };
    (one.settings.lock.is_some() && one.settings.lock == other.settings.lock) || (has_report && overlap())
}
