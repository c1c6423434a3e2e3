//! The name that `definition` and `references` are asked about, and the definitions that it may mean.

use super::RepoTools;
use crate::agent::context::is_test_path;
use crate::globs::PathSet;
use crate::symbols::{DefinitionSite, FileId, IndexedFile, SymbolIndex, is_vendored_or_built, mentions};
use crate::text::static_regex;

/// The most files that are parsed for a name's definitions.
const MAX_DEFINING_FILES: usize = 60;
/// The most changed files whose uses of a name decide which of its definitions come first, and the most uses in each.
const MAX_USERS: usize = 8;
/// The most other files with a word that are counted.
const MAX_HOLDERS: usize = 100;

/// What a model is told of an argument that holds no name.
pub(super) const NO_NAME: &str = "The `argument` is a name, as in `save` or `Store.save`.";

/// A name as a model has written it.
pub(super) struct Name<'a> {
    pub word: String,
    /// The type, module or variable before it.
    pub qualifier: Option<&'a str>,
}

/// The definitions that a name may mean.
pub(super) struct Meanings<'i> {
    /// First those that the change uses, and last those in tests.
    pub sites: Vec<DefinitionSite<'i>>,
    /// Whether there is a qualifier that none of them fits.
    pub ignores_qualifier: bool,
    /// How many more files may define it.
    pub unparsed_files: usize,
}

impl<'a> Name<'a> {
    /// Reads `save`, `Store.save`, `store::Store::save`, `Store#save` or `def save(self)`.
    pub fn of(argument: &'a str) -> Option<Self> {
        static_regex!(RECEIVER, r"^\s*(?:func\s*)?\((?:\w+\s+)?\*?(\w+)\)[.\s]*(\w+)");
        static_regex!(
            LAST,
            r"(?:([\w$]+)(?:<[^()]*>)?(?:\.prototype)?(?:\.|::|#|->))?@*(#?[\w$]+[?!=]?)(?:<[^()]*>)?$"
        );
        let before_parameters = argument.split('(').next()?.trim_end_matches([' ', '`', '"', '\'', ';', ':', '{']);
        let parts = RECEIVER.captures(argument).or_else(|| LAST.captures(before_parameters))?;
        Some(Self { word: parts.get(2)?.as_str().into(), qualifier: parts.get(1).map(|qualifier| qualifier.as_str()) })
    }

    /// The name as it is defined: a Rust macro's has no `!`, a private member's has a `#`, and a C# attribute's is
    /// longer.
    pub fn spelt_as_defined(self, index: &SymbolIndex) -> Self {
        let bare = self.word.trim_end_matches(['!', '=']);
        let spellings = [self.word.clone(), bare.into(), format!("#{bare}"), format!("{bare}Attribute")];
        let is_in_qualifier = |id: &FileId| self.qualifier.is_none_or(|it| index.files[*id].has_word(it));
        let is_defined = |word: &String| {
            let files = index.files_that_may_define(word);
            let files: Vec<_> = files.iter().copied().filter(is_in_qualifier).take(MAX_DEFINING_FILES).collect();
            !index.definitions_in(word, &files).is_empty()
        };
        Self { word: spellings.into_iter().find(is_defined).unwrap_or_else(|| self.word.clone()), ..self }
    }
}

impl RepoTools<'_> {
    /// The definitions that `name` may mean, among the files at `paths` if those are given.
    pub(super) fn meanings<'i>(
        &self,
        index: &'i SymbolIndex,
        name: &Name<'_>,
        paths: Option<&PathSet>,
    ) -> Meanings<'i> {
        let is_wanted = |id: &FileId| paths.is_none_or(|paths| paths.contains(&index.files[*id].path));
        let used = self.used_by_change(index, &name.word);
        let mut files: Vec<_> = index.files_that_may_define(&name.word).iter().copied().filter(is_wanted).collect();
        files.sort_by_cached_key(|&id| {
            let file = &index.files[id];
            let lacks_qualifier = name.qualifier.is_some_and(|it| !file.has_word(it) && file.module_name() != it);
            let is_used = used.iter().any(|site| site.file == id);
            (lacks_qualifier, !is_used, is_test_path(&file.path), !self.change.touches(&file.path))
        });
        let unparsed_files = files.len().saturating_sub(MAX_DEFINING_FILES);
        files.truncate(MAX_DEFINING_FILES);

        let mut sites = index.definitions_in(&name.word, &files);
        let is_used = |site: &DefinitionSite<'_>| used.iter().any(|it| std::ptr::eq(it.definition, site.definition));
        sites.sort_by_cached_key(|site| !is_used(site));
        let fits = |site: &DefinitionSite<'_>| {
            let owner = site.definition.owner.as_deref().unwrap_or(index.files[site.file].module_name());
            name.qualifier.is_none_or(|it| owner == it || site.definition.receiver.as_deref() == Some(it))
        };
        let ignores_qualifier = !sites.is_empty() && !sites.iter().any(fits);
        sites.retain(|site| ignores_qualifier || fits(site));
        Meanings { sites, ignores_qualifier, unparsed_files }
    }

    /// The files at `paths` that hold a word and are not `known`: in a template, a string or a comment, for instance.
    pub(super) fn others_with<'i>(
        &self,
        index: &'i SymbolIndex,
        word: &str,
        paths: &PathSet,
        known: &[&str],
    ) -> Vec<&'i str> {
        let holds_it = |file: &&IndexedFile| {
            file.has_word(word)
                && !known.contains(&file.path.as_str())
                && paths.contains(&file.path)
                && mentions(self.redactor.mask_for_model(file.lines()).as_str(), word)
        };
        let mut found: Vec<_> =
            index.files.iter().filter(holds_it).take(MAX_HOLDERS).map(|file| file.path.as_str()).collect();
        found.sort_by_cached_key(|path| is_vendored_or_built(path));
        found
    }

    /// The definitions that the changed files mean by a word.
    fn used_by_change<'i>(&self, index: &'i SymbolIndex, word: &str) -> Vec<DefinitionSite<'i>> {
        let changed = self.change.files.iter().filter_map(|file| index.file_id(&file.path));
        let mut used = Vec::new();
        for id in changed.filter(|&id| index.files[id].has_word(word)).take(MAX_USERS) {
            for offset in index.files[id].uses_of(word).take(MAX_USERS) {
                used.extend(index.definitions_used_at(id, offset).into_iter().map(|(site, _)| site));
            }
        }
        used
    }
}
