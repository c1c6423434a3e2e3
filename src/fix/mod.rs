//! Works out and applies the edits that mend findings.

mod commit;
mod encoding;
mod passes;
mod patch;
mod snapshot;

use std::collections::{BTreeMap, BTreeSet};

pub use commit::{FixedFile, fixed_files};
use passes::{Rewritten, not_applied};
pub use patch::{Diff, Patch};
use patch::{Version, changed_meanwhile};
pub use snapshot::ContentSnapshot;

use crate::change::{Change, ChangedFile, Content, TextChange};
use crate::checks::{Catalog, Check};
use crate::domain::{CheckId, Finding, Kind, Report, Result, Scope};
use crate::evaluate::{FileMatcher, hits};
use crate::syntax::{self, Edit, FixRefusal, edit};

/// Turns the open findings of a report into patches.
pub struct Fixer<'a> {
    pub catalog: &'a Catalog,
    pub change: &'a Change<'a>,
    pub report: &'a Report,
    /// Whether a model's suggestions are taken too.
    pub with_suggestions: bool,
}

impl Fixer<'_> {
    /// A patch for each file that has something to fix, but those in `left_alone`. Why a file is left as it is goes
    /// into `warnings`.
    pub fn patches(&self, left_alone: &BTreeSet<String>, warnings: &mut Vec<String>) -> Result<Vec<Patch>> {
        let mut by_path: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for open in self.report.open_findings() {
            by_path.entry(open.path()).or_default().push(&open.finding);
        }
        let mut patches = Vec::new();
        for (file, open) in by_path.iter().filter_map(|(path, open)| Some((self.change.file((*path)?)?, open))) {
            let Some(patch) = self.patch(file, open, warnings)? else { continue };
            if left_alone.contains(&file.path) {
                warnings.push(changed_meanwhile(&file.path));
            } else {
                patches.push(patch);
            }
        }
        Ok(patches)
    }

    /// The patch for one file. `None` where nothing changes, or the result would not parse or cannot be encoded.
    fn patch(&self, file: &ChangedFile, open: &[&Finding], warnings: &mut Vec<String>) -> Result<Option<Patch>> {
        let on_disk = self.change.on_disk(file);
        let Content::Text(text) = self.change.content_on_disk(file, self.catalog.policy.limits.source_file)? else {
            return Ok(None);
        };
        let before = text.new.as_str().to_owned();
        let Rewritten { text: after, edits } = self.rewrite(file, &text, open, warnings)?;
        if after == before {
            return Ok(None);
        }
        let Ok(old_bytes) = std::fs::read(&on_disk) else { return Ok(None) };
        if syntax::is_broken_by(&file.path, &before, &after) {
            warnings.push(format!(
                "{} is left alone, since it would not parse once fixed; mend the check's `### Fix`",
                file.path
            ));
            return Ok(None);
        }
        let Some(new_bytes) = encoding::encode_like(&old_bytes, &before, &after) else {
            warnings.push(format!("{} is left alone, since its fix cannot be written in its encoding", file.path));
            return Ok(None);
        };
        let old = Version { bytes: old_bytes, text: before };
        let new = Version { bytes: new_bytes, text: after };
        Ok(Some(Patch { path: file.path.clone(), on_disk, old, new, edits }))
    }

    /// Makes all the fixes of one file in memory.
    fn rewrite(
        &self,
        file: &ChangedFile,
        text: &TextChange,
        open: &[&Finding],
        warnings: &mut Vec<String>,
    ) -> Result<Rewritten> {
        let has_run = |id: &CheckId| self.report.check(id).is_some_and(|result| result.outcome.reason().is_none());
        let checks = self.catalog.checks.iter().filter(|check| has_run(&check.id));
        let matchers: Vec<_> =
            checks.filter_map(|check| FileMatcher::of(check, file, self.catalog.policy.scope)).collect();
        let suggestions = self.suggested_edits(file, text, open, warnings);
        passes::run_all(matchers, text, open, &suggestions, warnings)
    }

    /// The edits that a model has suggested for the `open` findings of one file, where those are asked for.
    fn suggested_edits(
        &self,
        file: &ChangedFile,
        text: &TextChange,
        open: &[&Finding],
        warnings: &mut Vec<String>,
    ) -> Vec<Edit> {
        if !self.with_suggestions {
            return Vec::new();
        }
        let is_judgment = |id| self.report.check(id).is_some_and(|check| check.kind == Kind::Judgment);
        let source = text.new.as_str();
        let mut edits = Vec::new();
        for finding in open.iter().filter(|finding| is_judgment(&finding.check)) {
            let Some((lines, code)) = finding.lines().zip(finding.replacement()) else { continue };
            let edit = Edit::written(source, text.new.span_of(lines), code);
            if edit::is_in_legacy_encoding(source) && !edit.keeps_legacy_characters(source) {
                warnings.push(not_applied(&file.path, lines.start, &finding.check, &FixRefusal::Encoding));
            } else {
                edits.push(edit);
            }
        }
        edits
    }
}

/// The first replacement by the check's fix that would leave a file of the change unable to parse.
pub fn breaking_replacement(check: &Check, change: &Change<'_>) -> Result<Option<String>> {
    for file in &change.files {
        let Some(matcher) = FileMatcher::of(check, file, Scope::Added) else { continue };
        let Content::Text(text) = change.content(file, usize::MAX)? else { continue };
        for hit in hits(&[matcher], &text).into_iter().flatten().flatten() {
            if let Some(Err(FixRefusal::BreaksSyntax(replacement))) = hit.edit {
                return Ok(Some(replacement));
            }
        }
    }
    Ok(None)
}
