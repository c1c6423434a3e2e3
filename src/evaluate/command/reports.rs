//! The files that `report:` names. Only those that this run has written are read.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use walkdir::WalkDir;

use crate::globs::PathSet;
use crate::tool_output::{self, Reading};
use crate::{files, text};

pub(super) struct Reports<'a> {
    globs: &'a PathSet,
    folder: PathBuf,
    largest: usize,
    /// When each was written and how large it is, as last seen.
    seen: HashMap<String, (Option<SystemTime>, u64)>,
    /// All that have been written so far, from `folder`.
    pub written: Vec<String>,
}

impl<'a> Reports<'a> {
    /// What is there already is another run's.
    pub fn before_the_run(globs: &'a PathSet, folder: PathBuf, largest: usize) -> Self {
        let mut reports = Self { globs, folder, largest, seen: HashMap::new(), written: Vec::new() };
        reports.fresh();
        reports.written.clear();
        reports
    }

    /// The files that have been written since this was last asked.
    pub fn fresh(&mut self) -> Vec<String> {
        if self.globs.written().is_empty() {
            return Vec::new();
        }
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
        let mut fresh = Vec::new();
        for entry in WalkDir::new(&self.folder).sort_by_file_name().into_iter().filter_entry(may_hold_one).flatten() {
            let path = name(entry.path());
            if entry.file_type().is_file()
                && self.globs.contains(&path)
                && let Ok(metadata) = entry.metadata()
            {
                let stamp = (metadata.modified().ok(), metadata.len());
                if self.seen.insert(path.clone(), stamp) != Some(stamp) {
                    fresh.push(path);
                }
            }
        }
        self.written.extend(fresh.iter().cloned());
        fresh
    }

    /// The error says why a file is no report. `None` for a file that only stands beside reports, as a log does.
    pub fn read(&self, name: &str) -> Option<Result<Reading, String>> {
        let is_plainly_one = [".xml", ".sarif"].iter().any(|ending| name.ends_with(ending))
            || self.globs.written().iter().any(|glob| glob.ends_with(name));
        let read = || {
            let file = self.folder.join(name);
            if file.metadata().is_ok_and(|metadata| metadata.len() > self.largest as u64) {
                return Err(format!(
                    "it is larger than {}; raise `tiercel.limits.source-file`",
                    text::size(self.largest)
                ));
            }
            tool_output::read_report(&text::decode(&std::fs::read(file).map_err(|error| error.to_string())?))
        };
        let reading = read().map_err(|cause| format!("the report `{name}` cannot be read: {cause}"));
        (reading.is_ok() || is_plainly_one || name.ends_with(".json")).then_some(reading)
    }
}
