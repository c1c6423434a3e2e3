//! Hashes that tell whether code has been revised. Comments, documents and white space fix no fault.

use std::ops::Range;
use std::sync::Arc;

use super::Context;
use crate::change::{TextChange, TextFile};
use crate::domain::{Anchor, Fingerprint, LineRange, Result};
use crate::source::bare::{self, is_document};
use crate::source::neighbours;
use crate::syntax::{self, Language};
use crate::text::{self, Lines};

/// The lines on each side of a finding that count as its code, where it is in no function or in a very long one.
const NEARBY: usize = 10;
/// The most lines of a function that counts as a finding's code as a whole.
const MAX_DEFINITION_LINES: usize = 150;
/// How far from its last place a finding's code is looked for, in lines.
const MAX_SEARCH_DISTANCE: u32 = 300;

/// A file of the head, with and without its comments.
pub(super) struct Code {
    file: Arc<TextFile>,
    /// The same bytes, with spaces for those of comments.
    bare: Lines,
}

impl Code {
    /// Takes the head's side of a file.
    pub fn of(context: &Context<'_>, text: &TextChange) -> Self {
        let file = context.change.tree().share(&text.path, text.new.as_str().into());
        Self { bare: bare::without_comments(&text.path, file.lines(), file.syntax_tree()), file }
    }

    /// The hash for a finding on `span`. For one that is about a comment, comments count.
    pub fn hash_for(&self, span: &Range<usize>) -> Fingerprint {
        let is_in_comment = self.bare.as_str().get(span.clone()).is_none_or(|code| code.trim().is_empty());
        self.hash(if is_in_comment { self.file.lines() } else { &self.bare }, self.file.lines().line_at(span.start))
    }

    /// Whether the code at `line` has this hash, with or without its comments.
    pub fn has_at(&self, line: u32, hash: &Fingerprint) -> bool {
        [&self.bare, self.file.lines()].into_iter().any(|source| self.hash(source, line) == *hash)
    }

    /// The line of code nearest to `near` that has this hash.
    pub fn find(&self, hash: &Fingerprint, near: u32) -> Option<u32> {
        let lines = near.saturating_sub(MAX_SEARCH_DISTANCE).max(1)
            ..=self.bare.count().min(near.saturating_add(MAX_SEARCH_DISTANCE));
        let has_it = |line: &u32| !self.bare.line(*line).trim().is_empty() && self.hash(&self.bare, *line) == *hash;
        lines.filter(has_it).min_by_key(|line| line.abs_diff(near))
    }

    /// Hashes the function that holds `line`, or the lines around it, white space aside.
    fn hash(&self, source: &Lines, line: u32) -> Fingerprint {
        let is_non_blank = |line: &u32| !source.line(*line).trim().is_empty();
        let start = source.span_of(LineRange::single(line)).end - source.line(line).trim_start().len();
        let definition = self.file.syntax_tree().and_then(|tree| tree.definitions_around(&(start..start)).pop());
        let in_definition = definition.map(|span| {
            let lines = source.lines_of(&span);
            (lines.start..=lines.end).filter(is_non_blank).collect::<Vec<_>>()
        });
        let lines = in_definition.filter(|lines| lines.len() <= MAX_DEFINITION_LINES).unwrap_or_else(|| {
            let above = (1..line).rev().filter(is_non_blank).take(NEARBY);
            above.chain((line..=source.count()).filter(is_non_blank).take(NEARBY + 1)).collect()
        });
        let code: String = lines.into_iter().flat_map(|line| source.line(line).split_whitespace()).collect();
        Fingerprint::of(&[&code])
    }
}

/// The anchor that finds a line again after others have shifted it.
pub(super) fn line_anchor(text: &Lines, line: u32) -> Anchor {
    Anchor::of(
        &[&text::collapse_whitespace(text.line(line))],
        &neighbours(text, &text.span_of(LineRange::single(line))),
    )
}

/// A hash of the head's side of a file, white space aside.
pub(super) fn file_hash(text: &TextChange) -> Fingerprint {
    Fingerprint::of(&[&text::collapse_whitespace(text.new.as_str())])
}

/// A hash of the code that the change alters, whatever its files are called.
pub(super) fn program_hash(context: &Context<'_>) -> Result<Fingerprint> {
    let mut parts = Vec::new();
    for file in context.change.files.iter().filter(|file| !is_document(&file.path) && !file.is_pure_rename) {
        match context.citations.text(&file.path)? {
            Some(text) => {
                let old_tree = bare::parse(&text.path, &text.old);
                let old = without_layout(&text.path, &bare::without_comments(&text.path, &text.old, old_tree.as_ref()));
                let new = without_layout(&text.path, &Code::of(context, &text).bare);
                if old != new {
                    parts.push(Fingerprint::of(&[&new]).to_string());
                }
            }
            None => parts.extend(context.change.content_id(file)?.map(|id| id.to_string())),
        }
    }
    parts.sort();
    Ok(Fingerprint::of(&parts.iter().map(String::as_str).collect::<Vec<_>>()))
}

/// The code without the white space that means nothing in its language.
fn without_layout(path: &str, bare: &Lines) -> String {
    if matches!(syntax::language_of(path), Some(Language::Python | Language::Yaml)) {
        bare.as_str().lines().map(str::trim_end).filter(|line| !line.is_empty()).collect::<Vec<_>>().join("\n")
    } else {
        bare.as_str().split_whitespace().collect()
    }
}
