//! The one checker of citations: whether what a model quotes is really there, and where.
//!
//! Every search goes through `find_quote`. The callers differ in what a claim may cite:
//!
//! - `CitationChecker::in_chunk`, for judgments: only the rows in scope of the chunk that was shown, under its path.
//! - `CitationChecker::in_repository`, for the adversarial reviewer: the named file or any changed one. Where the quote
//!   is in neither, a line number may do.
//! - `in_document`, for the plan critic: single lines of Markdown, as written and then as rendered.

mod chunk;
mod code_search;
mod document;
mod repository;

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

pub use chunk::{BadCitation, ambiguous_places};
pub use code_search::Quoted;
pub use document::{Document, in_document};
pub use repository::Citation;

use super::reply::Claim;
use crate::change::{Change, Content, TextChange};
use crate::domain::Result;
use crate::process::lock;
use crate::redact::Redactor;

/// Holds claims against the code under review.
pub struct CitationChecker<'a> {
    change: &'a Change<'a>,
    redactor: &'a Redactor,
    /// The bytes of the largest file that is read.
    file_limit: usize,
    /// What `text` has given for each path.
    texts: Mutex<HashMap<String, Option<Arc<TextChange>>>>,
}

/// Text in which a quote can be looked for.
pub trait Searchable {
    /// Where a quote stands in it.
    type Position;

    /// Finds `quote`. Of several copies it gives the one nearest to the line `near`.
    fn find(&self, quote: &str, near: u32) -> Option<Self::Position>;
}

/// How much of a claim's quote has to be found.
#[derive(Clone, Copy)]
pub enum Required {
    /// All of it.
    WholeQuote,
    /// All of it, or else one of its longer lines or of the pieces between its ellipses.
    AnyPiece,
}

/// A claim's quote, or a piece of it, and where it stands.
pub struct Match<Position> {
    /// The form or piece of the quote that was found.
    pub quote: String,
    pub position: Position,
}

/// Looks for a claim's quote in `text`, the surest form of it first.
pub fn find_quote<T: Searchable>(claim: &Claim, required: Required, text: &T) -> Option<Match<T::Position>> {
    let quotes = match required {
        Required::WholeQuote => claim.whole_quotes().into(),
        Required::AnyPiece => claim.quotes(),
    };
    quotes.into_iter().find_map(|quote| Some(Match { position: text.find(&quote, claim.line)?, quote }))
}

impl<'a> CitationChecker<'a> {
    pub fn new(change: &'a Change<'a>, redactor: &'a Redactor, file_limit: usize) -> Self {
        Self { change, redactor, file_limit, texts: Mutex::default() }
    }

    /// The text of a file of the change, or else of the tree: a change can break code that it does not touch.
    pub fn text(&self, path: &str) -> Result<Option<Arc<TextChange>>> {
        if let Some(known) = lock(&self.texts).get(path) {
            return Ok(known.clone());
        }
        let text = self.read(path)?.map(Arc::new);
        lock(&self.texts).insert(path.into(), text.clone());
        Ok(text)
    }

    /// Reads what `text` gives.
    fn read(&self, path: &str) -> Result<Option<TextChange>> {
        if let Some(file) = self.change.file(path) {
            return Ok(match self.change.content(file, self.file_limit)? {
                Content::Text(text) => Some(text),
                Content::NotText | Content::Unread(_) => None,
            });
        }
        let tree = self.change.tree();
        let Some(file) = tree.file(path)? else { return Ok(None) };
        let source = tree.read(file, self.file_limit)?.into_text();
        Ok(source.map(|source| TextChange::unchanged(path, source.lines().as_str().into())))
    }
}
