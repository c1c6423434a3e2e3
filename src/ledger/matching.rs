//! Pairs this run's findings with the ledger's entries, one to one.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::Entry;
use super::reconcile::stored_message;
use crate::domain::{
    Anchor, CheckId, Evaluation, FileChange, FileStatus, Finding, FindingId, Fingerprint, Kind, Status,
};
use crate::tool_output::figures;

/// Which of the neighbouring lines must agree, from the surest pairing to the loosest.
const NEIGHBOURS: [[bool; 2]; 4] = [[true, true], [true, false], [false, true], [false, false]];

/// For each finding, the index of the entry that it continues. The entries have their files' present names.
/// Those in `elsewhere` are continued by none.
pub(super) fn pair(
    entries: &[Entry],
    findings: &[Finding],
    files: &[FileChange],
    elsewhere: &[FindingId],
) -> Vec<Option<usize>> {
    let mut paired = vec![None; findings.len()];
    let mut taken = entries.iter().map(|entry| elsewhere.contains(&entry.id)).collect::<Vec<_>>();
    let particulars = particulars_of(entries, findings);
    let existing: HashSet<_> =
        files.iter().filter(|file| file.status != FileStatus::Deleted).map(|file| file.path.as_str()).collect();
    // A line whose file has left the change need not be said again elsewhere, so long as no justification goes along.
    let may_have_moved = |entry: &Entry| {
        let has_left = entry.line().is_some() && entry.path().is_some_and(|path| !existing.contains(path));
        entry.is_same_anywhere() || (has_left && entry.status != Status::Justified)
    };

    for same_path in [true, false] {
        for neighbours in NEIGHBOURS {
            let key = |check: &CheckId, anchor: &Anchor, path: Option<&str>, particulars: Option<&Fingerprint>| {
                let around = [0, 1].map(|side| neighbours[side].then_some(anchor.around[side]));
                (
                    check.clone(),
                    anchor.text.clone(),
                    path.filter(|_| same_path).map(str::to_owned),
                    around,
                    particulars.cloned(),
                )
            };
            let mut buckets: BTreeMap<_, (Vec<usize>, Vec<usize>)> = BTreeMap::new();
            for (index, finding) in findings.iter().enumerate().filter(|(index, _)| paired[*index].is_none()) {
                let key = key(&finding.check, &finding.anchor, finding.path(), finding.particulars.as_ref());
                buckets.entry(key).or_default().0.push(index);
            }
            for (index, entry) in entries
                .iter()
                .enumerate()
                .filter(|(index, entry)| !taken[*index] && (same_path || may_have_moved(entry)))
            {
                // One line in common is too little to bring back a fixed twin while a live one may be waiting.
                let is_candidate = !entry.is_gone() || neighbours[0] == neighbours[1];
                let key = key(&entry.check, &entry.anchor, entry.path(), particulars[index]);
                if let Some(bucket) = buckets.get_mut(&key).filter(|_| is_candidate) {
                    bucket.1.push(index);
                }
            }
            for (current, mut earlier) in buckets.into_values() {
                // Where it is unclear which twin went, the open one stays: a justification must not pass to it.
                earlier.sort_by_key(|&index| (entries[index].is_gone(), entries[index].status != Status::Open));
                earlier.truncate(current.len());
                earlier.sort_by_key(|&index| (entries[index].path(), entries[index].line(), index));
                for (finding, entry) in current.into_iter().zip(earlier) {
                    (paired[finding], taken[entry]) = (Some(entry), true);
                }
            }
        }
    }
    paired
}

/// Each entry's particulars. One that was stored without takes those of the finding that has its message's numbers,
/// or with no message to go by, its fingerprint. A result that was stored without is paired by the rest alone.
fn particulars_of<'a>(entries: &'a [Entry], findings: &'a [Finding]) -> Vec<Option<&'a Fingerprint>> {
    let mut on_text: HashMap<_, Vec<&Finding>> = HashMap::new();
    for finding in findings.iter().filter(|finding| finding.particulars.is_some()) {
        on_text.entry(&finding.anchor.text).or_default().push(finding);
    }
    let of_entry = |entry: &'a Entry| {
        let alike = on_text.get(&entry.anchor.text)?;
        entry.particulars.as_ref().or_else(|| {
            let numbers = figures::all_in(&entry.message);
            let agrees =
                |finding: &&&Finding| entry.message.is_empty() || figures::all_in(&stored_message(finding)) == numbers;
            let surest = alike.iter().filter(agrees).min_by_key(|finding| finding.fingerprint != entry.fingerprint);
            surest?.particulars.as_ref()
        })
    };
    entries.iter().map(of_entry).collect()
}

/// A command's unexplained failure is a new finding on each head, so that no justification passes to the next. While
/// nobody has justified it, it keeps its entry. Returns the entries that are continued in this way.
pub(super) fn continue_failures(
    entries: &[Entry],
    evaluation: &Evaluation,
    paired: &mut [Option<usize>],
) -> Vec<usize> {
    let mut continued = Vec::new();
    for (index, finding) in evaluation.findings.iter().enumerate() {
        if paired[index].is_none() && is_unexplained_failure(finding, evaluation) {
            let goes_on = |&at: &usize| {
                let entry = &entries[at];
                entry.check == finding.check
                    && entry.status == Status::Open
                    && entry.path().is_none()
                    && !entry.anchor.is_name()
                    && entry.seen_by.is_empty()
                    && !paired.contains(&Some(at))
            };
            paired[index] = (0..entries.len()).find(goes_on);
            continued.extend(paired[index]);
        }
    }
    continued
}

pub(super) fn is_unexplained_failure(finding: &Finding, evaluation: &Evaluation) -> bool {
    finding.path().is_none()
        && !finding.anchor.is_name()
        && evaluation.checks.iter().any(|check| check.id == finding.check && check.kind == Kind::Command)
}
