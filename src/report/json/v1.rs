//! Version 1 of the public JSON. Fields may be added, but none is renamed, moved or removed.
//!
//! `schema/result.v1.json` is derived from these types, comments included. The values that they take from `domain/`
//! are stored in ledgers too, so their serialised form is just as fixed.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::domain::{
    self, AdversarialState, Anchor, Approval, Area, Assessment, Basis, Ceiling, CheckId, CommentPolicy, Cost, Coverage,
    Critique, Excerpt, Extent, FailOn, FileChange, FindingId, FindingSource, Fingerprint, Fix, Ignore, Kind, LineRange,
    Location, PlanState, Presence, Priority, ReportedFinding, Resolution, RuleText, ShardMark, Sketch, Status,
    StoredOutcome, Tier, TrackRecord, Usage, Verdict,
};

/// The value of `schema` in each document.
pub const VERSION: u32 = 1;

/// The result of a review.
#[derive(Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Report {
    /// The version of this format. Fields may be added without changing it.
    schema: u32,
    verdict: Verdict,
    /// Who cleared this head's blockers and errors, and why.
    #[serde(rename = "override")]
    overridden: Option<Approval>,
    #[serde(flatten)]
    evaluation: Evaluation,
}

/// What was found on one commit.
#[derive(Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct Evaluation {
    /// The commit that the change is measured from; empty where it is measured from nothing.
    base: String,
    /// The reviewed commit, or the one that the reviewed working tree or index is based on.
    head: String,
    tier: Ceiling,
    fail_on: FailOn,
    /// The commit that the rules were read from; none where they came from the working tree.
    rules_from: Option<String>,
    etiquette: CommentPolicy,
    checks: Vec<CheckResult>,
    findings: Vec<Finding>,
    /// The changed files, less those that the configuration excludes.
    files: Vec<FileChange>,
    /// For each file with a finding, the lines of the head that its diff shows.
    hunks: BTreeMap<String, Vec<LineRange>>,
    usage: Usage,
    /// Ways in which a pull request changes the rules or the setup of its own review.
    notices: Vec<String>,
    warnings: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    adversarial: Option<AdversarialState>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    plans: Vec<PlanState>,
    /// Present where this is only one part of a review.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    shard: Option<ShardMark>,
    /// Present where a workflow made it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    basis: Option<Basis>,
    /// Samples of some changed files, by which a later run detects that they have been renamed.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    sketches: BTreeMap<String, Sketch>,
    /// What the checks that a pull request adds or edits would have done on its base branch.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    track_records: Vec<TrackRecord>,
}

/// The result of one check.
#[derive(Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct CheckResult {
    id: CheckId,
    tier: Tier,
    kind: Kind,
    #[serde(flatten)]
    outcome: StoredOutcome,
    coverage: Coverage,
    /// The first paragraph of the check's text.
    description: String,
    /// The file and line that define the check.
    source: String,
    /// The group or shard whose job runs the check, where that is not this one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    left_to: Option<String>,
    /// Its own words, where it has a finding.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    rule: Option<RuleText>,
    /// What it took, where a workflow ran it.
    #[serde(default, skip_serializing_if = "Cost::is_zero")]
    cost: Cost,
    /// A hash of its text and paths, where a workflow ran it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    definition: Option<domain::Tag>,
}

/// A finding of any source, with its state.
#[derive(Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Finding {
    /// Its ID in the ledger, if it is in one.
    id: Option<FindingId>,
    check: CheckId,
    tier: Tier,
    /// Its file, from the repository's root.
    path: Option<String>,
    /// Its first line in the reviewed head, counted from 1.
    line: Option<u32>,
    end_line: Option<u32>,
    message: String,
    /// Text to replace the lines from `line` to `end_line`. The adversarial reviewer's is advice in words.
    suggestion: Option<String>,
    fingerprint: Fingerprint,
    /// Whether this finding blocks the merge.
    blocking: bool,
    status: Status,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    resolution: Option<Resolution>,
    /// Left from an earlier run, because its check met an error this time.
    #[serde(default)]
    stale: bool,
    anchor: Anchor,
    /// A hash of what distinguishes it from other findings on the same text, such as the numbers in a tool's message.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    particulars: Option<Fingerprint>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    extent: Option<Extent>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    excerpt: Option<Excerpt>,
    /// Evidence that is not in the head: a command's output, or removed lines.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    detail: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    ignore: Option<Ignore>,
    #[serde(flatten)]
    assessment: Option<Assessment>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    critique: Option<Critique>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    fix: Option<Fix>,
}

/// A finding as `tiercel ledger show` lists it.
#[derive(Serialize)]
pub struct LedgerFinding {
    #[serde(flatten)]
    pub finding: Finding,
    /// The run that raised it.
    pub run: u32,
}

/// A finding as `tiercel plan` lists it.
#[derive(Serialize)]
pub struct PlanIssue {
    priority: Option<Priority>,
    category: Option<Area>,
    description: String,
    id: Option<FindingId>,
    line: Option<u32>,
    accepted: bool,
}

impl From<&domain::Report> for Report {
    fn from(report: &domain::Report) -> Self {
        // Two local reviews of one change give the same text.
        let check = |check: &domain::CheckResult| match report.basis {
            Some(_) => check.clone().into(),
            None => CheckResult { cost: Cost::default(), definition: None, ..check.clone().into() },
        };
        let evaluation = Evaluation {
            base: report.base.clone(),
            head: report.head.clone(),
            tier: report.tier,
            fail_on: report.fail_on,
            rules_from: report.rules_from.clone(),
            etiquette: report.etiquette,
            checks: report.checks.iter().map(check).collect(),
            findings: report.findings.iter().map(Finding::from).collect(),
            files: report.files.clone(),
            hunks: report.hunks.clone(),
            usage: report.usage,
            notices: report.notices.clone(),
            warnings: report.warnings.clone(),
            adversarial: report.adversarial.clone(),
            plans: report.plans.clone(),
            shard: report.shard.clone(),
            basis: report.basis.clone(),
            sketches: report.sketches.clone(),
            track_records: report.track_records.clone(),
        };
        Self { schema: VERSION, verdict: report.verdict, overridden: report.overridden.clone(), evaluation }
    }
}

impl Report {
    /// What the run itself found. The verdict and the statuses are dropped, since they came from another ledger.
    pub fn into_evaluation(self) -> domain::Evaluation {
        let stored = self.evaluation;
        let is_present = |finding: &Finding| Presence::of(finding.status, finding.stale) != Presence::NotSeen;
        domain::Evaluation {
            base: stored.base,
            head: stored.head,
            tier: stored.tier,
            fail_on: stored.fail_on,
            rules_from: stored.rules_from,
            etiquette: stored.etiquette,
            checks: stored.checks.into_iter().map(Into::into).collect(),
            findings: stored.findings.into_iter().filter(is_present).map(Into::into).collect(),
            files: stored.files,
            hunks: stored.hunks,
            usage: stored.usage,
            notices: stored.notices,
            warnings: stored.warnings,
            adversarial: stored.adversarial,
            plans: stored.plans,
            shard: stored.shard,
            basis: stored.basis,
            sketches: stored.sketches,
            track_records: stored.track_records,
        }
    }
}

impl From<domain::CheckResult> for CheckResult {
    fn from(check: domain::CheckResult) -> Self {
        let domain::CheckResult {
            id,
            tier,
            kind,
            outcome,
            coverage,
            description,
            source,
            left_to,
            rule,
            cost,
            definition,
        } = check;
        Self { id, tier, kind, outcome: outcome.into(), coverage, description, source, left_to, rule, cost, definition }
    }
}

impl From<CheckResult> for domain::CheckResult {
    fn from(check: CheckResult) -> Self {
        let CheckResult { id, tier, kind, outcome, coverage, description, source, left_to, rule, cost, definition } =
            check;
        Self { id, tier, kind, outcome: outcome.into(), coverage, description, source, left_to, rule, cost, definition }
    }
}

impl From<&ReportedFinding> for Finding {
    fn from(finding: &ReportedFinding) -> Self {
        Self {
            id: finding.id,
            check: finding.check.clone(),
            tier: finding.tier,
            path: finding.path().map(str::to_owned),
            line: finding.line(),
            end_line: finding.lines().map(|lines| lines.end),
            message: finding.message.clone(),
            suggestion: finding.suggestion().map(str::to_owned),
            fingerprint: finding.fingerprint.clone(),
            blocking: finding.blocking,
            status: finding.status,
            resolution: finding.resolution.clone(),
            stale: finding.stale,
            anchor: finding.anchor.clone(),
            particulars: finding.particulars.clone(),
            extent: finding.extent.clone(),
            excerpt: finding.excerpt.clone(),
            detail: finding.evidence().map(str::to_owned),
            ignore: finding.ignore.clone(),
            assessment: finding.assessment().cloned(),
            critique: finding.critique().cloned(),
            fix: finding.fix().cloned(),
        }
    }
}

impl From<Finding> for domain::Finding {
    fn from(stored: Finding) -> Self {
        Self {
            check: stored.check,
            tier: stored.tier,
            location: Location::from_parts(stored.path, stored.line, stored.end_line),
            message: stored.message,
            fingerprint: stored.fingerprint,
            anchor: stored.anchor,
            particulars: stored.particulars,
            extent: stored.extent,
            excerpt: stored.excerpt,
            ignore: stored.ignore,
            source: FindingSource::from_parts(stored.assessment, stored.critique, stored.suggestion, stored.detail)
                .with_fix(stored.fix),
        }
    }
}

impl PlanIssue {
    /// The one issue that is listed in place of all others where the model gave no verdict.
    pub fn of_failure(reason: &str) -> Self {
        Self {
            priority: Some(Priority::P0),
            category: Some(Area::Skeleton),
            description: reason.to_owned(),
            id: None,
            line: None,
            accepted: false,
        }
    }
}

impl From<&ReportedFinding> for PlanIssue {
    fn from(finding: &ReportedFinding) -> Self {
        let prefix = finding.line().map(|line| format!("line {line}: ")).unwrap_or_default();
        Self {
            priority: finding.critique().map(|critique| critique.priority),
            category: finding.critique().map(|critique| critique.area),
            description: format!("{prefix}{}", finding.message),
            id: finding.id,
            line: finding.line(),
            accepted: finding.status == Status::Justified,
        }
    }
}
