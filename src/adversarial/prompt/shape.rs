//! The shapes of the replies, with every field that a prompt may ask for.

use schemars::JsonSchema;

use crate::domain::{Category, Severity};
use crate::model::keyword_schema;

/// The reviewer's reply. The evidence comes first, and the verdict last.
#[derive(JsonSchema)]
#[expect(dead_code, reason = "only its schema is used: replies are read leniently")]
pub(super) struct ReviewReply {
    findings: Vec<ReportedFault>,
    withdrawn: Vec<Withdrawn>,
    fixed: Vec<String>,
    questions: Vec<String>,
    summary: String,
    verdict: Verdict,
}

/// The reply of a second look: a part of the reviewer's.
#[derive(JsonSchema)]
#[expect(dead_code, reason = "only its schema is used: replies are read leniently")]
pub(super) struct SecondLookReply {
    findings: Vec<ReportedFault>,
    withdrawn: Vec<Withdrawn>,
}

/// One finding in the reply.
#[derive(JsonSchema)]
#[expect(dead_code, reason = "only its schema is used: replies are read leniently")]
struct ReportedFault {
    id: String,
    file: String,
    line: u32,
    quote: String,
    description: String,
    other_places: Vec<String>,
    #[schemars(schema_with = "keyword_schema::<Category>")]
    category: Category,
    #[schemars(schema_with = "keyword_schema::<Severity>")]
    severity: Severity,
    suggestion: String,
    repro: String,
    same_cause_as: String,
}

/// An earlier finding that the reviewer now takes to be wrong.
#[derive(JsonSchema)]
#[expect(dead_code, reason = "only its schema is used: replies are read leniently")]
struct Withdrawn {
    id: String,
    reason: String,
}

/// The reviewer's word on the whole change.
#[derive(JsonSchema)]
#[expect(dead_code, reason = "only its schema is used: replies are read leniently")]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
enum Verdict {
    Approved,
    ChangesNeeded,
}
