//! Which commands run at the same time, and whether they may have got in each other's way.

use std::collections::{BTreeSet, HashMap};
use std::sync::{Arc, Mutex};

use super::execution::Execution;
use crate::change::{DiskState, Repo};
use crate::domain::{CheckId, Result};
use crate::process::lock;
use crate::text::static_regex;

/// The commands that are running.
#[derive(Default)]
pub(super) struct Neighbours(Mutex<Running>);

#[derive(Default)]
struct Running {
    /// For each check, those that have run beside it so far.
    beside: HashMap<CheckId, BTreeSet<CheckId>>,
    /// The files as they were when no command was running.
    at_rest: Option<Arc<DiskState>>,
}

/// The files when a command starts, and when last none was running.
pub(super) struct Start {
    pub before: Arc<DiskState>,
    pub at_rest: Arc<DiskState>,
}

impl Neighbours {
    /// Notes that a check starts. It fails where the files cannot be read.
    pub fn enter(&self, check: &CheckId, repo: &Repo) -> Result<Start> {
        let mut running = lock(&self.0);
        let others: BTreeSet<_> = running.beside.keys().cloned().collect();
        if others.is_empty() {
            running.at_rest = None;
        }
        for neighbours in running.beside.values_mut() {
            neighbours.insert(check.clone());
        }
        running.beside.insert(check.clone(), others);
        let before = Arc::new(DiskState::of(repo)?);
        Ok(Start { at_rest: Arc::clone(running.at_rest.get_or_insert_with(|| Arc::clone(&before))), before })
    }

    /// Notes that it has ended. Returns those that ran beside it.
    pub fn leave(&self, check: &CheckId) -> Vec<CheckId> {
        lock(&self.0).beside.remove(check).into_iter().flatten().collect()
    }
}

/// Whether a command has failed on a lock or a port that another may have held.
pub(super) fn has_collided(execution: &Execution) -> bool {
    static_regex!(
        TAKEN,
        r"(?i-u)\.lock'?: File exists|parallel golangci-lint is running|address already in use|EADDRINUSE|database is locked|Timeout waiting to lock|Text file busy"
    );
    execution.failures.iter().flat_map(|failure| &failure.output.lines).any(|line| TAKEN.is_match(line))
}
