//! One piece of code in a file, and how its offsets map to the file's.

use std::borrow::Cow;
use std::ops::Range;

use crate::syntax::{Edit, FixRefusal, Language};

/// One piece of code, to be parsed by itself.
pub struct Code<'a> {
    pub language: Language,
    pub text: Cow<'a, str>,
    pub origin: Origin,
}

/// Where a piece of code stands in its file.
pub enum Origin {
    /// As it is, from this byte on.
    Offset(usize),
    /// In JSON strings. For each byte of the code, the bytes that spell its character.
    Json(Vec<Range<usize>>),
}

impl<'a> Code<'a> {
    /// The code that stands, as it is, at `span` of `file`.
    pub fn at(language: Language, file: &'a str, span: Range<usize>) -> Self {
        Self { language, origin: Origin::Offset(span.start), text: file[span].into() }
    }

    /// Where these bytes of the code stand in the file.
    pub fn span_in_file(&self, span: &Range<usize>) -> Range<usize> {
        match &self.origin {
            Origin::Offset(start) => start + span.start..start + span.end,
            Origin::Json(places) => {
                let end = places.last().map_or(0, |place| place.end);
                let start = places.get(span.start).map_or(end, |place| place.start);
                if span.is_empty() { start..start } else { start..places[span.end - 1].end }
            }
        }
    }

    /// Turns an edit of the code into one of the file. Several lines of a notebook's cell are several JSON strings, and
    /// are not edited.
    pub fn edit_in_file(&self, mut edit: Edit) -> Result<Edit, FixRefusal> {
        if let Origin::Json(_) = self.origin {
            if self.text[edit.span.clone()].contains('\n') {
                return Err(FixRefusal::SpansCellLines);
            }
            let quoted = serde_json::Value::from(edit.text).to_string();
            edit.text = quoted[1..quoted.len() - 1].to_owned();
        }
        edit.span = self.span_in_file(&edit.span);
        Ok(edit)
    }
}
