//! Joins one pull request's records, so that each finding counts once, with its latest fate.

use std::collections::{HashMap, HashSet};

use super::record::{Fate, Record, RecordedFinding};
use crate::domain::{CheckId, FindingId, Fingerprint};

/// One way to know a finding again.
#[derive(PartialEq, Eq, Hash)]
enum Key {
    /// An ID may be given again if the summary was lost, but not with the same time. A failure that names no file keeps
    /// its ID under a new time.
    Id(CheckId, FindingId, Option<i64>),
    Fingerprint(Fingerprint),
}

/// The findings of `records`, which are in the order in which things happened.
pub(super) fn findings(records: &[Record]) -> Vec<RecordedFinding> {
    let mut all: Vec<RecordedFinding> = Vec::new();
    let mut known: HashMap<Key, usize> = HashMap::new();
    for record in records {
        let mut listed = HashSet::new();
        let mut take = |key: Option<Key>| known.get(&key?).copied().filter(|index| listed.insert(*index));
        let by_id: Vec<_> = record.findings.iter().map(|finding| take(id_of(finding))).collect();
        let by_either = record.findings.iter().zip(by_id);
        let indices: Vec<_> = by_either.map(|(it, index)| index.or_else(|| take(Some(print_of(it))))).collect();
        close_missing(&mut all, &listed, record);
        for (finding, index) in record.findings.iter().zip(indices) {
            let index = index.unwrap_or_else(|| {
                all.push(finding.clone());
                all.len() - 1
            });
            let code = finding.code.clone().or(all[index].code.take());
            all[index] = RecordedFinding { code, raised_at: all[index].raised_at, ..finding.clone() };
            known.extend(id_of(finding).into_iter().chain([print_of(finding)]).map(|key| (key, index)));
        }
    }
    all
}

/// Marks as fixed what a review has looked for, and its record does not list.
fn close_missing(all: &mut [RecordedFinding], listed: &HashSet<usize>, record: &Record) {
    let was_looked_for = |id: &CheckId| record.checks.iter().any(|check| check.id == *id && check.is_whole);
    for (_, finding) in all.iter_mut().enumerate().filter(|(index, _)| !listed.contains(index)) {
        if record.unlisted == 0 && finding.fate != Fate::Withdrawn && was_looked_for(&finding.check) {
            (finding.fate, finding.by, finding.reason) = (Fate::Fixed, None, None);
        }
    }
}

/// The key of a finding's ID, if it has one.
fn id_of(finding: &RecordedFinding) -> Option<Key> {
    Some(Key::Id(finding.check.clone(), finding.id?, finding.path.as_ref().map(|_| finding.raised_at)))
}

/// The key of a finding's fingerprint.
fn print_of(finding: &RecordedFinding) -> Key {
    Key::Fingerprint(finding.fingerprint.clone())
}
