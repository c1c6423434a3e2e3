//! Notes the code that a finding stands in, which its identity leaves out.

use std::ops::Range;

use super::verify::anchor_of;
use super::{bare, statement};
use crate::change::TextChange;
use crate::checks::Check;
use crate::domain::{Extent, Kind, short_hash};
use crate::syntax::Tree;
use crate::text::{self, Lines};

/// Each search for a function walks the file, so those of further findings are not looked for.
const MOST_SEARCHES: usize = 200;

/// One file of the head.
pub(super) struct Setting {
    pub path: String,
    tree: Option<Tree>,
    bare: Option<Lines>,
    searches: usize,
}

impl Setting {
    pub fn of(text: &TextChange) -> Self {
        Self { path: text.path.clone(), tree: bare::parse(&text.path, &text.new), bare: None, searches: 0 }
    }

    /// Adds to the extent of a finding on `span`.
    pub fn describe(&mut self, extent: &mut Option<Extent>, check: &Check, text: &Lines, span: &Range<usize>) {
        let lines = text.lines_of(span);
        if check.kind() == Kind::Pattern && extent.is_none() {
            *extent = statement::rest(text, lines).map(|rest| Extent::of_members([rest.as_str()]));
        }
        self.searches += 1;
        let tree = self.tree.as_ref().filter(|_| self.searches <= MOST_SEARCHES);
        if let Some(definition) = tree.and_then(|tree| tree.definitions_around(span).pop()) {
            let opening = text::clip(text.line(text.line_at(definition.start)), 200);
            extent.get_or_insert_default().within = Some(short_hash(&text::squeeze(&opening)));
        }
        if check.kind() == Kind::Judgment {
            let bare = self.bare.get_or_insert_with(|| bare::without_comments(&self.path, text, self.tree.as_ref()));
            // One that is about a comment goes with that comment.
            if bare.as_str().get(span.clone()).is_some_and(|code| !code.trim().is_empty()) {
                extent.get_or_insert_default().bare = Some(anchor_of(&check.id, bare, &bare.span_of(lines), ""));
            }
        }
    }
}
