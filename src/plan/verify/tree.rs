//! The files of the source, and where each is after every step.

use std::collections::HashMap;

use crate::plan::intent::has_extension;
use crate::plan::source::Source;
use crate::text;

/// The source's files first, under the same indices, then those that steps create.
pub(super) struct Tree {
    files: Vec<Life>,
    by_name: HashMap<String, Vec<usize>>,
}

pub(super) struct Life {
    /// Each path that it has had, and from which step on.
    pub paths: Vec<(Option<usize>, String)>,
    pub deleted_in: Option<usize>,
}

impl Life {
    pub fn path(&self) -> &str {
        self.paths.last().map_or("", |(_, path)| path)
    }
}

pub(super) fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// Plans shorten paths from the left.
pub(super) fn ends_with_path(path: &str, written: &str) -> bool {
    path.strip_suffix(written).is_some_and(|before| before.is_empty() || before.ends_with('/'))
}

impl Tree {
    pub fn of(source: &Source) -> Self {
        let mut tree = Self { files: Vec::new(), by_name: HashMap::new() };
        source.files.iter().for_each(|file| tree.add(None, &file.path));
        tree
    }

    pub fn add(&mut self, step: Option<usize>, path: &str) {
        self.by_name.entry(file_name(path).into()).or_default().push(self.files.len());
        self.files.push(Life { paths: vec![(step, path.into())], deleted_in: None });
    }

    /// Where a file is once a step is done, unless it is gone by then.
    pub fn path_after(&self, file: usize, step: usize) -> Option<&str> {
        let life = &self.files[file];
        let path = life.paths.iter().rfind(|(since, _)| *since <= Some(step)).map(|(_, path)| path.as_str());
        path.filter(|_| life.deleted_in.is_none_or(|deleted| deleted > step))
    }

    pub fn deleted_in(&self, file: usize) -> Option<usize> {
        self.files[file].deleted_in
    }

    /// The files that have ever gone by a written path. The whole path wins over the end of one.
    pub fn ever_named(&self, written: &str) -> Vec<usize> {
        self.named(written, |life| &life.paths)
    }

    fn named(&self, written: &str, paths: impl Fn(&Life) -> &[(Option<usize>, String)]) -> Vec<usize> {
        let matching = |fits: &dyn Fn(&str) -> bool| -> Vec<usize> {
            let candidates = self.by_name.get(file_name(written)).into_iter().flatten().copied();
            candidates.filter(|&file| paths(&self.files[file]).iter().any(|(_, path)| fits(path))).collect()
        };
        let exact = matching(&|path| path == written && written.contains('/'));
        // A step may have written a new file's path short.
        let is_short_for = |path: &str| ends_with_path(written, path) && self.is_planned(path);
        if exact.is_empty() { matching(&|path| ends_with_path(path, written) || is_short_for(path)) } else { exact }
    }

    /// Whether a full path is that of a source file that no step has moved.
    pub fn is_original(&self, path: &str) -> bool {
        path.contains('/') && self.find(path).iter().any(|&file| self.files[file].paths == [(None, path.into())])
    }

    fn is_planned(&self, path: &str) -> bool {
        let is_new = |life: &Life| life.paths.iter().any(|(since, known)| since.is_some() && known == path);
        self.by_name.get(file_name(path)).into_iter().flatten().any(|&file| is_new(&self.files[file]))
    }

    /// The files that a written path names now: itself, or all that are under it.
    pub fn find(&self, written: &str) -> Vec<usize> {
        let found = self
            .named(written, |life| if life.deleted_in.is_none() { &life.paths[life.paths.len() - 1..] } else { &[] });
        if !found.is_empty() || has_extension(written) {
            return found;
        }
        let folder = format!("{}/", written.trim_end_matches('/'));
        let living = || (0..self.files.len()).filter(|&file| self.files[file].deleted_in.is_none());
        let under: Vec<_> = living().filter(|&file| self.files[file].path().starts_with(&folder)).collect();
        let deeper = format!("/{folder}");
        if under.is_empty() {
            living().filter(|&file| self.files[file].path().contains(&deeper)).collect()
        } else {
            under
        }
    }

    pub fn matching(&self, fits: impl Fn(&str) -> bool) -> Vec<usize> {
        (0..self.files.len()).filter(|&file| fits(self.files[file].path())).collect()
    }

    pub fn life(&self, file: usize) -> &Life {
        &self.files[file]
    }

    pub fn delete(&mut self, step: usize, path: &str) {
        let found = self.find(path);
        // A short name that fits several files deletes none for certain.
        let certain = found.iter().filter(|_| found.len() == 1 || !has_extension(path));
        certain.for_each(|&file| self.files[file].deleted_in = Some(step));
    }

    pub fn relocate(&mut self, step: usize, from: &str, to: &str) {
        let (found, from) = (self.find(from), from.trim_end_matches('/'));
        if found.len() > 1 && has_extension(from) || found.is_empty() && self.find(to).is_empty() {
            return self.add(Some(step), to);
        }
        let into_folder = to.ends_with('/') && (has_extension(from) || !self.find(to).is_empty());
        let to = if into_folder { format!("{to}{}", file_name(from)) } else { to.trim_end_matches('/').to_owned() };
        for file in found {
            let path = self.files[file].path();
            let start =
                if path.starts_with(from) { 0 } else { path.find(&format!("/{from}")).map_or(0, |slash| slash + 1) };
            let (before, after) = (&path[..start], path.get(start + from.len()..).unwrap_or_default());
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

    /// An existing path that a missing one is likely a slip for.
    pub fn near(&self, written: &str) -> Option<&str> {
        let name = file_name(written);
        let living = |name: &str| {
            self.by_name
                .get(name)
                .into_iter()
                .flatten()
                .map(|&file| &self.files[file])
                .filter(|life| life.deleted_in.is_none())
                .collect::<Vec<_>>()
        };
        let folder = &written[..written.len() - name.len()];
        let is_beside =
            |other: &&str| living(other).iter().any(|life| ends_with_path(life.path(), &format!("{folder}{other}")));
        let sibling = text::nearest(
            name,
            self.by_name
                .keys()
                .map(String::as_str)
                .filter(|other| other.len().abs_diff(name.len()) < 4)
                .filter(is_beside),
        );
        let stem = |name: &'_ str| name.split('.').next().unwrap_or_default().to_owned();
        let is_part = |other: &&str| {
            other.len() > 6
                && *other != name
                && other.rsplit('.').next() == name.rsplit('.').next()
                && stem(name).starts_with(&stem(other))
        };
        let sibling =
            sibling.or_else(|| self.by_name.keys().map(String::as_str).filter(is_part).filter(is_beside).max());
        living(sibling.unwrap_or(name))
            .into_iter()
            .map(Life::path)
            .min_by_key(|path| strsim::levenshtein(path, written))
    }
}
