//! Restores the entries that the ledger has lost, from the markers in comments.

use super::marker::FindingMark;
use super::{Entry, Ledger};
use crate::domain::{Finding, FindingId, FindingSource, Location};

impl Ledger {
    /// Finds the entry that a marker stands for, or makes one. Those in `taken` stand for other markers.
    pub fn adopt(&mut self, mark: &FindingMark, time: i64, taken: &[FindingId]) -> FindingId {
        let Some(id) = self.find_marked(mark, taken) else { return self.restore(mark, time) };
        // An entry that is being rebuilt takes the extent of its latest justification.
        if let Some(entry) = self.entry_mut(id).filter(|entry| entry.changed_in == 0 && mark.extent.is_some()) {
            entry.finding.extent.clone_from(&mark.extent);
        }
        id
    }

    /// Like `adopt`, for a marker whose ID cannot be trusted.
    pub fn adopt_unnumbered(&mut self, mark: &FindingMark, time: i64, taken: &[FindingId]) -> FindingId {
        let known = self.candidates(mark, taken).find(|entry| entry.path() == mark.path.as_deref());
        if let Some(entry) = known {
            return entry.id;
        }
        let renumbered = FindingMark { id: FindingId(self.last_id + 1), run: self.run, ..mark.clone() };
        self.adopt(&renumbered, time, taken)
    }

    /// The entries that a marker could stand for, their IDs aside.
    fn candidates(&self, mark: &FindingMark, taken: &[FindingId]) -> impl Iterator<Item = &Entry> {
        self.entries.iter().filter(move |entry| mark.matches_entry(entry) && !taken.contains(&entry.id))
    }

    /// The ID of the entry that a marker stands for, if the ledger has it.
    fn find_marked(&self, mark: &FindingMark, taken: &[FindingId]) -> Option<FindingId> {
        if self.entry(mark.id).is_some_and(|entry| mark.matches_entry(entry)) && !taken.contains(&mark.id) {
            return Some(mark.id);
        }
        // Two runs that raced may have given one ID to two findings, so that this one has another by now.
        let is_id_in_use = self.entry(mark.id).is_some();
        let renumbered =
            self.candidates(mark, taken).find(|entry| is_id_in_use && entry.fingerprint == mark.fingerprint);
        renumbered.map(|entry| entry.id)
    }

    /// Adds a stale entry for a marker, under the marker's ID if that is free.
    fn restore(&mut self, mark: &FindingMark, time: i64) -> FindingId {
        let id = if self.entry(mark.id).is_some() { FindingId(self.last_id + 1) } else { mark.id };
        self.last_id = self.last_id.max(id.0);
        let entry = Entry { stale: true, changed_in: 0, ..Entry::new(id, &finding_of(mark), mark.run, time) };
        let position = self.entries.partition_point(|entry| entry.id < id);
        self.entries.insert(position, entry);
        self.run = self.run.max(mark.run.saturating_sub(1));
        id
    }
}

/// As much of a finding as its marker holds.
fn finding_of(mark: &FindingMark) -> Finding {
    let (assessment, message) = mark.claim.clone().unzip();
    let message = message.unwrap_or_default();
    Finding {
        location: Location::from_parts(mark.path.clone(), mark.line, None),
        source: FindingSource::from_parts(assessment, None, None, None),
        particulars: mark.particulars.clone(),
        extent: mark.extent.clone(),
        ..Finding::new(mark.check.clone(), mark.tier, message, mark.fingerprint.clone(), mark.anchor.clone())
    }
}
