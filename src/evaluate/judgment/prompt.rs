//! What the model is told for a judgment, and the shape of its reply.

use schemars::JsonSchema;

use super::needs;
use crate::agent::context::Need;
use crate::agent::reply::Refutation;
use crate::agent::{changed_files, describe_file};
use crate::change::{Change, ChangedFile};
use crate::checks::Check;
use crate::model::Schema;
use crate::text;

/// The system prompt.
pub(super) const INSTRUCTIONS: &str = include_str!("instructions.md");
/// The text that asks for a second opinion.
pub(super) const SECOND_OPINION: &str = include_str!("second-opinion.md");
/// What a model is told where it is shown a masked secret.
const MASK_NOTE: &str = "A run of `*` hides a secret.\n\n";
/// What it is told where it is shown related code.
const RELATED_NOTE: &str = "If this part breaks the related code, quote the changed line that does so.\n\n";

/// The part of the prompt that is the same for every file that some checks read.
pub(super) struct Preamble {
    pub text: String,
    /// Whether it lists the changed files.
    pub lists_files: bool,
    /// The related code that each chunk comes with.
    pub needs: Vec<Need>,
}

/// The reply to the first question.
#[derive(JsonSchema)]
#[expect(dead_code, reason = "only its schema is used: replies are read leniently")]
struct FirstReply {
    findings: Vec<Violation>,
    undecided: Vec<Undecided>,
}

/// The reply that gives a second opinion.
#[derive(JsonSchema)]
#[expect(dead_code, reason = "only its schema is used: replies are read leniently")]
struct SecondOpinionReply {
    findings: Vec<Confirmed>,
    undecided: Vec<Undecided>,
    refuted: Vec<Refutation>,
}

/// A place where the change breaks a check. The evidence comes before the message.
#[derive(JsonSchema)]
#[expect(dead_code, reason = "only its schema is used: replies are read leniently")]
struct Violation {
    check: String,
    path: String,
    line: u32,
    quote: String,
    message: String,
    suggestion: String,
}

/// A violation that the second opinion confirms, under the ID that it was shown with.
#[derive(JsonSchema)]
#[expect(dead_code, reason = "only its schema is used: replies are read leniently")]
struct Confirmed {
    id: String,
    #[serde(flatten)]
    violation: Violation,
}

/// A check that reading cannot decide.
#[derive(JsonSchema)]
#[expect(dead_code, reason = "only its schema is used: replies are read leniently")]
struct Undecided {
    check: String,
    reason: String,
}

impl Preamble {
    pub fn new(checks: &[&Check], change: &Change<'_>) -> Self {
        let rule = |check: &&Check| format!("## Check `{}`: {}\n\n{}\n\n", check.id, check.title, check.text);
        let rules: String = checks.iter().map(rule).collect();
        let wording = text::collapse_whitespace(&rules.to_lowercase());
        let lists_files = needs::needs_file_list(&wording);
        let mut text = format!("# Checks\n\n{rules}");
        if lists_files {
            text += &format!("# Files in the change\n\n{}\n\n", text::fenced("data", &changed_files(change)));
        }
        Self { text, lists_files, needs: needs::related_code(&wording) }
    }
}

/// The text that shows one chunk of a file's diff, after the section of `related` code, which may be empty.
pub(super) fn part_to_review(file: &ChangedFile, diff: &str, related: &str) -> String {
    let note = if diff.contains("****") || related.contains("****") { MASK_NOTE } else { "" };
    let part = text::fenced("data", &format!("{}\n{diff}", describe_file(file)));
    let advice = if related.is_empty() { "" } else { RELATED_NOTE };
    format!("{related}# The part to review\n\n{advice}{note}{part}\n")
}

/// The schema of the first reply about these checks.
pub(super) fn reply_schema(checks: &[&Check]) -> Schema {
    schema_for::<FirstReply>(checks)
}

/// The schema of a second opinion about these checks.
pub(super) fn second_opinion_schema(checks: &[&Check]) -> Schema {
    schema_for::<SecondOpinionReply>(checks)
}

/// The schema of `T`, where each `check` has to be the ID of one of `checks`.
fn schema_for<T: JsonSchema>(checks: &[&Check]) -> Schema {
    let ids: Vec<_> = checks.iter().map(|check| check.id.as_str()).collect();
    Schema::of::<T>().with_choices("check", &ids)
}
