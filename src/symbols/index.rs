//! An index of the words in every file of a tree. A file is parsed only if a question needs it.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::{Arc, LazyLock};

use rayon::prelude::*;

use super::words::{occurrences, words};
use crate::change::{FileContent, RepoTree, TextFile};
use crate::domain::Result;
use crate::syntax::{self, Definition, Family, Outline};
use crate::text;

/// A file's position in `SymbolIndex::files`.
pub type FileId = usize;

/// Every file of a tree, searchable by word.
pub struct SymbolIndex {
    /// Sorted by path.
    pub files: Vec<IndexedFile>,
    /// The paths of the files that may be text but were not read, as a rule for their size.
    pub unread: Vec<String>,
}

/// One file of the index.
pub struct IndexedFile {
    pub path: String,
    /// `None` for a file that is never parsed: one in another language, or one that is built or vendored.
    pub family: Option<Family>,
    /// Empty if it is not text.
    content: Arc<TextFile>,
    /// The hashes of its words, sorted.
    word_hashes: Vec<u64>,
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
        let mut index = Self { files: Vec::new(), unread: Vec::new() };
        for (file, is_unread) in read.collect::<Result<Vec<_>>>()? {
            if is_unread {
                index.unread.push(file.path.clone());
            }
            index.files.push(file);
        }
        Ok(index)
    }

    /// The files that hold this whole word, in code or elsewhere.
    pub fn files_with_word(&self, word: &str) -> Vec<FileId> {
        let hash = hash(word);
        (0..self.files.len()).filter(|&file| self.files[file].word_hashes.binary_search(&hash).is_ok()).collect()
    }

    /// Every definition of a name, in any language, in the order of the files.
    pub fn definitions(&self, name: &str) -> Vec<DefinitionSite<'_>> {
        let in_file = |file: FileId| {
            let named = self.files[file].definitions_of(name);
            named.into_iter().map(move |definition| DefinitionSite { file, definition })
        };
        self.files_with_word(name).into_par_iter().flat_map_iter(in_file).collect()
    }

    /// Where a definition starts, as `path:line` in a code span.
    pub fn location(&self, site: DefinitionSite<'_>) -> String {
        self.files[site.file].location(site.definition.span.start)
    }
}

impl IndexedFile {
    fn new(path: &str, content: FileContent) -> Self {
        let content = content.into_text().unwrap_or_else(|| Arc::new(TextFile::new(path, String::new())));
        let lines = content.lines();
        let mut word_hashes: Vec<_> = words(lines.as_str()).map(hash).collect();
        word_hashes.sort_unstable();
        word_hashes.dedup();
        // Nobody edits a bundle, and parsing one takes seconds.
        let is_built = path.split('/').any(|folder| matches!(folder, "dist" | "node_modules" | "vendor"))
            || lines.as_str().len() > 300 * (lines.count() as usize + 10);
        let family = if is_built { None } else { syntax::language_of(path).and_then(Family::of) };
        Self { path: path.into(), family, content, word_hashes }
    }

    /// The file's text. Empty if it has none, or was not read.
    pub fn text(&self) -> &str {
        self.content.lines().as_str()
    }

    /// The file's text, by line.
    pub fn lines(&self) -> &text::Lines {
        self.content.lines()
    }

    /// Whether it holds this whole word, in code or elsewhere.
    pub fn has_word(&self, word: &str) -> bool {
        self.word_hashes.binary_search(&hash(word)).is_ok()
    }

    /// What it defines, imports and uses. Empty for a file with no `family`.
    pub fn outline(&self) -> &Outline {
        static EMPTY: LazyLock<Outline> = LazyLock::new(Outline::default);
        if self.family.is_some() { self.content.outline() } else { &EMPTY }
    }

    /// The offsets at which code uses a name: not in a comment, a string or the name's own definition.
    pub fn uses_of<'a>(&'a self, name: &'a str) -> impl Iterator<Item = usize> {
        let names = &self.outline().names;
        occurrences(self.text(), name).filter(|offset| names.binary_search_by_key(offset, |span| span.start).is_ok())
    }

    /// The line of an offset, as `path:line` in a code span.
    pub fn location(&self, offset: usize) -> String {
        text::code(&format!("{}:{}", self.path, self.content.lines().line_at(offset)))
    }

    /// The name that other files know this one by: its stem, or its folder's name.
    pub fn module_name(&self) -> &str {
        let mut parts = self.path.rsplit('/');
        let stem = parts.next().and_then(|name| name.split('.').next()).unwrap_or_default();
        let is_its_folder = self.family == Some(Family::Go) || matches!(stem, "mod" | "lib" | "index" | "__init__");
        if is_its_folder { parts.find(|folder| *folder != "src").unwrap_or(stem) } else { stem }
    }

    /// The file's own definitions of a name.
    fn definitions_of(&self, name: &str) -> Vec<&Definition> {
        if self.family.is_none() || !self.may_define(name) {
            return Vec::new();
        }
        self.outline().definitions.iter().filter(|definition| definition.name == name).collect()
    }

    /// Whether it is worth parsing the file for a definition of `name`.
    ///
    /// A definition's name has nothing but words before it on its line, a Go receiver or a parameter list aside.
    pub fn may_define(&self, name: &str) -> bool {
        occurrences(self.text(), name).any(|offset| {
            let before = self.text()[..offset].rsplit(['\n', '{', ';']).next().unwrap_or_default().trim_start();
            let is_use = ["use ", "import ", "from ", "return "].iter().any(|start| before.starts_with(start))
                || before.contains('=');
            !is_use || before.contains("constructor")
        })
    }
}

/// The hash under which a word is indexed.
fn hash(word: &str) -> u64 {
    let mut hasher = DefaultHasher::new();
    word.hash(&mut hasher);
    hasher.finish()
}
