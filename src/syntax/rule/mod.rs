//! A compiled ast-grep rule: which files it reads, and what edit it makes of a match.

mod compile;
mod document;
mod files;
mod prefilter;
mod problems;
mod reach;
mod utilities;

use std::cell::RefCell;

use ast_grep_config::RuleConfig;
use ast_grep_core::matcher::MatcherExt;
use ast_grep_core::replacer::Replacer;
use prefilter::Prefilter;
pub use problems::{Flaw, RuleError};
use reach::Reach;

use super::embedded::{self, Container};
use super::pattern::{Grammar, Vocabulary};
use super::rewrite::{NodeMatch, Template};
use super::{Edit, FixRefusal, Language, Node, are_related, language_of};
use crate::globs::PathSet;

/// One rule, compiled for one grammar.
pub struct Rule {
    pub(super) config: RuleConfig<Grammar>,
    /// The same without the other spellings of its patterns, where it has some and a fix.
    strict_config: Option<RuleConfig<Grammar>>,
    /// What its patterns mention. `None` where types and modifiers have to be exactly as the patterns have them.
    pub(super) vocabulary: Option<Vocabulary>,
    /// Whether it also reads the arguments of Rust's macros.
    pub(super) searches_macros: bool,
    /// Whether one of its patterns calls a macro.
    pub(super) calls_macro: bool,
    /// Its `files` less its `ignores`.
    files: PathSet,
    /// The globs under its `files`, as written.
    named_files: Vec<String>,
    prefilter: Prefilter,
    /// The kinds of node that it can match. `None` for any.
    kinds: Option<Vec<usize>>,
    pub(super) reach: Reach,
    /// Whether it has a `not`, which may be about what stands around a match.
    has_negation: bool,
    fix: Option<Template>,
    /// Whether it has no fix of its own, and so takes the check's.
    shares_fix: bool,
    /// Paths to which a project gives another language than their extension's.
    language_overrides: Vec<(PathSet, Language)>,
    pub flaws: Vec<Flaw>,
}

/// Which part of a file a rule reads.
#[derive(Clone, Copy, PartialEq)]
pub enum FilePart {
    Whole,
    /// The code in its language that the file holds, such as a page's scripts.
    Embedded,
    /// The code in a related language that the file holds.
    EmbeddedRelated,
}

impl Rule {
    /// The language whose grammar it was compiled for.
    pub fn language(&self) -> Language {
        self.config.language.0
    }

    /// The globs under its `files`.
    pub fn named_files(&self) -> &[String] {
        &self.named_files
    }

    pub(super) fn has_fix(&self) -> bool {
        self.fix.is_some()
    }

    /// Whether it has taken the whole check's fix.
    pub fn has_shared_fix(&self) -> bool {
        self.shares_fix && self.fix.is_some()
    }

    /// Removes its fix if that is the whole check's.
    pub fn drop_shared_fix(&mut self) {
        if self.shares_fix {
            self.fix = None;
        }
    }

    /// A quick test that needs no parsing. It is `false` only where the rule matches nothing in `text`.
    pub fn may_match(&self, text: &str) -> bool {
        self.prefilter.passes(text)
    }

    /// Whether it can match a node of this one's kind.
    pub(super) fn may_match_kind(&self, node: &Node<'_>) -> bool {
        self.kinds.as_ref().is_none_or(|kinds| kinds.contains(&node.kind_id().into()))
    }

    /// Whether a match in a line that is parsed by itself would be one in its file too.
    pub(super) fn can_match_single_lines(&self) -> bool {
        !self.has_negation && !self.prefilter.is_empty()
    }

    /// Whether the whole file at `path` is in its language and among its `files`.
    pub fn applies_to(&self, path: &str) -> bool {
        self.part_of(path) == Some(FilePart::Whole)
    }

    /// What it reads of the file at `path`, if anything.
    pub fn part_of(&self, path: &str) -> Option<FilePart> {
        let overridden =
            self.language_overrides.iter().find(|(paths, _)| paths.contains(path)).map(|(_, language)| *language);
        let (language, container) = type_of(path);
        let part = if overridden.or(language) == Some(self.language()) {
            FilePart::Whole
        } else if overridden.is_none_or(|language| language == Language::Html)
            && container?.may_hold(path, self.language())
        {
            FilePart::Embedded
        } else {
            return None;
        };
        self.files.contains(path).then_some(part)
    }

    /// Whether it reads this file. For a file with no extension, that depends on how `text` starts.
    pub fn reads(&self, path: &str, text: &str) -> bool {
        match self.part_of(path) {
            Some(FilePart::Embedded) if Container::of(path) == Some(Container::Script) => {
                embedded::script_language(path, text) == Some(self.language())
            }
            part => part.is_some(),
        }
    }

    /// How it would read a file that it does not cover but its author may have meant too: code in a related language,
    /// or, where the check's paths name the file (`is_named`), a file of no known language.
    pub fn near_miss_part_of(&self, path: &str, is_named: bool) -> Option<FilePart> {
        let is_for_scripts = matches!(self.language(), Language::JavaScript | Language::TypeScript);
        let part = match type_of(path) {
            (_, Some(Container::Page)) if is_for_scripts => FilePart::EmbeddedRelated,
            (Some(language), _) if are_related(self.language(), language) => FilePart::Whole,
            (None, None | Some(Container::Script)) if is_named => FilePart::Whole,
            _ => return None,
        };
        self.files.contains(path).then_some(part)
    }

    /// The edit that fixes a match, or why there can be none. `None` where the rule has no fix.
    pub(super) fn edit(&self, found: &NodeMatch<'_>, source: &str) -> Option<Result<Edit, FixRefusal>> {
        let fix = self.fix.as_ref()?;
        if let Some(strict) = &self.strict_config
            && strict.matcher.match_node(found.get_node().clone()).is_none()
        {
            return Some(Err(FixRefusal::SpellingDiffers));
        }
        let expanded = self.config.fixer.first().map(|fixer| fixer.get_replaced_range(found, &self.config.matcher));
        Some(fix.edit(found, source, expanded))
    }
}

/// A file's language, and the kind of container that it is.
type FileType = (Option<Language>, Option<Container>);

/// The type of the file at `path`. Each rule asks this of one file after the other, so the last answer is kept.
fn type_of(path: &str) -> FileType {
    thread_local!(static LAST: RefCell<Option<(String, FileType)>> = const { RefCell::new(None) });
    LAST.with_borrow_mut(|last| {
        last.take_if(|(known, _)| known != path);
        last.get_or_insert_with(|| (path.into(), (language_of(path), Container::of(path)))).1
    })
}
