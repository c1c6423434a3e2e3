//! Holds a claim's file, line and quote against the reviewed tree.

use std::cell::RefCell;
use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use super::reply::Claim;
use crate::change::{Change, Content, TextChange};
use crate::domain::{Anchor, Finding, Fingerprint, LineRange, Result};
use crate::evaluate::{Library, Passage, Quoted, Redactor, excerpt, neighbours};
use crate::text::{self, Lines};

pub(super) struct Sources<'a> {
    change: &'a Change<'a>,
    library: &'a Library<'a>,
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
    pub fn new(change: &'a Change<'a>, library: &'a Library<'a>, redactor: &'a Redactor, file_limit: usize) -> Self {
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

    pub fn cite(&self, claim: &Claim) -> Result<Citation> {
        let file = crate::files::slashed(&claim.file);
        let named = file.trim().trim_matches('`').trim_start_matches("./");
        let with_line = named.rsplit_once(':').and_then(|(path, line)| Some((path, line.parse().ok()?)));
        let (named, line) = with_line
            .map_or((named, claim.line), |(path, line)| (path, if claim.line > 0 { claim.line } else { line }));
        let doubtful = |text, doubt: String| Ok(Citation { text, doubt: Some(doubt), ..Citation::default() });
        let shown = text::code(&text::clip(named, 200));
        if named.is_empty() {
            return doubtful(None, "it names no file".into());
        }
        let Some(text) = self.text(named)? else { return doubtful(None, format!("there is no text file {shown}")) };

        let passage = || Passage::whole(Arc::clone(&text), self.redactor);
        let quoted =
            Some(claim.quote.trim()).filter(|quote| !quote.is_empty()).map(|quote| passage().find(quote, line));
        let is_removed = text.new.count() == 0 || matches!(quoted, Some(Some(Quoted::Removed { .. })));
        let last = if is_removed { text.old.count().max(text.new.count()) } else { text.new.count() };
        let whole_line =
            |line: u32| (text.new.count() > 0).then(|| text.new.span_of(LineRange::single(line.min(text.new.count()))));
        let (span, removed) = match quoted {
            _ if line == 0 => return doubtful(Some(text), "it names no line".into()),
            _ if line > last => return doubtful(Some(text), format!("{shown} has no line {line}")),
            Some(None) => return doubtful(Some(text), format!("its quote is not in {shown}")),
            Some(Some(Quoted::Head(span))) => (Some(span), None),
            Some(Some(Quoted::Removed { lines, next_line })) => (whole_line(next_line), Some(lines)),
            None => (whole_line(line), None),
        };
        Ok(Citation { text: Some(text), span, removed, doubt: None })
    }

    /// Gives `finding` the place and excerpt of `span`.
    pub fn place(&self, finding: &mut Finding, text: &TextChange, span: &Range<usize>) {
        let lines = text.new.lines_of(span);
        (finding.path, finding.line, finding.end_line) = (Some(text.path.clone()), Some(lines.start), Some(lines.end));
        finding.excerpt = Some(excerpt(&Lines::new(self.redactor.mask(text.new.as_str()).into_owned()), span));
    }
}

/// What finds a line again after others have shifted it.
pub(super) fn anchor(text: &Lines, line: u32) -> Anchor {
    Anchor::of(&[&text::squeeze(text.line(line))], &neighbours(text, &text.span_of(LineRange::single(line))))
}

pub(super) fn content_hash(text: &TextChange) -> Fingerprint {
    Fingerprint::of(&[&text::squeeze(text.new.as_str())])
}
