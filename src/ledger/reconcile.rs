//! Brings the ledger up to date with a run. Recording the same run twice changes nothing.

use std::collections::BTreeSet;

use super::{AbsenceMeaning, CheckState, Decision, Entry, Failure, Ledger, RecordContext, Unlisted, matching};
use crate::domain::{
    BlockingRule, CheckResult, Evaluation, FileStatus, Finding, FindingId, FindingSource, Fingerprint, Impact, Kind,
    Location, PlanState, Problem, ReportedFinding, Resolution, Status, Thresholds, TrackedFinding,
};
use crate::text;

/// The longest output of a command that is stored with a finding.
const MAX_OUTPUT_LENGTH: usize = 3000;
/// The most findings that are stored with their command's output.
const MAX_OUTPUTS: usize = 12;
/// The most notices, and the most warnings, that are stored.
const MAX_NOTES: usize = 10;

impl Ledger {
    /// Records a review, and returns the ID of each of its findings.
    pub fn record(&mut self, evaluation: &Evaluation, context: &RecordContext) -> Vec<FindingId> {
        self.start_run(&evaluation.head, evaluation.digest(), context);
        let peer_results = self.take_peer_results(&context.peers, evaluation);
        self.record_checks_and_settings(evaluation, context);
        self.merge_peer_results(&peer_results, context.reviewer.as_ref());
        self.follow_renames(evaluation, context);
        let mut paired = matching::pair(&self.entries, &evaluation.findings, &evaluation.files, context.in_base);
        for index in matching::continue_failures(&self.entries, evaluation, &mut paired) {
            // A justification that was written earlier was for the earlier failure.
            let entry = &mut self.entries[index];
            entry.raised_at = context.time;
            entry.grew_at = Some(context.time_after_justifications(entry));
        }
        self.close_missing(&paired, evaluation, context);
        let ids = self.record_findings(&evaluation.findings, &paired, context);
        if context.absence != AbsenceMeaning::Unknown {
            self.record_files(evaluation);
        }
        self.record_command_output(evaluation, &ids);
        self.record_rules(evaluation);
        self.record_deleted_files(evaluation);
        self.refresh_adversarial();
        ids
    }

    /// Like `record`, but also records that `head` could not be reviewed, so that no justification can make it pass.
    pub fn record_result(
        &mut self,
        head: &str,
        result: &Result<Evaluation, Problem>,
        context: &RecordContext,
    ) -> Vec<FindingId> {
        let problem = match result {
            Ok(evaluation) => return self.record(evaluation, context),
            Err(problem) => problem,
        };
        let message = text::clip(&problem.headline(), 1000).into_owned();
        self.start_run(head, Fingerprint::of(&[head, &message]), context);
        self.failure = Some(Failure { message, help: problem.help.clone() });
        self.checks.clear();
        self.notices.clear();
        self.warnings.clear();
        self.reviews.clear();
        self.track_records.clear();
        for entry in self.entries.iter_mut().filter(|entry| !entry.is_gone()) {
            entry.stale = true;
        }
        Vec::new()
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
        let paired = matching::pair(&self.entries, findings, &[], &[]);
        self.run += 1;
        self.record_plan_state(plan);
        let gone = self.close_missing_in_plan(plan, &paired, head);
        let ids = self.record_findings(findings, &paired, &RecordContext::default());
        self.apply(decisions);
        let rule = BlockingRule::for_every_tier(Thresholds::default());
        let with_state = |(finding, entry): (&Finding, &Entry)| {
            let blocks = rule.impact(finding, entry.presence(), self.presences()) == Impact::Blocks;
            ReportedFinding::new(TrackedFinding { finding: finding.clone(), ..entry.tracked() }, blocks, false)
        };
        let entries = ids.into_iter().filter_map(|id| self.entry(id));
        findings.iter().zip(entries).map(with_state).chain(gone).collect()
    }

    /// Marks as fixed the entries of a plan that were looked for and not found again, and returns them.
    fn close_missing_in_plan(
        &mut self,
        plan: &PlanState,
        paired: &[Option<usize>],
        head: &str,
    ) -> Vec<ReportedFinding> {
        let check = plan.check();
        let mut gone = Vec::new();
        for (index, entry) in self.entries.iter_mut().enumerate() {
            if entry.check != check || entry.is_gone() || paired.contains(&Some(index)) {
                continue;
            }
            if entry.is_unchecked_in(plan) {
                entry.stale = true;
                continue;
            }
            entry.close(Status::Fixed, Resolution::Commit { commit: head.into() }, self.run);
            // Its line is one of an earlier version of the plan, so it is not shown.
            let mut tracked = entry.tracked();
            tracked.finding.location = Location::from_parts(entry.path().map(str::to_owned), None, None);
            gone.push(ReportedFinding::new(tracked, false, false));
        }
        gone
    }

    /// Counts the run if its result is new, and clears what held only for the previous one.
    fn start_run(&mut self, head: &str, digest: Fingerprint, context: &RecordContext) {
        if self.digest.as_ref() != Some(&digest) {
            self.run += 1;
            self.findings_file = None;
        }
        // Findings that had no room cannot be kept for the workflow that found them.
        if self.head != head || self.base_branch != context.base_branch || self.unlisted.blocking > 0 {
            self.reviews.clear();
        }
        if self.head != head {
            self.head_since = context.time;
            self.model_allowed = false;
            self.findings_commits.clear();
        }
        self.head = head.to_owned();
        self.digest = Some(digest);
        self.base_branch.clone_from(&context.base_branch);
        self.strict_ignores = context.strict_ignores;
        self.failure = None;
        self.overridden = None;
        self.accepted = None;
        self.unlisted = Unlisted::default();
    }

    /// Stores all that is kept of an evaluation besides its findings and files.
    fn record_checks_and_settings(&mut self, evaluation: &Evaluation, context: &RecordContext) {
        self.checks = evaluation.checks.iter().map(|check| check_state(check, evaluation, context)).collect();
        self.fail_on = evaluation.fail_on;
        self.etiquette = evaluation.etiquette;
        for plan in &evaluation.plans {
            self.record_plan_state(plan);
        }
        if evaluation.adversarial.is_some() {
            self.adversarial.clone_from(&evaluation.adversarial);
        }
        self.has_had_rules |= evaluation.basis.as_ref().is_some_and(|basis| basis.inputs.rules.is_some());
        if let Some(basis) = evaluation.basis.as_ref().filter(|basis| !basis.findings_commits.is_empty()) {
            self.findings_commits.clone_from(&basis.findings_commits);
        }
        self.merge_base.clone_from(&evaluation.base);
        self.files = evaluation.files.len();
        self.usage = evaluation.usage;
        self.track_records.clone_from(&evaluation.track_records);
        self.notices = first_notes(&evaluation.notices);
        self.warnings = first_notes(&evaluation.warnings);
    }

    /// Updates or adds an entry for each finding, and returns their IDs. `paired` has the index of the entry that each
    /// finding continues.
    fn record_findings(
        &mut self,
        findings: &[Finding],
        paired: &[Option<usize>],
        context: &RecordContext,
    ) -> Vec<FindingId> {
        // Blockers get the lowest IDs, which are the last to be dropped for room.
        let mut order: Vec<_> = (0..paired.len()).collect();
        order.sort_by_key(|&index| !self.fail_on.blocks(findings[index].tier));
        let mut ids = vec![FindingId(0); paired.len()];
        for index in order {
            let finding = &findings[index];
            let position = paired[index].unwrap_or_else(|| self.add_entry(finding, context.time));
            self.entries[position] = self.updated_entry(&self.entries[position], finding, context);
            ids[index] = self.entries[position].id;
        }
        ids
    }

    /// Adds an entry under the next ID, and returns its index.
    fn add_entry(&mut self, finding: &Finding, time: i64) -> usize {
        self.last_id += 1;
        self.entries.push(Entry::new(FindingId(self.last_id), finding, self.run, time));
        self.entries.len() - 1
    }

    /// The entry that replaces `earlier` now that `finding` continues it. Decisions are applied to it afterwards.
    fn updated_entry(&self, earlier: &Entry, finding: &Finding, context: &RecordContext) -> Entry {
        let mut entry = Entry::new(earlier.id, finding, earlier.raised_in, earlier.raised_at);
        let strict = context.strict_ignores && self.fail_on.blocks(finding.tier);
        (entry.status, entry.resolution) = Entry::initial_status(finding, strict);
        entry.changed_in = if earlier.is_gone() { self.run } else { earlier.changed_in };
        entry.thread = earlier.thread;
        let shown_after = earlier.shown_after.filter(|_| !earlier.is_gone());
        entry.shown_after = shown_after.or(context.reviewer.as_ref().map(|_| context.latest_comment));
        entry.finding.extent = earlier.extent_after(finding);
        entry.grew_at = if earlier.has_grown_into(finding) {
            Some(context.time_after_justifications(earlier))
        } else {
            earlier.grew_at
        };
        let seen_by: BTreeSet<_> = earlier.seen_by.iter().chain(&context.reviewer).cloned().collect();
        entry.seen_by = seen_by.into_iter().collect();
        entry
    }

    /// Notes which entries are on files that the head does not have.
    fn record_deleted_files(&mut self, evaluation: &Evaluation) {
        let with_entry: BTreeSet<_> = self.entries.iter().filter_map(|entry| entry.path()).collect();
        let deleted = evaluation.files.iter().filter(|file| file.status == FileStatus::Deleted).map(|file| &file.path);
        self.deleted_files = deleted.filter(|path| with_entry.contains(path.as_str())).cloned().collect();
    }

    /// Stores what commands printed for their first findings, since most of those can have no thread to show it in.
    fn record_command_output(&mut self, evaluation: &Evaluation, ids: &[FindingId]) {
        for entry in &mut self.entries {
            if let FindingSource::Check(detail) = &mut entry.finding.source {
                detail.evidence = None;
                // Edits are for the head that they were worked out on.
                detail.fix.take_if(|_| entry.stale || matches!(entry.status, Status::Fixed | Status::Withdrawn));
            }
        }
        let mut with_output: Vec<_> = evaluation.findings.iter().zip(ids).collect();
        with_output
            .retain(|(finding, _)| finding.evidence().is_some() && matching::is_from_command(finding, evaluation));
        with_output.sort_by_key(|(finding, _)| (finding.tier, finding.anchor.is_name()));
        for (finding, id) in with_output.into_iter().take(MAX_OUTPUTS) {
            let Some(entry) = self.entry_mut(*id) else { continue };
            if let FindingSource::Check(detail) = &mut entry.finding.source {
                detail.evidence = finding.evidence().map(|output| text::clip(output, MAX_OUTPUT_LENGTH).into_owned());
            }
        }
    }
}

/// What the ledger keeps of a check's result.
fn check_state(check: &CheckResult, evaluation: &Evaluation, context: &RecordContext) -> CheckState {
    let mut outcome = check.outcome.clone();
    let max_length = if check.kind == Kind::Adversarial { 2000 } else { 300 };
    outcome.edit_reason(|reason| text::clip(reason, max_length).into_owned());
    CheckState {
        id: check.id.clone(),
        tier: check.tier,
        kind: check.kind,
        outcome,
        coverage: check.coverage,
        basis: evaluation.basis.as_ref().and_then(|basis| basis.checks.get(&check.id)).cloned(),
        by: context.reviewer.clone(),
    }
}

/// The first few notices or warnings, clipped, and then a line that counts the rest.
fn first_notes(notes: &[String]) -> Vec<String> {
    let mut kept: Vec<_> = notes.iter().take(MAX_NOTES).map(|note| text::clip(note, 400).into_owned()).collect();
    if notes.len() > MAX_NOTES {
        kept.push(format!("And {} more.", notes.len() - MAX_NOTES));
    }
    kept
}
