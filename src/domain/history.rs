//! The results of `tiercel eval --history`: a repository's past bugs, and how a model did on them.

use std::collections::BTreeMap;

use serde::Serialize;

use super::{Category, LineRange, Severity, Usage};

/// The past bugs that were found, and what was passed over on the way.
#[derive(Default, Serialize)]
pub struct PastBugs {
    /// How many commits were read, from the newest back.
    pub commits: usize,
    /// How many of those are merges, which are never taken for fixes.
    pub merges: usize,
    /// The one with the newest fix first.
    pub cases: Vec<PastBug>,
    /// How many commits call themselves fixes and make no sound case, by reason.
    pub left_out: BTreeMap<LeftOut, usize>,
    pub notices: Vec<String>,
    /// None without a model.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub totals: Option<ReviewTotals>,
}

/// A bug, with the commit that fixed it and its origin, the commit that brought it in.
#[derive(Serialize)]
pub struct PastBug {
    pub fix: String,
    pub fix_subject: String,
    pub origin: String,
    pub origin_subject: String,
    /// The origin's parent.
    pub parent: String,
    pub traced_by: TracedBy,
    /// How many files the origin changes.
    pub changed_files: usize,
    /// How many lines the origin adds or deletes.
    pub changed_lines: usize,
    /// The lines that the fix mends, as the origin has them.
    pub faulty_lines: Vec<FileLines>,
    /// None without a model.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub review: Option<BlindReview>,
}

/// Some lines of a file.
#[derive(Clone, Serialize)]
pub struct FileLines {
    pub path: String,
    #[serde(flatten)]
    pub lines: LineRange,
}

/// What leads from a fix to its origin.
#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum TracedBy {
    /// The fix's message names it.
    Message,
    /// It wrote every line that the fix changes.
    Blame,
    /// The fix only inserts lines, and it wrote those on both sides.
    Neighbours,
}

/// Why a commit that calls itself a fix makes no sound case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum LeftOut {
    Upkeep,
    Feature,
    NoCode,
    LargeFix,
    UnclearInsertion,
    SeveralOrigins,
    RootOrigin,
    ShallowOrigin,
    MergeOrigin,
    LargeOrigin,
    OldOrigin,
    OlderCode,
    SameOrigin,
}

impl LeftOut {
    /// The reason in words.
    pub fn describe(self) -> &'static str {
        match self {
            Self::Upkeep => "by its message, about typos, docs, tests, lint, CI, types, dependencies or the like",
            Self::Feature => "a feature or a change of design",
            Self::NoCode => "changes no code but tests, comments, imports, types or wording",
            Self::LargeFix => "too large to be one fix",
            Self::UnclearInsertion => "only inserts lines, and not inside what one commit wrote",
            Self::SeveralOrigins => "its lines come from several commits",
            Self::RootOrigin => "the origin is the first commit",
            Self::ShallowOrigin => "the origin is beyond this shallow clone",
            Self::MergeOrigin => "the origin is a merge",
            Self::LargeOrigin => "the origin is an import, or too large",
            Self::OldOrigin => "the origin is years older than the fix",
            Self::OlderCode => "the origin only moved, reformatted or touched older code",
            Self::SameOrigin => "a later fix has the same origin",
        }
    }
}

/// A model's review of an origin.
#[derive(Serialize)]
pub struct BlindReview {
    #[serde(flatten)]
    pub result: BlindResult,
    /// How many findings would open a thread.
    pub comments: usize,
    pub findings: Vec<BlindFinding>,
    pub usage: Usage,
    pub seconds: f64,
}

/// Whether a review found the known bug.
#[derive(PartialEq, Serialize)]
#[serde(tag = "status", rename_all = "lowercase")]
pub enum BlindResult {
    /// A comment is at the faulty lines.
    Caught,
    /// Only a finding that opens no thread is.
    Noted,
    Missed,
    /// The review did not finish, so it is neither a catch nor a miss.
    Failed {
        reason: String,
    },
}

/// One finding of a blind review.
#[derive(Serialize)]
pub struct BlindFinding {
    pub path: Option<String>,
    pub line: Option<u32>,
    pub category: Category,
    pub severity: Severity,
    pub message: String,
    /// Whether it would open a thread.
    pub comment: bool,
    /// Whether it is at the faulty lines.
    pub at_fault: bool,
}

/// The sums over all reviews.
#[derive(Default, Serialize)]
pub struct ReviewTotals {
    pub caught: usize,
    pub noted: usize,
    pub missed: usize,
    pub failed: usize,
    /// The comments of the reviews that finished.
    pub comments: usize,
    /// What all reviews have spent, the failed ones too.
    pub usage: Usage,
    pub seconds: f64,
}

impl ReviewTotals {
    /// Adds one review.
    pub fn add(&mut self, review: &BlindReview) {
        self.usage.add(review.usage);
        self.seconds += review.seconds;
        match review.result {
            BlindResult::Caught => self.caught += 1,
            BlindResult::Noted => self.noted += 1,
            BlindResult::Missed => self.missed += 1,
            BlindResult::Failed { .. } => return self.failed += 1,
        }
        self.comments += review.comments;
    }

    /// How many reviews finished.
    pub fn finished(&self) -> usize {
        self.caught + self.noted + self.missed
    }
}
