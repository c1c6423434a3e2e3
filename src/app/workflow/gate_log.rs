//! The runs that have set a commit's gate, and whose results stand.
//!
//! Statuses are only ever added, in an order that GitHub keeps. So unlike the summary, which any run may overwrite or
//! fail to write, they tell a run whether another knows more than it does.

use crate::change::Oid;
use crate::domain::{Result, Tag};
use crate::github::gate::{Signal, Status};
use crate::github::stamp::{Ending, Progress, Reviewed, Stamp, Voucher};
use crate::ledger::{CommandsRun, Ledger, Peer};

#[derive(Default)]
pub(super) struct GateLog {
    /// Oldest first.
    statuses: Vec<(Signal, Option<Stamp>)>,
    /// Those for one subject, in the order of their starts.
    runs: Vec<Run>,
}

pub(super) struct Run {
    /// Its latest.
    pub stamp: Stamp,
    pub link: Option<String>,
    /// The positions of its first status, and of the first that says how it ended.
    began: usize,
    ended: Option<usize>,
    /// It was merged with a later commit of the base than the run that reads this log, or with the same one later.
    is_ahead: bool,
}

impl GateLog {
    pub fn new(history: &[Status], subject: &Tag) -> Self {
        let mut log = Self::default();
        for status in history {
            log.statuses.push((status.signal(), status.stamp()));
            if let Some(stamp) =
                status.stamp().filter(|stamp| stamp.subject == *subject || stamp.is_for_another_base_of(subject))
            {
                log.note(stamp, status.signal().link);
            }
        }
        log.runs.retain(|run| run.stamp.progress != Progress::Relayed);
        log.owe_other_bases(subject);
        log
    }

    /// A workflow that found something against another base owes a review against this one.
    fn owe_other_bases(&mut self, subject: &Tag) {
        let has_findings = |run: &&Run| run.result().is_some_and(|reviewed| reviewed.ending != Ending::Clean);
        let owing: Vec<_> = self.standing().filter(has_findings).map(|run| run.stamp.run.clone()).collect();
        self.runs.retain(|run| {
            run.stamp.subject == *subject || (owing.contains(&run.stamp.run) && run.stamp.reviewer.workflow.is_some())
        });
        for run in self.runs.iter_mut().filter(|run| run.stamp.subject != *subject) {
            run.stamp.progress = Progress::Failed;
        }
    }

    /// As it will be once this run has set the gate.
    pub fn with(mut self, own: &Stamp) -> Self {
        self.note(own.clone(), None);
        self
    }

    /// A re-run keeps its first attempt's merge or results, so the run that starts last need not know most.
    pub fn ranked_against(mut self, own: &Stamp, descends_from: impl Fn(Oid, Oid) -> Result<bool>) -> Result<Self> {
        let Progress::Reviewed(ours) = &own.progress else { return Ok(self) };
        let standing: Vec<_> = self.standing_without(own).map(|run| run.stamp.run.clone()).collect();
        for run in self.runs.iter_mut().filter(|run| standing.contains(&run.stamp.run)) {
            let Some(theirs) = run.result().filter(|reviewed| reviewed.ending != Ending::Clean) else { continue };
            run.is_ahead = match theirs.merged_with.zip(ours.merged_with) {
                Some((their_base, our_base)) if their_base != our_base => descends_from(their_base, our_base)?,
                // A review that a comment asks for borrows, and a result from before stamps has no time.
                _ => run.stamp.reviewer.workflow.is_some() && ours.began > 0 && theirs.began > ours.began,
            };
        }
        Ok(self)
    }

    /// Whether `own` would replace the findings of a run that is ahead of it.
    pub fn is_behind(&self, own: &Stamp) -> bool {
        let own = self.runs.iter().find(|run| run.stamp.run == own.run);
        self.runs.iter().any(|run| run.is_ahead && own.is_some_and(|own| self.replaces(own, run)))
    }

    fn note(&mut self, stamp: Stamp, link: Option<String>) {
        let position = self.statuses.len();
        let ended = (stamp.progress != Progress::Running).then_some(position);
        match self.runs.iter_mut().find(|run| run.stamp.run == stamp.run) {
            // A request that was sent twice may land late.
            Some(_) if ended.is_none() => {}
            Some(run) => (run.stamp, run.ended) = (stamp, run.ended.or(ended)),
            None => self.runs.push(Run { stamp, link, began: position, ended, is_ahead: false }),
        }
    }

    pub fn shown(&self) -> Option<&Signal> {
        self.statuses.last().map(|(signal, _)| signal)
    }

    /// Whether what the gate shows is about `subject`.
    pub fn is_about(&self, subject: &Tag) -> bool {
        self.statuses.last().is_some_and(|(_, stamp)| stamp.as_ref().is_some_and(|stamp| stamp.subject == *subject))
    }

    /// Whether it is known to be about something else.
    pub fn is_about_another_than(&self, subject: &Tag) -> bool {
        self.statuses.last().is_some_and(|(_, stamp)| stamp.as_ref().is_some_and(|stamp| stamp.subject != *subject))
    }

    /// Whether a run for another subject has set it since `own` began.
    pub fn has_moved_on_from(&self, own: &Stamp) -> bool {
        let mut since =
            self.statuses.iter().filter_map(|(_, stamp)| stamp.as_ref()).skip_while(|stamp| stamp.run != own.run);
        since.any(|stamp| stamp.subject != own.subject)
    }

    /// What it would show had `run` never set it.
    pub fn shown_without(&self, run: &Tag) -> Option<&Signal> {
        let is_others = |stamp: &Option<Stamp>| stamp.as_ref().is_none_or(|stamp| stamp.run != *run);
        self.statuses.iter().rfind(|(_, stamp)| is_others(stamp)).map(|(signal, _)| signal)
    }

    /// The runs that no later one replaces.
    pub fn standing(&self) -> impl Iterator<Item = &Run> {
        self.runs.iter().filter(|run| !self.runs.iter().any(|later| self.replaces(later, run)))
    }

    fn standing_without<'a>(&'a self, own: &'a Stamp) -> impl Iterator<Item = &'a Run> {
        let others = || self.runs.iter().filter(|run| run.stamp.run != own.run);
        others().filter(move |run| !others().any(|later| self.replaces(later, run)))
    }

    /// A review that a comment asks for can stand in for one workflow, but not for several.
    fn replaces(&self, later: &Run, earlier: &Run) -> bool {
        let workflow_of = |run: &'_ Run| run.stamp.reviewer.workflow.clone();
        let has_rival = |workflow: Tag| {
            self.runs
                .iter()
                .filter(|run| run.began < later.began)
                .filter_map(workflow_of)
                .any(|other| other != workflow)
        };
        later.redoes(earlier) && !(workflow_of(later).is_none() && workflow_of(earlier).is_some_and(has_rival))
    }

    pub fn others<'a>(&'a self, own: &'a Stamp) -> impl Iterator<Item = &'a Run> {
        self.standing().filter(|run| run.stamp.run != own.run)
    }

    /// The latest run that has started since `own` did, and does all of its work again.
    pub fn successor_of(&self, own: &Stamp) -> Option<&Run> {
        let own = self.runs.iter().find(|run| run.stamp.run == own.run)?;
        let does_its_work =
            |later: &&Run| later.follows(own) && later.stamp.reviewer.inputs.include(&own.stamp.reviewer.inputs);
        self.runs.iter().rfind(does_its_work)
    }

    /// The reviewers whose findings `own` has to keep.
    pub fn peers(&self, own: &Stamp, is_on_a_fork: bool) -> Vec<Peer> {
        let began = self.runs.iter().find(|run| run.stamp.run == own.run).map_or(usize::MAX, |run| run.began);
        let peer = |run: &Run| Peer {
            reviewer: run.stamp.reviewer.tag(),
            is_later: run.began > began || run.is_ahead,
            commands: match (&run.stamp.reviewer.workflow, &own.reviewer.workflow) {
                (None, _) => CommandsRun::Here,
                (_, None) => CommandsRun::There,
                _ if is_on_a_fork => CommandsRun::Elsewhere,
                _ => CommandsRun::InBoth,
            },
            is_included: own.reviewer.inputs.include(&run.stamp.reviewer.inputs),
        };
        // Of a reviewer's two runs, the later says when it last started.
        let mut peers: Vec<_> = self.others(own).map(peer).filter(|peer| peer.reviewer != own.reviewer.tag()).collect();
        peers.reverse();
        peers
    }

    /// Whether `ledger` knows all that the gate's runs have found.
    pub fn agrees_with(&self, ledger: &Ledger) -> bool {
        if self.runs.is_empty() {
            // A gate from before stamps has only its words to go by.
            return self.shown().is_some_and(|shown| shown.says_the_same(&super::signal_of(ledger)));
        }
        self.standing().all(|run| run.result().is_none() || run.is_known_to(ledger))
    }

    /// Those of the clean reviews, if no review was otherwise.
    pub fn vouchers(&self) -> Vec<(&Stamp, &Voucher)> {
        let reviews = || self.standing().filter_map(|run| Some((&run.stamp, run.result()?)));
        let are_clean = reviews().all(|(_, reviewed)| reviewed.ending == Ending::Clean);
        reviews()
            .filter(|_| are_clean)
            .filter_map(|(stamp, reviewed)| Some((stamp, reviewed.voucher.as_ref()?)))
            .collect()
    }

    /// What the reviews other than `own` came to, which stands in for a summary that is not there.
    pub fn results_before(&self, own: &Stamp) -> Option<Vec<Tag>> {
        let results: Vec<_> = self.standing_without(own).filter_map(|run| Some(run.result()?.result.clone())).collect();
        (!results.is_empty()).then_some(results)
    }

    /// Whether no run but `own` has started or ended between the two.
    pub fn has_same_others(&self, other: &Self, own: &Stamp) -> bool {
        self.others(own).map(|run| &run.stamp).eq(other.others(own).map(|run| &run.stamp))
    }
}

impl Run {
    pub fn result(&self) -> Option<&Reviewed> {
        match &self.stamp.progress {
            Progress::Reviewed(reviewed) => Some(reviewed),
            _ => None,
        }
    }

    pub fn is_running(&self) -> bool {
        self.ended.is_none()
    }

    /// A clean review leaves no ledger, so one may lack it, but not hold an older result of its reviewer.
    pub fn is_known_to(&self, ledger: &Ledger) -> bool {
        let reviewer = self.stamp.reviewer.tag();
        self.result().is_some_and(|reviewed| match ledger.result_of(&reviewer) {
            Some(held) => *held == reviewed.result,
            None => reviewed.ending == Ending::Clean,
        })
    }

    /// Whether it started later in the same workflow. A review that a comment asks for belongs to any workflow, but
    /// borrows from the runs before it, and so follows only those that had ended.
    fn follows(&self, earlier: &Self) -> bool {
        let (own, its) = (&self.stamp.reviewer.workflow, &earlier.stamp.reviewer.workflow);
        let had_ended = earlier.ended.is_some_and(|ended| ended < self.began);
        self.began > earlier.began && (own == its || its.is_none() || (own.is_none() && had_ended))
    }

    fn redoes(&self, earlier: &Self) -> bool {
        let (own, its) = (&self.stamp.reviewer, &earlier.stamp.reviewer);
        let has_its_inputs = own.inputs.include(&its.inputs);
        self.follows(earlier)
            && match earlier.stamp.progress {
                Progress::Reviewed(_) => has_its_inputs && self.result().is_some(),
                // Its inputs may be what it failed on.
                Progress::Failed => has_its_inputs || own.workflow == its.workflow,
                Progress::Running | Progress::Relayed => has_its_inputs,
            }
    }
}
