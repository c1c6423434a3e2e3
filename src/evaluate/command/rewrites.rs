//! Finds the reviewed files that a command has rewritten. What it then says of them is not about the change.

use std::path::PathBuf;

use super::checkout::Checkout;
use super::failure::{Failure, Resolved};
use crate::change::{Change, Content, GeneratedFiles, Hunk, TextChange, Workspace};
use crate::checks::Check;
use crate::domain::{Extent, LineRange, Result, Scope};
use crate::evaluate::{CheckOutput, Place, RawFinding, Task};
use crate::text;

/// What to do about a file that a command has rewritten.
const REMEDY: &str = "keep that edit and review again, or have the command only report, as `ruff check --no-fix` does";

/// The changed text files in a check's paths, as they were on disk before its commands ran.
pub(super) struct WatchedFiles(Vec<WatchedFile>);

/// One of those files.
struct WatchedFile {
    reviewed: TextChange,
    /// From the root. A checked-out merge may have it under another name than the head does.
    name_on_disk: String,
    hash: Option<blake3::Hash>,
}

impl WatchedFiles {
    /// Hashes the files. Lock files and generated ones are left out, since builds and installers renew them.
    pub fn before_the_run(
        task: &Task<'_>,
        change: &Change<'_>,
        workspace: &Workspace<'_>,
        limit: usize,
    ) -> Result<Self> {
        let mut generated = GeneratedFiles::at_base_of(change);
        let mut watched = Vec::new();
        for file in &task.files {
            if let Some(name) = workspace.name_on_disk(file)
                && !generated.covers(file)?
                && let Content::Text(reviewed) = change.content(file, limit)?
            {
                let hash = hash_of(workspace.root().join(&name));
                watched.push(WatchedFile { reviewed, name_on_disk: name.to_string_lossy().into(), hash });
            }
        }
        Ok(Self(watched))
    }

    /// Adds a finding for each file that differs now. One that is rewritten outside the check's scope gets a warning.
    pub fn report(
        &self,
        check: &Check,
        checkout: &Checkout<'_>,
        failures: &[Failure],
        result: &mut CheckOutput,
    ) -> Result<()> {
        let mut out_of_scope = Vec::new();
        for file in &self.0 {
            if hash_of(checkout.root.join(&file.name_on_disk)) == file.hash || file.is_reported_by(failures) {
                continue;
            }
            let on_disk = checkout.read(&file.name_on_disk).unwrap_or_default();
            let rewrite = file.reviewed.reversed().with_new(on_disk)?;
            let is_in_added_lines = |hunk: &&Hunk| file.reviewed.adds_any_of(lines_touched_by(hunk));
            let mut hunks: Vec<_> = rewrite.hunks.iter().collect();
            if matches!(check.settings.scope, Some(Scope::Added | Scope::New)) {
                hunks.retain(is_in_added_lines);
                if hunks.is_empty() {
                    out_of_scope.push(&file.reviewed.path);
                    continue;
                }
            }
            result.raw_findings.push(finding(&file.reviewed.path, &rewrite, &hunks));
        }
        if !out_of_scope.is_empty() {
            let files = text::list_some(&out_of_scope);
            result.warnings.push(format!("{}: it rewrote old lines of {files}; {REMEDY}", check.id));
        }
        Ok(())
    }
}

impl WatchedFile {
    /// Whether a command has listed the rewrite itself, as `git diff --exit-code` does after a formatter.
    fn is_reported_by(&self, failures: &[Failure]) -> bool {
        failures.iter().flat_map(|failure| &failure.diagnostics).any(|placed| match &placed.place {
            Resolved::File { path, location, .. } if *path == self.name_on_disk => {
                placed.diagnostic.is_diff || (location.line.is_none() && !placed.is_test())
            }
            _ => false,
        })
    }
}

/// The hash of a file's bytes. `None` where it cannot be read.
fn hash_of(file: PathBuf) -> Option<blake3::Hash> {
    std::fs::read(file).ok().map(|bytes| blake3::hash(&bytes))
}

/// The reviewed lines that a hunk of a rewrite replaces, or the two that it is put between.
fn lines_touched_by(hunk: &Hunk) -> LineRange {
    match hunk.removed {
        0 => LineRange { start: hunk.old_start - 1, end: hunk.old_start },
        removed => LineRange { start: hunk.old_start, end: hunk.old_start + removed - 1 },
    }
}

/// The finding for a rewritten file. Its extent is the rewritten lines, so a justification covers only those.
fn finding(path: &str, rewrite: &TextChange, hunks: &[&Hunk]) -> RawFinding {
    let lines = hunks.iter().map(|hunk| lines_touched_by(hunk)).flat_map(|lines| lines.start.max(1)..=lines.end);
    RawFinding {
        place: Place::File(path.into()),
        message: Some(format!("the file was rewritten while the command ran; {REMEDY}")),
        identity: "rewritten".into(),
        extent: Some(Extent::of_members(lines.map(|line| rewrite.old.line(line)))),
        ..RawFinding::default()
    }
}
