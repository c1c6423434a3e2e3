//! What the model is asked.

use serde_json::Value;

use crate::change::ChangedFile;
use crate::checks::Check;
use crate::evaluate::{Library, describe_file, lookup};
use crate::model::structured::{integer, list_of, object, one_of, string};
use crate::text;

pub(super) const SECOND_OPINION: &str = include_str!("second-opinion.md");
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
        concat!(include_str!("instructions.md"), include_str!("../lookup.md"))
    } else {
        include_str!("instructions.md")
    }
}

/// The part that is the same for every file that these checks read.
pub(super) fn preamble(checks: &[&Check], library: &Library<'_>) -> String {
    let rule = |check: &&Check| format!("## Check `{}`: {}\n\n{}\n\n", check.id, check.title, check.text);
    let rules: String = checks.iter().map(rule).collect();
    let wording = text::squeeze(&rules.to_lowercase());
    if ABOUT_THE_WHOLE.iter().any(|words| wording.contains(words)) {
        format!("# Checks\n\n{rules}# Files in the change\n\n{}\n\n", text::fenced("data", &library.changed_files()))
    } else {
        format!("# Checks\n\n{rules}")
    }
}

pub(super) fn part_to_review(file: &ChangedFile, diff: &str) -> String {
    format!("# The part to review\n\n{}\n", text::fenced("data", &format!("{}\n{diff}", describe_file(file))))
}

/// Evidence comes first.
pub(super) fn reply_schema(checks: &[&Check], may_look_up: bool) -> Value {
    let (check, string) = (one_of(checks.iter().map(|check| &check.id)), string());
    let findings = list_of(&[
        ("check", &check),
        ("path", &string),
        ("line", &integer()),
        ("quote", &string),
        ("message", &string),
        ("suggestion", &string),
    ]);
    let undecided = list_of(&[("check", &check), ("reason", &string)]);
    object(
        &[("findings", &findings), ("undecided", &undecided), ("lookups", &lookup::schema())]
            [..2 + usize::from(may_look_up)],
    )
}
