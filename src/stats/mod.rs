//! What each check has raised on pull requests, and what became of it.
//!
//! A workflow commits a `record` beside each FINDINGS file, and one whenever people's decisions change. `branch` reads
//! them back, `findings_file` stands in where an earlier release left none, `pull` joins one pull request's, and
//! `totals` adds them up.

mod branch;
mod findings_file;
mod pull;
mod record;
mod totals;

pub use branch::{BRANCH, folder_of, read};
pub use record::{Fate, Record};
pub use totals::{CheckStats, RaisedFinding, Stats};
