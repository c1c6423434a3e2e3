//! Makes a ledger small enough to be stored in a comment.

use std::collections::BTreeMap;

use super::{Entry, Ledger, Thread};
use crate::domain::{FindingSource, Impact, Resolution, Status};
use crate::text;

/// Entries are dropped this many at a time, so that a few bytes more or less do not move the cut from run to run.
const ENTRIES_PER_STEP: usize = 50;

impl Ledger {
    /// Drops details, and then the entries that matter least, until the ledger `fits`.
    ///
    /// Open entries stay as counts, and still block. IDs above `last_shown_id` have been shown to nobody yet, so those
    /// of dropped entries are free again.
    pub fn shrink(&mut self, last_shown_id: u32, fits: impl Fn(&Self) -> bool) {
        if fits(self) {
            return;
        }
        self.known_files = Default::default();
        for entry in self.entries.iter_mut().filter(|entry| entry.status != Status::Open) {
            drop_details(entry);
        }
        if fits(self) {
            return;
        }
        for entry in &mut self.entries {
            drop_details(entry);
        }
        self.drop_largest_fixes(&fits);
        for refuted in self.adversarial.iter_mut().flat_map(|adversarial| &mut adversarial.refuted) {
            for said in [&mut refuted.message, &mut refuted.reason] {
                *said = text::clip(said, 100).into_owned();
            }
        }
        if !fits(self) {
            self.drop_entries(last_shown_id, fits);
        }
    }

    /// Drops the edits of one check in one file at a time, the largest first, until the ledger `fits` or has none left.
    fn drop_largest_fixes(&mut self, fits: impl Fn(&Self) -> bool) {
        let key = |entry: &Entry| (entry.check.clone(), entry.path().map(str::to_owned));
        let mut sizes: BTreeMap<_, usize> = BTreeMap::new();
        for entry in &self.entries {
            for edit in entry.fix().iter().flat_map(|fix| &fix.edits) {
                *sizes.entry(key(entry)).or_default() += edit.old.len() + edit.new.len();
            }
        }
        let mut keys: Vec<_> = sizes.keys().cloned().collect();
        keys.sort_by_key(|key| sizes[key]);
        let with_smallest = |count: usize| {
            let mut smaller = self.clone();
            for entry in smaller.entries.iter_mut().filter(|entry| keys[count..].contains(&key(entry))) {
                if let Some(fix) = entry.finding.check_detail_mut().and_then(|detail| detail.fix.as_mut()) {
                    fix.edits.clear();
                }
            }
            smaller
        };
        let counts: Vec<_> = (1..=keys.len()).collect();
        *self = with_smallest(counts.partition_point(|&count| fits(&with_smallest(count))));
    }

    /// Keeps as many of the most important entries as fit.
    fn drop_entries(&mut self, last_shown_id: u32, fits: impl Fn(&Self) -> bool) {
        // With `entries` taken out, `impact` rates each entry as if it were the only one.
        let mut ranked = std::mem::take(&mut self.entries);
        ranked.sort_by_key(|entry| {
            let is_discussed =
                entry.thread != Thread::None || matches!(entry.resolution, Some(Resolution::Justification(_)));
            let is_advisory = self.impact(entry) == Impact::Advisory;
            // A thread's marker brings an entry back that was dropped once it had gone.
            let is_only_restored = entry.stale && entry.changed_in == 0;
            (entry.is_gone() || is_only_restored, !is_discussed, entry.status != Status::Open, is_advisory, entry.id)
        });
        let counts: Vec<_> = (0..ranked.len()).step_by(ENTRIES_PER_STEP).collect();
        let fitting = counts.partition_point(|&count| fits(&self.with_first(count, &ranked, last_shown_id)));
        let count = counts.get(fitting.saturating_sub(1)).copied().unwrap_or(0);
        *self = self.with_first(count, &ranked, last_shown_id);
    }

    /// A copy that lists the first `count` entries of `ranked`, and only counts the open ones among the rest.
    fn with_first(&self, count: usize, ranked: &[Entry], last_shown_id: u32) -> Self {
        let (kept, dropped) = ranked.split_at(count);
        let mut smaller = self.clone();
        smaller.entries = kept.to_vec();
        smaller.entries.sort_by_key(|entry| entry.id);
        smaller.last_id = smaller.entries.last().map_or(0, |entry| entry.id.0).max(last_shown_id);
        for entry in dropped.iter().filter(|entry| entry.is_open()) {
            if self.impact(entry) == Impact::Advisory {
                smaller.unlisted.advisory += 1;
            } else {
                smaller.unlisted.blocking += 1;
            }
        }
        smaller
    }
}

/// Drops the long texts that are not needed to recognise a finding.
fn drop_details(entry: &mut Entry) {
    let finding = &mut entry.finding;
    match &mut finding.source {
        FindingSource::Check(detail) => detail.evidence = None,
        FindingSource::Adversarial(detail) => {
            detail.assessment.repro = None;
            for place in &mut detail.assessment.other_places {
                place.message = None;
            }
            detail.advice = None;
            detail.evidence = None;
            finding.message = text::clip(&finding.message, 200).into_owned();
        }
        FindingSource::Plan(_) => {}
    }
}
