//! reviewdog's diagnostic format, as one document or as one diagnostic a line.

use serde_json::Value;

use super::output::{Diagnostic, number, with_rule};

pub(super) fn diagnostics(document: &Value) -> Option<Vec<Diagnostic>> {
    match document["diagnostics"].as_array() {
        Some(all) => Some(all.iter().filter_map(diagnostic).collect()),
        None => diagnostic(document).map(|one| vec![one]),
    }
}

fn diagnostic(value: &Value) -> Option<Diagnostic> {
    let range = &value["location"]["range"];
    Some(Diagnostic {
        paths: vec![value["location"]["path"].as_str()?.to_owned()],
        line: number(&range["start"]["line"]),
        end_line: number(&range["end"]["line"]),
        column: number(&range["start"]["column"]),
        message: with_rule(value["code"]["value"].as_str(), value["message"].as_str()?),
    })
}
