//! What the reviewer is told, and the shape of its reply. It gets the facts, and no word on where to look.

use schemars::JsonSchema;
use serde_json::{Value, json};

use super::Context;
use crate::agent::Question;
use crate::agent::reply::ClaimProblem;
use crate::domain::{Category, Remark, Resolution, Severity, TrackedFinding};
use crate::model::{Schema, keyword_schema};
use crate::text;

/// The system prompt.
pub(super) const INSTRUCTIONS: &str = include_str!("instructions.md");
/// The characters that are shown of each source of acceptance criteria.
const MAX_CRITERIA_LENGTH: usize = 20_000;

/// What an agent is told of the change, in place of a diff.
pub(super) const WORKTREE: &str = "# The change\n\n\
The current folder is a throwaway copy of the repository. The change is the commit `HEAD`, and the branch `base` is \
the code before it. Read it, build it, run it and write tests as you like; nothing that you write is kept in the \
repository. Files that would configure or instruct an agent have `.under-review` added to their names.\n";

/// The reviewer's reply. The evidence comes first, and the verdict last.
#[derive(JsonSchema)]
#[expect(dead_code, reason = "only its schema is used: replies are read leniently")]
struct ReviewReply {
    findings: Vec<ReportedFault>,
    withdrawn: Vec<Withdrawn>,
    fixed: Vec<String>,
    questions: Vec<String>,
    summary: String,
    verdict: Verdict,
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
    #[schemars(schema_with = "keyword_schema::<Category>")]
    category: Category,
    #[schemars(schema_with = "keyword_schema::<Severity>")]
    severity: Severity,
    suggestion: String,
    repro: String,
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

/// What the reviewer is told before the change.
pub(super) struct Prompt {
    pub preamble: String,
}

impl Prompt {
    /// The question that it asks.
    pub fn question<'a>(&'a self, problem: ClaimProblem<'a>) -> Question<'a> {
        Question::new(INSTRUCTIONS, &self.preamble, Schema::of::<ReviewReply>(), problem)
    }
}

/// The round's number, the criteria, the ledger and what people have said. `earlier` are the ledger's findings, at
/// their present lines.
pub(super) fn preamble(context: &Context<'_>, round: u32, earlier: &[&TrackedFinding]) -> String {
    let section = |title: &str, lines: Vec<String>| {
        if lines.is_empty() {
            return String::new();
        }
        format!("# {title}\n\n{}\n\n", text::fenced("data", &context.redactor.mask(&lines.join("\n"))))
    };
    let history = &context.input.history;
    let criterion =
        |(label, text): &(String, String)| format!("{label}:\n{}\n", text::clip(text.trim(), MAX_CRITERIA_LENGTH));
    let questions =
        history.state.questions.iter().map(|question| json!({ "by": "you", "asked": question }).to_string());
    let remark = |Remark { about, by, text }: &Remark| json!({ "by": by, "about": about, "said": text }).to_string();
    [
        format!("This is round {round}.\n\n"),
        section("Acceptance criteria", context.input.criteria.iter().map(criterion).collect()),
        section("Ledger", earlier.iter().map(|finding| ledger_entry(finding).to_string()).collect()),
        section("Dialogue", questions.chain(history.remarks.iter().map(remark)).collect()),
    ]
    .concat()
}

/// An earlier finding as the reviewer is shown it.
fn ledger_entry(finding: &TrackedFinding) -> Value {
    let assessment = finding.assessment();
    let mut entry = json!({
        "id": finding.id,
        "status": finding.status,
        "category": assessment.map(|assessment| assessment.category),
        "severity": assessment.map(|assessment| assessment.severity),
        "file": finding.path(),
        "line": finding.line(),
        "description": finding.message,
    });
    if let Some(doubt) = assessment.and_then(|assessment| assessment.doubt.as_ref()) {
        entry["advisory_because"] = doubt.as_str().into();
    }
    if let Some(Resolution::Justification(approval)) = &finding.resolution {
        entry["justification"] = json!(approval);
    }
    entry
}
