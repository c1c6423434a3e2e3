//! Tells a finding that has gone into the base from a new copy of it.
//!
//! A review from a later base, as with `--staged` or after a merge, no longer reports the first, which is still there.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::{Entry, LocalLedger};
use crate::change::{Change, Content, TextChange};
use crate::domain::{Anchor, Finding, FindingId, LineRange, Result};
use crate::source::neighbours;
use crate::text::Lines;

/// The neighbours of each line that is compared. More twins than this are only counted.
const MOST_COMPARED: usize = 200;

/// The findings on one text in one file, and the lines of the base with that text that are not reported.
pub struct Twins {
    /// Indexes of findings.
    findings: Vec<usize>,
    /// The file's names.
    paths: [String; 2],
    anchors: Vec<Anchor>,
    unreported: usize,
    /// The neighbours of those, in the head and in the base.
    around: Vec<[u16; 2]>,
}

impl Twins {
    pub fn all(findings: &[Finding], change: &Change<'_>, limit: usize) -> Result<Vec<Self>> {
        let mut by_file: BTreeMap<_, BTreeMap<_, Vec<usize>>> = BTreeMap::new();
        for (index, finding) in findings.iter().enumerate().filter(|(_, finding)| !finding.anchor.is_name()) {
            if let Some(path) = finding.path().filter(|_| finding.assessment().is_none()) {
                by_file.entry(path).or_default().entry(&finding.anchor.text).or_default().push(index);
            }
        }
        let mut all = Vec::new();
        for (path, groups) in by_file {
            let Some(file) = change.file(path).filter(|file| file.status() != crate::domain::FileStatus::Added) else {
                continue;
            };
            let Content::Text(text) = change.content(file, limit)? else { continue };
            let by_text = [&text.new, &text.old].map(lines_by_text);
            all.extend(groups.into_values().filter_map(|group| Self::of(group, findings, &text, &by_text)));
        }
        Ok(all)
    }

    fn of(
        group: Vec<usize>,
        findings: &[Finding],
        text: &TextChange,
        [in_head, in_base]: &[HashMap<&str, Vec<u32>>; 2],
    ) -> Option<Self> {
        let reported: BTreeSet<_> = group.iter().filter_map(|&index| findings[index].lines()).collect();
        let first = reported.iter().find(|lines| text.adds_any_of(**lines))?;
        let line = text.new.line(first.start).trim();
        let from = |&start: &u32| LineRange { start, end: start + first.end - first.start };
        let is_unreported = |lines: &LineRange| !reported.contains(lines) && !text.adds_any_of(*lines);
        let unreported: Vec<_> = in_head.get(line)?.iter().map(from).filter(is_unreported).collect();
        let around = |side: &Lines, lines: LineRange| {
            (lines.end <= side.count()).then(|| Anchor::of(&[], &neighbours(side, &side.span_of(lines))).around)
        };
        let now = unreported.iter().take(MOST_COMPARED).filter_map(|lines| around(&text.new, *lines));
        let then = in_base.get(line)?.iter().take(MOST_COMPARED).filter_map(|start| around(&text.old, from(start)));
        (!unreported.is_empty()).then(|| Self {
            paths: [text.path.clone(), text.base_path.clone()],
            anchors: group.iter().map(|&index| findings[index].anchor.clone()).collect(),
            findings: group,
            unreported: unreported.len(),
            around: now.chain(then).collect(),
        })
    }

    fn has(&self, entry: &Entry) -> bool {
        entry.anchor.text == self.anchors[0].text
            && entry.path().is_some_and(|path| self.paths.iter().any(|own| own == path))
    }

    /// How many of its two neighbours an entry shares with the likest unreported line, and with the likest finding.
    fn fit(&self, entry: &Entry) -> (usize, usize) {
        let shared = |around: &[u16; 2]| (0..2).filter(|&side| around[side] == entry.anchor.around[side]).count();
        let reported = self.anchors.iter().map(|anchor| shared(&anchor.around));
        (self.around.iter().map(shared).max().unwrap_or(0), reported.max().unwrap_or(0))
    }
}

impl LocalLedger {
    /// The entries whose lines are now the base's own, so that no finding of this review continues them.
    pub fn taken_into(&self, base: &str, all: &[Twins]) -> Vec<FindingId> {
        let is_same_base = self.ledger.merge_base == base || self.base == base;
        let may_be = |entry: &&Entry| !is_same_base || entry.stale || entry.is_gone();
        let mut taken = Vec::new();
        for twins in all {
            let own = self.ledger.entries.iter().filter(may_be).filter(|entry| twins.has(entry));
            let mut own: Vec<_> = own.map(|entry| (entry.id, twins.fit(entry))).collect();
            own.sort_by_key(|(_, (unreported, reported))| 2 + reported - unreported);
            // One entry can have gone for each twin that the base has gained since the entry was seen.
            let mut gone: HashMap<usize, usize> = HashMap::new();
            for (id, fit) in own {
                let known = self.twins_in_base.get(&id).copied().unwrap_or(0);
                let gone = gone.entry(known).or_default();
                let is_taken = match fit {
                    (..2, 2) => false,
                    (2, ..2) => true,
                    _ => known + *gone < twins.unreported,
                };
                *gone += usize::from(is_taken);
                taken.extend(is_taken.then_some(id));
            }
        }
        taken
    }

    /// `ids` are those of the review's findings.
    pub fn note_twins(&mut self, all: &[Twins], ids: &[FindingId]) {
        ids.iter().for_each(|id| _ = self.twins_in_base.remove(id));
        for twins in all {
            self.twins_in_base.extend(twins.findings.iter().map(|&index| (ids[index], twins.unreported)));
        }
    }
}

fn lines_by_text(text: &Lines) -> HashMap<&str, Vec<u32>> {
    let mut by_text: HashMap<_, Vec<_>> = HashMap::new();
    (1..=text.count()).for_each(|line| by_text.entry(text.line(line).trim()).or_default().push(line));
    by_text
}
