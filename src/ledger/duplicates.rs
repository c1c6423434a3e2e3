//! Tells a finding that has gone into the base from a new copy of it.
//!
//! A review from a later base, as with `--staged` or after a merge, no longer reports the first, which is still there.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use rayon::prelude::*;

use super::{Entry, LocalLedger};
use crate::change::{Change, Content, TextChange};
use crate::domain::{Anchor, FileStatus, Finding, FindingId, LineRange, Result};
use crate::source::neighbours;
use crate::text::Lines;

/// The most identical lines whose neighbours are compared. Any more are only counted.
const MAX_COMPARED: usize = 200;

/// The findings on one text in one file, and the lines of the base with the same text that are not reported.
pub struct DuplicateGroup {
    /// The indexes of the findings.
    findings: Vec<usize>,
    /// The file's path in the head and in the base.
    paths: [String; 2],
    /// The findings' anchors.
    anchors: Vec<Anchor>,
    /// How many lines with that text are not reported.
    unreported: usize,
    /// The hashes of those lines' neighbours, in the head and in the base.
    around: Vec<[u16; 2]>,
}

/// How many of its two neighbouring lines an entry shares with the most similar line of each kind.
struct SharedNeighbours {
    unreported: usize,
    reported: usize,
}

impl DuplicateGroup {
    /// Groups a review's findings, where their text is also on unreported lines. `limit` is the largest file to read.
    pub fn all(findings: &[Finding], change: &Change<'_>, limit: usize) -> Result<Vec<Self>> {
        let mut by_file: BTreeMap<_, BTreeMap<_, Vec<usize>>> = BTreeMap::new();
        for (index, finding) in findings.iter().enumerate().filter(|(_, finding)| !finding.anchor.is_name()) {
            if finding.assessment().is_none()
                && let Some(path) = finding.path()
            {
                by_file.entry(path).or_default().entry(&finding.anchor.text).or_default().push(index);
            }
        }
        let in_file = |(path, groups): (&str, BTreeMap<_, Vec<usize>>)| -> Result<Vec<Self>> {
            let Some(file) = change.file(path).filter(|file| file.status() != FileStatus::Added) else {
                return Ok(Vec::new());
            };
            let Content::Text(text) = change.content(file, limit)? else { return Ok(Vec::new()) };
            let reported: BTreeSet<_> = groups.values().flatten().filter_map(|&index| findings[index].line()).collect();
            let wanted = reported.iter().map(|&line| text.new.line(line).trim()).collect();
            let by_text = [&text.new, &text.old].map(|side| lines_by_text(side, &wanted));
            let twins_of = |line| by_text.each_ref().map(|side| side.get(text.new.line(line).trim()));
            let twins = reported.iter().map(|&line| (line, twins_of(line))).collect();
            Ok(groups.into_values().filter_map(|group| Self::of(group, findings, &text, &twins)).collect())
        };
        Ok(by_file.into_par_iter().map(in_file).collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
    }

    /// The group of the findings at these indexes. `None` unless the change adds one, and the text is also on
    /// unreported lines. `twins` has, for each reported line, those with its text in the head and in the base.
    fn of(
        group: Vec<usize>,
        findings: &[Finding],
        text: &TextChange,
        twins: &HashMap<u32, [Option<&Vec<u32>>; 2]>,
    ) -> Option<Self> {
        let reported: BTreeSet<_> = group.iter().filter_map(|&index| findings[index].lines()).collect();
        let first = reported.iter().find(|lines| text.adds_any_of(**lines))?;
        let [in_head, in_base] = *twins.get(&first.start)?;
        let from = |&start: &u32| LineRange { start, end: start + first.end - first.start };
        let is_unreported = |lines: &LineRange| !reported.contains(lines) && !text.adds_any_of(*lines);
        let unreported: Vec<_> = in_head?.iter().map(from).filter(is_unreported).collect();
        let around = |side: &Lines, lines: LineRange| {
            (lines.end <= side.count()).then(|| Anchor::of(&[], &neighbours(side, &side.span_of(lines))).around)
        };
        let now = unreported.iter().take(MAX_COMPARED).filter_map(|lines| around(&text.new, *lines));
        let then = in_base?.iter().take(MAX_COMPARED).filter_map(|start| around(&text.old, from(start)));
        (!unreported.is_empty()).then(|| Self {
            paths: [text.path.clone(), text.base_path.clone()],
            anchors: group.iter().map(|&index| findings[index].anchor.clone()).collect(),
            findings: group,
            unreported: unreported.len(),
            around: now.chain(then).collect(),
        })
    }

    /// Whether an entry is on this text in this file.
    fn includes(&self, entry: &Entry) -> bool {
        entry.anchor.text == self.anchors[0].text
            && entry.path().is_some_and(|path| self.paths.iter().any(|own| own == path))
    }

    /// Compares an entry's neighbouring lines with those of the unreported lines and of the findings.
    fn shared_neighbours(&self, entry: &Entry) -> SharedNeighbours {
        let shared = |around: &[u16; 2]| (0..2).filter(|&side| around[side] == entry.anchor.around[side]).count();
        SharedNeighbours {
            unreported: self.around.iter().map(shared).max().unwrap_or(0),
            reported: self.anchors.iter().map(|anchor| shared(&anchor.around)).max().unwrap_or(0),
        }
    }
}

impl LocalLedger {
    /// The entries whose lines are now part of `base`, so that no finding of this review continues them.
    pub fn entries_merged_into(&self, base: &str, groups: &[DuplicateGroup]) -> Vec<FindingId> {
        let is_same_base = self.ledger.merge_base == base || self.base == base;
        let may_be_in_base = |entry: &&Entry| !is_same_base || entry.stale || entry.is_gone();
        let mut in_base = Vec::new();
        for group in groups {
            let entries = self.ledger.entries.iter().filter(may_be_in_base).filter(|entry| group.includes(entry));
            let mut entries: Vec<_> = entries.map(|entry| (entry.id, group.shared_neighbours(entry))).collect();
            // Those that look most like an unreported line come first.
            entries.sort_by_key(|(_, shared)| 2 + shared.reported - shared.unreported);
            // One entry can have gone for each duplicate that the base has gained since the entry was seen.
            let mut gone_by_count: HashMap<usize, usize> = HashMap::new();
            for (id, shared) in entries {
                let count_then = self.duplicates_in_base.get(&id).copied().unwrap_or(0);
                let gone = gone_by_count.entry(count_then).or_default();
                let is_in_base = match shared {
                    SharedNeighbours { unreported: ..2, reported: 2 } => false,
                    SharedNeighbours { unreported: 2, reported: ..2 } => true,
                    _ => count_then + *gone < group.unreported,
                };
                if is_in_base {
                    *gone += 1;
                    in_base.push(id);
                }
            }
        }
        in_base
    }

    /// Stores how many unreported duplicates each finding has now. `ids` are those of the review's findings.
    pub fn record_duplicates(&mut self, groups: &[DuplicateGroup], ids: &[FindingId]) {
        for id in ids {
            self.duplicates_in_base.remove(id);
        }
        for group in groups {
            self.duplicates_in_base.extend(group.findings.iter().map(|&index| (ids[index], group.unreported)));
        }
    }
}

/// The numbers of a text's lines by their trimmed content, where that is `wanted`.
fn lines_by_text<'t>(text: &'t Lines, wanted: &BTreeSet<&str>) -> HashMap<&'t str, Vec<u32>> {
    let mut by_text: HashMap<_, Vec<_>> = HashMap::new();
    for (line, number) in text.as_str().lines().map(str::trim).zip(1..).filter(|(line, _)| wanted.contains(line)) {
        by_text.entry(line).or_default().push(number);
    }
    by_text
}
