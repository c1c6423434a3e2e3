//! Finds the repository's files and lines in a command's output.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use super::output::{self, Diagnostic};
use crate::change::{Checked, TextChange, Workspace};
use crate::domain::{FileStatus, LineRange, Result, Scope};
use crate::evaluate::{Place, Sighting, Task};
use crate::files;

/// The files that one check's output has named so far.
pub(super) struct Places<'a> {
    workspace: &'a Workspace<'a>,
    /// The folder that the command ran in.
    root: &'a str,
    limit: usize,
    files: HashMap<String, Option<Arc<Checked>>>,
}

pub(super) struct Located {
    pub file: Arc<Checked>,
    pub diagnostic: Diagnostic,
}

/// The ways to read a printed path. A tool in a subfolder, as cargo is in a workspace, may still print them from the top.
pub(super) fn readings<'a>(diagnostic: &'a Diagnostic, root: &'a str) -> impl Iterator<Item = String> {
    let paths = diagnostic.paths.iter().map(|path| files::slashed(path));
    let (absolute, relative): (Vec<_>, Vec<_>) = paths.partition(|path| Path::new(path).has_root());
    let from_root: Vec<_> = relative.iter().map(|path| format!("{root}{path}")).collect();
    let from_top = relative.into_iter().filter(move |path| !root.is_empty() && path.starts_with(root));
    absolute.into_iter().chain(from_root).chain(from_top)
}

impl<'a> Places<'a> {
    pub fn new(workspace: &'a Workspace<'a>, root: &'a str, limit: usize) -> Self {
        Self { workspace, root, limit, files: HashMap::new() }
    }

    pub fn locate(&mut self, streams: &[String]) -> Result<Vec<Located>> {
        let diagnostics = streams.iter().flat_map(|stream| output::diagnostics(stream));
        diagnostics
            .filter_map(|diagnostic| Some(self.find(&diagnostic).transpose()?.map(|file| Located { file, diagnostic })))
            .collect()
    }

    fn find(&mut self, diagnostic: &Diagnostic) -> Result<Option<Arc<Checked>>> {
        for path in readings(diagnostic, self.root) {
            if !self.files.contains_key(&path) {
                self.files.insert(path.clone(), self.workspace.find(&path, self.limit)?.map(Arc::new));
            }
            // One past the end is where tools put "unexpected end of file".
            if let Some(file) =
                self.files[&path].clone().filter(|file| diagnostic.line.unwrap_or(0) <= file.lines_on_disk + 1)
            {
                return Ok(Some(file));
            }
        }
        Ok(None)
    }
}

pub(super) fn drop_repeats(located: &mut Vec<Located>) {
    let mut seen = HashSet::new();
    located.retain(|Located { file, diagnostic }| {
        seen.insert((file.path.clone(), diagnostic.line, diagnostic.column, diagnostic.message.clone()))
    });
}

/// Numbers in a message are often line numbers, which shift.
pub(super) fn without_numbers(message: &str) -> String {
    message.replace(|character: char| character.is_ascii_digit(), "")
}

impl Located {
    /// Its file and lines in the reviewed head, if it has them there.
    pub fn in_head(&self) -> Option<(&Arc<TextChange>, LineRange)> {
        let Self { file, diagnostic } = self;
        let in_head = |line: Option<u32>| file.line_in_head(line.filter(|&line| line > 0)?.min(file.lines_on_disk));
        let start = in_head(diagnostic.line).filter(|&start| start > 0)?;
        Some((
            file.in_head.as_ref()?,
            LineRange { start, end: in_head(diagnostic.end_line).unwrap_or(start).max(start) },
        ))
    }

    /// `None` for what lies outside the check's scope.
    pub fn sighting(self, task: &Task<'_>) -> Option<Sighting> {
        let (path, in_head) = (self.file.in_head.as_ref().map_or(&self.file.path, |text| &text.path), self.in_head());
        if let Some(scope @ (Scope::Added | Scope::File)) = task.check.settings.scope {
            let changed = &task.files[task.files.binary_search_by(|file| file.path.cmp(path)).ok()?];
            let whole_file =
                scope == Scope::File || changed.status() == FileStatus::Added || self.diagnostic.line.unwrap_or(0) == 0;
            if !whole_file && !in_head.is_some_and(|(text, lines)| text.adds_any_of(lines)) {
                return None;
            }
        }
        let place = match in_head {
            Some((text, lines)) => Place::Span(Arc::clone(text), marked_span(text, lines, self.diagnostic.column)),
            None => Place::File(path.clone()),
        };
        let identity = without_numbers(&self.diagnostic.message);
        let message = Some(self.diagnostic.message)
            .filter(|message| !message.is_empty())
            .or(Some("the command reports this line".into()));
        Some(Sighting { place, message, identity, ..Sighting::default() })
    }
}

/// From the column, or else the first word, to the end of the lines.
fn marked_span(text: &TextChange, lines: LineRange, column: Option<u32>) -> Range<usize> {
    let (span, first) = (text.new.span_of(lines), text.new.line(lines.start));
    let at_column =
        column.and_then(|column| first.char_indices().nth(column.checked_sub(1)? as usize)).map(|(offset, _)| offset);
    span.start + at_column.unwrap_or(first.len() - first.trim_start().len())..span.end
}
