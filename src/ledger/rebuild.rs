//! Takes into the ledger the findings that only the markers in comments still tell of.

use super::marker::FindingMark;
use super::reconcile::new_entry;
use super::{Entry, Ledger};
use crate::domain::{Finding, FindingId, FindingSource, Location};

impl Ledger {
    /// Finds the entry that a marker stands for, or makes one. Those in `taken` stand for other markers.
    pub fn adopt(&mut self, mark: &FindingMark, time: i64, taken: &[FindingId]) -> FindingId {
        let free = || self.entries.iter().filter(|entry| mark.is_of(entry) && !taken.contains(&entry.id));
        // Two runs that raced may have given one ID to two findings.
        let renumbered = || free().find(|entry| entry.fingerprint == mark.fingerprint && self.entry(mark.id).is_some());
        if let Some(entry) = free().find(|entry| entry.id == mark.id).or_else(renumbered) {
            let id = entry.id;
            // An entry that is being rebuilt takes the extent of its latest justification.
            if let Some(entry) = self.entry_mut(id).filter(|entry| entry.changed_in == 0 && mark.extent.is_some()) {
                entry.finding.extent.clone_from(&mark.extent);
            }
            return id;
        }
        let id = if self.entry(mark.id).is_some() { FindingId(self.last_id + 1) } else { mark.id };
        self.last_id = self.last_id.max(id.0);
        let (assessment, message) = mark.claim.clone().unzip();
        let finding = Finding {
            location: Location::from_parts(mark.path.clone(), mark.line, None),
            source: FindingSource::from_parts(assessment, None, None, None),
            particulars: mark.particulars.clone(),
            extent: mark.extent.clone(),
            ..Finding::new(
                mark.check.clone(),
                mark.tier,
                message.unwrap_or_default(),
                mark.fingerprint.clone(),
                mark.anchor.clone(),
            )
        };
        let position = self.entries.partition_point(|entry| entry.id < id);
        self.entries.insert(position, Entry { stale: true, changed_in: 0, ..new_entry(id, &finding, mark.run, time) });
        self.run = self.run.max(mark.run.saturating_sub(1));
        id
    }

    /// The same for a marker whose ID cannot be believed.
    pub fn adopt_unnumbered(&mut self, mark: &FindingMark, time: i64, taken: &[FindingId]) -> FindingId {
        let known = self
            .entries
            .iter()
            .find(|entry| mark.is_of(entry) && entry.path() == mark.path.as_deref() && !taken.contains(&entry.id));
        match known {
            Some(entry) => entry.id,
            None => {
                self.adopt(&FindingMark { id: FindingId(self.last_id + 1), run: self.run, ..mark.clone() }, time, taken)
            }
        }
    }
}
