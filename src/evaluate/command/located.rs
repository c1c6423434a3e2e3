//! Finds a command's diagnostics in the reviewed head, and says whether their places are in scope.

use std::collections::HashMap;
use std::sync::Arc;

use super::failure::{Failure, PlacedDiagnostic, Resolved};
use super::identity::SeenDiagnostics;
use crate::change::{Change, CommandFile, TextChange, Workspace};
use crate::domain::{FileStatus, LineRange, Result, Scope};
use crate::evaluate::Task;
use crate::repo_path::RepoPath;
use crate::text::static_regex;
use crate::tool_output::{Location, wording};

/// A diagnostic, with its failure and with what the change has done to its file.
pub(super) struct LocatedDiagnostic<'a> {
    pub failure: &'a Failure,
    pub placed: &'a PlacedDiagnostic,
    /// `None` where it names no file of the repository.
    pub file: Option<Arc<CommandFile>>,
    /// The base has the ignore comment that it stands under, but not this diagnostic.
    pub is_new_under_old_ignore: bool,
}

/// What a diagnostic's place says of whether it counts.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Relevance {
    Counts,
    OutOfScope,
    /// It counts unless the command said it of the base too.
    CountsIfNew,
}

/// Locates the diagnostics of all `failures`, in order and without repeats. `limit` is the largest file that is read.
pub(super) fn locate<'a>(
    failures: &'a [Failure],
    workspace: &Workspace<'_>,
    limit: usize,
) -> Result<Vec<LocatedDiagnostic<'a>>> {
    let mut files = HashMap::new();
    let mut seen = SeenDiagnostics::default();
    let mut located = Vec::new();
    for failure in failures {
        for placed in failure.diagnostics.iter().filter(|placed| seen.insert(failure, placed)) {
            let mut file = None;
            if let Resolved::File { path, .. } = &placed.place {
                if !files.contains_key(path) {
                    files.insert(path, workspace.find(path, limit)?.map(Arc::new));
                }
                file.clone_from(&files[path]);
            }
            located.push(LocatedDiagnostic { failure, placed, file, is_new_under_old_ignore: false });
        }
    }
    Ok(located)
}

impl LocatedDiagnostic<'_> {
    /// Whether it is a failed test.
    pub fn is_test(&self) -> bool {
        self.placed.is_test()
    }

    /// The location that named its file, or else its first.
    pub fn location(&self) -> Option<&Location> {
        match &self.placed.place {
            Resolved::File { location, .. } => Some(location),
            _ => self.placed.diagnostic.locations.first(),
        }
    }

    /// Its line, as the tool printed it.
    pub fn line(&self) -> Option<u32> {
        self.location()?.line.filter(|&line| line > 0)
    }

    /// Its file's name in the reviewed head.
    pub fn path(&self) -> Option<&String> {
        self.file.as_ref().map(|file| file.in_head.as_ref().map_or(&file.path, |text| &text.path))
    }

    /// Its file and lines in the reviewed head, if it has them there.
    pub fn in_head(&self) -> Option<(&Arc<TextChange>, LineRange)> {
        let file = self.file.as_ref()?;
        let in_head = |line: Option<u32>| file.line_in_head(line.filter(|&line| line > 0)?.min(file.lines_on_disk));
        let start = in_head(self.line()).filter(|&start| start > 0)?;
        let end = in_head(self.location()?.end_line).unwrap_or(start).max(start);
        Some((file.in_head.as_ref()?, LineRange { start, end }))
    }

    /// Judges its place by the check's `scope:`. Where the place may mislead, the base decides.
    pub fn relevance(&self, task: &Task<'_>, change: &Change<'_>) -> Relevance {
        static_regex!(
            SETTINGS,
            r"(?:\.(?:toml|ini|cfg|json|jsonc|ya?ml|xml|gradle|kts|mod)|rc|[.]config[.][a-z]+|Makefile)$"
        );
        let diagnostic = &self.placed.diagnostic;
        let Some(scope) = task.check.settings.scope else { return Relevance::Counts };
        // Where a test fails says nothing of what broke it.
        if self.is_test() {
            return Relevance::CountsIfNew;
        }
        let Some(path) = self.path() else { return Relevance::CountsIfNew };
        let changed = task.files.binary_search_by(|file| file.path.cmp(path)).ok().map(|index| &task.files[index]);
        // What could not be parsed was not checked, the change's lines included.
        if changed.is_some_and(|file| !file.is_pure_rename) && wording::is_unparsed(&diagnostic.message) {
            return Relevance::Counts;
        }
        if scope == Scope::New {
            return Relevance::CountsIfNew;
        }
        let is_in_scope = changed.is_some_and(|file| {
            let whole_file = scope == Scope::File || file.status() == FileStatus::Added || self.line().is_none();
            whole_file || self.in_head().is_some_and(|(text, lines)| text.adds_any_of(lines))
        });
        let is_inferred = matches!(self.placed.place, Resolved::File { is_inferred: true, .. });
        let is_changed_setting = changed.is_none() && change.file(path).is_some() && SETTINGS.is_match(path);
        if is_in_scope {
            Relevance::Counts
        } else if is_inferred || diagnostic.is_diff || is_changed_setting || self.may_name_a_changed_file(task) {
            Relevance::CountsIfNew
        } else {
            Relevance::OutOfScope
        }
    }

    /// Whether the printed path would name a changed file, had the tool gone to another folder unseen.
    fn may_name_a_changed_file(&self, task: &Task<'_>) -> bool {
        let tail = self
            .location()
            .map(|location| format!("/{}", RepoPath::normalize(&location.path).as_str()))
            .unwrap_or_default();
        task.files.iter().any(|file| file.path.ends_with(&tail) && Some(&file.path) != self.path())
    }
}
