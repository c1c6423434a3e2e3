//! Splits a model's text into its reasoning, its JSON objects and the text between them. No byte is lost.

use serde_json::{Map, Value};

use crate::text::static_regex;

/// A JSON object in a reply, or the text between two.
pub enum Piece<'a> {
    Object(Map<String, Value>),
    Text(&'a str),
}

/// Splits a reply into the reasoning that it opens with and the answer. Reasoning that never ends leaves no answer.
pub(super) fn split_reasoning(text: &str) -> (&str, &str) {
    static_regex!(OPENING, r"^\s*<(think|thinking|reasoning|thought)>");
    let Some(opening) = OPENING.captures(text) else { return split_at_lone_closing(text) };
    text.split_once(&format!("</{}>", &opening[1])).unwrap_or((text, ""))
}

/// Splits at a closing tag that has no opening one, since some servers put that into the prompt. A tag that a JSON
/// string quotes, or that no object follows, ends nothing.
fn split_at_lone_closing(text: &str) -> (&str, &str) {
    static_regex!(CLOSING, r"</(?:think|thinking|reasoning|thought)>");
    let is_quoted = |at: usize| {
        let mut starts = text[..at].match_indices('{').map(|(start, _)| start);
        starts.any(|start| object_at(&text[start..]).is_some_and(|(_, length)| start + length > at))
    };
    match CLOSING.find(text) {
        Some(tag) if text[tag.end()..].contains('{') && !is_quoted(tag.start()) => {
            (&text[..tag.start()], &text[tag.end()..])
        }
        _ => ("", text),
    }
}

/// Splits text into objects and the text between them. Whole objects inside a broken one are still found.
pub fn pieces(text: &str) -> Vec<Piece<'_>> {
    let mut pieces = Vec::new();
    let mut taken = 0;
    for (start, _) in text.match_indices('{') {
        if start >= taken
            && let Some((object, length)) = object_at(&text[start..])
        {
            pieces.extend([Piece::Text(&text[taken..start]), Piece::Object(object)]);
            taken = start + length;
        }
    }
    pieces.push(Piece::Text(&text[taken..]));
    pieces
}

/// The object that `text` starts with, and its length. One that repeats a key is broken: parsing loses a value.
fn object_at(text: &str) -> Option<(Map<String, Value>, usize)> {
    static_regex!(STRING, r#""(?:[^"\\]|\\.)*""#);
    let mut values = serde_json::Deserializer::from_str(text).into_iter::<Value>();
    let value = values.next()?.ok()?;
    let length = values.byte_offset();
    let written_keys = STRING.replace_all(&text[..length], "").matches(':').count();
    let repeats_a_key = written_keys != count_keys(&value);
    match value {
        Value::Object(object) if !repeats_a_key => Some((object, length)),
        _ => None,
    }
}

/// The number of keys in a value, at every depth.
fn count_keys(value: &Value) -> usize {
    match value {
        Value::Object(object) => object.len() + object.values().map(count_keys).sum::<usize>(),
        Value::Array(items) => items.iter().map(count_keys).sum(),
        _ => 0,
    }
}
