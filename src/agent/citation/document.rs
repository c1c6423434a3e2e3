//! Finds the line of a Markdown document that a claim quotes. Only a quote's first line is looked for.

use super::{Required, Searchable, find_quote};
use crate::agent::reply::Claim;
use crate::text::{Lines, collapse_whitespace, static_regex};

/// A Markdown document, as lines that each belong to a `Section`.
#[derive(Clone, Copy)]
pub struct Document<'a, Section> {
    pub text: &'a Lines,
    /// The lines that the model was asked about, which are searched first.
    pub asked: &'a [(Section, u32)],
    /// All the lines.
    pub all: &'a [(Section, u32)],
    /// The form in which a line and a quote are compared.
    pub normalize: fn(&str) -> String,
}

/// The line that a claim quotes, as it is written or else as it reads once it is rendered.
pub fn in_document<Section: Copy>(claim: &Claim, document: &Document<'_, Section>) -> Option<(Section, u32)> {
    let rendered = Document { normalize: without_markup, ..*document };
    let find_in = |document| find_quote(claim, Required::AnyPiece, document);
    find_in(document).or_else(|| find_in(&rendered)).map(|found| found.position)
}

impl<Section: Copy> Searchable for Document<'_, Section> {
    type Position = (Section, u32);

    fn find(&self, quote: &str, near: u32) -> Option<Self::Position> {
        // Some models copy the row's number along with its text.
        static_regex!(ROW_NUMBER, r"^\s*[0-9]+:?\s+");
        let unnumbered = ROW_NUMBER.replace(quote, "");
        self.find_among(self.asked, quote, near)
            .or_else(|| self.find_among(self.asked, &unnumbered, near))
            .or_else(|| self.find_among(self.all, &unnumbered, near))
    }
}

impl<Section: Copy> Document<'_, Section> {
    /// The nearest of `lines` that holds the first line of `quote`.
    fn find_among(&self, lines: &[(Section, u32)], quote: &str, near: u32) -> Option<(Section, u32)> {
        let quote = quote.lines().map(self.normalize).find(|line| !line.is_empty())?;
        let holding = lines.iter().filter(|(_, line)| (self.normalize)(self.text.line(*line)).contains(&quote));
        holding.min_by_key(|(_, line)| line.abs_diff(near)).copied()
    }
}

/// A line as it reads once it is rendered.
fn without_markup(line: &str) -> String {
    static_regex!(MARK, r"^\s*(?:[-*+>]|[0-9]+[.)])\s+(?:\[[ xX]\])?|\]\([^)]*\)|\{#[^}]*\}|[*_`~#\[\]\\]");
    collapse_whitespace(&MARK.replace_all(line, "").replace('|', " "))
}
