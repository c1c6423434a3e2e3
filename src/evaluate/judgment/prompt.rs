//! What the model is asked.

use serde_json::Value;

use crate::change::ChangedFile;
use crate::checks::Check;
use crate::evaluate::{RepoTools, describe_file, lookup};
use crate::model::reply::refuted_schema;
use crate::model::structured::{integer, list_of, object, one_of, string};
use crate::text;

pub(super) const SECOND_OPINION: &str = include_str!("second-opinion.md");
const FILES_HEADING: &str = "# Files in the change\n\n";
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
pub(super) fn preamble(checks: &[&Check], library: &RepoTools<'_>) -> String {
    let rule = |check: &&Check| format!("## Check `{}`: {}\n\n{}\n\n", check.id, check.title, check.text);
    let rules: String = checks.iter().map(rule).collect();
    let wording = text::squeeze(&rules.to_lowercase());
    if ABOUT_THE_WHOLE.iter().any(|words| wording.contains(words)) {
        format!("# Checks\n\n{rules}{FILES_HEADING}{}\n\n", text::fenced("data", &library.changed_files()))
    } else {
        format!("# Checks\n\n{rules}")
    }
}

pub(super) fn lists_files(preamble: &str) -> bool {
    preamble.contains(FILES_HEADING)
}

pub(super) fn part_to_review(file: &ChangedFile, diff: &str) -> String {
    format!("# The part to review\n\n{}\n", text::fenced("data", &format!("{}\n{diff}", describe_file(file))))
}

/// What a reply may have besides its findings.
#[derive(Clone, Copy, Default)]
pub(super) struct Extras {
    pub lookups: bool,
    pub refutations: bool,
    /// An ID on each finding.
    pub ids: bool,
}

/// Evidence comes first.
pub(super) fn reply_schema(checks: &[&Check], extras: Extras) -> Value {
    let (check, string, integer) = (one_of(checks.iter().map(|check| &check.id)), string(), integer());
    let mut finding = Vec::from_iter(extras.ids.then_some(("id", &string)));
    finding.extend([
        ("check", &check),
        ("path", &string),
        ("line", &integer),
        ("quote", &string),
        ("message", &string),
        ("suggestion", &string),
    ]);
    let (findings, undecided) = (list_of(&finding), list_of(&[("check", &check), ("reason", &string)]));
    let (refuted, lookups) = (refuted_schema(), lookup::schema());
    let mut fields = vec![("findings", &findings), ("undecided", &undecided)];
    fields.extend(extras.refutations.then_some(("refuted", &refuted)));
    fields.extend(extras.lookups.then_some(("lookups", &lookups)));
    object(&fields)
}
