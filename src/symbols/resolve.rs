//! Finds the definition that a use of a name means.

use super::file::FileId;
use super::index::{DefinitionSite, SymbolIndex};
use super::receiver::Qualifier;
use super::references::{Confidence, ReferenceFinder};

/// The most files that are parsed for one use.
const MAX_FILES: usize = 12;

impl SymbolIndex {
    /// The definitions that the name at `offset` may mean, the surest and nearest first.
    ///
    /// If some are certain, as overloads are, only those are given.
    pub fn definitions_used_at(&self, file: FileId, offset: usize) -> Vec<(DefinitionSite<'_>, Confidence)> {
        let user = &self.files[file];
        let Some(name) = user.name_at(offset) else { return Vec::new() };
        let mut files = self.definers_near(name, user);
        if let Some(qualifier) = Qualifier::before(user.text(), offset) {
            let owner = user.outline().type_of(qualifier.word, offset).unwrap_or(qualifier.word);
            let homes = self.files_that_may_define(owner);
            files.sort_by_cached_key(|id| homes.binary_search(id).is_err() && self.files[*id].module_name() != owner);
        }
        files.truncate(MAX_FILES);
        let judge = |site| Some((site, ReferenceFinder::exact(self, site).confidence_at(file, offset)?));
        let mut found: Vec<_> = self.definitions_in(name, &files).into_iter().filter_map(judge).collect();
        if found.iter().any(|(_, confidence)| *confidence == Confidence::Certain) {
            found.retain(|(_, confidence)| *confidence == Confidence::Certain);
        }
        found
    }
}
