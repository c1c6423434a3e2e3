//! The runs that have set a commit's gate, and whose results are in force.
//!
//! Statuses are only ever added, in an order that GitHub keeps. So unlike the summary, which any run may overwrite or
//! fail to write, they tell a run whether another knows more than it does.
//!
//! Throughout, `own` is the stamp of the run that asks.

use crate::change::Oid;
use crate::domain::{Result, Tag};
use crate::github::PullRequest;
use crate::github::gate::{CommitStatus, GateStatus};
use crate::github::stamp::{Ending, PassBasis, Progress, ReviewResult, Reviewer, Stamp};
use crate::ledger::{CommandsRun, Ledger, Peer};
use crate::{report, verdict};

/// The status that a ledger calls for by itself.
pub fn status_for(ledger: &Ledger) -> GateStatus {
    GateStatus::new(Some(verdict::decide(ledger).verdict), &report::headline(ledger))
}

/// The history of one commit's gate.
#[derive(Clone, Default)]
pub struct GateLog {
    /// Oldest first.
    statuses: Vec<(GateStatus, Option<Stamp>)>,
    /// The runs for one subject, in the order of their starts.
    runs: Vec<Run>,
}

/// One run of Tiercel, as its statuses show it.
#[derive(Clone)]
pub struct Run {
    /// The stamp of its latest status.
    pub stamp: Stamp,
    pub link: Option<String>,
    /// The position of its first status.
    began: usize,
    /// The position of the first status that says how it ended.
    ended: Option<usize>,
    /// It was merged with a later commit of the base than the run that reads this log, or with the same one later.
    is_ahead: bool,
}

impl GateLog {
    /// Groups a commit's statuses, oldest first, into the runs that bear on `subject`.
    pub fn new(history: &[CommitStatus], subject: &Tag) -> Self {
        let mut log = Self::default();
        for status in history {
            log.statuses.push((status.shown(), status.stamp()));
            if let Some(stamp) = status.stamp()
                && (stamp.subject == *subject || stamp.is_for_another_base_of(subject))
            {
                log.record(stamp, status.shown().link);
            }
        }
        log.runs.retain(|run| run.stamp.progress != Progress::Relayed);
        log.fail_runs_for_other_bases(subject);
        log
    }

    /// Adds a stamp to its run, or starts a run with it.
    fn record(&mut self, stamp: Stamp, link: Option<String>) {
        let position = self.statuses.len();
        let ended = (stamp.progress != Progress::Running).then_some(position);
        match self.runs.iter_mut().find(|run| run.stamp.run == stamp.run) {
            // A pending status that was sent twice may land late.
            Some(_) if ended.is_none() => {}
            Some(run) => {
                run.stamp = stamp;
                run.ended = run.ended.or(ended);
            }
            None => self.runs.push(Run { stamp, link, began: position, ended, is_ahead: false }),
        }
    }

    /// Drops the runs against another base. A workflow that found something there stays, as failed, since it still
    /// has to review against this one.
    fn fail_runs_for_other_bases(&mut self, subject: &Tag) {
        let with_findings: Vec<_> =
            self.in_force().filter(|run| run.has_findings()).map(|run| run.stamp.run.clone()).collect();
        self.runs.retain(|Run { stamp, .. }| {
            stamp.subject == *subject || (with_findings.contains(&stamp.run) && stamp.reviewer.workflow.is_some())
        });
        for run in self.runs.iter_mut().filter(|run| run.stamp.subject != *subject) {
            run.stamp.progress = Progress::Failed;
        }
    }

    /// The log as it will be once this run has set the gate.
    pub fn with(mut self, own: &Stamp) -> Self {
        self.record(own.clone(), None);
        self
    }

    /// Marks the runs whose findings are newer than this run's. A re-run keeps its first attempt's merge or results,
    /// so the run that starts last need not know most.
    pub fn ranked_against(mut self, own: &Stamp, descends_from: impl Fn(Oid, Oid) -> Result<bool>) -> Result<Self> {
        let Some(ours) = own.result() else { return Ok(self) };
        let in_force: Vec<_> = self.in_force_without(own).map(|run| run.stamp.run.clone()).collect();
        for run in self.runs.iter_mut().filter(|run| in_force.contains(&run.stamp.run)) {
            let Some(theirs) = run.result().filter(|result| result.ending != Ending::Clean) else { continue };
            run.is_ahead = match theirs.merged_with.zip(ours.merged_with) {
                Some((their_base, our_base)) if their_base != our_base => descends_from(their_base, our_base)?,
                // A review that a comment asks for reuses older results, and a result from before stamps has no time.
                _ => run.stamp.reviewer.workflow.is_some() && ours.began > 0 && theirs.began > ours.began,
            };
        }
        Ok(self)
    }

    /// The run that a stamp belongs to.
    fn run_of(&self, stamp: &Stamp) -> Option<&Run> {
        self.runs.iter().find(|run| run.stamp.run == stamp.run)
    }

    /// Whether this run would replace the findings of a run that is ahead of it.
    pub fn is_behind(&self, own: &Stamp) -> bool {
        let Some(own) = self.run_of(own) else { return false };
        self.runs.iter().any(|run| run.is_ahead && self.replaces(own, run))
    }

    /// What the gate shows now.
    pub fn shown(&self) -> Option<&GateStatus> {
        self.statuses.last().map(|(status, _)| status)
    }

    /// What the gate would show had this run never set it.
    pub fn shown_without(&self, own: &Stamp) -> Option<&GateStatus> {
        let is_anothers = |stamp: &Option<Stamp>| stamp.as_ref().is_none_or(|stamp| stamp.run != own.run);
        self.statuses.iter().rfind(|(_, stamp)| is_anothers(stamp)).map(|(status, _)| status)
    }

    /// The subject of what the gate shows, if that has a stamp. A status that was put back keeps its own.
    pub fn shown_subject(&self) -> Option<&Tag> {
        let (_, last) = self.statuses.last()?;
        let last = last.as_ref()?;
        let earlier = self.has_given_way(last).then(|| self.subject_shown_without(last)).flatten();
        Some(earlier.unwrap_or(&last.subject))
    }

    /// The subject of the latest status of another run that has not given way.
    pub fn subject_shown_without(&self, own: &Stamp) -> Option<&Tag> {
        let mut stamps = self.statuses.iter().filter_map(|(_, stamp)| stamp.as_ref());
        stamps.rfind(|stamp| stamp.run != own.run && !self.has_given_way(stamp)).map(|stamp| &stamp.subject)
    }

    /// Whether a run began a review, and then passed on another's status in place of a result.
    fn has_given_way(&self, stamp: &Stamp) -> bool {
        let mut own =
            self.statuses.iter().filter_map(|(_, other)| other.as_ref()).filter(|other| other.run == stamp.run);
        own.next().is_some_and(|first| first.progress == Progress::Running)
            && own.next_back().is_some_and(|last| last.progress == Progress::Relayed)
    }

    /// Whether a run for another subject has set the gate since this one began.
    pub fn has_other_subject_since(&self, own: &Stamp) -> bool {
        let stamps = self.statuses.iter().filter_map(|(_, stamp)| stamp.as_ref());
        stamps.skip_while(|stamp| stamp.run != own.run).any(|stamp| stamp.subject != own.subject)
    }

    /// Whether any workflow has begun a review, as opposed to a comment.
    pub fn has_run_of_a_workflow(&self) -> bool {
        self.runs.iter().any(|run| run.workflow().is_some())
    }

    /// The runs that no later one replaces.
    pub fn in_force(&self) -> impl Iterator<Item = &Run> {
        self.runs.iter().filter(|run| !self.runs.iter().any(|later| self.replaces(later, run)))
    }

    /// The runs in force, other than this one.
    pub fn others<'a>(&'a self, own: &'a Stamp) -> impl Iterator<Item = &'a Run> {
        self.in_force().filter(|run| run.stamp.run != own.run)
    }

    /// The runs that would be in force had this one never started.
    fn in_force_without<'a>(&'a self, own: &'a Stamp) -> impl Iterator<Item = &'a Run> {
        let others = || self.runs.iter().filter(|run| run.stamp.run != own.run);
        others().filter(move |run| !others().any(|later| self.replaces(later, run)))
    }

    /// Whether `later` takes the place of `earlier`. A review that a comment asks for can stand in for one workflow,
    /// but not for several.
    fn replaces(&self, later: &Run, earlier: &Run) -> bool {
        if !later.redoes(earlier) {
            return false;
        }
        let (None, Some(workflow)) = (later.workflow(), earlier.workflow()) else { return true };
        let runs_before = self.runs.iter().filter(|run| run.began < later.began);
        runs_before.filter_map(Run::workflow).all(|other| other == workflow)
    }

    /// The latest run that has started since this one did, and does all of its work again.
    pub fn successor_of(&self, own: &Stamp) -> Option<&Run> {
        let own = self.run_of(own)?;
        self.runs.iter().rfind(|later| later.follows(own) && later.has_inputs_of(own))
    }

    /// The reviewers whose findings in `ledger` this run has to keep.
    pub fn peers(&self, own: &Stamp, pull: &PullRequest, ledger: &Ledger) -> Vec<Peer> {
        let began = self.run_of(own).map_or(usize::MAX, |run| run.began);
        let peer = |run: &Run| Peer {
            reviewer: run.stamp.reviewer.tag(),
            is_later: run.began > began || run.is_ahead,
            commands: match (run.workflow(), &own.reviewer.workflow) {
                (None, _) => CommandsRun::Here,
                (_, None) => CommandsRun::There,
                _ if pull.from_fork => CommandsRun::Elsewhere,
                _ => CommandsRun::InBoth,
            },
            is_included: own.reviewer.inputs.include(&run.stamp.reviewer.inputs),
        };
        // A clean pass whose ledger was overwritten leaves its reviewer's older result, which no longer holds.
        let has_only_an_older_result = |reviewer: &Reviewer| {
            let mut runs = self.others(own).filter(|run| run.stamp.reviewer == *reviewer);
            runs.all(|run| run.is_clean() && !run.is_recorded_in(ledger))
        };
        let is_kept = |run: &&Run| run.stamp.reviewer != own.reviewer && !has_only_an_older_result(&run.stamp.reviewer);
        let mut peers: Vec<_> = self.others(own).filter(is_kept).map(peer).collect();
        // Newest first: of a reviewer's two runs, the later says when it last started.
        peers.reverse();
        peers
    }

    /// Another workflow's run that has ended without a clean pass, and whose findings `ledger` lacks.
    pub fn unrecorded_run<'a>(&'a self, own: &'a Stamp, ledger: &Ledger) -> Option<&'a Run> {
        self.others(own).find(|run| !run.is_running() && !run.is_clean() && !run.is_recorded_in(ledger))
    }

    /// Whether `ledger` holds all that the gate's runs have found.
    pub fn agrees_with(&self, ledger: &Ledger) -> bool {
        if self.runs.is_empty() {
            // A gate from before stamps has only its description to go by.
            return self.shown().is_some_and(|shown| shown.says_the_same(&status_for(ledger)));
        }
        self.in_force().all(|run| run.result().is_none() || run.is_recorded_in(ledger))
    }

    /// What each clean review was made under. Empty if any review in force was not clean.
    pub fn clean_passes(&self) -> Vec<(&Stamp, &PassBasis)> {
        if self.in_force().any(Run::has_findings) {
            return Vec::new();
        }
        self.in_force().filter_map(|run| Some((&run.stamp, run.result()?.pass_basis.as_ref()?))).collect()
    }

    /// The hash of the commands with `reuse: true`, if every review in force has the same one.
    pub fn marked_commands(&self) -> Option<&Tag> {
        let mut tags = self.in_force().filter_map(Run::result).map(|result| result.marked_commands.as_ref());
        let first = tags.next()?;
        first.filter(|_| tags.all(|tag| tag == first))
    }

    /// The hashes of the other reviews' results, which stand in for a summary that is not there.
    pub fn results_before(&self, own: &Stamp) -> Option<Vec<Tag>> {
        let results: Vec<_> = self.in_force_without(own).filter_map(|run| Some(run.result()?.tag.clone())).collect();
        (!results.is_empty()).then_some(results)
    }

    /// Whether no run but this one has started or ended between the two logs.
    pub fn has_same_others(&self, other: &Self, own: &Stamp) -> bool {
        self.others(own).map(|run| &run.stamp).eq(other.others(own).map(|run| &run.stamp))
    }
}

impl Run {
    /// Its result, if it has finished a review.
    pub fn result(&self) -> Option<&ReviewResult> {
        self.stamp.result()
    }

    /// Whether it has set the gate pending, and nothing since.
    pub fn is_running(&self) -> bool {
        self.ended.is_none()
    }

    /// Whether it finished a review that blocked, or that passed only by a waiver.
    pub fn has_findings(&self) -> bool {
        self.result().is_some_and(|result| result.ending != Ending::Clean)
    }

    /// Whether it finished a review that passed, with or without a waiver.
    pub fn has_passed(&self) -> bool {
        self.result().is_some_and(|result| result.ending != Ending::NotPassed)
    }

    /// Whether it passed with nothing waived.
    fn is_clean(&self) -> bool {
        self.result().is_some_and(|result| result.ending == Ending::Clean)
    }

    /// Whether `ledger` accounts for its result. A clean review leaves no ledger, so one may lack it, but may not hold
    /// an older result of its reviewer.
    fn is_recorded_in(&self, ledger: &Ledger) -> bool {
        let Some(result) = self.result() else { return false };
        match ledger.result_of(&self.stamp.reviewer.tag()) {
            Some(recorded) => *recorded == result.tag,
            None => result.ending == Ending::Clean,
        }
    }

    /// The workflow that it ran in. `None` for a review that a comment asked for.
    fn workflow(&self) -> Option<&Tag> {
        self.stamp.reviewer.workflow.as_ref()
    }

    /// Whether its inputs let it find all that `other` can.
    fn has_inputs_of(&self, other: &Self) -> bool {
        self.stamp.reviewer.inputs.include(&other.stamp.reviewer.inputs)
    }

    /// Whether it started later in the same workflow. A review that a comment asks for belongs to any workflow, but
    /// reuses the results of the runs before it, and so follows only those that had ended.
    fn follows(&self, earlier: &Self) -> bool {
        let is_same_workflow = match (self.workflow(), earlier.workflow()) {
            (_, None) => true,
            (None, Some(_)) => earlier.ended.is_some_and(|ended| ended < self.began),
            (Some(own), Some(other)) => own == other,
        };
        self.began > earlier.began && is_same_workflow
    }

    /// Whether it follows `earlier`, and leaves nothing of that run's work undone.
    fn redoes(&self, earlier: &Self) -> bool {
        if !self.follows(earlier) {
            return false;
        }
        match earlier.stamp.progress {
            Progress::Reviewed(_) => self.has_inputs_of(earlier) && self.result().is_some(),
            // Its inputs may be what it failed on.
            Progress::Failed => self.has_inputs_of(earlier) || self.workflow() == earlier.workflow(),
            Progress::Running | Progress::Relayed => self.has_inputs_of(earlier),
        }
    }
}
