//! The pull request's own fields, which rules can read.

use serde::Serialize;

use super::PullRequestPart;

/// A pull request's title, body, labels and other fields, as they are now.
#[derive(Clone, Debug, Default, Serialize)]
pub struct PullRequestInfo {
    /// 0 in a local trial that is given none.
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
    /// Whether its author lacks write access. `None` until that has been looked up, or if it cannot be.
    #[serde(skip)]
    pub is_by_outsider: Option<bool>,
    /// The parts that a local trial has not been given.
    #[serde(skip)]
    pub unknown: Vec<PullRequestPart>,
}
