//! The totals of each check. They are `--format json` too, so no field may be renamed or removed.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::record::{Fate, Record, RecordedFinding};
use crate::domain::{CheckId, Cost};

/// A check is marked if it is waived more often than one time in this many.
const TOLERANCE: usize = 10;

/// What the checks have done on all pull requests.
#[derive(Default, Serialize)]
pub struct Stats {
    pub pull_requests: usize,
    /// Whether some of what happened is missing.
    pub partial: bool,
    pub notes: Vec<String>,
    /// The times of the first and the last record, in seconds since 1970.
    pub period: Option<(i64, i64)>,
    /// The busiest first.
    pub checks: Vec<CheckStats>,
}

/// What one check has raised, and what became of that.
#[derive(Default, Serialize)]
pub struct CheckStats {
    pub id: CheckId,
    /// How many it has raised something on.
    pub pull_requests: usize,
    pub raised: usize,
    pub fixed: usize,
    pub waived: usize,
    pub overridden: usize,
    pub dismissed: usize,
    pub withdrawn: usize,
    pub open: usize,
    pub often_waived: bool,
    /// Why it was waived, the commonest reason first.
    pub reasons: Vec<Reason>,
    /// How many of its runs were measured.
    pub runs: usize,
    #[serde(flatten)]
    pub cost: Cost,
    /// The latest pull request's first.
    pub findings: Vec<RaisedFinding>,
}

/// A reason, and how many findings were waived for it.
#[derive(Serialize)]
pub struct Reason {
    pub reason: String,
    pub count: usize,
}

/// A finding, and the pull request that it was raised on.
#[derive(Serialize)]
pub struct RaisedFinding {
    pub pull_request: u64,
    #[serde(flatten)]
    pub finding: RecordedFinding,
}

impl Stats {
    /// Adds a pull request's records, and the findings that they come to.
    pub(super) fn add(&mut self, number: u64, records: &[Record], findings: Vec<RecordedFinding>) {
        self.pull_requests += 1;
        for record in records {
            let (first, last) = self.period.unwrap_or((record.time, record.time));
            self.period = Some((first.min(record.time), last.max(record.time)));
            for run in &record.checks {
                let check = self.check(&run.id);
                check.runs += usize::from(!run.cost.is_zero());
                check.cost.add(run.cost);
            }
        }
        for finding in findings {
            self.check(&finding.check).findings.push(RaisedFinding { pull_request: number, finding });
        }
    }

    /// Counts the findings, once all are added.
    pub(super) fn finish(&mut self) {
        self.checks.iter_mut().for_each(CheckStats::count);
        self.checks.sort_by_key(|check| std::cmp::Reverse(check.raised));
    }

    /// The totals of a check, which start at nothing.
    fn check(&mut self, id: &CheckId) -> &mut CheckStats {
        let index = self.checks.binary_search_by(|check| check.id.cmp(id)).unwrap_or_else(|index| {
            self.checks.insert(index, CheckStats { id: id.clone(), ..CheckStats::default() });
            index
        });
        &mut self.checks[index]
    }
}

impl CheckStats {
    /// Its findings that have this fate.
    pub fn with_fate(&self, fate: Fate) -> impl Iterator<Item = &RaisedFinding> {
        self.findings.iter().filter(move |raised| raised.finding.fate == fate)
    }

    /// Works out its figures from its findings.
    fn count(&mut self) {
        self.findings.sort_by_key(|raised| std::cmp::Reverse(raised.pull_request));
        self.raised = self.findings.len();
        self.pull_requests = self.findings.iter().map(|raised| raised.pull_request).collect::<BTreeSet<_>>().len();
        [self.fixed, self.waived, self.overridden, self.dismissed, self.withdrawn, self.open] =
            Fate::ALL.map(|fate| self.with_fate(fate).count());
        self.often_waived = self.waived * TOLERANCE > self.raised;
        let mut counts = BTreeMap::new();
        for reason in self.with_fate(Fate::Waived).filter_map(|raised| raised.finding.reason.clone()) {
            *counts.entry(reason).or_default() += 1;
        }
        self.reasons = counts.into_iter().map(|(reason, count)| Reason { reason, count }).collect();
        self.reasons.sort_by_key(|reason| std::cmp::Reverse(reason.count));
    }
}
