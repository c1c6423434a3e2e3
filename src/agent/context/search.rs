//! Looks names up in the files nearest to the change, and parses no more than a fixed amount of source.
//!
//! A common name is in thousands of files of a large repository. Parsing them all would take far longer than the review
//! can wait, and only a few could be shown.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex, OnceLock};

use rayon::prelude::*;

use super::focus::Focus;
use crate::process::lock;
use crate::repo_path::RepoPath;
use crate::symbols::{DefinitionSite, FileId, IndexedFile, SymbolIndex, occurrences};
use crate::text::static_regex;

/// The bytes of source that each kind of context may have parsed.
const PARSE_ALLOWANCE: usize = 900_000;
/// The most files that are searched for the definition of one name.
const MAX_SEARCHED_FILES: usize = 300;
/// The most files that are parsed for the definition of one name.
const MAX_DEFINING_FILES: usize = 6;

/// The index, and which of its files have been parsed for one piece of context.
pub(super) struct Search<'a> {
    pub index: &'a SymbolIndex,
    /// What others have parsed does not count, so that the result does not depend on what ran before.
    parsed: HashSet<FileId>,
    /// For a changed file and each other file, whether one names the other.
    links: Mutex<HashMap<FileId, Arc<[OnceLock<bool>]>>>,
}

impl<'a> Search<'a> {
    pub fn new(index: &'a SymbolIndex) -> Self {
        Self { index, parsed: HashSet::new(), links: Mutex::default() }
    }

    /// The file of a focus. `None` if it is deleted, or is one that the index does not parse.
    pub fn file_of(&self, focus: &Focus) -> Option<FileId> {
        let id = self.index.file_id(&focus.path)?;
        let file = &self.index.files[id];
        (file.family.is_some() && file.text() == focus.head.lines().as_str()).then_some(id)
    }

    /// The files of the focus's language that hold a word, the nearest to the focus first.
    pub fn files_with(&self, word: &str, focus: &Focus) -> Vec<FileId> {
        let home = self.file_of(focus).map(|id| {
            let unknown = || self.index.files.iter().map(|_| OnceLock::new()).collect();
            (&self.index.files[id], Arc::clone(lock(&self.links).entry(id).or_insert_with(unknown)))
        });
        let mut files = self.index.files_with_word(word);
        files.retain(|&id| self.index.files[id].family == Some(focus.family));
        files.sort_by_cached_key(|&id| {
            let file = &self.index.files[id];
            let is_linked = home.as_ref().is_some_and(|(home, links)| {
                *links[id].get_or_init(|| home.has_word(file.module_name()) || file.has_word(home.module_name()))
            });
            Reverse((file.path == focus.path, is_linked, RepoPath::new(&file.path).shared_parts(&focus.path)))
        });
        files
    }

    /// The few of `files` that most likely define a name, going by their text alone.
    pub fn likely_definers(&self, name: &str, files: &[FileId]) -> Vec<FileId> {
        let (mut likely, mut possible) = (Vec::new(), Vec::new());
        for &id in files.iter().take(MAX_SEARCHED_FILES) {
            let file = &self.index.files[id];
            if likely.len() == MAX_DEFINING_FILES {
                break;
            } else if file.may_define(name) {
                if seems_to_define(file, name) { &mut likely } else { &mut possible }.push(id);
            }
        }
        likely.into_iter().chain(possible).take(MAX_DEFINING_FILES).collect()
    }

    /// Parses the files in these lists, and takes out of the lists those that the allowance does not cover. Every
    /// list's first file goes before any list's second.
    pub fn parse(&mut self, lists: &mut [Vec<FileId>]) {
        let mut allowance = PARSE_ALLOWANCE;
        let mut admitted = Vec::new();
        for position in 0..lists.iter().map(Vec::len).max().unwrap_or(0) {
            for &id in lists.iter().filter_map(|list| list.get(position)) {
                let size = self.index.files[id].text().len();
                if size <= allowance && self.parsed.insert(id) {
                    allowance -= size;
                    admitted.push(&self.index.files[id]);
                }
            }
        }
        admitted.into_par_iter().for_each(|file| {
            file.outline();
        });
        for list in lists {
            list.retain(|id| self.parsed.contains(id));
        }
    }

    /// The definitions of a name in files that have been parsed.
    pub fn definitions_in(&self, files: &[FileId], name: &str) -> Vec<DefinitionSite<'a>> {
        let index = self.index;
        let in_file = |&file: &FileId| {
            let named = index.files[file].outline().definitions.iter().filter(|definition| definition.name == name);
            named.map(move |definition| DefinitionSite { file, definition })
        };
        files.iter().flat_map(in_file).collect()
    }
}

/// Whether a name stands after a keyword or a type somewhere in a file, or starts a line that opens a block.
fn seems_to_define(file: &IndexedFile, name: &str) -> bool {
    static_regex!(USE, r"\b(?:return|new|await|yield|throw|raise|if|in|not|and|or|else|case|is|as|import|assert) $");
    static_regex!(DECLARATION, r"^\s*(?:func \([^()]*\)|[A-Za-z][\w<>\[\],.?@ ]*(?:\(crate\) [\w ]+)?) $");
    let text = file.text();
    occurrences(text, name).any(|offset| {
        let line = file.lines().line_at(offset);
        let before = text[..offset].rsplit('\n').next().unwrap_or_default();
        let opens_block = before.trim().is_empty() && file.lines().line(line).trim_end().ends_with('{');
        opens_block || (DECLARATION.is_match(before) && !USE.is_match(before))
    })
}
