//! Holds a claim's file, line and quote against the reviewed tree.

use std::cell::RefCell;
use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use crate::change::{Change, Content, TextChange};
use crate::domain::{Anchor, Finding, Fingerprint, LineRange, Location, Result};
use crate::evaluate::{DiffChunk, Quoted, RepoTools};
use crate::model::reply::Claim;
use crate::redact::Redactor;
use crate::source::{excerpt, neighbours};
use crate::text::{self, Lines};

/// How like its line a quote has to be to pass for a slip of the pen, from 0 to 1.
const RESEMBLANCE: f64 = 0.7;

pub(super) struct Sources<'a> {
    change: &'a Change<'a>,
    library: &'a RepoTools<'a>,
    redactor: &'a Redactor,
    file_limit: usize,
    read: RefCell<HashMap<String, Option<Arc<TextChange>>>>,
}

/// Where a claim turned out to be.
#[derive(Default)]
pub(super) struct Citation {
    pub text: Option<Arc<TextChange>>,
    /// None in a file that the change deletes.
    pub span: Option<Range<usize>>,
    /// The removed lines that it quotes.
    pub removed: Option<String>,
    /// Why it is nowhere.
    pub doubt: Option<String>,
}

impl<'a> Sources<'a> {
    pub fn new(change: &'a Change<'a>, library: &'a RepoTools<'a>, redactor: &'a Redactor, file_limit: usize) -> Self {
        Self { change, library, redactor, file_limit, read: RefCell::default() }
    }

    /// A file of the change, or else of the tree: a change can break code that it does not touch.
    pub fn text(&self, path: &str) -> Result<Option<Arc<TextChange>>> {
        if let Some(known) = self.read.borrow().get(path) {
            return Ok(known.clone());
        }
        let is_changed = self.change.file(path).is_some();
        let holder = if is_changed { self.change } else { self.library.tree()? };
        let text = match holder.file(path).map(|file| holder.content(file, self.file_limit)).transpose()? {
            Some(Content::Text(text)) if is_changed => Some(Arc::new(text)),
            Some(Content::Text(text)) => Some(Arc::new(TextChange::unchanged(path, text.new.as_str().into()))),
            _ => None,
        };
        self.read.borrow_mut().insert(path.into(), text.clone());
        Ok(text)
    }

    /// The quote decides: where it is found, a wrong line does no harm, and nor does a wrong path.
    pub fn cite(&self, claim: &Claim) -> Result<Citation> {
        let named = self.file_meant_by(claim)?;
        if let Some(citation) = named.as_ref().and_then(|text| self.find(&claim.whole_quotes(), claim.line, text)) {
            return Ok(citation);
        }
        if let Some(citation) = self.find_in_change(claim)? {
            return Ok(citation);
        }

        let doubtful = |text, doubt: String| Ok(Citation { text, doubt: Some(doubt), ..Citation::default() });
        let (shown, line) = (text::code(&text::clip(&claim.path, 200)), claim.line);
        let text = match named {
            Some(text) => text,
            None if claim.path.is_empty() => return doubtful(None, "it names no file".into()),
            None => return doubtful(None, format!("there is no text file {shown}")),
        };
        if let Some(citation) = self.find(&claim.quotes(), line, &text) {
            return Ok(citation);
        }
        let lines = if text.new.count() == 0 { &text.old } else { &text.new };
        let resembles = |quote: &str| {
            let [quote, line] = [quote, lines.line(line)].map(|text| text::squeeze(&text::clip(text, 300)));
            quote.is_empty() || strsim::normalized_levenshtein(&quote, &line) >= RESEMBLANCE
        };
        if line == 0 {
            doubtful(Some(text), "it names no line".into())
        } else if line > lines.count() {
            doubtful(Some(text), format!("{shown} has no line {line}"))
        } else if claim.quotes_code() && !resembles(&claim.quote) {
            doubtful(Some(text), format!("its quote is not in {shown}"))
        } else {
            Ok(Citation { span: whole_line(&text, line), text: Some(text), ..Citation::default() })
        }
    }

    /// The file of that path, or else the one changed file that the path plainly means, also by its earlier name.
    fn file_meant_by(&self, claim: &Claim) -> Result<Option<Arc<TextChange>>> {
        if let Some(text) = self.text(&claim.path)? {
            return Ok(Some(text));
        }
        let mut meant = self.change.files.iter().filter(|file| file.names().any(|name| claim.may_name(name)));
        match (meant.next(), meant.next()) {
            (Some(file), None) => self.text(&file.path),
            _ => Ok(None),
        }
    }

    fn find_in_change(&self, claim: &Claim) -> Result<Option<Citation>> {
        if !claim.has_telling_quote() {
            return Ok(None);
        }
        for file in &self.change.files {
            let citation = self.text(&file.path)?.and_then(|text| self.find(&claim.whole_quotes(), claim.line, &text));
            if citation.is_some() {
                return Ok(citation);
            }
        }
        Ok(None)
    }

    fn find(&self, quotes: &[String], near: u32, text: &Arc<TextChange>) -> Option<Citation> {
        if quotes.iter().all(|quote| quote.trim().is_empty()) {
            return None;
        }
        let passage = DiffChunk::whole(Arc::clone(text), self.redactor);
        let (span, removed) = match quotes.iter().find_map(|quote| passage.find(quote, near))? {
            Quoted::Head(span) => (Some(span), None),
            Quoted::Removed { lines, next_line } => (whole_line(text, next_line), Some(lines)),
        };
        Some(Citation { text: Some(Arc::clone(text)), span, removed, doubt: None })
    }

    /// Gives `finding` the place and excerpt of `span`.
    pub fn place(&self, finding: &mut Finding, text: &TextChange, span: &Range<usize>) {
        let lines = text.new.lines_of(span);
        finding.location = Location::Lines(text.path.clone(), lines);
        finding.excerpt = Some(excerpt(&Lines::new(self.redactor.mask(text.new.as_str()).into_owned()), span));
    }
}

fn whole_line(text: &TextChange, line: u32) -> Option<Range<usize>> {
    (text.new.count() > 0).then(|| text.new.span_of(LineRange::single(line.min(text.new.count()))))
}

/// What finds a line again after others have shifted it.
pub(super) fn anchor(text: &Lines, line: u32) -> Anchor {
    Anchor::of(&[&text::squeeze(text.line(line))], &neighbours(text, &text.span_of(LineRange::single(line))))
}

pub(super) fn content_hash(text: &TextChange) -> Fingerprint {
    Fingerprint::of(&[&text::squeeze(text.new.as_str())])
}
