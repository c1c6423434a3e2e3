//! Brings the ledger up to date with a run. Recording the same run twice changes nothing.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::{CheckState, Decision, Entry, Failure, Ledger, Peer, Thread, Unlisted, matching};
use crate::domain::{
    Area, BlockingRule, CheckDetail, Coverage, Evaluation, Finding, FindingId, FindingSource, Fingerprint, Impact,
    Kind, Location, PlanState, Problem, ReportedFinding, Resolution, Status, Tag, Thresholds, TrackedFinding,
};
use crate::text;

const LONGEST_MESSAGE: usize = 120;
/// For a finding that may have no thread to say the rest, such as a test's name and its assertion.
const LONGEST_SOLE_MESSAGE: usize = 300;
const LONGEST_OUTPUT: usize = 3000;
const MOST_OUTPUTS: usize = 12;
const MOST_REMARKS: usize = 10;

/// The circumstances of a run.
#[derive(Default)]
pub struct Occasion<'a> {
    /// In seconds since 1970, by the clock that dates people's commands.
    pub time: i64,
    /// When the latest comment was written. Nobody can have seen this run's findings by then.
    pub latest_comment: i64,
    pub base_branch: String,
    pub strict_ignores: bool,
    pub absence: Absence,
    /// The entries whose lines the base has taken in.
    pub in_base: &'a [FindingId],
    /// Whether plans outside the change may have been criticised on their own.
    pub keeps_plans: bool,
    /// Whether the reviewed head has a file, where its tree is at hand.
    pub head_has: Option<&'a dyn Fn(&str) -> bool>,
    /// This run's workflow and inputs.
    pub reviewer: Option<Tag>,
    pub peers: Vec<Peer>,
    /// Whether it is a workflow's run that has been given no organisation's rules.
    pub lacks_rules: bool,
}

impl Occasion<'_> {
    /// A time after every justification that has been written for `entry`.
    fn after(&self, entry: &Entry) -> i64 {
        self.latest_comment.max(entry.grew_at.unwrap_or(0)).saturating_add(1)
    }
}

/// What it means that a check which ran in full lacks an earlier finding.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Absence {
    #[default]
    Fixed,
    /// The run saw only part of the branch's change.
    Unknown,
    /// What was reviewed before is now part of the base, fixed or not.
    Absorbed,
}

impl Ledger {
    /// Returns the ID of each of the evaluation's findings.
    pub fn record(&mut self, evaluation: &Evaluation, occasion: &Occasion) -> Vec<FindingId> {
        self.begin(&evaluation.head, evaluation.digest(), occasion);
        let carried = self.carry(&occasion.peers, evaluation);
        self.describe(evaluation, occasion);
        self.join(&carried, occasion.reviewer.as_ref());
        self.follow_renames(evaluation, occasion);
        let mut paired = matching::pair(&self.entries, &evaluation.findings, &evaluation.files, occasion.in_base);
        for index in matching::continue_failures(&self.entries, evaluation, &mut paired) {
            // A justification that was written earlier was for the earlier failure.
            let entry = &mut self.entries[index];
            (entry.raised_at, entry.grew_at) = (occasion.time, Some(occasion.after(entry)));
        }
        self.close_missing(&paired, evaluation, occasion);
        let ids = self.enter(&evaluation.findings, &paired, occasion);
        if occasion.absence != Absence::Unknown {
            self.note_files(evaluation);
        }
        self.keep_output(evaluation, &ids);
        self.update_adversarial();
        ids
    }

    /// Keeps what commands printed for their first findings, since most of those can have no thread to show it in.
    fn keep_output(&mut self, evaluation: &Evaluation, ids: &[FindingId]) {
        let is_commands = |finding: &Finding| {
            evaluation.checks.iter().any(|check| check.id == finding.check && check.kind == Kind::Command)
        };
        for entry in &mut self.entries {
            if let FindingSource::Check(detail) = &mut entry.finding.source {
                detail.evidence = None;
            }
        }
        let mut shown: Vec<_> = evaluation
            .findings
            .iter()
            .zip(ids)
            .filter(|(finding, _)| finding.evidence().is_some() && is_commands(finding))
            .collect();
        shown.sort_by_key(|(finding, _)| (finding.tier, finding.anchor.is_name()));
        for (finding, id) in shown.into_iter().take(MOST_OUTPUTS) {
            let Some(entry) = self.entry_mut(*id) else { continue };
            if let FindingSource::Check(detail) = &mut entry.finding.source {
                detail.evidence = finding.evidence().map(|output| text::clip(output, LONGEST_OUTPUT).into_owned());
            }
        }
    }

    /// Records one plan's findings and leaves the rest of the ledger alone. Returns them with their states,
    /// followed by those that have gone.
    pub fn record_plan(
        &mut self,
        plan: &PlanState,
        findings: &[Finding],
        head: &str,
        decisions: &[Decision],
    ) -> Vec<ReportedFinding> {
        let (check, paired) = (plan.check(), matching::pair(&self.entries, findings, &[], &[]));
        self.run += 1;
        self.note_plan(plan);
        let mut gone = Vec::new();
        for (index, entry) in self.entries.iter_mut().enumerate() {
            if entry.check == check && !entry.is_gone() && !paired.contains(&Some(index)) {
                entry.stale = is_unchecked(entry, plan);
                if !entry.stale {
                    (entry.status, entry.resolution, entry.changed_in) =
                        (Status::Fixed, Some(Resolution::Commit { commit: head.into() }), self.run);
                    // Its line is one of an earlier version of the plan.
                    let mut tracked = entry.tracked();
                    tracked.finding.location = Location::from_parts(entry.path().map(str::to_owned), None, None);
                    gone.push(ReportedFinding { tracked, blocking: false });
                }
            }
        }
        let ids = self.enter(findings, &paired, &Occasion::default());
        self.apply(decisions);
        let rule = BlockingRule::for_every_tier(Thresholds::default());
        let with_state = |(finding, entry): (&Finding, &Entry)| ReportedFinding {
            tracked: TrackedFinding { finding: finding.clone(), ..entry.tracked() },
            blocking: rule.impact(finding, entry.presence(), self.presences()) == Impact::Blocks,
        };
        let entries = ids.into_iter().filter_map(|id| self.entry(id));
        findings.iter().zip(entries).map(with_state).chain(gone).collect()
    }

    /// `paired` has the index of the entry that each finding continues.
    fn enter(&mut self, findings: &[Finding], paired: &[Option<usize>], occasion: &Occasion) -> Vec<FindingId> {
        // Blockers get the lowest IDs, which are the last to be dropped for room.
        let mut order: Vec<_> = (0..paired.len()).collect();
        order.sort_by_key(|&index| !self.fail_on.blocks(findings[index].tier));
        let mut ids = vec![FindingId(0); paired.len()];
        for index in order {
            let finding = &findings[index];
            let position = paired[index].unwrap_or_else(|| {
                self.last_id += 1;
                self.entries.push(new_entry(FindingId(self.last_id), finding, self.run, occasion.time));
                self.entries.len() - 1
            });
            let strict = occasion.strict_ignores && self.fail_on.blocks(finding.tier);
            let earlier = &self.entries[position];
            let (status, resolution) = Entry::first_standing(finding, strict);
            self.entries[position] = Entry {
                status,
                resolution,
                changed_in: if earlier.is_gone() { self.run } else { earlier.changed_in },
                thread: earlier.thread,
                finding: Finding { extent: earlier.extent_after(finding), ..shortened(finding) },
                grew_at: if earlier.is_outgrown_by(finding) { Some(occasion.after(earlier)) } else { earlier.grew_at },
                seen_by: BTreeSet::from_iter(earlier.seen_by.iter().chain(&occasion.reviewer))
                    .into_iter()
                    .cloned()
                    .collect(),
                ..new_entry(earlier.id, finding, earlier.raised_in, earlier.raised_at)
            };
            ids[index] = self.entries[position].id;
        }
        ids
    }

    /// Also records that `head` could not be reviewed, so that no justification can make it pass.
    pub fn record_result(
        &mut self,
        head: &str,
        result: &Result<Evaluation, Problem>,
        occasion: &Occasion,
    ) -> Vec<FindingId> {
        let problem = match result {
            Ok(evaluation) => return self.record(evaluation, occasion),
            Err(problem) => problem,
        };
        let message = text::clip(&problem.headline(), 1000).into_owned();
        self.begin(head, Fingerprint::of(&[head, &message]), occasion);
        self.failure = Some(Failure { message, help: problem.help.clone() });
        (self.checks, self.notices, self.warnings, self.reviews) = Default::default();
        self.entries.iter_mut().filter(|entry| !entry.is_gone()).for_each(|entry| entry.stale = true);
        Vec::new()
    }

    fn begin(&mut self, head: &str, digest: Fingerprint, occasion: &Occasion) {
        if self.digest.as_ref() != Some(&digest) {
            self.run += 1;
        }
        // Findings that had no room cannot be kept for the workflow that found them.
        if self.head != head || self.base_branch != occasion.base_branch || self.unlisted.blocking > 0 {
            self.reviews.clear();
        }
        if self.head != head {
            (self.head_since, self.model_allowed) = (occasion.time, false);
        }
        (self.head, self.digest) = (head.to_owned(), Some(digest));
        (self.base_branch, self.strict_ignores) = (occasion.base_branch.clone(), occasion.strict_ignores);
        (self.failure, self.overridden, self.accepted, self.unlisted) = (None, None, None, Unlisted::default());
    }

    fn describe(&mut self, evaluation: &Evaluation, occasion: &Occasion) {
        let state = |check: &crate::domain::CheckResult| {
            let mut outcome = check.outcome.clone();
            let longest = if check.kind == Kind::Adversarial { 2000 } else { 300 };
            outcome.edit_reason(|reason| text::clip(reason, longest).into_owned());
            CheckState {
                id: check.id.clone(),
                tier: check.tier,
                kind: check.kind,
                outcome,
                coverage: check.coverage,
                basis: evaluation.basis.as_ref().and_then(|basis| basis.checks.get(&check.id)).cloned(),
                by: occasion.reviewer.clone(),
            }
        };
        let few = |remarks: &[String]| {
            let more = remarks
                .len()
                .checked_sub(MOST_REMARKS)
                .filter(|more| *more > 0)
                .map(|more| format!("And {more} more."));
            remarks.iter().take(MOST_REMARKS).map(|remark| text::clip(remark, 400).into_owned()).chain(more).collect()
        };
        self.checks = evaluation.checks.iter().map(state).collect();
        (self.fail_on, self.etiquette) = (evaluation.fail_on, evaluation.etiquette);
        evaluation.plans.iter().for_each(|plan| self.note_plan(plan));
        self.adversarial = evaluation.adversarial.clone().or(self.adversarial.take());
        self.has_had_rules |= evaluation.basis.as_ref().is_some_and(|basis| basis.inputs.rules.is_some());
        self.merge_base.clone_from(&evaluation.base);
        (self.files, self.usage) = (evaluation.files.len(), evaluation.usage);
        (self.notices, self.warnings) = (few(&evaluation.notices), few(&evaluation.warnings));
    }

    fn close_missing(&mut self, paired: &[Option<usize>], evaluation: &Evaluation, occasion: &Occasion) {
        let mut missing: Vec<_> = self.entries.iter().map(|entry| entry.seen_by.is_empty()).collect();
        paired.iter().flatten().for_each(|&index| missing[index] = false);
        let coverage: HashMap<_, _> = evaluation.checks.iter().map(|check| (&check.id, check.coverage)).collect();
        let still_failing =
            evaluation.findings.iter().filter(|finding| matching::is_unexplained_failure(finding, evaluation));
        let still_failing: HashSet<_> = still_failing.map(|finding| &finding.check).collect();
        for (entry, _) in self.entries.iter_mut().zip(missing).filter(|(entry, missing)| *missing && !entry.is_gone()) {
            let mut withdrawals = evaluation.adversarial.iter().flat_map(|adversarial| &adversarial.withdrawn);
            // A run without the adversarial review, or without an organisation's rules, says nothing of their findings.
            let is_unasked = entry.assessment().is_some()
                || (entry.critique().is_some() && occasion.keeps_plans)
                || (self.has_had_rules && occasion.lacks_rules);
            let is_cut_off = (entry.path().is_none() && still_failing.contains(&entry.check))
                || evaluation.plans.iter().any(|plan| plan.check() == entry.check && is_unchecked(entry, plan));
            let known = coverage.get(&entry.check).filter(|_| !is_cut_off);
            let (status, resolution) = match evaluation
                .shard
                .as_ref()
                .map(|_| &Coverage::Partial)
                .or(known)
                .or((is_unasked || is_cut_off).then_some(&Coverage::Partial))
            {
                _ if let Some(withdrawal) =
                    withdrawals.find(|withdrawal| withdrawal.fingerprint == entry.fingerprint) =>
                {
                    (Status::Withdrawn, Resolution::Retracted { reason: withdrawal.reason.clone() })
                }
                Some(Coverage::Full) if occasion.absence == Absence::Absorbed => {
                    (Status::Withdrawn, Resolution::LeftChange)
                }
                Some(Coverage::Full) if occasion.absence == Absence::Fixed => {
                    (Status::Fixed, Resolution::Commit { commit: evaluation.head.clone() })
                }
                None | Some(Coverage::Disabled) => (Status::Withdrawn, Resolution::CheckRemoved),
                Some(_) => {
                    entry.stale = true;
                    continue;
                }
            };
            (entry.status, entry.resolution, entry.stale, entry.changed_in) =
                (status, Some(resolution), false, self.run);
        }
    }
}

/// A failed skeleton says nothing of what was found beyond it before.
fn is_unchecked(entry: &Entry, plan: &PlanState) -> bool {
    plan.is_cut_short && entry.critique().is_some_and(|critique| critique.area != Area::Skeleton)
}

pub(super) fn stored_message(finding: &Finding) -> String {
    let longest = match () {
        () if !finding.is_from_check() => usize::MAX,
        () if finding.anchor.is_name() || finding.path().is_none() => LONGEST_SOLE_MESSAGE,
        () => LONGEST_MESSAGE,
    };
    text::clip(&text::squeeze(&finding.message), longest).into_owned()
}

/// What a ledger keeps of a finding. The reviewer's or the critic's may never be found afresh, so it keeps its details.
fn shortened(finding: &Finding) -> Finding {
    let source = match &finding.source {
        FindingSource::Check(_) => FindingSource::Check(CheckDetail::default()),
        whole => whole.clone(),
    };
    Finding {
        location: Location::from_parts(finding.path().map(str::to_owned), finding.line(), None),
        message: stored_message(finding),
        excerpt: None,
        source,
        ..finding.clone()
    }
}

/// An open entry for a finding that `run` has raised at `time`.
pub(super) fn new_entry(id: FindingId, finding: &Finding, run: u32, time: i64) -> Entry {
    Entry {
        id,
        finding: shortened(finding),
        grew_at: None,
        seen_by: Vec::new(),
        status: Status::Open,
        resolution: None,
        stale: false,
        raised_in: run,
        raised_at: time,
        changed_in: run,
        thread: Thread::None,
    }
}
