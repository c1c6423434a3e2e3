//! What a check would have done on a branch's history, in short.

use serde::{Deserialize, Serialize};

use super::CheckId;

/// What a check that a pull request adds or edits would have done on the base branch's last commits.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct TrackRecord {
    pub check: CheckId,
    pub commits: usize,
    pub commits_hit: usize,
    /// How many it applied to, and was run on in full.
    pub commits_evaluated: usize,
    pub commits_not_evaluated: usize,
    /// The latest of the commits that it would have stopped.
    pub samples: Vec<String>,
    /// Whether the branch has more commits that should have been tried.
    pub is_partial: bool,
}
