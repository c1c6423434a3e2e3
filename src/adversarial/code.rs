//! Tells whether code has been revised. Comments, documents and white space mend no fault.

use std::ops::Range;

use super::Context;
use crate::change::TextChange;
use crate::domain::{Fingerprint, LineRange, Result};
use crate::source::bare::{self, is_document};
use crate::syntax::{self, Language, Tree};
use crate::text::Lines;

/// The lines on each side of a finding that count as its code, where it is in no function or in a very long one.
const NEARBY: usize = 10;
const LONGEST_DEFINITION: usize = 150;
/// How far from its last place a finding's code is looked for, in lines.
const FARTHEST: u32 = 300;

/// A file of the head.
pub(super) struct Code<'a> {
    written: &'a Lines,
    /// The same bytes, with spaces for those of comments.
    bare: Lines,
    tree: Option<Tree>,
}

impl<'a> Code<'a> {
    pub fn of(text: &'a TextChange) -> Self {
        Self::read(&text.path, &text.new)
    }

    fn read(path: &str, written: &'a Lines) -> Self {
        let tree = bare::parse(path, written);
        Self { written, bare: bare::without_comments(path, written, tree.as_ref()), tree }
    }

    /// The hash for a finding on `span`. For one that is about a comment, comments count.
    pub fn hash_for(&self, span: &Range<usize>) -> Fingerprint {
        let is_in_comment = self.bare.as_str().get(span.clone()).is_none_or(|code| code.trim().is_empty());
        self.hash(if is_in_comment { self.written } else { &self.bare }, self.written.line_at(span.start))
    }

    pub fn has_at(&self, line: u32, hash: &Fingerprint) -> bool {
        [&self.bare, self.written].into_iter().any(|source| self.hash(source, line) == *hash)
    }

    /// The line of code nearest to `near` that has this hash.
    pub fn find(&self, hash: &Fingerprint, near: u32) -> Option<u32> {
        let lines = near.saturating_sub(FARTHEST).max(1)..=self.bare.count().min(near.saturating_add(FARTHEST));
        let has_it = |line: &u32| !self.bare.line(*line).trim().is_empty() && self.hash(&self.bare, *line) == *hash;
        lines.filter(has_it).min_by_key(|line| line.abs_diff(near))
    }

    /// Of the function that holds `line`, or of the lines around it, white space aside.
    fn hash(&self, source: &Lines, line: u32) -> Fingerprint {
        let is_telling = |line: &u32| !source.line(*line).trim().is_empty();
        let start = source.span_of(LineRange::single(line)).end - source.line(line).trim_start().len();
        let definition = self.tree.as_ref().and_then(|tree| tree.definitions_around(&(start..start)).pop());
        let own = definition.map(|span| source.lines_of(&span)).map(|it| (it.start..=it.end).filter(is_telling));
        let lines = own.map(Vec::from_iter).filter(|own| own.len() <= LONGEST_DEFINITION).unwrap_or_else(|| {
            let above = (1..line).rev().filter(is_telling).take(NEARBY);
            above.chain((line..=source.count()).filter(is_telling).take(NEARBY + 1)).collect()
        });
        let code: String = lines.into_iter().flat_map(|line| source.line(line).split_whitespace()).collect();
        Fingerprint::of(&[&code])
    }
}

/// A hash of the code that the change alters, whatever its files are called.
pub(super) fn program_hash(context: &Context<'_>) -> Result<Fingerprint> {
    let mut parts = Vec::new();
    for file in context.change.files.iter().filter(|file| !is_document(&file.path) && !file.is_pure_rename) {
        match context.sources.text(&file.path)? {
            Some(text) => {
                let [old, new] = [&text.old, &text.new].map(|side| essence(&text.path, side));
                parts.extend((old != new).then(|| Fingerprint::of(&[&new]).to_string()));
            }
            None => parts.extend(context.change.content_id(file)?.map(|id| id.to_string())),
        }
    }
    parts.sort();
    Ok(Fingerprint::of(&parts.iter().map(String::as_str).collect::<Vec<_>>()))
}

/// A text without its comments, and without the white space that means nothing in its language.
fn essence(path: &str, text: &Lines) -> String {
    let bare = Code::read(path, text).bare;
    if matches!(syntax::language_of(path), Some(Language::Python | Language::Yaml)) {
        bare.as_str().lines().map(str::trim_end).filter(|line| !line.is_empty()).collect::<Vec<_>>().join("\n")
    } else {
        bare.as_str().split_whitespace().collect()
    }
}
