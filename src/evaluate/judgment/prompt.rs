//! What the model is asked. The part that stays the same from file to file comes first.

use serde_json::{Value, json};

use super::passage::Passage;
use crate::change::{Change, ChangedFile};
use crate::checks::Check;
use crate::domain::Keyword;
use crate::model::Question;
use crate::text;

const LISTED_FILES: usize = 200;

pub(super) fn question(checks: &[&Check], change: &Change<'_>, file: &ChangedFile, passage: &Passage) -> Question {
    let rule = |check: &&Check| format!("## Check `{}`: {}\n\n{}\n\n", check.id, check.title, check.text);
    let rules: String = checks.iter().map(rule).collect();
    // Names only, and only those that these checks may see.
    let visible =
        change.files.iter().filter(|file| checks.iter().any(|check| file.within(|path| check.covers(path)).is_some()));
    let mut listed: Vec<_> = visible.map(describe).collect();
    if listed.len() > LISTED_FILES {
        let more = listed.split_off(LISTED_FILES).len();
        listed.push(format!("and {more} more"));
    }
    let content = format!(
        "# Checks\n\n{rules}# Files in the change\n\n{}\n\n# The part to review\n\n{}\n",
        text::fenced("data", &listed.join("\n")),
        text::fenced("data", &format!("{}\n{}", describe(file), passage.render())),
    );
    Question { instructions: include_str!("instructions.md"), content, reply_schema: reply_schema(checks) }
}

fn describe(file: &ChangedFile) -> String {
    let earlier = file.old_path.as_ref().map(|old| format!(" from {old}")).unwrap_or_default();
    format!("path: {} ({}{earlier})", file.path, file.status().word())
}

/// Strict mode wants every property required and no others allowed.
fn reply_schema(checks: &[&Check]) -> Value {
    let closed = |properties: &[(&str, &Value)]| {
        let required: Vec<_> = properties.iter().map(|(name, _)| name).collect();
        let properties: serde_json::Map<_, _> =
            properties.iter().map(|(name, schema)| ((*name).to_owned(), (*schema).clone())).collect();
        json!({ "type": "object", "properties": properties, "required": required, "additionalProperties": false })
    };
    let list_of = |item: Value| json!({ "type": "array", "items": item });
    let check = json!({ "type": "string", "enum": checks.iter().map(|check| &check.id).collect::<Vec<_>>() });
    let (string, integer) = (json!({ "type": "string" }), json!({ "type": "integer" }));
    let finding = [
        ("check", &check),
        ("path", &string),
        ("line", &integer),
        ("quote", &string),
        ("message", &string),
        ("suggestion", &string),
    ];
    closed(&[
        ("findings", &list_of(closed(&finding))),
        ("undecided", &list_of(closed(&[("check", &check), ("reason", &string)]))),
    ])
}
