//! Step 4: evaluates a commit under its base's rules, or reads the results that other jobs have made of it.

mod basis;
mod pull_request;
mod request;
pub mod result_files;
mod reuse;
mod rule_changes;

pub use pull_request::evaluate_pull_request;
pub use request::EvaluationRequest;
pub use reuse::EarlierResults;
