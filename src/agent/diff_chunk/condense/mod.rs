//! Finds the changed lines that cannot change a program's meaning, so that one line can stand for them.
//!
//! `form` writes code in a form that is the same for two texts only if they mean the same. `within` uses it for the
//! layout, the imports and the order of one file, and `across` for functions that move to another file.

mod across;
mod form;
mod imports;
mod layout;
mod order;
mod within;

use std::collections::BTreeMap;
use std::sync::Arc;

use rayon::prelude::*;

use crate::agent::tools::RepoTools;
use crate::change::{Hunk, TextChange};
use crate::repo_path::RepoPath;
use crate::syntax::{self, Language};
use form::Form;

/// Why lines are left out.
#[derive(Clone, PartialEq)]
pub(super) enum Reason {
    Layout,
    Imports,
    /// With the words for what has moved, and where.
    Moved(Arc<str>),
}

/// The changed lines of one file that are left out, by their numbers.
#[derive(Default)]
pub(super) struct Shrunk {
    pub removed: BTreeMap<u32, Reason>,
    pub added: BTreeMap<u32, Reason>,
}

/// A changed file of which both sides parse cleanly.
struct Parsed<'a> {
    text: &'a TextChange,
    old: Form,
    new: Form,
}

/// Gives the head's files that hold a word, Markdown aside. `None` if they cannot be read.
type FilesWith<'a> = &'a dyn Fn(&str) -> Option<Vec<String>>;

/// What can be left out of each of a change's files.
pub(super) fn shrink(texts: &[Arc<TextChange>], tools: &RepoTools<'_>) -> Vec<Shrunk> {
    // Decoding hides a change of encoding, and of bytes that are not of it.
    let is_as_stored = |text: &&Arc<TextChange>| tools.change.is_plain_utf8(&text.path, tools.file_limit);
    let parsed: Vec<_> = texts
        .par_iter()
        .map(|text| Parsed::of(Some(text).filter(is_as_stored)?).filter(|it| !it.imports_a_namesake(tools)))
        .collect();
    let files_with = |word: &str| {
        let index = tools.symbols().ok()?;
        let holders = index.files_with_word(word).into_iter().map(|id| &index.files[id].path);
        Some(holders.filter(|path| !path.ends_with(".md")).cloned().collect())
    };
    let mut shrunk: Vec<_> =
        parsed.par_iter().map(|file| file.as_ref().map(within::shrink).unwrap_or_default()).collect();
    across::shrink(&parsed, &files_with, &mut shrunk);
    shrunk
}

impl<'a> Parsed<'a> {
    /// Parses both sides. `None` if either is unclean, or they are not in the same supported language.
    fn of(text: &'a TextChange) -> Option<Self> {
        let language = syntax::language_of(&text.path)?;
        if text.hunks.is_empty() || syntax::file_extension(&text.path) != syntax::file_extension(&text.base_path) {
            return None;
        }
        Some(Self { text, old: Form::of(&text.old, language)?, new: Form::of(&text.new, language)? })
    }

    /// Whether it loads a Python module of the project's own that has the name of a harmless standard one.
    fn imports_a_namesake(&self, tools: &RepoTools<'_>) -> bool {
        let is_own = |module: &String| {
            let places = [format!("{module}.py"), format!("{}/{module}.py", RepoPath::new(&self.text.path).parent())];
            places.iter().any(|path| !matches!(tools.change.tree().file(path), Ok(None)))
        };
        let loads = self.new.imports.iter().flat_map(|(import, _)| &import.loads);
        self.new.language == Language::Python && loads.filter(|it| imports::is_quiet(it, Language::Python)).any(is_own)
    }
}

impl Shrunk {
    /// Leaves out a whole hunk.
    fn add(&mut self, hunk: &Hunk, reason: &Reason) {
        self.removed.extend(hunk.removed_range().map(|line| (line, reason.clone())));
        self.added.extend(hunk.added_range().map(|line| (line, reason.clone())));
    }

    /// What is left of the hunks. A hunk's added lines are split where some are left out.
    pub fn remainder(&self, hunks: &[Hunk]) -> Vec<Hunk> {
        let mut remainder = Vec::new();
        for hunk in hunks {
            let added: Vec<_> = hunk.added_range().filter(|line| !self.added.contains_key(line)).collect();
            for run in added.chunk_by(|line, next| line + 1 == *next) {
                remainder.push(Hunk { new_start: run[0], added: run.len() as u32, ..*hunk });
            }
            if added.is_empty() && hunk.removed_range().any(|line| !self.removed.contains_key(&line)) {
                remainder.push(Hunk { added: 0, ..*hunk });
            }
        }
        remainder
    }
}

impl Reason {
    /// What has happened, for a model.
    pub fn describe(&self) -> &str {
        match self {
            Self::Layout => "only white space changes, and the syntax tree is the same",
            Self::Imports => "imports are only sorted or regrouped, and name the same things",
            Self::Moved(words) => words,
        }
    }
}
