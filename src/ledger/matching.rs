//! Pairs this run's findings with the ledger's entries, one to one.

use std::collections::{BTreeMap, HashSet};

use super::Entry;
use crate::domain::{Anchor, CheckId, Evaluation, FileChange, FileStatus, Finding, Kind, Status};

/// Which of the neighbouring lines must agree, from the surest pairing to the loosest.
const NEIGHBOURS: [[bool; 2]; 4] = [[true, true], [true, false], [false, true], [false, false]];

/// For each finding, the index of the entry that it continues.
pub(super) fn pair(entries: &[Entry], findings: &[Finding], files: &[FileChange]) -> Vec<Option<usize>> {
    let mut paired = vec![None; findings.len()];
    let mut taken = vec![false; entries.len()];
    let existing: HashSet<_> =
        files.iter().filter(|file| file.status != FileStatus::Deleted).map(|file| file.path.as_str()).collect();
    // Only a file that has left the change can have been renamed. Otherwise the same text elsewhere is a twin.
    // An adversarial finding has no twins, and a test keeps its name wherever it fails.
    let may_have_moved = |entry: &Entry| {
        entry.assessment.is_some()
            || entry.anchor.is_name()
            || entry.path.as_deref().is_some_and(|path| !existing.contains(path))
    };

    for same_path in [true, false] {
        for neighbours in NEIGHBOURS {
            let key = |check: &CheckId, anchor: &Anchor, path: &Option<String>| {
                let around = [0, 1].map(|side| neighbours[side].then_some(anchor.around[side]));
                (check.clone(), anchor.text.clone(), path.clone().filter(|_| same_path), around)
            };
            let mut buckets: BTreeMap<_, (Vec<usize>, Vec<usize>)> = BTreeMap::new();
            for (index, finding) in findings.iter().enumerate().filter(|(index, _)| paired[*index].is_none()) {
                buckets.entry(key(&finding.check, &finding.anchor, &finding.path)).or_default().0.push(index);
            }
            for (index, entry) in entries
                .iter()
                .enumerate()
                .filter(|(index, entry)| !taken[*index] && (same_path || may_have_moved(entry)))
            {
                // One line in common is too little to bring back a fixed twin while a live one may be waiting.
                let is_candidate = !entry.is_gone() || neighbours[0] == neighbours[1];
                if let Some(bucket) =
                    buckets.get_mut(&key(&entry.check, &entry.anchor, &entry.path)).filter(|_| is_candidate)
                {
                    bucket.1.push(index);
                }
            }
            for (current, mut earlier) in buckets.into_values() {
                // Where it is unclear which twin went, the open one stays: a justification must not pass to it.
                earlier.sort_by_key(|&index| (entries[index].is_gone(), entries[index].status != Status::Open));
                earlier.truncate(current.len());
                earlier.sort_by_key(|&index| (&entries[index].path, entries[index].line, index));
                for (finding, entry) in current.into_iter().zip(earlier) {
                    (paired[finding], taken[entry]) = (Some(entry), true);
                }
            }
        }
    }
    paired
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
                    && entry.path.is_none()
                    && !entry.anchor.is_name()
                    && !paired.contains(&Some(at))
            };
            paired[index] = (0..entries.len()).find(goes_on);
            continued.extend(paired[index]);
        }
    }
    continued
}

pub(super) fn is_unexplained_failure(finding: &Finding, evaluation: &Evaluation) -> bool {
    finding.path.is_none()
        && !finding.anchor.is_name()
        && evaluation.checks.iter().any(|check| check.id == finding.check && check.kind == Kind::Command)
}
