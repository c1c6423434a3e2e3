//! The values that every stage shares.

mod basis;
mod check;
mod evaluation;
mod extent;
mod finding;
mod hunt;
mod identity;
mod plan;
mod policy;
mod problem;
mod shard;
mod sketch;
mod submission;
mod trial;

pub use basis::{Basis, KindTags, MadeUnder, PullRequestPart, ReviewInputs};
pub use check::{CheckId, CheckResult, Coverage, Kind, Outcome};
pub use evaluation::{Evaluation, FileChange, FileStatus, Report, Usage, Verdict};
pub use extent::Extent;
pub use finding::{Approval, Excerpt, Finding, Ignore, LineRange, Resolution, Status};
pub use hunt::{
    Assessment, Category, Depth, Hunt, Remark, Resumable, Severity, Stage, Thresholds, Trace, Transcript, Withdrawal,
    WrittenFile,
};
pub use identity::{Anchor, FindingId, Fingerprint, Tag, hash_parts, short_hash};
pub use plan::{Area, Critique, PlanState, Priority, Recommendation, StepNode, Strictness};
pub use policy::{Ceiling, Etiquette, FailOn, Keyword, Limits, Scope, Tier};
pub use problem::{Problem, Result, SourceFile};
pub use shard::{Shard, ShardMark};
pub use sketch::Sketch;
pub use submission::PullRequestInfo;
pub use trial::{Score, Scores, Trial, TrialResult};

/// Where reports are written. Nothing under it is ever reviewed.
pub const REVIEWS_FOLDER: &str = ".claude/reviews";
