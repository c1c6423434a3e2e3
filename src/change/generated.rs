//! Tells which files nobody wrote: lock files, and what the base's `.gitattributes` marks.

use std::borrow::Cow;
use std::collections::HashMap;

use globset::{GlobBuilder, GlobMatcher};

use super::{Change, ChangedFile, Entry, FileSource};
use crate::domain::Result;
use crate::text;

const ATTRIBUTES: [&str; 2] = ["linguist-generated", "linguist-vendored"];
const LOCK_FILES: [&str; 5] =
    ["package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "packages.lock.json", "go.sum"];

pub struct Generated<'a> {
    base: Option<FileSource<'a>>,
    by_folder: HashMap<String, Vec<Marking>>,
}

struct Marking {
    glob: GlobMatcher,
    attribute: usize,
    set: bool,
}

impl<'a> Generated<'a> {
    /// The base's word counts, so that a change cannot excuse its own files.
    pub fn at_base_of(change: &Change<'a>) -> Self {
        let base = change.base.or_else(|| change.repo.commit_under(change.target));
        Self { base: base.map(|commit| FileSource::Commit(change.repo, commit)), by_folder: HashMap::new() }
    }

    /// A rename into a generated folder does not excuse what was written by hand.
    pub fn covers(&mut self, file: &ChangedFile) -> Result<bool> {
        file.names().try_fold(true, |all, name| Ok(all && self.includes(name)?))
    }

    /// A file that is renamed out of the generated ones has never been judged, so it counts as added.
    pub fn as_written<'f>(&mut self, file: Cow<'f, ChangedFile>) -> Result<Cow<'f, ChangedFile>> {
        let comes_out = file.old_path.is_some() && self.includes(file.base_path())? && !self.includes(&file.path)?;
        Ok(if comes_out { Cow::Owned(file.as_added()) } else { file })
    }

    fn includes(&mut self, path: &str) -> Result<bool> {
        let name = path.rsplit('/').next().unwrap_or(path);
        if LOCK_FILES.contains(&name) || name.ends_with(".lock") || name.ends_with(".lockfile") {
            return Ok(true);
        }
        let mut marked = [false; ATTRIBUTES.len()];
        for end in std::iter::once(0).chain(path.match_indices('/').map(|(slash, _)| slash + 1)) {
            let (folder, rest) = path.split_at(end);
            for marking in self.markings(folder)?.iter().filter(|marking| marking.glob.is_match(rest)) {
                marked[marking.attribute] = marking.set;
            }
        }
        Ok(marked.contains(&true))
    }

    fn markings(&mut self, folder: &str) -> Result<&[Marking]> {
        if !self.by_folder.contains_key(folder) {
            let entry = self.base.as_ref().map(|base| base.get(&format!("{folder}.gitattributes"))).transpose()?;
            let markings = match entry {
                Some(Entry::File(bytes)) => text::decode(&bytes).lines().flat_map(parse_line).collect(),
                _ => Vec::new(),
            };
            self.by_folder.insert(folder.to_owned(), markings);
        }
        Ok(&self.by_folder[folder])
    }
}

fn parse_line(line: &str) -> Vec<Marking> {
    let mut words = line.split_whitespace();
    let Some(pattern) = words.next().filter(|pattern| !pattern.starts_with('#')) else {
        return Vec::new();
    };
    let rooted =
        if pattern.contains('/') { pattern.trim_start_matches('/').to_owned() } else { format!("**/{pattern}") };
    let marking = |word: &str| {
        let (name, value) = word.split_once('=').unwrap_or((word, "true"));
        let attribute = ATTRIBUTES.iter().position(|known| *known == name.trim_start_matches(['-', '!']))?;
        let glob =
            GlobBuilder::new(&rooted).literal_separator(true).backslash_escape(true).build().ok()?.compile_matcher();
        Some(Marking { glob, attribute, set: !name.starts_with(['-', '!']) && value != "false" })
    };
    words.filter_map(marking).collect()
}
