//! Believes a model's finding only as far as its quote is really in the change.

use std::sync::Arc;

use super::reply::Claim;
use crate::evaluate::{Passage, Place, Quoted, Sighting};
use crate::syntax;
use crate::text;

/// A model may say one thing twice, in other words.
pub(super) fn is_same(one: &Sighting, other: &Sighting) -> bool {
    one.identity == other.identity
        && match (&one.place, &other.place) {
            (Place::Span(text, span), Place::Span(other_text, other_span)) => {
                text.path == other_text.path && text.new.lines_of(span) == text.new.lines_of(other_span)
            }
            (Place::File(path), Place::File(other_path)) => path == other_path,
            _ => false,
        }
}

/// `None` where the path or the quote is not in the passage.
pub(super) fn sighting(claim: &Claim, passage: &Passage) -> Option<Sighting> {
    let text = &passage.text;
    let named = crate::files::slashed(claim.path.trim().trim_start_matches("./"));
    if named != text.path && named != text.base_path {
        return None;
    }
    let message = Some(claim.message.trim()).filter(|message| !message.is_empty()).unwrap_or("breaks this check");
    let mut sighting = Sighting { message: Some(message.to_owned()), ..Sighting::default() };
    match passage.find(&claim.quote, claim.line)? {
        Quoted::Head(span) => {
            let lines = text.new.span_of(text.new.lines_of(&span));
            sighting.suggestion =
                claim.suggestion.as_deref().and_then(|code| replacement(&text.path, text.new.as_str(), lines, code));
            sighting.place = Place::Span(Arc::clone(text), span);
        }
        Quoted::Removed { lines, next_line } => {
            sighting.place = Place::after_removal(text, next_line);
            sighting.identity = text::squeeze(&lines);
            sighting.detail = Some(
                lines
                    .lines()
                    .take(20)
                    .map(|line| format!("- {}", text::clip(line, 300)))
                    .collect::<Vec<_>>()
                    .join("\n"),
            );
        }
    }
    Some(sighting)
}

/// `code` indented like the lines that it replaces, unless it changes nothing or breaks the syntax.
fn replacement(path: &str, source: &str, lines: std::ops::Range<usize>, code: &str) -> Option<String> {
    let original = &source[lines.clone()];
    let indent = &original[..original.len() - original.trim_start().len()];
    let code = code.trim_end();
    let code = if code.starts_with([' ', '\t']) { code.to_owned() } else { format!("{indent}{code}") };
    if code.trim().is_empty() || code == original {
        return None;
    }
    (!syntax::is_broken_by(path, source, &[&source[..lines.start], &code, &source[lines.end..]].concat()))
        .then_some(code)
}
