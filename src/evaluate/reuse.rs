//! Takes one kind of check's results from another run, where this one cannot or need not evaluate them.

use std::collections::{BTreeMap, HashMap};

use super::findings::LONGEST_MESSAGE;
use super::{CheckOutput, RawFinding};
use crate::checks::{Check, Subject, with_needs};
use crate::domain::{
    CheckDetail, CheckId, Coverage, Evaluation, Finding, FindingSource, FixSource, Ignore, Kind, KindTags, LineEdit,
    Location, Outcome, SkipReason, Tag,
};
use crate::redact::Redactor;
use crate::repo_path::RepoPath;
use crate::text;

/// The checks whose results are taken from another run.
#[derive(Clone, Copy, PartialEq)]
pub enum ReuseKind {
    Commands,
    /// Only the commands that allow it and reached a verdict, in a job that could run them.
    MarkedCommands,
    Judgments,
    /// Only the judgments that reached a verdict; the others are tried again.
    DecidedJudgments,
    PullRequestRules,
}

impl ReuseKind {
    /// Whether `check` is of this kind.
    pub fn includes(self, check: &Check) -> bool {
        match self {
            Self::Commands => check.kind() == Kind::Command,
            Self::MarkedCommands => check.is_reusable(),
            Self::Judgments | Self::DecidedJudgments => check.kind() == Kind::Judgment,
            Self::PullRequestRules => {
                // A label may be set to hold back a pull request that is already in the queue.
                check.is_about_the_pull_request() && check.settings.on != Subject::Labels
            }
        }
    }

    /// Whether a clean pass can stand in for `check`. A judgment with an exemption is asked again, so that a label
    /// does not cost the results of all the others.
    pub fn is_covered_by_a_pass(self, check: &Check) -> bool {
        check.settings.unless.is_empty() || matches!(self, Self::Commands | Self::PullRequestRules)
    }

    /// Whether this run can evaluate the checks that the other has no verdict for.
    pub fn is_optional(self) -> bool {
        matches!(self, Self::MarkedCommands | Self::DecidedJudgments)
    }

    /// The tag of this kind's checks, which two runs must share for one to reuse the other's results. That of marked
    /// commands is not among these: see `Basis::marked_commands`.
    pub fn tag_in(self, kinds: &KindTags) -> Option<&Tag> {
        match self {
            Self::Commands => Some(&kinds.commands),
            Self::MarkedCommands => None,
            Self::Judgments | Self::DecidedJudgments => Some(&kinds.judgments),
            Self::PullRequestRules => Some(&kinds.pull_request_rules),
        }
    }
}

/// What another run found for one kind of check.
pub struct ReusedResults {
    pub kind: ReuseKind,
    pub outcomes: HashMap<CheckId, (Outcome, Coverage)>,
    /// Those that the other run saw, justified or not.
    pub findings: Vec<Finding>,
    /// Whether the other run had more findings than it kept.
    pub truncated: bool,
    /// Nothing is known of the other run but that it passed.
    pub passed: bool,
}

impl ReusedResults {
    /// Results in which nothing is known of any check.
    pub fn empty(kind: ReuseKind) -> Self {
        Self { kind, outcomes: HashMap::new(), findings: Vec::new(), truncated: false, passed: false }
    }

    /// The results in the evaluation of a run that anyone may have tampered with.
    pub fn of(kind: ReuseKind, mut other: Evaluation) -> Self {
        for fix in other.findings.iter_mut().filter_map(|finding| finding.check_detail_mut()?.fix.as_mut()) {
            fix.source = FixSource::UntrustedCommand;
        }
        let outcomes = other.checks.into_iter().map(|check| (check.id, (check.outcome, check.coverage))).collect();
        Self { outcomes, findings: other.findings, ..Self::empty(kind) }
    }

    /// Joins the results of reviews that have each seen a part of the change. With each come the hashes of the checks
    /// that had work in its part. A check gets its worst outcome, and none if any of those parts has none.
    pub fn join(kind: ReuseKind, parts: Vec<(Self, BTreeMap<CheckId, Tag>)>, checks: &[Check]) -> Self {
        let rank = |(outcome, coverage): &(Outcome, Coverage)| match outcome {
            Outcome::Skipped(SkipReason::AlreadyPassed) => 1,
            Outcome::Skipped(_) if *coverage == Coverage::Full => 0,
            Outcome::Pass => 2,
            Outcome::Fail => 3,
            Outcome::Skipped(_) | Outcome::Error(_) => 4,
        };
        let mut joined = Self::empty(kind);
        for check in checks {
            let with_work = parts.iter().filter(|(_, tags)| tags.contains_key(&check.id));
            let outcomes: Option<Vec<_>> = with_work.map(|(part, _)| part.outcome_of(check)).collect();
            if let Some(worst) = outcomes.into_iter().flatten().max_by_key(rank) {
                joined.outcomes.insert(check.id.clone(), worst);
            }
        }
        for (part, _) in parts {
            joined.truncated |= part.truncated;
            joined.findings.extend(part.findings);
        }
        joined
    }

    /// Keeps only the results that can stand in for `commands`, which are all that have work. A command may read what
    /// those that it needs have built, so they all run again if one does.
    pub fn keep_for(&mut self, commands: &[&Check], all: &[Check]) {
        let verdict = |check: &&Check| {
            let (outcome, coverage) = self.outcome_of(check).filter(|_| self.kind.includes(check))?;
            let is_whole = match outcome {
                Outcome::Pass | Outcome::Skipped(SkipReason::AlreadyPassed) => true,
                Outcome::Fail => !self.truncated && self.findings.iter().any(|finding| finding.check == check.id),
                Outcome::Skipped(_) => coverage == Coverage::Full,
                Outcome::Error(_) => false,
            };
            is_whole.then(|| (check.id.clone(), (outcome, coverage)))
        };
        let mut outcomes: HashMap<_, _> = commands.iter().filter_map(verdict).collect();
        let needs: Vec<_> = commands.iter().map(|check| with_needs(all, vec![check.id.clone()])).collect();
        let runs =
            |id: &CheckId, kept: &HashMap<_, _>| !kept.contains_key(id) && commands.iter().any(|it| it.id == *id);
        while let Some(mixed) = needs
            .iter()
            .find(|ids| ids.iter().any(|id| runs(id, &outcomes)) && ids.iter().any(|id| outcomes.contains_key(id)))
        {
            outcomes.retain(|id, _| !mixed.contains(id));
        }
        (self.outcomes, self.passed) = (outcomes, false);
    }

    /// What is known of a check.
    fn outcome_of(&self, check: &Check) -> Option<(Outcome, Coverage)> {
        let passed = (Outcome::Skipped(SkipReason::AlreadyPassed), Coverage::Partial);
        self.outcomes
            .get(&check.id)
            .cloned()
            .or((self.passed && self.kind.is_covered_by_a_pass(check)).then_some(passed))
    }

    /// The other run's output for `check`. `None` where this run has to evaluate the check itself.
    pub(super) fn output_for(&self, check: &Check, redactor: &Redactor) -> Option<CheckOutput> {
        if !self.kind.includes(check) {
            return None;
        }
        let (outcome, coverage) = &self.outcome_of(check)?;
        let has_to_run_again =
            self.kind.is_optional() || (*coverage == Coverage::Disabled && !check.settings.unless.is_empty());
        let reason = text::clip(outcome.reason().unwrap_or_default(), 500);
        let mut output = match (outcome, coverage) {
            (Outcome::Pass | Outcome::Fail, _) => {
                CheckOutput { cut_short: *coverage == Coverage::Partial, ..CheckOutput::default() }
            }
            (Outcome::Skipped(_), Coverage::Full) => CheckOutput::idle(&reason),
            (Outcome::Skipped(SkipReason::AlreadyPassed), _) => {
                CheckOutput { already_passed: true, ..CheckOutput::default() }
            }
            _ if has_to_run_again => return None,
            _ => CheckOutput::gap(reason),
        };
        let own = self.findings.iter().filter(|finding| finding.check == check.id);
        output.reused_findings = own.map(|finding| sanitized(finding, check, redactor)).collect();
        if *outcome == Outcome::Fail && (output.reused_findings.is_empty() || self.truncated) {
            let message = Some("failed in an earlier run, whose findings are not all known here".into());
            output.raw_findings.push(RawFinding { message, ..RawFinding::default() });
        }
        Some(output)
    }
}

/// Copies only what a finding needs, masked and within bounds, since the other run may be a fork's.
fn sanitized(finding: &Finding, check: &Check, redactor: &Redactor) -> Finding {
    let is_inside = |path: &&str| path.len() < 1000 && RepoPath::new(path).is_canonical();
    let path = finding.path().filter(is_inside);
    let line = finding.line().filter(|line| (1..=i32::MAX as u32).contains(line));
    let message = redactor.clip(&finding.message, LONGEST_MESSAGE);
    let evidence = finding.evidence().map(|evidence| redactor.clip(evidence, 12_000));
    let ignore = finding.ignore.clone().map(|ignore| Ignore { reason: redactor.clip(&ignore.reason, 300), ..ignore });
    let is_safe = |edit: &LineEdit| {
        is_inside(&edit.path.as_str())
            && edit.line <= i32::MAX as u32
            && [&edit.old, &edit.new].iter().all(|text| redactor.mask(text) == **text)
    };
    let mut fix = finding.fix().filter(|fix| fix.edits.iter().all(is_safe)).cloned();
    for edit in fix.iter_mut().flat_map(|fix| &mut fix.edits) {
        edit.following.clear();
    }
    Finding {
        location: Location::from_parts(path.map(str::to_owned), line, None),
        particulars: finding.particulars.clone(),
        extent: finding.extent.clone(),
        source: FindingSource::Check(CheckDetail { evidence, fix, ..CheckDetail::default() }),
        ignore,
        ..Finding::new(check.id.clone(), check.tier, message, finding.fingerprint.clone(), finding.anchor.clone())
    }
}
