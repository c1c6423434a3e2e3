//! The facts about a pull request that both an event's payload and the API give.

use crate::change::Oid;

/// A pull request's identity, commits and branches.
#[derive(Clone, Debug, PartialEq)]
pub struct PullRequest {
    pub number: u64,
    pub head: Oid,
    pub head_branch: String,
    pub base: Oid,
    pub base_branch: String,
    pub author: String,
    pub from_fork: bool,
    pub is_open: bool,
}
