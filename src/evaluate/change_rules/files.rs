//! Rules about which files change, and by how much: `with`, and the limits on files, lines and commits.

use super::{ChangeRules, raw_finding};
use crate::change::{ChangedFile, Content};
use crate::domain::{Extent, FileStatus, Keyword, Result};
use crate::evaluate::{Place, RawFinding};
use crate::text::{self, code, count};

impl ChangeRules<'_> {
    /// Adds a finding if the check's files change while none of those under its `with` does.
    pub(super) fn check_companions(&mut self) -> Result<()> {
        let check = self.task.check;
        let Some(with) = &check.settings.with else { return Ok(()) };
        self.output.idle = None;
        let is_companion =
            |file: &ChangedFile| check.path_scope.relative(&file.path).is_some_and(|rest| with.contains(rest));
        let changed: Vec<_> = self.task.files.iter().filter(|file| !is_companion(file)).collect();
        let branch_files = self.change.files_of_branch()?;
        let has_companion = branch_files.iter().any(|file| is_companion(file) && file.status() != FileStatus::Deleted);
        if changed.is_empty() || has_companion {
            return Ok(());
        }
        let paths: Vec<_> = changed.iter().map(|file| &file.path).collect();
        let root = &check.path_scope.root;
        let wanted: Vec<_> = with.written().iter().map(|glob| code(&format!("{root}{glob}"))).collect();
        let message = format!("{} changed, but not {}", text::list_some(&paths), wanted.join(" or "));
        let extent =
            Extent::of_members(changed.iter().map(|file| file.old_path.as_ref().unwrap_or(&file.path).as_str()));
        self.report_with_extent(Place::Nowhere, message, &["with"], extent);
        Ok(())
    }

    /// Applies the limit on changed files. A limit of none makes a finding of each file.
    pub(super) fn check_file_count(&mut self) -> Result<()> {
        let Some(most) = self.task.check.settings.max_files else { return Ok(()) };
        self.output.idle = None;
        let files = &self.task.files;
        if most == 0 {
            for file in files {
                self.report_forbidden_file(file)?;
            }
        } else if files.len() > most {
            let message = format!("{} changed; the most is {most}", count(files.len(), "file"));
            self.report_with_extent(Place::Nowhere, message, &["files"], Extent::of_size(files.len()));
        }
        Ok(())
    }

    /// Applies the limit on added and deleted lines.
    pub(super) fn check_line_count(&mut self) -> Result<()> {
        let Some(most) = self.task.check.settings.max_lines else { return Ok(()) };
        self.output.idle = None;
        let mut lines = 0;
        for file in &self.task.files {
            if let Some(text) = self.read_both_sides(file)? {
                lines += text.changed_lines();
            }
        }
        if lines > most {
            let message = format!("{} added or deleted; the most is {most}", count(lines, "line"));
            self.report_with_extent(Place::Nowhere, message, &["lines"], Extent::of_size(lines));
        }
        Ok(())
    }

    /// Applies the limit on commits.
    pub(super) fn check_commit_count(&mut self) -> Result<()> {
        let Some(most) = self.task.check.settings.max_commits else { return Ok(()) };
        self.output.idle = None;
        let commits = self.change.commits()?.len();
        if commits > most {
            let message = format!("{}; the most is {most}", count(commits, "commit"));
            self.report_with_extent(Place::Nowhere, message, &["commits"], Extent::of_size(commits));
        }
        Ok(())
    }

    /// Adds the finding for a file that may not change. Where edits are what the rule forbids, the finding is about
    /// the very lines that change.
    fn report_forbidden_file(&mut self, file: &ChangedFile) -> Result<()> {
        let statuses = &self.task.check.settings.files;
        let is_deleted = file.status() == FileStatus::Deleted;
        let forbids_edits = statuses.is_empty() || statuses.contains(&FileStatus::Modified);
        let mut extent = None;
        if forbids_edits && !is_deleted {
            extent = Some(Extent::of_members([self.edits_as_text(file)?.as_str()]));
        }
        self.output.raw_findings.push(RawFinding {
            particulars: Some(is_deleted.to_string()),
            extent,
            ..raw_finding(Place::File(file.path.clone()), format!("this file is {}", file.status().word()), &["files"])
        });
        Ok(())
    }

    /// The lines that are removed and added, which a rebase leaves alone. For what is not text, its hash.
    fn edits_as_text(&self, file: &ChangedFile) -> Result<String> {
        let Content::Text(text) = self.change.content(file, self.limits.source_file)? else {
            return Ok(self.change.content_id(file)?.map(|id| id.to_string()).unwrap_or_default());
        };
        let removed_lines = text.hunks.iter().flat_map(|hunk| hunk.old_start..hunk.old_start + hunk.removed);
        let removed = removed_lines.map(|line| ["-", text.old.line(line), "\n"]);
        let added = text.added_lines().map(|line| ["+", text.new.line(line), "\n"]);
        Ok(removed.chain(added).flatten().collect())
    }
}
