//! Reads reports in JSON and XML, with a file for each format.
//!
//! To add one, write a file with a `read` function, and call it from `read_json` (see `rdjson.rs`) or `read_xml` (see
//! `checkstyle.rs`). Two errors here name the known formats.

mod checkstyle;
mod document;
mod junit;
mod rdjson;
mod sarif;

pub(super) use document::Document;
use serde_json::Value;

use super::ParsedOutput;
use crate::text::static_regex;

/// The deepest nesting of XML elements that is parsed. The parser recurses.
const MAX_XML_DEPTH: usize = 100;

/// Reads a file that a tool has written. The error says why it is no report.
pub fn read_report(text: &str) -> Result<ParsedOutput, String> {
    let text = text.trim_start();
    if text.is_empty() {
        return Err("it is empty".into());
    }
    let document = if text.starts_with('<') { read_xml(text)? } else { read_json_values(text)? };
    Ok(match document.incomplete {
        Some((_, cause)) => ParsedOutput::of_bad_report(document.diagnostics, &cause),
        None => ParsedOutput { diagnostics: document.diagnostics, ..ParsedOutput::default() },
    })
}

/// Reads one or more JSON values that follow each other, as one report.
fn read_json_values(text: &str) -> Result<Document, String> {
    let mut all = Document::default();
    for value in serde_json::Deserializer::from_str(text).into_iter() {
        let value = value.map_err(|error| error.to_string())?;
        let one = read_json(&value).ok_or("it is neither SARIF nor rdjson")?;
        all.diagnostics.extend(one.diagnostics);
        all.incomplete = all.incomplete.or(one.incomplete);
    }
    Ok(all)
}

/// Reads a JSON value, if it is in one of the known formats.
pub(super) fn read_json(value: &Value) -> Option<Document> {
    sarif::read(value).or_else(|| rdjson::read(value))
}

/// Reads XML in the format that its root element names. The error says why it is no report.
pub(super) fn read_xml(text: &str) -> Result<Document, String> {
    if is_nested_too_deeply(text) {
        return Err("its elements are nested too deeply".into());
    }
    let tree = roxmltree::Document::parse(text).map_err(|error| error.to_string())?;
    let root = tree.root_element();
    match root.tag_name().name() {
        "checkstyle" => Ok(checkstyle::read(root)),
        "testsuites" | "testsuite" => Ok(junit::read(root)),
        other => Err(format!("`<{other}>` is the root of neither Checkstyle nor JUnit XML")),
    }
}

/// Whether the text has elements deeper than [`MAX_XML_DEPTH`], judged without parsing it.
fn is_nested_too_deeply(xml: &str) -> bool {
    static_regex!(TAG, r#"(?s)<!\[CDATA\[.*?\]\]>|<!--.*?-->|<[^?<>"'](?:[^<>"']|"[^<"]*"|'[^<']*')*>"#);
    let mut depth = 0_usize;
    for tag in TAG.find_iter(xml).map(|tag| tag.as_str()) {
        if tag.starts_with("<!") || tag.ends_with("/>") {
            continue;
        }
        depth = if tag.starts_with("</") { depth.saturating_sub(1) } else { depth + 1 };
        if depth > MAX_XML_DEPTH {
            return true;
        }
    }
    false
}
