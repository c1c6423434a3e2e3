//! reviewdog's diagnostic format, as one document or as one diagnostic a line.

use serde_json::Value;

use super::documents::{Document, number};
use crate::tool_output::diagnostic::with_rule;
use crate::tool_output::{Diagnostic, Mention};

pub(super) fn read(document: &Value) -> Option<Document> {
    let diagnostics = match document["diagnostics"].as_array() {
        // Other tools' JSON has that key too.
        Some(all) => all.iter().map(|one| diagnostic(one, &document["severity"])).collect::<Option<_>>()?,
        None => vec![diagnostic(document, &Value::Null).filter(|_| document["location"]["path"].is_string())?],
    };
    Some(Document { diagnostics, stop: None })
}

fn diagnostic(value: &Value, default_severity: &Value) -> Option<Diagnostic> {
    let range = &value["location"]["range"];
    let mention = value["location"]["path"].as_str().map(|path| Mention {
        end_line: number(&range["end"]["line"]),
        column: number(&range["start"]["column"]),
        ..Mention::line(path, number(&range["start"]["line"]))
    });
    let message = with_rule(value["code"]["value"].as_str(), value["message"].as_str()?);
    let is_minor = matches!(value["severity"].as_str().or(default_severity.as_str()), Some("WARNING" | "INFO"));
    Some(Diagnostic { is_minor, ..Diagnostic::new(mention, &message) })
}
