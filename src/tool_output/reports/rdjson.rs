//! reviewdog's diagnostic format, as one document or as one diagnostic a line.

use serde_json::Value;

use super::document::{Document, number};
use crate::tool_output::diagnostic::with_rule;
use crate::tool_output::{Diagnostic, Location};

/// Reads a list of diagnostics, or a single one. `None` where the value is not rdjson.
pub(super) fn read(document: &Value) -> Option<Document> {
    let diagnostics = match document["diagnostics"].as_array() {
        // Other tools' JSON has that key too.
        Some(all) => all.iter().map(|one| diagnostic(one, &document["severity"])).collect::<Option<_>>()?,
        None if document["location"]["path"].is_string() => vec![diagnostic(document, &Value::Null)?],
        None => return None,
    };
    Some(Document { diagnostics, incomplete: None })
}

/// Reads one diagnostic. `None` where it has no message.
fn diagnostic(value: &Value, default_severity: &Value) -> Option<Diagnostic> {
    let range = &value["location"]["range"];
    let location = value["location"]["path"].as_str().map(|path| Location {
        end_line: number(&range["end"]["line"]),
        column: number(&range["start"]["column"]),
        ..Location::line(path, number(&range["start"]["line"]))
    });
    let message = with_rule(value["code"]["value"].as_str(), value["message"].as_str()?);
    let is_minor = matches!(value["severity"].as_str().or(default_severity.as_str()), Some("WARNING" | "INFO"));
    Some(Diagnostic { is_minor, ..Diagnostic::new(location, &message) })
}
