//! The files of the source, and where each is after every step.

use std::collections::HashMap;

use crate::plan::intent::has_extension;
use crate::repo_path::RepoPath;
use crate::symbols::{FileId, SymbolIndex};
use crate::text;

/// Every file that exists before the plan or during it.
pub(super) struct PlannedFiles {
    /// The source's files first, under the IDs that they have there, then those that steps create.
    files: Vec<FileHistory>,
    /// The files that have ever had a name, its folder aside.
    by_name: HashMap<String, Vec<FileId>>,
}

/// What the steps do to one file.
pub(super) struct FileHistory {
    /// Each path that it has had, and from which step on. A path in the source has no step.
    pub paths: Vec<(Option<usize>, String)>,
    pub deleted_in: Option<usize>,
}

impl FileHistory {
    /// The latest path.
    pub fn path(&self) -> &str {
        self.paths.last().map_or("", |(_, path)| path)
    }

    /// The step that creates it. `None` for a file of the source.
    pub fn created_in(&self) -> Option<usize> {
        self.paths[0].0
    }

    /// The step that has deleted it, or else the last that has moved or created it.
    pub fn last_step(&self) -> Option<usize> {
        self.deleted_in.or(self.paths.last()?.0)
    }
}

/// A path's last part.
pub(super) fn file_name(path: &str) -> &str {
    RepoPath::new(path).file_name()
}

impl PlannedFiles {
    /// The files as they are before the first step.
    pub fn of(source: &SymbolIndex) -> Self {
        let mut planned = Self { files: Vec::new(), by_name: HashMap::new() };
        for file in &source.files {
            planned.add(None, &file.path);
        }
        planned
    }

    /// Adds a file that `step` creates, or with no step, one of the source.
    pub fn add(&mut self, step: Option<usize>, path: &str) {
        self.by_name.entry(file_name(path).into()).or_default().push(self.files.len());
        self.files.push(FileHistory { paths: vec![(step, path.into())], deleted_in: None });
    }

    /// Where a file is once a step is done, unless it is gone by then.
    pub fn path_after(&self, file: FileId, step: usize) -> Option<&str> {
        let history = &self.files[file];
        if history.deleted_in.is_some_and(|deleted| deleted <= step) {
            return None;
        }
        history.paths.iter().rfind(|(since, _)| *since <= Some(step)).map(|(_, path)| path.as_str())
    }

    /// The step that deletes a file, if one does.
    pub fn deleted_in(&self, file: FileId) -> Option<usize> {
        self.files[file].deleted_in
    }

    /// The files that have ever gone by a written path. The whole path wins over the end of one.
    pub fn ever_named(&self, written: &str) -> Vec<FileId> {
        self.named(written, |history| &history.paths)
    }

    /// The files for which one of `paths` fits what is written. Plans shorten paths from the left.
    fn named(&self, written: &str, paths: impl Fn(&FileHistory) -> &[(Option<usize>, String)]) -> Vec<FileId> {
        let matching = |fits: &dyn Fn(&str) -> bool| -> Vec<FileId> {
            let candidates = self.by_name.get(file_name(written)).into_iter().flatten().copied();
            candidates.filter(|&file| paths(&self.files[file]).iter().any(|(_, path)| fits(path))).collect()
        };
        let exact = matching(&|path| path == written && written.contains('/'));
        if !exact.is_empty() {
            return exact;
        }
        // A step may have written a new file's path short.
        let is_short_for = |path: &str| RepoPath::new(written).ends_with(path) && self.is_planned(path);
        matching(&|path| RepoPath::new(path).ends_with(written) || is_short_for(path))
    }

    /// Whether a full path is that of a source file that no step has moved.
    pub fn is_original(&self, path: &str) -> bool {
        path.contains('/') && self.find(path).iter().any(|&file| self.files[file].paths == [(None, path.into())])
    }

    /// Whether a step has given some file exactly this path.
    fn is_planned(&self, path: &str) -> bool {
        let is_new =
            |history: &FileHistory| history.paths.iter().any(|(since, known)| since.is_some() && known == path);
        self.by_name.get(file_name(path)).into_iter().flatten().any(|&file| is_new(&self.files[file]))
    }

    /// The files that a written path names now: itself, or all that are under it.
    pub fn find(&self, written: &str) -> Vec<FileId> {
        let found = self.named(written, |history| {
            if history.deleted_in.is_none() { &history.paths[history.paths.len() - 1..] } else { &[] }
        });
        if !found.is_empty() || has_extension(written) {
            return found;
        }
        let folder = format!("{}/", written.trim_end_matches('/'));
        let existing = || (0..self.files.len()).filter(|&file| self.files[file].deleted_in.is_none());
        let under: Vec<_> = existing().filter(|&file| self.files[file].path().starts_with(&folder)).collect();
        let deeper = format!("/{folder}");
        if under.is_empty() {
            existing().filter(|&file| self.files[file].path().contains(&deeper)).collect()
        } else {
            under
        }
    }

    /// The files whose latest path `fits`, deleted ones included.
    pub fn matching(&self, fits: impl Fn(&str) -> bool) -> Vec<FileId> {
        (0..self.files.len()).filter(|&file| fits(self.files[file].path())).collect()
    }

    /// What the steps so far have done to a file.
    pub fn history(&self, file: FileId) -> &FileHistory {
        &self.files[file]
    }

    /// Deletes the file at a written path, or all under it.
    pub fn delete(&mut self, step: usize, path: &str) {
        let found = self.find(path);
        // A short name that fits several files deletes none for certain.
        if found.len() > 1 && has_extension(path) {
            return;
        }
        for file in found {
            self.files[file].deleted_in = Some(step);
        }
    }

    /// Moves a file or a folder. Where `from` is in doubt or unknown, `to` is taken for a new file.
    pub fn relocate(&mut self, step: usize, from: &str, to: &str) {
        let found = self.find(from);
        let from = from.trim_end_matches('/');
        if (found.len() > 1 && has_extension(from)) || (found.is_empty() && self.find(to).is_empty()) {
            return self.add(Some(step), to);
        }
        let into_folder = to.ends_with('/') && (has_extension(from) || !self.find(to).is_empty());
        let to = if into_folder { format!("{to}{}", file_name(from)) } else { to.trim_end_matches('/').to_owned() };
        for file in found {
            let path = self.files[file].path();
            let start =
                if path.starts_with(from) { 0 } else { path.find(&format!("/{from}")).map_or(0, |slash| slash + 1) };
            let before = &path[..start];
            let after = path.get(start + from.len()..).unwrap_or_default();
            // A bare new name stays in the old folder.
            let folder =
                if to.contains('/') || !has_extension(from) { "" } else { &from[..from.len() - file_name(from).len()] };
            let moved = format!("{}{folder}{to}{after}", if to.starts_with(before) { "" } else { before });
            if file_name(&moved) != file_name(path) {
                self.by_name.entry(file_name(&moved).into()).or_default().push(file);
            }
            self.files[file].paths.push((Some(step), moved));
        }
    }

    /// An existing path that a missing one is likely a mistake for: a like name beside it, or its own name elsewhere.
    pub fn similar(&self, written: &str) -> Option<&str> {
        let name = file_name(written);
        let folder = &written[..written.len() - name.len()];
        let names = || self.by_name.keys().map(String::as_str);
        let is_beside = |other: &&str| {
            self.existing_paths(other).any(|path| RepoPath::new(path).ends_with(&format!("{folder}{other}")))
        };
        let is_of_like_length = |other: &&str| other.len().abs_diff(name.len()) < 4;
        let stem = |name: &'_ str| name.split('.').next().unwrap_or_default().to_owned();
        let is_shorter_form = |other: &&str| {
            other.len() > 6
                && *other != name
                && other.rsplit('.').next() == name.rsplit('.').next()
                && stem(name).starts_with(&stem(other))
        };
        let sibling = text::nearest(name, names().filter(is_of_like_length).filter(is_beside))
            .or_else(|| names().filter(is_shorter_form).filter(is_beside).max());
        self.existing_paths(sibling.unwrap_or(name)).min_by_key(|path| strsim::levenshtein(path, written))
    }

    /// The latest paths of the files that have ever had this name, and are not deleted.
    fn existing_paths<'a>(&'a self, name: &str) -> impl Iterator<Item = &'a str> + use<'a> {
        let histories = self.by_name.get(name).into_iter().flatten().map(|&file| &self.files[file]);
        histories.filter(|history| history.deleted_in.is_none()).map(FileHistory::path)
    }
}
