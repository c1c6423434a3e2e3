//! Publishes the review of a commit that is no pull request's head, as a check run and a gate.

use super::rounds::{self, Publisher};
use super::{gate, outputs, waivers};
use crate::app::workflow::evaluation::MergedPull;
use crate::app::workflow::job::Job;
use crate::app::workflow::outcome::PublishedReview;
use crate::app::workflow::state::{GateLog, checkout, load};
use crate::change::Oid;
use crate::domain::{Evaluation, Result, Tag, Verdict};
use crate::github::stamp::Stamp;
use crate::ledger::{Ledger, RecordContext};
use crate::report::ReviewOf;
use crate::verdict;

/// The notice on a review that blocks in the merge queue.
const BLOCKED_IN_QUEUE: &str = "A waiver holds only for what the pull request's own review has shown. \
    Update its branch from the base, then fix or justify these findings there.";

/// How a commit came to be reviewed.
#[derive(Clone, Copy, PartialEq)]
pub enum CommitKind {
    /// A merge queue made it.
    Queued,
    Pushed,
}

impl CommitKind {
    /// What tells this kind of review from others of the same commit.
    pub fn subject(self) -> Tag {
        Tag::of(&[match self {
            Self::Queued => "queue",
            Self::Pushed => "push",
        }])
    }
}

/// The review of one such commit.
pub struct CommitReview<'a> {
    pub job: &'a Job,
    pub head: Oid,
    pub kind: CommitKind,
    /// `None` where nothing is posted.
    pub stamp: Option<Stamp>,
}

impl CommitReview<'_> {
    /// Records the evaluation under the waivers of the `pulls` that it brings in, and posts the result if this run
    /// posts.
    pub fn publish(self, evaluation: Result<Evaluation>, pulls: Vec<MergedPull>) -> Result<PublishedReview> {
        let Self { job, head, kind, stamp } = self;
        let stamp = stamp.map(|stamp| Stamp { progress: gate::progress_of(&evaluation), ..stamp });
        let head_has = checkout::file_lookup(job, head);
        let record_context = RecordContext {
            time: i64::MAX,
            latest_comment: i64::MAX,
            strict_ignores: true,
            head_has: head_has.as_ref().map(|has| has as &dyn Fn(&str) -> bool),
            ..RecordContext::default()
        };
        let (mut ledger, ids) = waivers::record(&head.to_string(), &evaluation, pulls, &record_context);
        if kind == CommitKind::Queued && stamp.is_some() && verdict::decide(&ledger).verdict == Verdict::Blocked {
            ledger.notices.push(BLOCKED_IN_QUEUE.into());
        }
        let report = evaluation.map(|evaluation| verdict::report(evaluation, &ids, &ledger));

        let mut annotated = false;
        if let Some(stamp) = &stamp {
            annotated = outputs::write_check_run(job, &ledger, report.as_ref().ok(), ReviewOf::Commit);
            let mut publisher = GatePublisher { job, head, ledger: &ledger, stamp };
            if let Some(gate_log) = publisher.load_unless_superseded()? {
                rounds::publish(&mut publisher, gate_log)?;
            }
        }
        Ok(PublishedReview {
            ledger,
            report,
            committed: None,
            annotated,
            review_of: ReviewOf::Commit,
            links: job.links(),
        })
    }
}

/// Sets the commit's gate. There is no stored ledger in which workflows could join their findings, so each of them has
/// to pass.
struct GatePublisher<'a> {
    job: &'a Job,
    head: Oid,
    ledger: &'a Ledger,
    stamp: &'a Stamp,
}

impl GatePublisher<'_> {
    /// Reads the gate's history. If another run has taken the gate over, restores that one's status instead.
    fn load_unless_superseded(&self) -> Result<Option<GateLog>> {
        let Self { job, head, stamp, .. } = *self;
        let gate_log = load::gate_log(job, head, &stamp.subject)?.with(stamp);
        // A pushed commit may meanwhile have become the head of a pull request, and been reviewed as that.
        if gate_log.successor_of(stamp).is_some() || gate_log.has_other_subject_since(stamp) {
            gate::restore(job, head, stamp, &gate_log)?;
            return Ok(None);
        }
        Ok(Some(gate_log))
    }
}

impl Publisher for GatePublisher<'_> {
    type Update = GateLog;
    type Written = GateLog;
    const READS_BACK_LAST_ROUND: bool = false;

    fn write(&mut self, gate_log: GateLog) -> Result<Option<GateLog>> {
        let not_passed = gate_log.others(self.stamp).find(|run| !run.is_running() && !run.has_passed());
        gate::set_from_ledger(self.job, &[self.head], self.ledger, self.stamp, &gate_log, not_passed)?;
        Ok(Some(gate_log))
    }

    fn read_back(&mut self, before: GateLog) -> Result<Option<GateLog>> {
        Ok(self.load_unless_superseded()?.filter(|now| !before.has_same_others(now, self.stamp)))
    }
}
