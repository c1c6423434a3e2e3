//! Pairs this run's findings with the ledger's entries, one to one.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::Entry;
use super::entry::stored_message;
use crate::domain::{CheckId, Evaluation, FileChange, FileStatus, Finding, FindingId, Fingerprint, Kind, Status};
use crate::tool_output::figures;

/// Whether the line above and the line below must agree, from the surest pairing to the loosest.
const NEIGHBOURS: [[bool; 2]; 4] = [[true, true], [true, false], [false, true], [false, false]];

/// What a finding and an entry must have in common to be paired in one pass.
#[derive(Clone, Copy)]
struct Pass {
    same_path: bool,
    /// A row of `NEIGHBOURS`.
    neighbours: [bool; 2],
}

/// The parts of a finding that one pass compares.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Key<'a> {
    check: &'a CheckId,
    text: &'a Fingerprint,
    path: Option<&'a str>,
    around: [Option<u16>; 2],
    particulars: Option<&'a Fingerprint>,
}

/// The indexes of the unpaired findings and entries that have one key.
#[derive(Default)]
struct Bucket {
    findings: Vec<usize>,
    entries: Vec<usize>,
}

impl Pass {
    /// The key of a finding, or of an entry's finding.
    fn key<'a>(self, finding: &'a Finding, particulars: Option<&'a Fingerprint>) -> Key<'a> {
        Key {
            check: &finding.check,
            text: &finding.anchor.text,
            path: if self.same_path { finding.path() } else { None },
            around: [0, 1].map(|side| self.neighbours[side].then_some(finding.anchor.around[side])),
            particulars,
        }
    }

    /// Whether an entry takes part in this pass. `existing` are the paths that the change has and does not delete.
    fn considers(self, entry: &Entry, existing: &HashSet<&str>) -> bool {
        // One line in common is too little to bring back a fixed duplicate while a live one may be waiting.
        if entry.is_gone() && self.neighbours[0] != self.neighbours[1] {
            return false;
        }
        if self.same_path || entry.is_independent_of_path() {
            return true;
        }
        // A finding whose file has left the change may continue in another, so long as no justification goes along.
        let has_left = entry.line().is_some() && entry.path().is_some_and(|path| !existing.contains(path));
        has_left && entry.status != Status::Justified
    }
}

impl Bucket {
    /// Pairs its findings with its entries in the order of their places, as `(finding, entry)`.
    fn into_pairs(mut self, entries: &[Entry]) -> impl Iterator<Item = (usize, usize)> {
        // Where it is unclear which duplicate went, the open one stays: a justification must not pass to it.
        self.entries.sort_by_key(|&index| (entries[index].is_gone(), entries[index].status != Status::Open));
        self.entries.truncate(self.findings.len());
        self.entries.sort_by_key(|&index| (entries[index].path(), entries[index].line(), index));
        self.findings.into_iter().zip(self.entries)
    }
}

/// For each finding, the index of the entry that it continues. The entries must have their files' present names.
/// Those in `excluded` are continued by none.
pub(super) fn pair(
    entries: &[Entry],
    findings: &[Finding],
    files: &[FileChange],
    excluded: &[FindingId],
) -> Vec<Option<usize>> {
    let mut paired = vec![None; findings.len()];
    if entries.is_empty() {
        return paired;
    }
    let mut taken: Vec<_> = entries.iter().map(|entry| excluded.contains(&entry.id)).collect();
    let particulars = particulars_of(entries, findings);
    let existing: HashSet<_> =
        files.iter().filter(|file| file.status != FileStatus::Deleted).map(|file| file.path.as_str()).collect();

    for same_path in [true, false] {
        for neighbours in NEIGHBOURS {
            let pass = Pass { same_path, neighbours };
            let mut buckets: BTreeMap<Key<'_>, Bucket> = BTreeMap::new();
            for (index, finding) in findings.iter().enumerate() {
                if paired[index].is_none() {
                    buckets.entry(pass.key(finding, finding.particulars.as_ref())).or_default().findings.push(index);
                }
            }
            for (index, entry) in entries.iter().enumerate() {
                if !taken[index]
                    && pass.considers(entry, &existing)
                    && let Some(bucket) = buckets.get_mut(&pass.key(&entry.finding, particulars[index]))
                {
                    bucket.entries.push(index);
                }
            }
            for (finding, entry) in buckets.into_values().flat_map(|bucket| bucket.into_pairs(entries)) {
                paired[finding] = Some(entry);
                taken[entry] = true;
            }
        }
    }
    paired
}

/// The `particulars` by which each entry is paired. They are `None` where no finding on the entry's text has any, as in
/// a result that was stored without them, which is paired by the rest alone.
fn particulars_of<'a>(entries: &'a [Entry], findings: &'a [Finding]) -> Vec<Option<&'a Fingerprint>> {
    let mut by_text: HashMap<_, Vec<&Finding>> = HashMap::new();
    for finding in findings.iter().filter(|finding| finding.particulars.is_some()) {
        by_text.entry(&finding.anchor.text).or_default().push(finding);
    }
    let of_entry = |entry: &'a Entry| {
        let on_same_text = by_text.get(&entry.anchor.text)?;
        entry.particulars.as_ref().or_else(|| infer_particulars(entry, on_same_text))
    };
    entries.iter().map(of_entry).collect()
}

/// For an entry that was stored without `particulars`, those of the finding whose message has the same numbers.
/// Among several, or with no message to go by, the one with its fingerprint is preferred.
fn infer_particulars<'a>(entry: &Entry, on_same_text: &[&'a Finding]) -> Option<&'a Fingerprint> {
    let numbers = figures::all_in(&entry.message);
    let agrees = |finding: &&Finding| entry.message.is_empty() || figures::all_in(&stored_message(finding)) == numbers;
    let agreeing = on_same_text.iter().copied().filter(agrees);
    agreeing.min_by_key(|finding| finding.fingerprint != entry.fingerprint)?.particulars.as_ref()
}

/// Pairs each unexplained failure of a command with the open entry of its previous one, and returns those entries.
///
/// Such a failure is a new finding on each head, so that no justification passes to the next. But while nobody has
/// justified it, it can keep its entry.
pub(super) fn continue_failures(
    entries: &[Entry],
    evaluation: &Evaluation,
    paired: &mut [Option<usize>],
) -> Vec<usize> {
    let mut continued = Vec::new();
    for (index, finding) in evaluation.findings.iter().enumerate() {
        if paired[index].is_some() || !is_unexplained_failure(finding, evaluation) {
            continue;
        }
        let is_previous_failure = |&at: &usize| {
            let entry = &entries[at];
            entry.check == finding.check
                && entry.status == Status::Open
                && entry.path().is_none()
                && !entry.anchor.is_name()
                && entry.seen_by.is_empty()
                && !paired.contains(&Some(at))
        };
        if let Some(previous) = (0..entries.len()).find(is_previous_failure) {
            paired[index] = Some(previous);
            continued.push(previous);
        }
    }
    continued
}

/// Whether a finding says only that a command failed, with no file and no test to name.
pub(super) fn is_unexplained_failure(finding: &Finding, evaluation: &Evaluation) -> bool {
    finding.path().is_none() && !finding.anchor.is_name() && is_from_command(finding, evaluation)
}

/// Whether a command check raised a finding.
pub(super) fn is_from_command(finding: &Finding, evaluation: &Evaluation) -> bool {
    evaluation.checks.iter().any(|check| check.id == finding.check && check.kind == Kind::Command)
}
