//! Handles one event in a GitHub workflow.
//!
//! A file in `handlers/` takes its event through these steps. Each step imports only from those before it.
//!
//! 1. `state/` loads the pull request: its conversation, its stored ledger and its gate's history.
//! 2. `policy/` says what the event and the token may do. It does no I/O.
//! 3. `commands/` applies people's `/tiercel` commands to the ledger.
//! 4. `evaluation/` runs the checks, or reads the results of other jobs.
//! 5. `publish/` writes to GitHub, and reads back to see whether another run wrote at the same time.
//! 6. `requests/` answers `/tiercel fix` and `/tiercel explain`.

mod commands;
mod evaluation;
mod handlers;
mod job;
mod outcome;
mod policy;
mod publish;
mod requests;
mod state;

pub use job::{Inputs, Job, JobProblems};
pub use outcome::{Handled, PublishedReview};

use crate::domain::Result;
use crate::github::event::Event;

/// Does what the event calls for. An error is also put on the gate, if this run has left that pending.
pub fn handle(job: &Job, event: Event) -> Result<Handled> {
    handlers::dispatch(job, event).inspect_err(|problem| publish::fail_pending_gate(job, problem))
}
