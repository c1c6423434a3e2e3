//! `record.N.json`: a pull request's findings at one moment, and what its latest review cost. It is stored, so no field
//! may be renamed or removed.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use crate::domain::{
    CheckId, Cost, Coverage, Finding, FindingId, Fingerprint, Impact, Location, Report, Resolution, Status, Tag,
};
use crate::ledger::{Entry, Ledger};
use crate::text;

/// The version that is written, and the latest that is read.
pub(super) const VERSION: u32 = 1;
/// The most characters that are kept of a finding's code.
const MAX_CODE: usize = 200;

/// One record.
#[derive(Default, Serialize, Deserialize)]
pub struct Record {
    pub version: u32,
    /// When it was written, in seconds since 1970.
    pub time: i64,
    pub head: String,
    /// When that head was first reviewed. A late run's record for an earlier head sorts by this.
    pub head_since: i64,
    /// The checks of the review that it was written for. A decision's record has none.
    pub checks: Vec<CheckRun>,
    /// Every finding so far, gone or not.
    pub findings: Vec<RecordedFinding>,
    /// How many more are open, for which the ledger had no room.
    pub unlisted: usize,
}

/// One check's part in a review.
#[derive(Serialize, Deserialize)]
pub struct CheckRun {
    pub id: CheckId,
    /// Whether it saw all that it should, so that a finding which is missing has gone.
    pub is_whole: bool,
    #[serde(default, skip_serializing_if = "Cost::is_zero")]
    pub cost: Cost,
    /// A hash of its text and paths.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub definition: Option<Tag>,
}

/// A finding and its fate so far.
#[derive(Clone, Serialize, Deserialize)]
pub struct RecordedFinding {
    /// A FINDINGS file has none.
    pub id: Option<FindingId>,
    pub check: CheckId,
    pub path: Option<String>,
    pub line: Option<u32>,
    pub message: String,
    /// Its first line with secrets masked, if this record's review saw it. It ends in `…` if there is more.
    pub code: Option<String>,
    pub fingerprint: Fingerprint,
    /// In seconds since 1970.
    pub raised_at: i64,
    pub fate: Fate,
    /// Who waived, overrode or dismissed it.
    pub by: Option<String>,
    pub reason: Option<String>,
}

/// What has become of a finding on a pull request.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Fate {
    Fixed,
    /// Justified, or ignored in the code.
    Waived,
    /// It blocked, and the pull request was let through all the same.
    Overridden,
    /// It only advised, and someone resolved its thread.
    Dismissed,
    Withdrawn,
    Open,
}

impl Record {
    /// The ledger as it is now, with the `report` of a review whose result is new.
    pub fn of(ledger: &Ledger, report: Option<&Report>) -> Self {
        let seen = report.iter().flat_map(|report| &report.findings);
        let code: HashMap<_, _> = seen.filter_map(|it| Some((it.id?, code_of(it)?))).collect();
        let finding = |entry: &Entry| RecordedFinding {
            code: code.get(&entry.id).cloned(),
            ..RecordedFinding::of(entry, ledger)
        };
        let checks = report.iter().flat_map(|report| &report.checks).filter(|it| it.coverage != Coverage::Disabled);
        Self {
            version: VERSION,
            time: jiff::Timestamp::now().as_second(),
            head: ledger.head.clone(),
            head_since: ledger.head_since,
            checks: checks
                .map(|it| CheckRun {
                    id: it.id.clone(),
                    is_whole: it.coverage == Coverage::Full,
                    cost: it.cost,
                    definition: it.definition.as_ref().map(|tag| Tag(text::clip(&tag.0, 10).into())),
                })
                .collect(),
            findings: ledger.entries.iter().map(finding).collect(),
            unlisted: ledger.unlisted.blocking + ledger.unlisted.advisory,
        }
    }

    /// A hash of its findings' fates, which tells whether a record has anything to add to the last.
    pub fn tag(&self) -> Tag {
        let fates: Vec<_> = self.findings.iter().map(|it| (it.id, &it.check, it.fate, &it.by, &it.reason)).collect();
        Tag::of(&[&serde_json::to_string(&fates).unwrap_or_default()])
    }

    /// The name of the record that follows those among `names`.
    pub fn next_name(names: &[String]) -> String {
        format!("record.{}.json", names.iter().filter_map(|name| Self::number_of(name)).max().unwrap_or(0) + 1)
    }

    /// The number in a record's name.
    pub(super) fn number_of(name: &str) -> Option<u64> {
        name.strip_prefix("record.")?.strip_suffix(".json")?.parse::<u32>().ok().map(u64::from)
    }
}

impl RecordedFinding {
    /// An entry of a ledger, without its code.
    fn of(entry: &Entry, ledger: &Ledger) -> Self {
        let overridden = ledger.overridden.as_ref().filter(|_| ledger.impact(entry) == Impact::Blocks);
        let (fate, by, reason) = match (entry.status, &entry.resolution, overridden) {
            (Status::Fixed, ..) => (Fate::Fixed, None, None),
            (Status::Withdrawn, ..) => (Fate::Withdrawn, None, None),
            (.., Some(approval)) => (Fate::Overridden, Some(&approval.by), Some(&approval.reason)),
            (_, Some(Resolution::Justification(approval)), _) => {
                (Fate::Waived, Some(&approval.by), Some(&approval.reason))
            }
            (_, Some(Resolution::IgnoreComment { reason }), _) => (Fate::Waived, None, Some(reason)),
            (_, Some(Resolution::ThreadResolved { by }), _) => (Fate::Dismissed, Some(by), None),
            _ => (Fate::Open, None, None),
        };
        Self {
            id: Some(entry.id),
            check: entry.check.clone(),
            path: entry.path().map(str::to_owned),
            line: entry.line(),
            message: text::clip(&entry.message, 300).into(),
            code: None,
            fingerprint: entry.fingerprint.clone(),
            raised_at: entry.raised_at,
            fate,
            by: by.cloned(),
            reason: reason.cloned(),
        }
    }

    /// `path:line`, or as much of it as there is.
    pub fn place(&self) -> Option<String> {
        Location::from_parts(self.path.clone(), self.line, None).label()
    }
}

impl Fate {
    /// In the order in which reports list them.
    pub const ALL: [Self; 6] =
        [Self::Fixed, Self::Waived, Self::Overridden, Self::Dismissed, Self::Withdrawn, Self::Open];

    /// What a report calls it.
    pub fn words(self) -> &'static str {
        match self {
            Self::Fixed => "fixed",
            Self::Waived => "waived",
            Self::Overridden => "overridden",
            Self::Dismissed => "dismissed",
            Self::Withdrawn => "withdrawn",
            Self::Open => "open",
        }
    }
}

/// A finding's first line, with a mark if it goes on.
fn code_of(finding: &Finding) -> Option<String> {
    let more = if finding.lines().is_some_and(|lines| lines.end > lines.start) { " …" } else { "" };
    Some(text::clip(&format!("{}{more}", finding.first_line_of_code()?), MAX_CODE).into())
}
