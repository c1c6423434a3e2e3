//! Step 4: evaluates a commit under its base's rules, or reads the results that other jobs have made of it.

mod basis;
mod commit;
mod fetched;
mod merged_pulls;
mod pull_request;
mod request;
pub mod result_files;
mod reuse;
mod rule_changes;
mod settings;
mod stand_in;
mod track_records;

pub use commit::evaluate_commit;
pub use fetched::Fetched;
pub use merged_pulls::{MergedPull, MergedPulls};
pub use pull_request::{evaluate_pull_request, fetch_pull_request};
