//! Runs command checks and turns their output into findings.

mod environment;
mod output;
mod rdjson;
mod sarif;

use std::collections::{HashMap, HashSet};
use std::ffi::OsString;
use std::ops::Range;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use environment::{Shell, is_the_runners};

use super::redact::Redactor;
use super::{Attempt, Place, Sighting, Task};
use crate::change::{Change, Checked, TextChange, Workspace};
use crate::domain::{Limits, LineRange, Result, Scope};
use crate::process::{Finished, Program};
use crate::text;
use output::Diagnostic;

/// Bytes of file names in one run: well under every system's limit.
const BATCH_SIZE: usize = 100_000;
const SHOWN_OUTPUT_LINES: usize = 40;

pub(super) struct Runner<'a> {
    shell: &'a Shell,
    change: &'a Change<'a>,
    limits: &'a Limits,
    redactor: &'a Redactor,
    /// Looked at before the first command, which may itself change files.
    workspace: Option<Option<Workspace<'a>>>,
}

impl<'a> Runner<'a> {
    pub fn new(shell: &'a Shell, change: &'a Change<'a>, limits: &'a Limits, redactor: &'a Redactor) -> Self {
        Self { shell, change, limits, redactor, workspace: None }
    }

    pub fn run(&mut self, task: &Task<'_>) -> Result<Attempt> {
        if let Some(reason) = &self.shell.forbidden {
            return Ok(Attempt::gap(reason));
        }
        if self.workspace.is_none() {
            self.workspace = Some(Workspace::of(self.change, self.shell.in_workflow)?);
        }
        let fault = |reason: String| Ok(Attempt { fault: Some(reason), ..Attempt::default() });
        let Some(Some(workspace)) = &self.workspace else {
            return fault(
                "The reviewed head is not checked out, and a command reads what is on disk; check it out first.".into(),
            );
        };
        if let Some(file) = task.files.iter().find(|file| workspace.differs_on_disk(file)) {
            return fault(format!(
                "`{}` has edits on disk that are not under review; set them aside with `git stash --keep-index`.",
                file.path
            ));
        }
        let script = task.check.script().unwrap_or_default();
        let names = task.files.iter().filter_map(|file| workspace.name_on_disk(file));
        let batches = if takes_files(script) { batches(names) } else { vec![Vec::new()] };
        if batches.is_empty() {
            return Ok(Attempt::idle("No changed file in its paths still exists."));
        }

        tracing::info!("running {}", task.check.id);
        let mut attempt = Attempt::default();
        let mut places =
            Places { workspace, limit: self.limits.source_file, files: HashMap::new(), reported: HashSet::new() };
        let variables = self.shell.variables_for(self.change);
        let mut time_left = task.check.settings.timeout;
        for files in batches {
            let started = std::time::Instant::now();
            let program = Program {
                name: "sh",
                arguments: ["-ec", script, "sh"].into_iter().map(OsString::from).chain(files).collect(),
                folder: workspace.root(),
                variables: &variables,
                input: None,
                timeout: time_left,
                output_limit: self.limits.command_output,
            };
            match program.run() {
                Ok(finished) => self.interpret(task, &finished, &mut places, &mut attempt)?,
                Err(error) => attempt.fault = Some(format!("`sh` could not be started: {error}.")),
            }
            if attempt.fault.is_some() {
                break;
            }
            time_left = time_left.saturating_sub(started.elapsed());
        }
        Ok(attempt)
    }

    fn interpret(
        &self,
        task: &Task<'_>,
        finished: &Finished,
        places: &mut Places<'_>,
        attempt: &mut Attempt,
    ) -> Result<()> {
        let plain = |bytes: &[u8]| anstream::adapter::strip_str(&String::from_utf8_lossy(bytes)).to_string();
        let streams = [plain(&finished.stdout), plain(&finished.stderr)];
        let last_words = || {
            let masked = self.redactor.mask(&streams[1]);
            let line = masked.lines().rfind(|line| !line.trim().is_empty()).filter(|_| !task.check.settings.redact);
            line.map(|line| format!(" ({})", text::clip(line.trim(), 200))).unwrap_or_default()
        };
        let code = match finished.status.map(|status| status.code().ok_or(status.signal())) {
            Some(Ok(0)) => return Ok(()),
            Some(Ok(127)) => Err(format!("A program is missing{}; {}.", last_words(), self.shell.install_hint)),
            Some(Ok(126)) => Err(format!("A program could not be run{}; make it executable.", last_words())),
            Some(Ok(code)) => Ok(code),
            Some(Err(signal)) => Err(format!("The command was ended by signal {}.", signal.unwrap_or(0))),
            None => {
                let limit = jiff::SignedDuration::try_from(task.check.settings.timeout).unwrap_or_default();
                Err(format!("The command timed out after {limit:#}; raise `timeout:` under its heading."))
            }
        };
        let code = match code {
            Ok(code) => code,
            Err(reason) => {
                attempt.fault = Some(reason);
                return Ok(());
            }
        };

        let mut located = false;
        for diagnostic in streams.iter().flat_map(|stream| output::diagnostics(stream)) {
            let Some(file) = places.find(&diagnostic)? else { continue };
            located = true;
            attempt.sightings.extend(places.sighting(task, &file, diagnostic));
        }
        if finished.truncated {
            let reason = format!(
                "The output is larger than {}; raise `tiercel.limits.command-output`.",
                text::size(self.limits.command_output)
            );
            // Under a scope, the lost output might have held the one line that counts.
            if task.check.settings.scope.is_some() {
                attempt.gaps.push(reason)
            } else {
                attempt.warnings.push(format!("{}: {reason}", task.check.id))
            }
        }
        if !located && !attempt.sightings.iter().any(|sighting| matches!(sighting.place, Place::Nowhere)) {
            attempt.sightings.push(self.unlocated(task, code, &streams));
        }
        Ok(())
    }

    fn unlocated(&self, task: &Task<'_>, code: i32, streams: &[String]) -> Sighting {
        let script = task.check.script().unwrap_or_default();
        let subject = if script.contains('\n') {
            "the command".into()
        } else {
            text::code(&text::clip(&self.redactor.mask(script), 100))
        };
        let output = self
            .redactor
            .mask(&streams.iter().map(|stream| stream.trim_end()).collect::<Vec<_>>().join("\n"))
            .into_owned();
        let tail = text::last_lines(&output, SHOWN_OUTPUT_LINES);
        Sighting {
            message: Some(format!("{subject} exited with status {code}")),
            detail: Some(tail).filter(|tail| !tail.is_empty()),
            // Nothing says that the next head fails for the same reason.
            identity: self
                .shell
                .stands_for
                .or_else(|| self.change.repo.commit_under(self.change.target))
                .map(|head| head.to_string())
                .unwrap_or_default(),
            ..Sighting::default()
        }
    }
}

fn takes_files(script: &str) -> bool {
    // `for name; do` loops over the arguments without naming them.
    let words: Vec<_> = script
        .split(|character: char| character.is_whitespace() || character == ';')
        .filter(|word| !word.is_empty())
        .collect();
    ["$@", "${@", "$*", "${*"].iter().any(|spelling| script.contains(spelling))
        || words.windows(3).any(|three| three[0] == "for" && three[2] == "do")
}

fn batches(names: impl Iterator<Item = PathBuf>) -> Vec<Vec<OsString>> {
    let mut batches: Vec<Vec<OsString>> = Vec::new();
    let mut room = 0;
    for name in names {
        // Tools read `-x` as an option and `@x` as a file of options.
        let is_risky = matches!(name.as_os_str().as_encoded_bytes().first(), Some(b'-' | b'@' | b'+'));
        let argument = if is_risky { Path::new(".").join(name) } else { name }.into_os_string();
        if argument.len() >= room {
            batches.push(Vec::new());
            room = BATCH_SIZE;
        }
        room = room.saturating_sub(argument.len() + 1);
        batches.last_mut().into_iter().for_each(|batch| batch.push(argument.clone()));
    }
    batches
}

/// The files that one check's output has named so far.
struct Places<'a> {
    workspace: &'a Workspace<'a>,
    limit: usize,
    files: HashMap<String, Option<Arc<Checked>>>,
    reported: HashSet<(String, Option<u32>, Option<u32>, String)>,
}

impl Places<'_> {
    fn find(&mut self, diagnostic: &Diagnostic) -> Result<Option<Arc<Checked>>> {
        for printed in &diagnostic.paths {
            if !self.files.contains_key(printed) {
                self.files.insert(printed.clone(), self.workspace.find(printed, self.limit)?.map(Arc::new));
            }
            // One past the end is where tools put "unexpected end of file".
            if let Some(file) =
                self.files[printed].clone().filter(|file| diagnostic.line.unwrap_or(0) <= file.lines_on_disk + 1)
            {
                return Ok(Some(file));
            }
        }
        Ok(None)
    }

    /// `None` for a repeat, and for what lies outside the check's scope.
    fn sighting(&mut self, task: &Task<'_>, file: &Checked, diagnostic: Diagnostic) -> Option<Sighting> {
        if !self.reported.insert((file.path.clone(), diagnostic.line, diagnostic.column, diagnostic.message.clone())) {
            return None;
        }
        let in_head = |line: Option<u32>| file.line_in_head(line.filter(|&line| line > 0)?.min(file.lines_on_disk));
        let lines = in_head(diagnostic.line)
            .filter(|&start| start > 0)
            .map(|start| LineRange { start, end: in_head(diagnostic.end_line).unwrap_or(start).max(start) });
        let path = file.in_head.as_ref().map_or(&file.path, |text| &text.path);
        if let Some(scope) = task.check.settings.scope {
            let changed = &task.files[task.files.binary_search_by(|file| file.path.cmp(path)).ok()?];
            let whole_file = scope == Scope::File
                || changed.status() == crate::domain::FileStatus::Added
                || diagnostic.line.unwrap_or(0) == 0;
            if !whole_file && !file.in_head.as_ref().zip(lines).is_some_and(|(text, lines)| text.adds_any_of(lines)) {
                return None;
            }
        }
        let place = match file.in_head.as_ref().zip(lines) {
            Some((text, lines)) => Place::Span(Arc::clone(text), marked_span(text, lines, diagnostic.column)),
            None => Place::File(path.clone()),
        };
        // Numbers in a message are often line numbers, which shift.
        let identity = diagnostic.message.replace(|character: char| character.is_ascii_digit(), "");
        let message =
            if diagnostic.message.is_empty() { "the command reports this line".into() } else { diagnostic.message };
        Some(Sighting { place, message: Some(message), identity, ..Sighting::default() })
    }
}

/// From the column, or else the first word, to the end of the lines.
fn marked_span(text: &TextChange, lines: LineRange, column: Option<u32>) -> Range<usize> {
    let (span, first) = (text.new.span_of(lines), text.new.line(lines.start));
    let at_column =
        column.and_then(|column| first.char_indices().nth(column.checked_sub(1)? as usize)).map(|(offset, _)| offset);
    span.start + at_column.unwrap_or(first.len() - first.trim_start().len())..span.end
}
