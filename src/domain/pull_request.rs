//! The pull request's own fields, which rules can read.

use serde::Serialize;

/// A pull request's title, body, labels and other fields, as they are now.
#[derive(Clone, Debug, Default, Serialize)]
pub struct PullRequestInfo {
    pub number: u64,
    pub title: String,
    pub body: String,
    pub labels: Vec<String>,
    pub assignees: Vec<String>,
    pub milestone: Option<String>,
    pub author: String,
    pub branch: String,
    pub base_branch: String,
    pub from_fork: bool,
}
