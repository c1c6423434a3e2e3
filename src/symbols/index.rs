//! An index of the words in every file of a tree. A file is parsed only if a question needs it.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use rayon::prelude::*;

use super::file::{FileId, IndexedFile};
use crate::change::{FileContent, RepoTree};
use crate::domain::Result;
use crate::process::lock;
use crate::syntax::Definition;

/// Every file of a tree, searchable by word.
pub struct SymbolIndex {
    /// Sorted by path.
    pub files: Vec<IndexedFile>,
    /// The paths of the files that may be text but were not read, as a rule for their size.
    pub unread: Vec<String>,
    /// What `files_with_word` has answered, by word.
    holders: Mutex<HashMap<String, Vec<FileId>>>,
    /// What `files_that_may_define` has answered, by name.
    definers: Mutex<HashMap<String, Arc<[FileId]>>>,
}

/// A definition, and the file that holds it.
#[derive(Clone, Copy)]
pub struct DefinitionSite<'a> {
    pub file: FileId,
    pub definition: &'a Definition,
}

impl SymbolIndex {
    /// Reads every file of at most `file_limit` bytes. The texts stay in memory, shared with the tree.
    pub fn build(tree: &RepoTree<'_>, file_limit: usize) -> Result<Self> {
        let read = tree.files()?.par_iter().map(|file| {
            let content = tree.read(file, file_limit)?;
            let is_unread = matches!(content, FileContent::Unread);
            Ok((IndexedFile::new(&file.path, content), is_unread))
        });
        let mut index =
            Self { files: Vec::new(), unread: Vec::new(), holders: Mutex::default(), definers: Mutex::default() };
        for (file, is_unread) in read.collect::<Result<Vec<_>>>()? {
            if is_unread {
                index.unread.push(file.path.clone());
            }
            index.files.push(file);
        }
        Ok(index)
    }

    /// The file with exactly this path.
    pub fn file_id(&self, path: &str) -> Option<FileId> {
        self.files.binary_search_by(|file| file.path.as_str().cmp(path)).ok()
    }

    /// The files that hold this whole word, in code or elsewhere.
    pub fn files_with_word(&self, word: &str) -> Vec<FileId> {
        if let Some(known) = lock(&self.holders).get(word) {
            return known.clone();
        }
        let found: Vec<_> = (0..self.files.len()).filter(|&file| self.files[file].has_word(word)).collect();
        lock(&self.holders).insert(word.into(), found.clone());
        found
    }

    /// The files whose text looks as if it defined this name. Parses nothing.
    pub fn files_that_may_define(&self, name: &str) -> Arc<[FileId]> {
        if let Some(known) = lock(&self.definers).get(name) {
            return Arc::clone(known);
        }
        let found: Arc<[_]> =
            self.files_with_word(name).into_iter().filter(|&file| self.files[file].may_define(name)).collect();
        lock(&self.definers).insert(name.into(), Arc::clone(&found));
        found
    }

    /// Every definition of a name, in any language, in the order of the files. Parses each file that may have one.
    pub fn definitions(&self, name: &str) -> Vec<DefinitionSite<'_>> {
        self.definitions_in(name, &self.files_that_may_define(name))
    }

    /// The definitions of a name in these files, in their order.
    pub fn definitions_in(&self, name: &str, files: &[FileId]) -> Vec<DefinitionSite<'_>> {
        files.par_iter().flat_map_iter(|&file| self.sites_in(name, file)).collect()
    }

    /// Where a definition starts, as `path:line` in a code span.
    pub fn location(&self, site: DefinitionSite<'_>) -> String {
        self.files[site.file].location(site.definition.span.start)
    }

    /// The definitions of a name in one file. This parses it.
    pub(super) fn sites_in(&self, name: &str, file: FileId) -> Vec<DefinitionSite<'_>> {
        self.files[file]
            .definitions_of(name)
            .into_iter()
            .map(|definition| DefinitionSite { file, definition })
            .collect()
    }

    /// The files of `from`'s family that may define a name: itself, then those that it names, each by nearness.
    pub(super) fn definers_near(&self, name: &str, from: &IndexedFile) -> Vec<FileId> {
        let mut files = self.files_that_may_define(name).to_vec();
        files.retain(|&file| self.files[file].family == from.family);
        files.sort_by_cached_key(|&file| {
            let file = &self.files[file];
            Reverse((file.path == from.path, from.has_word(file.module_name()), file.nearness(from)))
        });
        files
    }
}
