//! The result of a replay. It is `--format json` too, so no field may be renamed or removed.

use serde::{Serialize, Serializer};

use crate::change::{FirstParents, Oid};
use crate::checks::{Check, Exemption};
use crate::domain::{CheckId, Finding, Fingerprint, Kind, LineRange, Location, Tier, TrackRecord, Usage};
use crate::text;

/// The most characters that are kept of a finding's message, and of its code.
const MAX_TEXT: usize = 200;
/// How many commits a pull request's summary links to for each check.
const MAX_SAMPLES: usize = 5;

/// What the checks would have done on some commits.
#[derive(Default, Serialize)]
pub struct Replay {
    pub commits: usize,
    /// Whether commits that were asked for are missing.
    pub partial: bool,
    pub notes: Vec<String>,
    pub usage: Usage,
    pub checks: Vec<CheckRecord>,
    /// The newest first.
    #[serde(skip)]
    pub history: Vec<PastCommit>,
}

/// A commit that was replayed.
#[derive(Clone, Serialize)]
pub struct PastCommit {
    #[serde(serialize_with = "as_text")]
    pub commit: Oid,
    /// In seconds since 1970.
    pub time: i64,
    pub subject: String,
}

/// What one check would have done.
#[derive(Clone, Serialize)]
pub struct CheckRecord {
    pub id: CheckId,
    pub tier: Tier,
    pub kind: Kind,
    pub source: String,
    pub advice: Advice,
    /// The grounds for the advice.
    pub reason: String,
    pub commits_hit: usize,
    /// The commits on which it had work, and did all of it.
    #[serde(rename = "commits_evaluated", serialize_with = "as_count")]
    pub evaluated: Vec<Oid>,
    pub commits_not_evaluated: usize,
    /// Why the latest of those was not.
    pub not_evaluated_because: Option<String>,
    pub findings: usize,
    pub later_fixed: usize,
    pub still_there: usize,
    pub deleted: usize,
    pub not_followed: usize,
    /// The newest first.
    pub hits: Vec<Hit>,
    /// Whether a label, which no commit records, may have excused some of them.
    #[serde(skip)]
    pub has_excusing_label: bool,
}

/// Where a check belongs.
#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Advice {
    FitForTheGate,
    AdviseOnly,
    NeverFired,
    NotEvaluated,
}

impl Advice {
    /// What a report calls it.
    pub fn words(self) -> &'static str {
        match self {
            Self::FitForTheGate => "fit for the gate",
            Self::AdviseOnly => "advise only",
            Self::NeverFired => "never fired",
            Self::NotEvaluated => "not evaluated",
        }
    }
}

/// A commit that a check would have stopped.
#[derive(Clone, Serialize)]
pub struct Hit {
    #[serde(flatten)]
    pub commit: PastCommit,
    pub findings: Vec<PastFinding>,
}

/// A finding on a past commit.
#[derive(Clone, Serialize)]
pub struct PastFinding {
    pub path: Option<String>,
    pub line: Option<u32>,
    pub end_line: Option<u32>,
    pub message: String,
    /// Its first line, with secrets masked.
    pub code: Option<String>,
    pub fingerprint: Fingerprint,
    pub fate: Fate,
    /// The commit that fixed or deleted it.
    pub gone_in: Option<String>,
    #[serde(skip)]
    pub is_about_removal: bool,
}

/// What became of a finding that nobody was shown.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Fate {
    LaterFixed,
    StillThere,
    /// It went with its file, or with much of the code around it.
    Deleted,
    /// It has no line to follow, or its line was edited by a commit that the check has not read.
    NotFollowed,
}

impl Replay {
    /// Says why commits are missing.
    pub(super) fn note_gap(&mut self, note: &str) {
        self.partial = true;
        self.notes.push(note.into());
    }

    /// Says so if the history ends early, or at a root commit.
    pub(super) fn note_ends(&mut self, history: &FirstParents) {
        if history.is_cut {
            self.note_gap("This clone is shallow, so older commits are left out; run `git fetch --unshallow`.");
        }
        if history.steps[..self.commits].last().is_some_and(|step| step.parent.is_none()) {
            self.notes.push("The history starts here: the root commit counts as adding every file.".into());
        }
    }

    /// The record of the check with this ID.
    pub fn check(&self, id: &CheckId) -> Option<&CheckRecord> {
        self.checks.iter().find(|record| record.id == *id)
    }

    /// Each check's record, as short as a pull request's summary has it.
    pub fn track_records(&self) -> Vec<TrackRecord> {
        let shorten = |record: &CheckRecord| TrackRecord {
            check: record.id.clone(),
            commits: self.commits,
            commits_hit: record.commits_hit,
            commits_evaluated: record.evaluated.len(),
            commits_not_evaluated: record.commits_not_evaluated,
            samples: record.hits.iter().take(MAX_SAMPLES).map(|hit| hit.commit.commit.to_string()).collect(),
            is_partial: self.partial,
        };
        self.checks.iter().map(shorten).collect()
    }
}

impl CheckRecord {
    /// The record of a check that has seen no commit yet.
    pub(super) fn new(check: &Check) -> Self {
        Self {
            id: check.id.clone(),
            tier: check.tier,
            kind: check.kind(),
            source: check.source(),
            advice: Advice::NotEvaluated,
            reason: String::new(),
            commits_hit: 0,
            evaluated: Vec::new(),
            commits_not_evaluated: 0,
            not_evaluated_because: None,
            findings: 0,
            later_fixed: 0,
            still_there: 0,
            deleted: 0,
            not_followed: 0,
            hits: Vec::new(),
            has_excusing_label: check.settings.unless.iter().any(|it| matches!(it, Exemption::Label(_))),
        }
    }

    /// Counts a commit on which the check could not do all of its work.
    pub(super) fn add_gap(&mut self, reason: &str) {
        self.commits_not_evaluated += 1;
        self.not_evaluated_because.get_or_insert_with(|| reason.into());
    }

    /// Adds a commit's findings, if it has any.
    pub(super) fn add_hit(&mut self, commit: &PastCommit, findings: &[Finding]) {
        if !findings.is_empty() {
            self.commits_hit += 1;
            self.findings += findings.len();
            self.hits.push(Hit { commit: commit.clone(), findings: findings.iter().map(PastFinding::of).collect() });
        }
    }

    /// Totals the findings' fates.
    pub(super) fn count_fates(&mut self) {
        let count = |fate| self.all_findings().filter(|(_, finding)| finding.fate == fate).count();
        [self.later_fixed, self.still_there, self.deleted, self.not_followed] = Fate::ALL.map(count);
    }

    /// Each finding with its commit, the newest first.
    pub fn all_findings(&self) -> impl Iterator<Item = (&PastCommit, &PastFinding)> {
        self.hits.iter().flat_map(|hit| hit.findings.iter().map(|finding| (&hit.commit, finding)))
    }
}

impl PastFinding {
    /// What is kept of a finding, which has not been followed yet.
    fn of(finding: &Finding) -> Self {
        Self {
            path: finding.path().map(str::to_owned),
            line: finding.line(),
            end_line: finding.lines().map(|lines| lines.end),
            message: text::clip(&finding.message, MAX_TEXT).into(),
            code: finding.first_line_of_code().map(|line| text::clip(line, MAX_TEXT).into()),
            fingerprint: finding.fingerprint.clone(),
            fate: Fate::NotFollowed,
            gone_in: None,
            is_about_removal: finding.is_about_removal(),
        }
    }

    /// Its lines in its commit, if it has any.
    pub fn lines(&self) -> Option<LineRange> {
        Some(LineRange { start: self.line?, end: self.end_line? })
    }

    /// `path:line`, or as much of it as there is.
    pub fn place(&self) -> Option<String> {
        Location::from_parts(self.path.clone(), self.line, None).label()
    }
}

impl Fate {
    /// In the order in which reports list them.
    pub const ALL: [Self; 4] = [Self::LaterFixed, Self::StillThere, Self::Deleted, Self::NotFollowed];

    /// What a report calls it.
    pub fn words(self) -> &'static str {
        match self {
            Self::LaterFixed => "later fixed",
            Self::StillThere => "still there",
            Self::Deleted => "deleted with their code",
            Self::NotFollowed => "not followed",
        }
    }
}

/// Writes a commit as its hash.
fn as_text<S: Serializer>(commit: &Oid, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(commit)
}

/// Writes commits as their number.
fn as_count<S: Serializer>(commits: &[Oid], serializer: S) -> Result<S::Ok, S::Error> {
    commits.len().serialize(serializer)
}
