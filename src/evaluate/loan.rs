//! Takes one kind of check's results from another run, where this one cannot or need not evaluate them.

use std::collections::HashMap;

use super::verify::LONGEST_MESSAGE;
use super::{CheckOutput, RawFinding};
use crate::checks::{Check, Subject};
use crate::domain::{
    CheckDetail, CheckId, Coverage, Evaluation, Finding, FindingSource, Kind, KindTags, Location, Outcome, SkipReason,
    Tag,
};
use crate::redact::Redactor;
use crate::text;

/// Which checks a loan is of.
#[derive(Clone, Copy, PartialEq)]
pub enum ReuseKind {
    Commands,
    Judgments,
    /// Only those that reached a verdict; the others are tried again.
    SettledJudgments,
    RulesAboutThePullRequest,
}

impl ReuseKind {
    pub fn takes_in(self, check: &Check) -> bool {
        match self {
            Self::Commands => check.kind() == Kind::Command,
            Self::Judgments | Self::SettledJudgments => check.kind() == Kind::Judgment,
            Self::RulesAboutThePullRequest => {
                // A label may be set to hold back a pull request that is already in the queue.
                check.is_about_the_pull_request() && check.settings.on != Subject::Labels
            }
        }
    }

    pub fn tag_in(self, kinds: &KindTags) -> &Tag {
        match self {
            Self::Commands => &kinds.commands,
            Self::Judgments | Self::SettledJudgments => &kinds.judgments,
            Self::RulesAboutThePullRequest => &kinds.pull_request_rules,
        }
    }
}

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
    pub fn empty(kind: ReuseKind) -> Self {
        Self { kind, outcomes: HashMap::new(), findings: Vec::new(), truncated: false, passed: false }
    }

    pub fn of(kind: ReuseKind, other: Evaluation) -> Self {
        let outcomes = other.checks.into_iter().map(|check| (check.id, (check.outcome, check.coverage))).collect();
        Self { outcomes, findings: other.findings, ..Self::empty(kind) }
    }

    /// `None` where this run has to evaluate the check itself.
    pub(super) fn attempt(&self, check: &Check, redactor: &Redactor) -> Option<CheckOutput> {
        if !self.kind.takes_in(check) {
            return None;
        }
        let vouched = || CheckOutput { vouched: true, ..CheckOutput::default() };
        // It may have passed by an exemption that has since been taken away.
        let Some((outcome, coverage)) = self.outcomes.get(&check.id) else {
            return (self.passed && check.settings.unless.is_empty()).then(vouched);
        };
        let reason = text::clip(outcome.reason().unwrap_or_default(), 500);
        let mut attempt = match (outcome, coverage) {
            (Outcome::Pass | Outcome::Fail, _) => {
                CheckOutput { cut_short: *coverage == Coverage::Partial, ..CheckOutput::default() }
            }
            (Outcome::Skipped(_), Coverage::Full) => CheckOutput::idle(&reason),
            (Outcome::Skipped(SkipReason::AlreadyPassed), _) => vouched(),
            _ if self.kind == ReuseKind::SettledJudgments
                || (*coverage == Coverage::Disabled && !check.settings.unless.is_empty()) =>
            {
                return None;
            }
            _ => CheckOutput::gap(reason),
        };
        let own = self.findings.iter().filter(|finding| finding.check == check.id);
        attempt.borrowed = own.map(|finding| tamed(finding, check, redactor)).collect();
        if *outcome == Outcome::Fail && (attempt.borrowed.is_empty() || self.truncated) {
            let message = Some("failed in an earlier run, whose findings are not all known here".into());
            attempt.raw_findings.push(RawFinding { message, ..RawFinding::default() });
        }
        Some(attempt)
    }
}

/// The other run may be a fork's, so only what a finding needs is copied, and within bounds.
fn tamed(finding: &Finding, check: &Check, redactor: &Redactor) -> Finding {
    let is_inside = |path: &&str| path.len() < 1000 && path.split('/').all(|part| !matches!(part, "" | "." | ".."));
    let path = finding.path().filter(is_inside);
    let line = finding.line().filter(|line| (1..=i32::MAX as u32).contains(line));
    let message = redactor.clip(&finding.message, LONGEST_MESSAGE);
    let evidence = finding.evidence().map(|evidence| redactor.clip(evidence, 12_000));
    Finding {
        location: Location::from_parts(path.map(str::to_owned), line, None),
        particulars: finding.particulars.clone(),
        extent: finding.extent.clone(),
        source: FindingSource::Check(CheckDetail { replacement: None, evidence }),
        ignore: finding
            .ignore
            .clone()
            .map(|ignore| crate::domain::Ignore { reason: redactor.clip(&ignore.reason, 300), ..ignore }),
        ..Finding::new(check.id.clone(), check.tier, message, finding.fingerprint.clone(), finding.anchor.clone())
    }
}
