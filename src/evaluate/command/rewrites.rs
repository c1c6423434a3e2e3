//! Reports the tracked files that a command has rewritten. What it, or a later check, says of them is then not about
//! the change.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::checkout::Checkout;
use super::execution::Execution;
use super::failure::Resolved;
use crate::change::{
    Change, ChangedFile, Content, DiskState, GeneratedFiles, Hunk, Target, TextChange, Workspace, is_lock_file,
};
use crate::checks::Check;
use crate::domain::{CheckId, Extent, LineRange, Result, Scope};
use crate::evaluate::{CheckOutput, Place, RawFinding};
use crate::text;

/// How to keep a command from rewriting files.
const REMEDY: &str = "have the tool only report, with a flag such as `--check` or `--no-fix`";

/// Judges the rewrites of one check's run.
pub(super) struct Rewrites<'a> {
    pub check: &'a Check,
    pub change: &'a Change<'a>,
    pub workspace: &'a Workspace<'a>,
    pub checkout: &'a Checkout<'a>,
    pub execution: &'a Execution,
    /// The checks whose commands ran at the same time.
    pub beside: Vec<CheckId>,
    pub max_file_size: usize,
}

impl Rewrites<'_> {
    /// Adds a finding for each rewrite of text under review, and one warning for all other rewrites.
    pub fn report(&self, rewritten: BTreeSet<String>, before: &DiskState, result: &mut CheckOutput) -> Result<()> {
        let mut generated = GeneratedFiles::at_base_of(self.change);
        // A repository's own attributes and exclusions cannot weaken an organisation's check.
        let mut is_renewed_by_builds = |file: &ChangedFile| {
            if self.check.is_organisation_rule() {
                return Ok(is_lock_file(&file.path));
            }
            let is_excluded = self.change.excluded.iter().any(|excluded| excluded.path == file.path);
            generated.covers(file).map(|is_generated| is_generated || is_excluded)
        };
        let mut others = Vec::new();
        for path in rewritten {
            if self.is_report(&path) || self.is_listed_by_a_command(&path, &result.raw_findings) {
                continue;
            }
            // An uncommitted edit is simply replaced, so the text that passed is the one that will be committed.
            let outlives_the_rewrite = !matches!(self.change.target, Target::WorkingTree) || before.is_committed(&path);
            if outlives_the_rewrite
                && let Some(file) = self.change.file(self.workspace.path_in_head(&path))
                && !is_renewed_by_builds(file)?
                && let Content::Text(reviewed) = self.change.content(file, self.max_file_size)?
                && let Some(finding) = self.finding(reviewed, &path)?
            {
                result.raw_findings.push(finding);
            } else {
                others.push(path);
            }
        }
        if !others.is_empty() {
            result.warnings.push(format!(
                "{}: it{} rewrote {}, so what ran afterwards read other text; {REMEDY}, or end the script with \
                 `git diff --exit-code` to fail on that",
                self.check.id,
                self.or_a_neighbour(),
                text::list_some(&others.iter().collect::<Vec<_>>())
            ));
        }
        Ok(())
    }

    /// The words that name who else may have made a rewrite.
    fn or_a_neighbour(&self) -> String {
        let names: Vec<_> = self.beside.iter().map(CheckId::as_str).collect();
        if names.is_empty() { String::new() } else { format!(", or one beside it ({}),", text::list_some(&names)) }
    }

    /// Whether the check's `report:` names the file.
    fn is_report(&self, path: &str) -> bool {
        let in_folder = path.strip_prefix(self.checkout.folder_of(self.check).as_str());
        self.execution.reports.iter().any(|report| Some(report.as_str()) == in_folder)
    }

    /// Whether `git diff` has listed the rewrite itself, or another tool has failed the file and that is `reported`.
    /// What another tool says may be old or out of scope, and is then no account of the rewrite.
    fn is_listed_by_a_command(&self, path: &str, reported: &[RawFinding]) -> bool {
        let in_head = self.workspace.path_in_head(path);
        let is_reported = reported.iter().any(|finding| match &finding.place {
            Place::File(file) | Place::UnreadSpan(file, _) => file == in_head,
            Place::Span(text, _) => text.path == in_head,
            Place::Nowhere => false,
        });
        let failures = self.execution.failures.iter();
        let counting = failures.filter(|failure| is_reported || failure.command.text.contains("git diff"));
        counting.flat_map(|failure| &failure.diagnostics).any(|placed| match &placed.place {
            Resolved::File { path: named, location, .. } if named == path => {
                placed.diagnostic.is_diff || (location.line.is_none() && !placed.is_test())
            }
            _ => false,
        })
    }

    /// The finding for a reviewed file that is now at `path_on_disk`. `None` where `scope: added` leaves it out.
    fn finding(&self, reviewed: TextChange, path_on_disk: &str) -> Result<Option<RawFinding>> {
        let on_disk = self.checkout.read(path_on_disk).unwrap_or_default();
        let hunks = reviewed.reversed().with_new(on_disk)?.hunks;
        let mut lines: Vec<_> = hunks.iter().flat_map(lines_touched_by).collect();
        if lines.is_empty() {
            // Only the line endings or the encoding differ, which concerns every line.
            lines.extend(1..=reviewed.new.count());
        }
        let is_added = |line: &u32| reviewed.adds_any_of(LineRange::single(*line));
        let first_added = lines.iter().copied().find(is_added);
        if self.check.settings.scope == Some(Scope::Added) {
            lines.retain(is_added);
            if lines.is_empty() {
                return Ok(None);
            }
        }
        // A justification covers only these lines.
        let extent = Extent::of_members(lines.iter().map(|&line| reviewed.new.line(line)));
        let span = first_added.map(|line| reviewed.new.span_of(LineRange::single(line)));
        Ok(Some(RawFinding {
            place: match span {
                Some(span) => Place::Span(Arc::new(reviewed), span),
                None => Place::File(reviewed.path),
            },
            message: Some(format!(
                "the command{} rewrote this file; stage and commit its edit, or {REMEDY}; exclude a file that every run rewrites",
                self.or_a_neighbour()
            )),
            identity: "rewritten".into(),
            extent: Some(extent),
            // It is about the whole file, so an ignore comment on this line cannot mean it.
            shares_line: true,
            ..RawFinding::default()
        }))
    }
}

/// The reviewed lines that a hunk of a rewrite replaces, or the two that it is put between.
fn lines_touched_by(hunk: &Hunk) -> std::ops::Range<u32> {
    match hunk.removed {
        0 => (hunk.old_start - 1).max(1)..hunk.old_start + 1,
        removed => hunk.old_start..hunk.old_start + removed,
    }
}
