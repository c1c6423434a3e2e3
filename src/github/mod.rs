//! Events in, API calls out. Nothing here evaluates or decides.

pub mod check_run;
mod client;
pub mod comments;
pub mod commits;
pub mod conversation;
pub mod event;
pub mod findings_commit;
pub mod gate;
mod pull_request;
pub mod pulls;
pub mod required;
pub mod review;
pub mod review_comments;
pub mod stamp;

pub use client::{ApiError, Client, Endpoint};
pub use pull_request::PullRequest;
