//! The other definitions that a use of a name could mean. Each question parses only until it has its answer.

use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};

use crate::symbols::file::{FileId, IndexedFile};
use crate::symbols::index::{DefinitionSite, SymbolIndex};

/// The definitions in the same family that have the name of one, and like it are members or are not.
pub(super) struct Namesakes<'a> {
    index: &'a SymbolIndex,
    site: DefinitionSite<'a>,
    /// The files that may define the name, sorted.
    files: OnceLock<Arc<[FileId]>>,
    is_empty: OnceLock<bool>,
    has_one_in_type_of_same_name: OnceLock<bool>,
}

impl<'a> Namesakes<'a> {
    pub fn new(index: &'a SymbolIndex, site: DefinitionSite<'a>) -> Self {
        let files = OnceLock::new();
        Self { index, site, files, is_empty: OnceLock::new(), has_one_in_type_of_same_name: OnceLock::new() }
    }

    /// Seeks them in these files only.
    pub fn narrow_to(&mut self, files: BTreeSet<FileId>) {
        self.files = OnceLock::from(files.into_iter().collect::<Arc<_>>());
    }

    /// The files to seek them in. Finding those takes a pass over the whole tree.
    fn files(&self) -> &[FileId] {
        self.files.get_or_init(|| self.index.files_that_may_define(&self.site.definition.name))
    }

    /// Whether there is none.
    pub fn is_empty(&self) -> bool {
        *self.is_empty.get_or_init(|| !self.has_one_where(|_| true))
    }

    /// Whether one is in this file.
    pub fn has_one_in(&self, file: FileId) -> bool {
        self.files().binary_search(&file).is_ok() && !self.in_file(file).is_empty()
    }

    /// Whether one is in a file that passes a test, which should not parse it.
    pub fn has_one_where(&self, is_wanted: impl Fn(&IndexedFile) -> bool) -> bool {
        self.in_files_where(is_wanted).next().is_some()
    }

    /// Whether another type with the owner's name has one.
    pub fn has_one_in_type_of_same_name(&self) -> bool {
        let owner = self.site.definition.owner.as_deref().unwrap_or_default();
        let mut others = self.in_files_where(|file| file.text().contains(owner));
        *self
            .has_one_in_type_of_same_name
            .get_or_init(|| others.any(|it| it.definition.owner == self.site.definition.owner))
    }

    /// Those in the files that pass a test.
    pub fn in_files_where(&self, is_wanted: impl Fn(&IndexedFile) -> bool) -> impl Iterator<Item = DefinitionSite<'a>> {
        self.files()
            .iter()
            .filter(move |&&file| is_wanted(&self.index.files[file]))
            .flat_map(|&file| self.in_file(file))
    }

    /// Those in one file.
    fn in_file(&self, file: FileId) -> Vec<DefinitionSite<'a>> {
        let definition = self.site.definition;
        if self.index.files[file].family != self.index.files[self.site.file].family {
            return Vec::new();
        }
        let mut others = self.index.sites_in(&definition.name, file);
        others.retain(|other| {
            let is_same = other.file == self.site.file && other.definition.owner == definition.owner;
            !is_same && other.definition.owner.is_some() == definition.owner.is_some()
        });
        others
    }
}
