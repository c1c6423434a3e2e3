//! Records the code around a finding, which its fingerprint leaves out, so that a later run can tell what changed.

use std::ops::Range;

use super::findings::anchor_of;
use super::statement;
use crate::checks::Check;
use crate::domain::{Extent, Kind, LineRange, short_hash};
use crate::source::bare;
use crate::syntax;
use crate::text::{self, Lines};

/// A longer line is minified, and may hold thousands of findings.
const MAX_LINE_LENGTH: usize = 2000;

/// Fills in the extents of the findings in one file of the head.
pub(super) struct ExtentRecorder {
    pub path: String,
    /// The file's text without its comments, once a model's finding has needed that.
    without_comments: Option<Lines>,
}

impl ExtentRecorder {
    pub fn new(path: &str) -> Self {
        Self { path: path.into(), without_comments: None }
    }

    /// Adds to the extent of a finding of `check` on `span` of the file's `text`.
    pub fn record(&mut self, extent: &mut Option<Extent>, check: &Check, text: &Lines, span: &Range<usize>) {
        let lines = text.lines_of(span);
        let is_minified = text.line(lines.start).len() > MAX_LINE_LENGTH;
        if !is_minified && syntax::language_of(&self.path).is_some() && !bare::is_document(&self.path) {
            record_statement_and_definition(extent, check, text, lines);
        }
        if check.kind() == Kind::Judgment {
            let strip = || bare::without_comments(&self.path, text, bare::parse(&self.path, text).as_ref());
            let code = self.without_comments.get_or_insert_with(strip);
            // A finding that is about a comment goes with that comment, and gets no anchor without it.
            if code.as_str().get(span.clone()).is_some_and(|found| !found.trim().is_empty()) {
                extent.get_or_insert_default().bare = Some(anchor_of(&check.id, code, &code.span_of(lines), ""));
            }
        }
    }
}

/// Records the rest of the statement that a pattern has matched in, and the definition that holds any finding.
fn record_statement_and_definition(extent: &mut Option<Extent>, check: &Check, text: &Lines, lines: LineRange) {
    if check.kind() == Kind::Pattern && extent.is_none() {
        *extent = statement::rest(text, lines).map(|rest| Extent::of_members([rest.as_str()]));
    }
    if let Some(opening) = statement::opening_of_definition(text, lines.start) {
        extent.get_or_insert_default().within = Some(short_hash(&text::collapse_whitespace(&text::clip(opening, 200))));
    }
}
