//! What the ledger tells the sources of earlier runs.

use crate::domain::{AdversarialState, Approval, PlanState, Remark, TrackedFinding};

/// What the ledger knows of the adversarial review.
#[derive(Default)]
pub struct AdversarialHistory {
    pub state: AdversarialState,
    pub findings: Vec<TrackedFinding>,
    /// What people have told the reviewer with the `answer` command.
    pub remarks: Vec<Remark>,
    /// How many `continue` commands people have given.
    pub extensions: usize,
    /// The override of the last review, whichever head that was of.
    pub last_override: Option<Approval>,
    /// Whether an override names the head under review. Locally it names a result.
    pub overridden: bool,
}

/// What the ledger knows of plans.
#[derive(Default)]
pub struct PlanHistory {
    pub plans: Vec<PlanState>,
    pub findings: Vec<TrackedFinding>,
}
