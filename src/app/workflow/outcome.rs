//! What handling an event came to, for the job's log, summary and outputs.

use crate::domain::{Report, Result, Verdict};
use crate::github::findings_commit::Committed;
use crate::ledger::Ledger;
use crate::report::{Links, ReviewOf};

/// What was done about an event.
pub enum Handled {
    /// No review was called for; the text says what was done instead.
    Noted(String),
    /// The head only adds FINDINGS files, and has taken its parent's verdict.
    Inherited(Verdict),
    Reviewed(Box<PublishedReview>),
}

impl Handled {
    /// The result for an event that Tiercel has nothing to do with.
    pub fn unrelated(why: &str) -> Self {
        Self::Noted(format!("Nothing to review: {why}."))
    }
}

/// A finished review, and what became of it on GitHub.
pub struct PublishedReview {
    pub ledger: Ledger,
    /// An error where the commit could not be evaluated.
    pub report: Result<Report>,
    /// The FINDINGS file, if one was committed.
    pub committed: Option<Committed>,
    /// Whether the annotations reached a check run.
    pub annotated: bool,
    pub review_of: ReviewOf,
    pub links: Links,
}
