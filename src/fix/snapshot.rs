//! Notices which files are edited while a review or a fix command runs.

use std::collections::{BTreeSet, HashMap};

use crate::change::{Change, Oid};
use crate::domain::Result;

/// The hash of what each changed file held at one moment, by its path.
pub struct ContentSnapshot(HashMap<String, Oid>);

impl ContentSnapshot {
    /// Hashes the files of `change` as they are now.
    pub fn of(change: &Change<'_>) -> Result<Self> {
        let mut hashes = HashMap::new();
        for file in &change.files {
            if let Some(id) = change.content_id(file)? {
                hashes.insert(file.path.clone(), id);
            }
        }
        Ok(Self(hashes))
    }

    /// The paths whose content is different in `change`.
    pub fn changed_since(&self, change: &Change<'_>) -> Result<BTreeSet<String>> {
        let now = Self::of(change)?.0;
        // A file that is put back as it was in the base leaves the change.
        Ok(now.keys().chain(self.0.keys()).filter(|path| self.0.get(*path) != now.get(*path)).cloned().collect())
    }
}
