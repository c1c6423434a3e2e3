//! Notes the code that a finding stands in, which its identity leaves out.

use std::ops::Range;

use super::statement;
use super::verify::anchor_of;
use crate::change::TextChange;
use crate::checks::Check;
use crate::domain::{Extent, Kind, short_hash};
use crate::source::bare;
use crate::syntax;
use crate::text::{self, Lines};

/// A longer line is minified, and may hold thousands of findings.
const LONGEST_LINE: usize = 2000;

/// One file of the head.
pub(super) struct Setting {
    pub path: String,
    /// Its text without the comments, once a model's finding has needed that.
    bare: Option<Lines>,
}

impl Setting {
    pub fn of(text: &TextChange) -> Self {
        Self { path: text.path.clone(), bare: None }
    }

    /// Adds to the extent of a finding on `span`.
    pub fn describe(&mut self, extent: &mut Option<Extent>, check: &Check, text: &Lines, span: &Range<usize>) {
        let (path, lines) = (self.path.as_str(), text.lines_of(span));
        let is_by_hand = text.line(lines.start).len() <= LONGEST_LINE;
        if is_by_hand && syntax::language_of(path).is_some() && !bare::is_document(path) {
            if check.kind() == Kind::Pattern && extent.is_none() {
                *extent = statement::rest(text, lines).map(|rest| Extent::of_members([rest.as_str()]));
            }
            if let Some(opening) = statement::opening_of_definition(text, lines.start) {
                extent.get_or_insert_default().within = Some(short_hash(&text::squeeze(&text::clip(opening, 200))));
            }
        }
        if check.kind() == Kind::Judgment {
            let strip = || bare::without_comments(path, text, bare::parse(path, text).as_ref());
            let bare = self.bare.get_or_insert_with(strip);
            // One that is about a comment goes with that comment.
            if bare.as_str().get(span.clone()).is_some_and(|code| !code.trim().is_empty()) {
                extent.get_or_insert_default().bare = Some(anchor_of(&check.id, bare, &bare.span_of(lines), ""));
            }
        }
    }
}
