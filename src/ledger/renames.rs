//! Follows findings through renames. The same text in any other file is another finding.
//!
//! A change's own renames are measured from its base. Those between two of its heads are not in it, so the ledger
//! keeps enough of each file to know it again.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use serde::{Deserialize, Serialize};

use super::{AbsenceMeaning, Entry, Ledger, RecordContext};
use crate::domain::{Evaluation, FileChange, FileStatus, Sketch, short_hash};

/// How similar two files have to be to count as a rename: in percent, as for git.
const MIN_SIMILARITY: usize = 50;

/// What is kept of the latest review's files, to detect their renames in the next.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct KnownFiles {
    /// A short hash of each changed file's path.
    changed: BTreeSet<u32>,
    /// The files that have, or have had, a finding.
    with_findings: BTreeMap<String, KnownFile>,
}

/// What is kept of a file with findings.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct KnownFile {
    /// Its path in the base. `None` for a file that the change adds.
    in_base: Option<String>,
    sketch: Option<Sketch>,
}

impl KnownFiles {
    /// Whether there is nothing worth storing.
    pub(super) fn is_empty(&self) -> bool {
        self.with_findings.is_empty()
    }
}

impl Ledger {
    /// Gives the entries of each renamed file its new name.
    pub(super) fn follow_renames(&mut self, evaluation: &Evaluation, context: &RecordContext<'_>) {
        let search = RenameSearch {
            known: &self.known_files,
            entries: &self.entries,
            evaluation,
            context,
            by_path: evaluation.files.iter().map(|file| (file.path.as_str(), file)).collect(),
            by_old_path: evaluation.files.iter().filter_map(|file| Some((file.old_path.as_deref()?, file))).collect(),
        };
        let paths: BTreeSet<_> = self.entries.iter().filter_map(|entry| entry.path()).collect();
        let mut renamed = HashMap::new();
        let mut taken = HashSet::new();
        for path in paths {
            if let Some(file) = search.successor_of(path)
                && taken.insert(&file.path)
            {
                renamed.insert(path.to_owned(), &file.path);
            }
        }
        for path in self.entries.iter_mut().filter_map(|entry| entry.finding.location.path_mut()) {
            if let Some(new) = renamed.get(path) {
                path.clone_from(new);
            }
        }
    }

    /// Stores what the next run needs to detect renames of this run's files.
    pub(super) fn record_files(&mut self, evaluation: &Evaluation) {
        let paths: HashSet<_> = self.entries.iter().filter_map(|entry| entry.path()).collect();
        let known = &mut self.known_files;
        known.with_findings.retain(|path, _| paths.contains(path.as_str()));
        for file in evaluation.files.iter().filter(|file| paths.contains(file.path.as_str())) {
            let earlier = known.with_findings.remove(&file.path).and_then(|earlier| earlier.sketch);
            let sketch = evaluation.sketches.get(&file.path).cloned().or(earlier);
            known.with_findings.insert(file.path.clone(), KnownFile { in_base: name_in_base(file).cloned(), sketch });
        }
        known.changed.clear();
        if !paths.is_empty() {
            known.changed.extend(evaluation.files.iter().map(|file| short_hash(&file.path)));
        }
    }
}

/// A changed file's path in the base, unless the change adds it.
fn name_in_base(file: &FileChange) -> Option<&String> {
    (file.status != FileStatus::Added).then(|| file.old_path.as_ref().unwrap_or(&file.path))
}

/// Looks among this run's files for the new names of the previous run's.
struct RenameSearch<'a, 'e> {
    known: &'a KnownFiles,
    entries: &'a [Entry],
    evaluation: &'e Evaluation,
    context: &'a RecordContext<'a>,
    by_path: HashMap<&'e str, &'e FileChange>,
    by_old_path: HashMap<&'e str, &'e FileChange>,
}

impl<'e> RenameSearch<'_, 'e> {
    /// The changed file that `path` has been renamed to, if any.
    fn successor_of(&self, path: &str) -> Option<&'e FileChange> {
        if self.by_path.get(path).is_some_and(|file| file.status != FileStatus::Deleted) {
            return None;
        }
        let in_base = self.known.with_findings.get(path).and_then(|known| known.in_base.as_deref()).unwrap_or(path);
        let same_in_base = self.by_old_path.get(in_base).or(self.by_path.get(in_base)).copied();
        same_in_base.filter(|file| file.status != FileStatus::Deleted).or_else(|| self.look_alike(path))
    }

    /// A file that came as the one at `path` went, with mostly the same lines.
    fn look_alike(&self, path: &str) -> Option<&'e FileChange> {
        let known = self.known.with_findings.get(path);
        let was_in_base = known.is_some_and(|known| known.in_base.is_some());
        // A file that is in the change at this point is one that the change deletes.
        let is_deleted = self.by_path.contains_key(path);
        let is_gone = is_deleted
            || match self.context.head_has {
                Some(head_has) => !head_has(path),
                None => self.context.absence == AbsenceMeaning::Fixed && !was_in_base,
            };
        if !is_gone {
            return None;
        }
        // A file of the base is its successor only where the base itself has renamed it.
        let has_left_base = !is_deleted && was_in_base;
        let is_new = |file: &&FileChange| {
            (file.status == FileStatus::Added || (has_left_base && file.status != FileStatus::Deleted))
                && !self.known.changed.contains(&short_hash(&file.path))
        };
        match known.and_then(|known| known.sketch.as_ref()) {
            Some(sketch) => self.most_similar(sketch, self.evaluation.files.iter().filter(is_new)),
            None => self.files_with_same_finding(path).into_iter().find(is_new),
        }
    }

    /// The candidate that is most like the file that `earlier` is a sketch of, if it is similar enough.
    fn most_similar(
        &self,
        earlier: &Sketch,
        candidates: impl Iterator<Item = &'e FileChange>,
    ) -> Option<&'e FileChange> {
        let similarity =
            |file: &FileChange| self.evaluation.sketches.get(&file.path).map_or(0, |now| earlier.similarity(now));
        candidates.filter(|file| similarity(file) >= MIN_SIMILARITY).max_by_key(|file| similarity(file))
    }

    /// The files in which a finding of `path` is between the same two lines as before. It serves where there is no
    /// sketch.
    fn files_with_same_finding(&self, path: &str) -> Vec<&'e FileChange> {
        let own: Vec<_> = self.entries.iter().filter(|entry| entry.path() == Some(path)).collect();
        let findings = self.evaluation.findings.iter().filter(|finding| finding.line().is_some());
        let in_same_place = findings.filter(|finding| own.iter().any(|entry| entry.anchor == finding.anchor));
        in_same_place.filter_map(|finding| self.by_path.get(finding.path()?).copied()).collect()
    }
}
