//! The repository's files as they are before the plan. Each is parsed only if a question needs it.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::OnceLock;

use rayon::prelude::*;

use crate::change::{Change, Content};
use crate::domain::Result;
use crate::syntax::{self, Definition, Family, Outline};
use crate::text::Lines;

pub(super) struct Source {
    pub files: Vec<File>,
    /// Files that are too large to read.
    pub unread: Vec<String>,
}

pub(super) struct File {
    pub path: String,
    /// Empty if it is not text.
    pub text: Lines,
    pub family: Option<Family>,
    /// The hashes of its words, sorted.
    words: Vec<u64>,
    outline: OnceLock<Outline>,
}

#[derive(Clone, Copy)]
pub(super) struct Defined<'a> {
    pub file: usize,
    pub definition: &'a Definition,
}

impl Source {
    pub fn read(tree: &Change<'_>, file_limit: usize) -> Result<Self> {
        let read = |file: &crate::change::ChangedFile| {
            Ok(match tree.content(file, file_limit)? {
                Content::Text(text) => (File::new(&file.path, text.new), None),
                Content::NotText => (File::new(&file.path, Lines::default()), None),
                Content::Unread(_) => (File::new(&file.path, Lines::default()), Some(file.path.clone())),
            })
        };
        let (files, unread): (Vec<_>, Vec<_>) =
            tree.files.par_iter().map(read).collect::<Result<Vec<_>>>()?.into_iter().unzip();
        Ok(Self { files, unread: unread.into_iter().flatten().collect() })
    }

    pub fn holding(&self, word: &str) -> Vec<usize> {
        let hash = hash(word);
        (0..self.files.len()).filter(|&index| self.files[index].words.binary_search(&hash).is_ok()).collect()
    }

    /// With an `owner`, only files that name it are read.
    pub fn definitions(&self, name: &str, owner: Option<&str>) -> Vec<Defined<'_>> {
        let may_define = |file: &File| {
            file.family.is_some() && owner.is_none_or(|owner| file.has_word(owner)) && file.may_define(name)
        };
        let in_file = |file: usize| {
            let all = if may_define(&self.files[file]) { &self.files[file].outline().definitions[..] } else { &[] };
            all.iter().filter(|definition| definition.name == name).map(move |definition| Defined { file, definition })
        };
        self.holding(name).into_par_iter().flat_map_iter(in_file).collect()
    }
}

impl File {
    fn new(path: &str, text: Lines) -> Self {
        let mut hashes: Vec<_> = words(text.as_str()).map(hash).collect();
        hashes.sort_unstable();
        hashes.dedup();
        // Nobody edits a bundle, and parsing one takes seconds.
        let is_built = path.split('/').any(|folder| matches!(folder, "dist" | "node_modules" | "vendor"))
            || text.as_str().len() > 300 * (text.count() as usize + 10);
        Self {
            path: path.into(),
            family: syntax::language_of(path).and_then(Family::of).filter(|_| !is_built),
            text,
            words: hashes,
            outline: OnceLock::new(),
        }
    }

    pub fn has_word(&self, word: &str) -> bool {
        self.words.binary_search(&hash(word)).is_ok()
    }

    pub fn outline(&self) -> &Outline {
        let language = syntax::language_of(&self.path).filter(|_| self.family.is_some());
        self.outline
            .get_or_init(|| language.and_then(|language| Outline::of(self.text.as_str(), language)).unwrap_or_default())
    }

    /// A definition's name has nothing but words before it on its line, a Go receiver or a parameter list aside.
    fn may_define(&self, name: &str) -> bool {
        occurrences(self.text.as_str(), name).any(|offset| {
            let before = self.text.as_str()[..offset].rsplit(['\n', '{', ';']).next().unwrap_or_default().trim_start();
            let is_use = ["use ", "import ", "from ", "return "].iter().any(|start| before.starts_with(start))
                || before.contains('=');
            !is_use || before.contains("constructor")
        })
    }

    /// `path:line`.
    pub fn place(&self, offset: usize) -> String {
        crate::text::code(&format!("{}:{}", self.path, self.text.line_at(offset)))
    }
}

fn is_word_part(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

pub(super) fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|character| !is_word_part(character)).filter(|word| !word.is_empty())
}

/// Where `word` stands as a whole word.
pub(super) fn occurrences<'a>(text: &'a str, word: &'a str) -> impl Iterator<Item = usize> {
    let is_whole = move |offset: &usize| {
        !text[..*offset].ends_with(is_word_part) && !text[offset + word.len()..].starts_with(is_word_part)
    };
    text.match_indices(word).map(|(offset, _)| offset).filter(is_whole)
}

pub(super) fn mentions(text: &str, word: &str) -> bool {
    occurrences(text, word).next().is_some()
}

fn hash(word: &str) -> u64 {
    let mut hasher = DefaultHasher::new();
    word.hash(&mut hasher);
    hasher.finish()
}
