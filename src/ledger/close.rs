//! Decides what has become of the entries that a run did not find again.

use std::collections::{HashMap, HashSet};

use super::{AbsenceMeaning, Entry, Ledger, RecordContext, matching};
use crate::domain::{CheckId, Coverage, Evaluation, Resolution, Status};

impl Ledger {
    /// Closes each entry that no finding continues and no other workflow has found, or marks it stale where the run
    /// says nothing of it. `paired` has the index of the entry that each finding continues.
    pub(super) fn close_missing(&mut self, paired: &[Option<usize>], evaluation: &Evaluation, context: &RecordContext) {
        let continued: HashSet<_> = paired.iter().flatten().collect();
        let failures =
            evaluation.findings.iter().filter(|finding| matching::is_unexplained_failure(finding, evaluation));
        let run = RunCoverage {
            evaluation,
            context,
            by_check: evaluation.checks.iter().map(|check| (&check.id, check.coverage)).collect(),
            still_failing: failures.map(|finding| &finding.check).collect(),
            lacks_earlier_rules: self.has_had_rules && context.lacks_rules,
        };
        for (index, entry) in self.entries.iter_mut().enumerate() {
            if continued.contains(&index) || !entry.seen_by.is_empty() || entry.is_gone() {
                continue;
            }
            match run.closure_of(entry) {
                Some((status, resolution)) => entry.close(status, resolution, self.run),
                None => entry.stale = true,
            }
        }
    }
}

/// What a run has looked at, and so which missing findings it can speak for.
struct RunCoverage<'a> {
    evaluation: &'a Evaluation,
    context: &'a RecordContext<'a>,
    by_check: HashMap<&'a CheckId, Coverage>,
    /// The commands that failed without saying why.
    still_failing: HashSet<&'a CheckId>,
    /// Whether an earlier run had an organisation's rules, and this one has none.
    lacks_earlier_rules: bool,
}

impl RunCoverage<'_> {
    /// How a missing entry is closed. `None` where it may still be there.
    fn closure_of(&self, entry: &Entry) -> Option<(Status, Resolution)> {
        let mut withdrawals = self.evaluation.adversarial.iter().flat_map(|adversarial| &adversarial.withdrawn);
        if let Some(withdrawal) = withdrawals.find(|withdrawal| withdrawal.fingerprint == entry.fingerprint) {
            return Some((Status::Withdrawn, Resolution::Retracted { reason: withdrawal.reason.clone() }));
        }
        match (self.coverage_of(entry), self.context.absence) {
            (Coverage::Full, AbsenceMeaning::Fixed) => {
                Some((Status::Fixed, Resolution::Commit { commit: self.evaluation.head.clone() }))
            }
            (Coverage::Full, AbsenceMeaning::MergedIntoBase) => Some((Status::Withdrawn, Resolution::LeftChange)),
            (Coverage::Disabled, _) => Some((Status::Withdrawn, Resolution::CheckRemoved)),
            (Coverage::Full, AbsenceMeaning::Unknown) | (Coverage::Partial, _) => None,
        }
    }

    /// How fully the run has looked for an entry. A check that no longer exists counts as disabled.
    fn coverage_of(&self, entry: &Entry) -> Coverage {
        if self.evaluation.shard.is_some() || self.stopped_before(entry) {
            return Coverage::Partial;
        }
        if let Some(coverage) = self.by_check.get(&entry.check) {
            return *coverage;
        }
        // A run without the adversarial review, a plan or an organisation's rules says nothing of their findings.
        let was_left_out = entry.assessment().is_some()
            || (entry.critique().is_some() && self.context.keeps_plans)
            || self.lacks_earlier_rules;
        if was_left_out { Coverage::Partial } else { Coverage::Disabled }
    }

    /// Whether the entry's check may have failed before it reached the entry: a command, or a plan at its skeleton.
    fn stopped_before(&self, entry: &Entry) -> bool {
        (entry.path().is_none() && self.still_failing.contains(&entry.check))
            || self.evaluation.plans.iter().any(|plan| plan.check() == entry.check && entry.is_unchecked_in(plan))
    }
}
