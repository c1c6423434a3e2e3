//! Chooses the files that a later review may have to recognise under another name.

use std::collections::{BTreeMap, HashSet};

use rayon::prelude::*;

use crate::change::{Change, ChangedFile};
use crate::checks::Catalog;
use crate::domain::{FileStatus, Finding, Sketch};

/// The most files that are sketched. More would not fit into a ledger.
const MAX_FILES: usize = 100;

/// Sketches the files with a finding. On a pull request added files follow, since a fixed finding may come back in one.
pub(super) fn of(change: &Change<'_>, findings: &[Finding], catalog: &Catalog) -> BTreeMap<String, Sketch> {
    let with_findings = findings.iter().filter_map(|finding| change.file(finding.path()?));
    let added = change.files.iter().filter(|file| catalog.commit.is_some() && file.status() == FileStatus::Added);
    let mut seen = HashSet::new();
    let is_wanted = |file: &&ChangedFile| file.status() != FileStatus::Deleted && seen.insert(file.path.clone());
    let files: Vec<_> = with_findings.chain(added).filter(is_wanted).take(MAX_FILES).collect();
    let sketch = |file: &ChangedFile| match change.new_text(file, catalog.policy.limits.source_file) {
        Some(text) => Some(Sketch::of(&text)),
        // What is not text is recognised only byte for byte.
        None => Some(Sketch::of(&change.content_id(file).ok()??.to_string())),
    };
    files.into_par_iter().filter_map(|file| Some((file.path.clone(), sketch(file)?))).collect()
}
