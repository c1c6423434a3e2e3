//! The values that every stage shares.

mod adversarial;
mod basis;
mod blocking;
mod check;
mod cost;
mod evaluation;
mod extent;
mod finding;
mod fix;
mod history;
mod identity;
mod location;
mod plan;
mod policy;
mod problem;
mod pull_request;
mod report;
mod rule;
mod self_test;
mod shard;
mod sketch;
mod status;
mod track_record;
mod tracked;

pub use adversarial::{
    AdversarialState, AgentConversation, Assessment, Category, CodeHashes, Depth, OtherPlace, RefutedFinding, Remark,
    Severity, Stage, Thresholds, Transcript, Withdrawal, WrittenFile,
};
pub use basis::{Basis, FetchedRules, KindTags, ModelUse, PullRequestPart, ReviewInputs, RunAttempt, VolatileBasis};
pub use blocking::{BlockingRule, Impact};
pub use check::{CheckId, CheckResult, Coverage, ErrorReason, Kind, Outcome, SkipReason, StoredOutcome};
pub use cost::Cost;
pub use evaluation::{Evaluation, FileChange, FileStatus, Usage};
pub use extent::Extent;
pub use finding::{AdversarialDetail, CheckDetail, Excerpt, Finding, FindingSource, Ignore};
pub use fix::{Fix, FixSource, LineEdit};
pub use history::{
    BlindFinding, BlindResult, BlindReview, FileLines, LeftOut, PastBug, PastBugs, ReviewTotals, TracedBy,
};
pub use identity::{Anchor, FindingId, Fingerprint, Tag, hash_parts, short_hash};
pub use location::{LineRange, Location};
pub use plan::{Area, Critique, PlanState, PlanTier, Priority, Recommendation, StepNode, Strictness};
pub use policy::{Ceiling, CommentPolicy, FailOn, FindingsDestination, Keyword, Limits, Scope, Tier};
pub use problem::{Problem, Result, SourceFile};
pub use pull_request::PullRequestInfo;
pub use report::{Report, Verdict};
pub use rule::{Remedy, RuleFile, RuleText};
pub use self_test::{ExampleResult, ExampleTest, Score, Scores};
pub use shard::{Shard, ShardMark};
pub use sketch::Sketch;
pub use status::{Approval, Resolution, Status};
pub use track_record::TrackRecord;
pub use tracked::{Presence, ReportedFinding, TrackedFinding};

/// Where reports are written. Nothing under it is ever reviewed.
pub const REVIEWS_FOLDER: &str = ".claude/reviews";
