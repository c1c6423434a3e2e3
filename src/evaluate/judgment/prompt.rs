//! What the model is asked.

use serde_json::{Value, json};

use super::lookup::TOOLS;
use crate::change::{Change, ChangedFile};
use crate::checks::Check;
use crate::domain::Keyword;
use crate::text;

pub(super) const SECOND_OPINION: &str = include_str!("second-opinion.md");
const LISTED_FILES: usize = 300;
/// Wording that ties one file to others. Only then is the list sent unasked, since each new file would change every question.
const ABOUT_THE_WHOLE: [&str; 18] = [
    "comes with",
    "come with",
    "accompan",
    "alongside",
    "together with",
    "same change",
    "same commit",
    "pull request",
    "as a whole",
    "changed files",
    "changelog",
    "migration",
    "must also",
    "is also",
    "corresponding",
    "matching",
    "a test",
    "tests",
];

pub(super) fn instructions(with_lookups: bool) -> &'static str {
    if with_lookups {
        concat!(include_str!("instructions.md"), include_str!("lookups.md"))
    } else {
        include_str!("instructions.md")
    }
}

/// The part that is the same for every file that these checks read.
pub(super) fn preamble(checks: &[&Check], change: &Change<'_>) -> String {
    let rule = |check: &&Check| format!("## Check `{}`: {}\n\n{}\n\n", check.id, check.title, check.text);
    let rules: String = checks.iter().map(rule).collect();
    let wording = text::squeeze(&rules.to_lowercase());
    if ABOUT_THE_WHOLE.iter().any(|words| wording.contains(words)) {
        format!("# Checks\n\n{rules}# Files in the change\n\n{}\n\n", text::fenced("data", &changed_files(change)))
    } else {
        format!("# Checks\n\n{rules}")
    }
}

pub(super) fn changed_files(change: &Change<'_>) -> String {
    text::first_lines(change.files.iter().map(describe).collect(), LISTED_FILES)
}

pub(super) fn part_to_review(file: &ChangedFile, diff: &str) -> String {
    format!("# The part to review\n\n{}\n", text::fenced("data", &format!("{}\n{diff}", describe(file))))
}

fn describe(file: &ChangedFile) -> String {
    let earlier = file.old_path.as_ref().map(|old| format!(" from {old}")).unwrap_or_default();
    format!("{} ({}{earlier})", file.path, file.status().word())
}

/// Strict mode wants every property required and no others allowed. A model writes them in this order, evidence first.
pub(super) fn reply_schema(checks: &[&Check], may_look_up: bool) -> Value {
    let closed = |properties: &[(&str, &Value)]| {
        let required: Vec<_> = properties.iter().map(|(name, _)| name).collect();
        let properties: serde_json::Map<_, _> =
            properties.iter().map(|(name, schema)| ((*name).to_owned(), (*schema).clone())).collect();
        json!({ "type": "object", "properties": properties, "required": required, "additionalProperties": false })
    };
    let list_of = |properties: &[(&str, &Value)]| json!({ "type": "array", "items": closed(properties) });
    let check = json!({ "type": "string", "enum": checks.iter().map(|check| &check.id).collect::<Vec<_>>() });
    let (string, integer) = (json!({ "type": "string" }), json!({ "type": "integer" }));
    let findings = list_of(&[
        ("check", &check),
        ("path", &string),
        ("line", &integer),
        ("quote", &string),
        ("message", &string),
        ("suggestion", &string),
    ]);
    let undecided = list_of(&[("check", &check), ("reason", &string)]);
    let lookups = list_of(&[("tool", &json!({ "type": "string", "enum": TOOLS })), ("argument", &string)]);
    closed(&[("findings", &findings), ("undecided", &undecided), ("lookups", &lookups)][..2 + usize::from(may_look_up)])
}
