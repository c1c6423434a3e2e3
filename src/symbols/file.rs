//! One file of a `SymbolIndex`: its words, and once it is parsed, its outline.

use std::sync::{Arc, LazyLock};

use super::declarations;
use super::imports::module_name;
use super::vendored::{is_minified, is_vendored_or_built};
use super::word_filter::WordFilter;
use super::words::{mentions, occurrences};
use crate::change::{FileContent, TextFile};
use crate::repo_path::RepoPath;
use crate::syntax::{self, Definition, Family, Outline};
use crate::text::{self, Lines};

/// A file's position in `SymbolIndex::files`.
pub type FileId = usize;

/// One file of the index.
pub struct IndexedFile {
    pub path: String,
    /// `None` for a file that is never parsed: one in another language, or one that is built or vendored.
    pub family: Option<Family>,
    /// Empty if it is not text.
    content: Arc<TextFile>,
    words: WordFilter,
}

impl IndexedFile {
    pub(super) fn new(path: &str, content: FileContent) -> Self {
        let content = content.into_text().unwrap_or_else(|| Arc::new(TextFile::new(path, String::new())));
        // Nobody edits a bundle, and parsing one takes seconds.
        let family = syntax::language_of(path).and_then(Family::of).filter(|_| !is_vendored_or_built(path));
        let family = family.filter(|_| !is_minified(content.lines()));
        let words = WordFilter::new(content.lines().as_str());
        Self { path: path.into(), family, content, words }
    }

    /// The file's text. Empty if it has none, or was not read.
    pub fn text(&self) -> &str {
        self.lines().as_str()
    }

    /// The file's text, by line.
    pub fn lines(&self) -> &Lines {
        self.content.lines()
    }

    /// Whether it holds this whole word, in code or elsewhere. That may be `empty?` or `$el`.
    pub fn has_word(&self, word: &str) -> bool {
        !word.is_empty() && self.words.may_hold(word) && mentions(self.text(), word)
    }

    /// What it defines, imports and uses. Empty for a file with no `family`.
    pub fn outline(&self) -> &Outline {
        static EMPTY: LazyLock<Outline> = LazyLock::new(Outline::default);
        if self.family.is_some() { self.content.outline() } else { &EMPTY }
    }

    /// The offsets at which code uses a name: not in a comment, a string or the name's own definition.
    pub fn uses_of<'a>(&'a self, name: &'a str) -> impl Iterator<Item = usize> {
        // In Ruby, `empty?` is no use of `empty`.
        let is_whole = move |found: &str| self.family != Some(Family::Ruby) || found == name;
        occurrences(self.text(), name).filter(move |offset| self.name_at(*offset).is_some_and(is_whole))
    }

    /// The name whose use starts at `offset`.
    pub fn name_at(&self, offset: usize) -> Option<&str> {
        let names = &self.outline().names;
        let index = names.binary_search_by_key(&offset, |span| span.start).ok()?;
        self.text().get(names[index].clone())
    }

    /// The line of an offset, as `path:line` in a code span.
    pub fn location(&self, offset: usize) -> String {
        text::code(&format!("{}:{}", self.path, self.lines().line_at(offset)))
    }

    /// The name that other files know this one by: its stem, or its folder's name.
    pub fn module_name(&self) -> &str {
        module_name(&self.path, self.family)
    }

    /// How many leading parts its path has in common with another file's.
    pub fn nearness(&self, other: &Self) -> usize {
        RepoPath::new(&self.path).shared_parts(&other.path)
    }

    /// The text of each import statement.
    pub fn imports(&self) -> impl Iterator<Item = &str> {
        self.outline().imports.iter().map(|span| &self.text()[span.clone()])
    }

    /// Whether an offset lies in an import statement.
    pub fn is_in_import(&self, offset: usize) -> bool {
        self.outline().imports.iter().any(|import| import.contains(&offset))
    }

    /// The file's own definitions of a name. This parses it.
    pub(super) fn definitions_of(&self, name: &str) -> Vec<&Definition> {
        self.outline().definitions.iter().filter(|definition| definition.name == name).collect()
    }

    /// Whether it is worth parsing the file for a definition of `name`.
    pub fn may_define(&self, name: &str) -> bool {
        let Some(family) = self.family.filter(|_| self.has_word(name)) else { return false };
        let mut places = occurrences(self.text(), name);
        let has_enum = self.has_word("enum");
        places.any(|offset| declarations::may_declare(family, self.text(), offset..offset + name.len(), has_enum))
    }
}
