//! What a review was of, which the wording of its summary depends on.

/// What was reviewed. Only a pull request's summary suggests `/tiercel` commands, since only there can they be given.
#[derive(Clone, Copy, PartialEq)]
pub enum ReviewOf {
    PullRequest,
    /// A pushed commit, a merge queue's, or a local change.
    Commit,
}
