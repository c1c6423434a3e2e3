//! Follows findings through renames. The same text in any other file is another finding.
//!
//! A change's own renames are measured from its base. Those between two of its heads are not in it, so the ledger
//! keeps enough of each file to know it again.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use serde::{Deserialize, Serialize};

use super::{Absence, Entry, Ledger, Occasion};
use crate::domain::{Evaluation, FileChange, FileStatus, Sketch, short_hash};

/// In percent, as for git.
const LEAST_LIKENESS: usize = 50;

/// The files of the latest review.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct KnownFiles {
    /// A short hash of each changed file's path.
    changed: BTreeSet<u32>,
    /// Those that have, or have had, a finding.
    with_findings: BTreeMap<String, KnownFile>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct KnownFile {
    /// None for a file that the change adds.
    in_base: Option<String>,
    sketch: Option<Sketch>,
}

impl KnownFiles {
    pub(super) fn is_empty(&self) -> bool {
        self.with_findings.is_empty()
    }
}

impl Ledger {
    /// Gives the entries of each renamed file its new name.
    pub(super) fn follow_renames(&mut self, evaluation: &Evaluation, occasion: &Occasion<'_>) {
        let search = Search {
            known: &self.known_files,
            entries: &self.entries,
            evaluation,
            occasion,
            by_path: evaluation.files.iter().map(|file| (file.path.as_str(), file)).collect(),
            by_old_path: evaluation.files.iter().filter_map(|file| Some((file.old_path.as_deref()?, file))).collect(),
        };
        let paths: BTreeSet<_> = self.entries.iter().filter_map(|entry| entry.path()).collect();
        let (mut renamed, mut taken) = (HashMap::new(), HashSet::new());
        for path in paths {
            if let Some(file) = search.successor_of(path).filter(|file| taken.insert(&file.path)) {
                renamed.insert(path.to_owned(), &file.path);
            }
        }
        for path in self.entries.iter_mut().filter_map(|entry| entry.finding.location.path_mut()) {
            renamed.get(path).into_iter().for_each(|new| path.clone_from(new));
        }
    }

    pub(super) fn note_files(&mut self, evaluation: &Evaluation) {
        let paths: HashSet<_> = self.entries.iter().filter_map(|entry| entry.path()).collect();
        let known = &mut self.known_files;
        known.with_findings.retain(|path, _| paths.contains(path.as_str()));
        for file in evaluation.files.iter().filter(|file| paths.contains(file.path.as_str())) {
            let earlier = known.with_findings.remove(&file.path).and_then(|earlier| earlier.sketch);
            let sketch = evaluation.sketches.get(&file.path).cloned().or(earlier);
            known.with_findings.insert(file.path.clone(), KnownFile { in_base: name_in_base(file).cloned(), sketch });
        }
        known.changed =
            evaluation.files.iter().filter(|_| !paths.is_empty()).map(|file| short_hash(&file.path)).collect();
    }
}

fn name_in_base(file: &FileChange) -> Option<&String> {
    (file.status != FileStatus::Added).then(|| file.old_path.as_ref().unwrap_or(&file.path))
}

struct Search<'a, 'e> {
    known: &'a KnownFiles,
    entries: &'a [Entry],
    evaluation: &'e Evaluation,
    occasion: &'a Occasion<'a>,
    by_path: HashMap<&'e str, &'e FileChange>,
    by_old_path: HashMap<&'e str, &'e FileChange>,
}

impl<'e> Search<'_, 'e> {
    fn successor_of(&self, path: &str) -> Option<&'e FileChange> {
        if self.by_path.get(path).is_some_and(|file| file.status != FileStatus::Deleted) {
            return None;
        }
        let in_base = self.known.with_findings.get(path).and_then(|known| known.in_base.as_deref()).unwrap_or(path);
        let same_in_base = self.by_old_path.get(in_base).or(self.by_path.get(in_base)).copied();
        same_in_base.filter(|file| file.status != FileStatus::Deleted).or_else(|| self.look_alike(path))
    }

    /// A file that came as this one went, with mostly the same lines.
    fn look_alike(&self, path: &str) -> Option<&'e FileChange> {
        let known = self.known.with_findings.get(path);
        let is_gone = match self.occasion.head_has {
            _ if self.by_path.contains_key(path) => true,
            Some(head_has) => !head_has(path),
            None => self.occasion.absence == Absence::Fixed && known.is_none_or(|known| known.in_base.is_none()),
        };
        // A file of the base is its successor only where the base itself has renamed it.
        let has_left_base = !self.by_path.contains_key(path) && known.is_some_and(|known| known.in_base.is_some());
        let is_new = |file: &&FileChange| {
            (file.status == FileStatus::Added || (has_left_base && file.status != FileStatus::Deleted))
                && !self.known.changed.contains(&short_hash(&file.path))
        };
        let likeness = |file: &FileChange| match (
            known.and_then(|known| known.sketch.as_ref()),
            self.evaluation.sketches.get(&file.path),
        ) {
            (Some(earlier), Some(now)) => earlier.likeness(now),
            _ => 0,
        };
        let newcomers = self.evaluation.files.iter().filter(|file| is_gone && is_new(file));
        if known.is_some_and(|known| known.sketch.is_some()) {
            return newcomers.filter(|file| likeness(file) >= LEAST_LIKENESS).max_by_key(|file| likeness(file));
        }
        // With no sketch to go by, a finding has to stand between the same two lines as before.
        let own: Vec<_> = self.entries.iter().filter(|entry| entry.path() == Some(path)).collect();
        let in_same_place = self.evaluation.findings.iter().filter(|finding| {
            is_gone && finding.line().is_some() && own.iter().any(|entry| entry.anchor == finding.anchor)
        });
        in_same_place.filter_map(|finding| self.by_path.get(finding.path()?).copied()).find(is_new)
    }
}
