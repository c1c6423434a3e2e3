//! Joins one pull request's records, so that each finding counts once, with its latest fate.

use std::collections::{HashMap, HashSet};

use super::record::{Fate, Record, RecordedFinding};
use crate::domain::{CheckId, FindingId, Fingerprint, Tag};

/// How alike two findings' code is, from 0 to 1, if one is the other after an edit: on one line, and anywhere in a file.
const LIKENESS_IN_PLACE: f64 = 0.6;
const LIKENESS: f64 = 0.85;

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
    let (mut edited, mut outgrown, mut definitions) = (HashSet::new(), HashMap::new(), HashMap::new());
    for record in records {
        let before = all.clone();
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
        edited.extend(only_edited(&all, &before));
        edited.retain(|index| all[*index].fate == Fate::Fixed);
        outgrown.extend(gone_with_the_rule(&all, before, &redefined(record, &mut definitions)));
        outgrown.retain(|index, _| !is_there(&all[*index]));
    }
    outgrown.into_iter().for_each(|(index, finding)| all[index] = finding);
    all.into_iter().enumerate().filter(|(index, _)| !edited.contains(index)).map(|(_, finding)| finding).collect()
}

/// Whether a finding is in the pull request's code, accepted or not.
fn is_there(finding: &RecordedFinding) -> bool {
    !matches!(finding.fate, Fate::Fixed | Fate::Withdrawn)
}

/// The indices of the findings that have just gone, as one of the same check came on like code. That one stands for it.
fn only_edited(all: &[RecordedFinding], before: &[RecordedFinding]) -> Vec<usize> {
    let indexed = || all.iter().enumerate().map(|(index, it)| (index, it, before.get(index).is_some_and(is_there)));
    let mut come: Vec<_> = indexed().filter(|(_, it, was_there)| is_there(it) && !was_there).map(|it| it.1).collect();
    let is_edit = |old: &RecordedFinding, new: &RecordedFinding| {
        let least = if old.line == new.line { LIKENESS_IN_PLACE } else { LIKENESS };
        let is_alike = |(old, new): (&String, &String)| {
            let has_gained_a_comment = new.starts_with(old) && new.contains("tiercel-ignore");
            has_gained_a_comment || strsim::sorensen_dice(old, new) >= least
        };
        (&old.check, &old.path) == (&new.check, &new.path)
            && old.code.as_ref().zip(new.code.as_ref()).is_some_and(is_alike)
    };
    let gone = indexed().filter(|(_, it, was_there)| *was_there && it.fate == Fate::Fixed);
    gone.filter_map(|(index, old, _)| {
        come.remove(come.iter().position(|new| is_edit(old, new))?);
        Some(index)
    })
    .collect()
}

/// The checks whose definition in `record` is not the `known` one, which it replaces.
fn redefined<'r>(record: &'r Record, known: &mut HashMap<&'r CheckId, &'r Tag>) -> Vec<&'r CheckId> {
    let defined = record.checks.iter().filter_map(|check| Some((&check.id, check.definition.as_ref()?)));
    defined.filter(|(id, tag)| known.insert(id, tag).is_some_and(|old| old != *tag)).map(|(id, _)| id).collect()
}

/// The findings that have just gone as their check was `redefined`, by index. Nobody is known to have fixed them, so a
/// waived one stays waived, and any other is withdrawn.
fn gone_with_the_rule(
    all: &[RecordedFinding],
    before: Vec<RecordedFinding>,
    redefined: &[&CheckId],
) -> Vec<(usize, RecordedFinding)> {
    let has_gone = |(index, old): &(usize, RecordedFinding)| {
        is_there(old) && !is_there(&all[*index]) && redefined.contains(&&old.check)
    };
    let settle = |(index, old): (usize, RecordedFinding)| match old.fate {
        Fate::Waived => (index, old),
        _ => (index, RecordedFinding { fate: Fate::Withdrawn, by: None, reason: None, ..old }),
    };
    before.into_iter().enumerate().filter(has_gone).map(settle).collect()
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
