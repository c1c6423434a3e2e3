//! Works out and applies the edits that mend findings.

mod encoding;
mod rewrite;

use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;

use crate::change::{self, Change, ChangedFile, Content, Oid};
use crate::checks::{Catalog, Check};
use crate::domain::{Report, Result, Scope};
use crate::evaluate::{Reader, hits};
use crate::syntax::Harm;
use crate::{files, process};

/// One file as it is, and as it would be.
pub struct Patch {
    pub path: String,
    file: PathBuf,
    bytes: [Vec<u8>; 2],
    texts: [String; 2],
    pub edits: usize,
}

#[derive(Default)]
pub struct Diff {
    /// In the files' own bytes, as `git apply` wants it.
    pub exact: Vec<u8>,
    /// For a terminal.
    pub readable: String,
}

/// What each changed file held when a review began.
pub struct Before(HashMap<String, Oid>);

impl Before {
    pub fn of(change: &Change<'_>) -> Result<Self> {
        change
            .files
            .iter()
            .filter_map(|file| Some(change.content_id(file).transpose()?.map(|id| (file.path.clone(), id))))
            .collect::<Result<_>>()
            .map(Self)
    }

    pub fn changed_since(&self, change: &Change<'_>) -> Result<BTreeSet<String>> {
        let now = Self::of(change)?.0;
        // A file that is put back as it was in the base leaves the change.
        Ok(now.keys().chain(self.0.keys()).filter(|path| self.0.get(*path) != now.get(*path)).cloned().collect())
    }
}

pub struct Mender<'a> {
    pub catalog: &'a Catalog,
    pub change: &'a Change<'a>,
    pub report: &'a Report,
    /// Whether a model's suggestions are taken too.
    pub with_suggestions: bool,
}

impl Mender<'_> {
    /// Why a file is left as it is goes into `warnings`.
    pub fn patches(&self, left_alone: &BTreeSet<String>, warnings: &mut Vec<String>) -> Result<Vec<Patch>> {
        let paths: BTreeSet<_> = self.report.open_findings().filter_map(|finding| finding.path()).collect();
        let mut patches = Vec::new();
        for file in paths.into_iter().filter_map(|path| self.change.file(path)) {
            let patch = self.patch(file, warnings)?;
            if patch.is_some() && left_alone.contains(&file.path) {
                warnings.push(changed_meanwhile(&file.path));
            } else {
                patches.extend(patch);
            }
        }
        Ok(patches)
    }

    fn patch(&self, file: &ChangedFile, warnings: &mut Vec<String>) -> Result<Option<Patch>> {
        let on_disk = self.change.on_disk(file);
        let Content::Text(text) = self.change.content_on_disk(file, self.catalog.policy.limits.source_file)? else {
            return Ok(None);
        };
        let before = text.new.as_str().to_owned();
        let (after, edits) = rewrite::to_a_standstill(self, file, text, warnings)?;
        let Some(old) = std::fs::read(&on_disk).ok().filter(|_| after != before) else { return Ok(None) };
        if crate::syntax::is_broken_by(&file.path, &before, &after) {
            warnings.push(format!(
                "{} is left alone, since it would not parse once fixed; mend the check's `### Fix`",
                file.path
            ));
            return Ok(None);
        }
        let Some(new) = encoding::like(&old, &before, &after) else {
            warnings.push(format!("{} is left alone, since its fix cannot be written in its encoding", file.path));
            return Ok(None);
        };
        Ok(Some(Patch { path: file.path.clone(), file: on_disk, bytes: [old, new], texts: [before, after], edits }))
    }
}

impl Patch {
    pub fn add_to(&self, diff: &mut Diff) -> Result<()> {
        let ([old, new], [before, after]) = (&self.bytes, &self.texts);
        diff.exact.extend(change::unified_diff(&self.path, old, new)?);
        diff.readable +=
            &String::from_utf8_lossy(&change::unified_diff(&self.path, before.as_bytes(), after.as_bytes())?);
        Ok(())
    }

    /// An error says why the file was left alone.
    pub fn apply(&self) -> Result<(), String> {
        if std::fs::read(&self.file).ok().as_ref() != Some(&self.bytes[0]) {
            return Err(changed_meanwhile(&self.path));
        }
        process::uninterrupted(|| files::rewrite(&self.file, &self.bytes[1]))
            .map_err(|error| format!("{} could not be written: {error}", self.path))
    }
}

/// The first replacement by the check's fix that would leave a file of the change unable to parse.
pub fn breaking_replacement(check: &Check, change: &Change<'_>) -> Result<Option<String>> {
    for file in &change.files {
        let Some(reader) = Reader::of(check, file, Scope::Added) else { continue };
        let Content::Text(text) = change.content(file, usize::MAX)? else { continue };
        for hit in hits(&[reader], &text).into_iter().flatten().flatten() {
            if let Some(Err(Harm::BreaksSyntax(replacement))) = hit.edit {
                return Ok(Some(replacement));
            }
        }
    }
    Ok(None)
}

fn changed_meanwhile(path: &str) -> String {
    format!("{path} is left alone, since it changed during the review")
}
