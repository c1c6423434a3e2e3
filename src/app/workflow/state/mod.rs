//! Step 1: loads a pull request's state. Nothing here writes to GitHub.

pub mod checkout;
pub mod drift;
mod gate_log;
pub mod load;
pub mod stored;

pub use gate_log::{GateLog, Run, status_for};
pub use load::{PullState, ReviewRun};
