//! Which commands have run at the same time, since a rewritten file may be the work of any of them.

use std::collections::{BTreeSet, HashMap};
use std::sync::Mutex;

use crate::domain::CheckId;
use crate::process::lock;

/// For each check whose commands are running, those that have run beside it so far.
#[derive(Default)]
pub(super) struct Neighbours(Mutex<HashMap<CheckId, BTreeSet<CheckId>>>);

impl Neighbours {
    /// Notes that a check starts.
    pub fn enter(&self, check: &CheckId) {
        let mut running = lock(&self.0);
        let others = running.keys().cloned().collect();
        for neighbours in running.values_mut() {
            neighbours.insert(check.clone());
        }
        running.insert(check.clone(), others);
    }

    /// Notes that it has ended. Returns those that ran beside it.
    pub fn leave(&self, check: &CheckId) -> Vec<CheckId> {
        lock(&self.0).remove(check).into_iter().flatten().collect()
    }
}
