//! Which commands run at the same time, and whether they may have got in each other's way.

use std::collections::{BTreeSet, HashMap};
use std::sync::{Arc, Mutex};

use super::execution::Execution;
use crate::change::{DiskState, Repo};
use crate::domain::{CheckId, Result};
use crate::process::lock;
use crate::text::{self, static_regex};

/// The commands that are running.
#[derive(Default)]
pub(super) struct Neighbours(Mutex<Running>);

#[derive(Default)]
struct Running {
    /// For each check, those that have run beside it so far.
    beside: HashMap<CheckId, BTreeSet<CheckId>>,
    /// The files as they were when no command was running.
    at_rest: Option<Arc<DiskState>>,
    rewrites: Vec<Rewrite>,
}

/// The files that were rewritten while one check ran.
pub(super) struct Rewrite {
    pub check: CheckId,
    /// The check's place in the order of a single job.
    pub position: usize,
    pub paths: BTreeSet<String>,
    pub at_rest: Arc<DiskState>,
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

    pub fn note(&self, rewrite: Rewrite) {
        lock(&self.0).rewrites.push(rewrite);
    }

    /// Why the check at `position` has no result, if one that comes after it may have rewritten what it read.
    pub fn rewrite_out_of_turn(&self, position: usize, repo: &Repo) -> Result<Option<String>> {
        for Rewrite { check, paths, at_rest, .. } in lock(&self.0).rewrites.iter().filter(|it| it.position > position) {
            if let Some(path) = at_rest.rewritten_since(repo)?.intersection(paths).next() {
                return Ok(Some(format!(
                    "{} was rewritten while `{check}` ran, which comes later, so this check may have read other text; \
                     commit that edit, give the two the same `lock:`, or run one job.",
                    text::code(path)
                )));
            }
        }
        Ok(None)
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
