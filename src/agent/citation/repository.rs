//! Holds a claim's file, line and quote against the whole reviewed tree.

use std::ops::Range;
use std::sync::Arc;

use super::code_search::Quoted;
use super::{CitationChecker, Required, find_quote};
use crate::agent::diff_chunk::DiffChunk;
use crate::agent::reply::Claim;
use crate::change::TextChange;
use crate::domain::{LineRange, Result};
use crate::text;

/// How like its line a quote has to be to count as a misquote of that line, from 0 to 1.
const MIN_RESEMBLANCE: f64 = 0.7;

/// Where a claim turned out to be.
#[derive(Default)]
pub struct Citation {
    pub text: Option<Arc<TextChange>>,
    /// Bytes of the head. `None` in a file that the change deletes.
    pub span: Option<Range<usize>>,
    /// The removed lines that it quotes.
    pub removed: Option<String>,
    /// Why it is nowhere.
    pub doubt: Option<String>,
}

impl CitationChecker<'_> {
    /// Where a claim is in the tree. The quote decides: if that is found, a wrong line or path does no harm.
    pub fn in_repository(&self, claim: &Claim) -> Result<Citation> {
        let named = self.file_meant_by(claim)?;
        if let Some(citation) = named.as_ref().and_then(|text| self.in_file(claim, Required::WholeQuote, text)) {
            return Ok(citation);
        }
        if let Some(citation) = self.in_any_changed_file(claim)? {
            return Ok(citation);
        }
        let Some(text) = named else {
            let doubt = if claim.path.is_empty() {
                "it names no file".into()
            } else {
                format!("there is no text file {}", shown_path(claim))
            };
            return Ok(Citation { doubt: Some(doubt), ..Citation::default() });
        };
        Ok(self.in_file(claim, Required::AnyPiece, &text).unwrap_or_else(|| by_line_number(claim, text)))
    }

    /// The file of that path, or else the one changed file that the path plainly means, also by its earlier name.
    fn file_meant_by(&self, claim: &Claim) -> Result<Option<Arc<TextChange>>> {
        if let Some(text) = self.text(&claim.path)? {
            return Ok(Some(text));
        }
        let mut meant = self.change.files.iter().filter(|file| file.names().any(|name| claim.may_mean_path(name)));
        match (meant.next(), meant.next()) {
            (Some(file), None) => self.text(&file.path),
            _ => Ok(None),
        }
    }

    /// Looks for the whole quote in each changed file, if it is long enough to be found by itself.
    fn in_any_changed_file(&self, claim: &Claim) -> Result<Option<Citation>> {
        if !claim.has_searchable_quote() {
            return Ok(None);
        }
        for file in &self.change.files {
            let citation = self.text(&file.path)?.and_then(|text| self.in_file(claim, Required::WholeQuote, &text));
            if citation.is_some() {
                return Ok(citation);
            }
        }
        Ok(None)
    }

    /// Looks for the quote in one file, and in what the change removes from it.
    fn in_file(&self, claim: &Claim, required: Required, text: &Arc<TextChange>) -> Option<Citation> {
        if claim.quote.trim().is_empty() {
            return None;
        }
        let whole_file = DiffChunk::whole(Arc::clone(text), self.redactor);
        let (span, removed) = match find_quote(claim, required, &whole_file)?.position {
            Quoted::Head(span) => (Some(span), None),
            Quoted::Removed { lines, next_line } => (whole_line(text, next_line), Some(lines)),
        };
        Some(Citation { text: Some(Arc::clone(text)), span, removed, doubt: None })
    }
}

/// Takes a claim whose quote is not found to be on its line, unless the quote is code that is unlike that line.
fn by_line_number(claim: &Claim, text: Arc<TextChange>) -> Citation {
    let line = claim.line;
    let lines = if text.new.count() == 0 { &text.old } else { &text.new };
    let doubt = if line == 0 {
        "it names no line".into()
    } else if line > lines.count() {
        format!("{} has no line {line}", shown_path(claim))
    } else if claim.quotes_code() && !resembles(&claim.quote, lines.line(line)) {
        format!("its quote is not in {}", shown_path(claim))
    } else {
        return Citation { span: whole_line(&text, line), text: Some(text), ..Citation::default() };
    };
    Citation { text: Some(text), doubt: Some(doubt), ..Citation::default() }
}

/// Whether `quote` is `line` with small mistakes.
fn resembles(quote: &str, line: &str) -> bool {
    let [quote, line] = [quote, line].map(|text| text::collapse_whitespace(&text::clip(text, 300)));
    quote.is_empty() || strsim::normalized_levenshtein(&quote, &line) >= MIN_RESEMBLANCE
}

/// A claim's path, for a message.
fn shown_path(claim: &Claim) -> String {
    text::code(&text::clip(&claim.path, 200))
}

/// The bytes of this line of the head, or of its last. `None` if the head has no lines.
fn whole_line(text: &TextChange, line: u32) -> Option<Range<usize>> {
    (text.new.count() > 0).then(|| text.new.span_of(LineRange::single(line.min(text.new.count()))))
}
