//! The files that `report:` names. Only those that this run has written are read.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use walkdir::WalkDir;

use crate::globs::PathSet;
use crate::tool_output::{self, ParsedOutput};
use crate::{files, text};

/// When a file was written, and how large it is.
type Stamp = (Option<SystemTime>, u64);

/// Watches a check's folder for the report files that its commands write.
pub(super) struct ReportFiles<'a> {
    globs: &'a PathSet,
    folder: PathBuf,
    /// The size in bytes above which a report is not read.
    max_size: usize,
    /// Each file as it was last seen.
    seen: HashMap<String, Stamp>,
    /// All that have been written so far, from `folder`.
    pub written: Vec<String>,
}

impl<'a> ReportFiles<'a> {
    /// Starts to watch. The files that are there already are another run's.
    pub fn before_the_run(globs: &'a PathSet, folder: PathBuf, max_size: usize) -> Self {
        let mut reports = Self { globs, folder, max_size, seen: HashMap::new(), written: Vec::new() };
        reports.newly_written();
        reports.written.clear();
        reports
    }

    /// The files that have been written since this was last asked.
    pub fn newly_written(&mut self) -> Vec<String> {
        if self.globs.written().is_empty() {
            return Vec::new();
        }
        let mut newly_written = Vec::new();
        for (path, stamp) in self.list() {
            if self.seen.insert(path.clone(), stamp) != Some(stamp) {
                newly_written.push(path);
            }
        }
        self.written.extend(newly_written.iter().cloned());
        newly_written
    }

    /// The files that match the globs now, from `folder` and in order. Only folders that may hold one are searched.
    fn list(&self) -> Vec<(String, Stamp)> {
        let starts = self.globs.literal_starts();
        let name = |path: &Path| {
            files::with_slashes(path.strip_prefix(&self.folder).unwrap_or(path)).to_string_lossy().into_owned()
        };
        let may_hold_one = |entry: &walkdir::DirEntry| {
            let path = name(entry.path());
            let is_named = starts.iter().any(|start| start.starts_with(&path));
            let is_large = matches!(entry.file_name().to_str(), Some(".git" | "node_modules" | ".venv"));
            is_named || (!is_large && starts.iter().any(|start| path.starts_with(start)))
        };
        let mut found = Vec::new();
        for entry in WalkDir::new(&self.folder).sort_by_file_name().into_iter().filter_entry(may_hold_one).flatten() {
            let path = name(entry.path());
            if entry.file_type().is_file()
                && self.globs.contains(&path)
                && let Ok(metadata) = entry.metadata()
            {
                found.push((path, (metadata.modified().ok(), metadata.len())));
            }
        }
        found
    }

    /// Parses one of the files. The error says why it is no report. `None` for a file that only stands beside reports,
    /// as a log does.
    pub fn read(&self, name: &str) -> Option<Result<ParsedOutput, String>> {
        let must_be_a_report = [".xml", ".sarif", ".json"].iter().any(|ending| name.ends_with(ending))
            || self.globs.written().iter().any(|glob| glob.ends_with(name));
        match self.parse(name) {
            Ok(parsed) => Some(Ok(parsed)),
            Err(cause) if must_be_a_report => Some(Err(format!("the report `{name}` cannot be read: {cause}"))),
            Err(_) => None,
        }
    }

    /// Reads a file as a report. The error is the cause alone.
    fn parse(&self, name: &str) -> Result<ParsedOutput, String> {
        let file = self.folder.join(name);
        if file.metadata().is_ok_and(|metadata| metadata.len() > self.max_size as u64) {
            return Err(format!("it is larger than {}; raise `tiercel.limits.source-file`", text::size(self.max_size)));
        }
        let bytes = std::fs::read(file).map_err(|error| error.to_string())?;
        tool_output::read_report(&text::decode(&bytes))
    }
}
