//! What the reviewer is told. It gets the facts, and no word on where to look.

use serde_json::{Value, json};

use super::Context;
use crate::domain::{Category, Keyword, Remark, Resolution, Severity, TrackedFinding};
use crate::model::structured::{integer, list_of, one_of, string};
use crate::text;

pub(super) const INSTRUCTIONS: &str = include_str!("instructions.md");
const LONGEST_CRITERIA: usize = 20_000;

pub(super) const WORKTREE: &str = "# The change\n\n\
The current folder is a throwaway copy of the repository. The change is the commit `HEAD`, and the branch `base` is \
the code before it. Read it, build it, run it and write tests as you like; nothing that you write is kept in the \
repository. Files that would configure or instruct an agent have `.under-review` added to their names.\n";

/// Evidence comes first, and the verdict last.
pub(super) fn fields() -> [(&'static str, Value); 6] {
    let string = string();
    let findings = list_of(&[
        ("id", &string),
        ("file", &string),
        ("line", &integer()),
        ("quote", &string),
        ("description", &string),
        ("category", &one_of(Category::WORDS.iter().map(|(word, _)| word))),
        ("severity", &one_of(Severity::WORDS.iter().map(|(word, _)| word))),
        ("suggestion", &string),
        ("repro", &string),
    ]);
    let strings = json!({ "type": "array", "items": string });
    [
        ("findings", findings),
        ("withdrawn", list_of(&[("id", &string), ("reason", &string)])),
        ("fixed", strings.clone()),
        ("questions", strings),
        ("summary", string),
        ("verdict", one_of(["APPROVED", "CHANGES_NEEDED"])),
    ]
}

/// `earlier` are the ledger's findings, at their present lines.
pub(super) fn preamble(context: &Context<'_>, round: u32, earlier: &[&TrackedFinding]) -> String {
    let section = |title: &str, lines: Vec<String>| match lines.is_empty() {
        true => String::new(),
        false => format!("# {title}\n\n{}\n\n", text::fenced("data", &context.redactor.mask(&lines.join("\n")))),
    };
    let history = &context.brief.history;
    let criterion =
        |(label, text): &(String, String)| format!("{label}:\n{}\n", text::clip(text.trim(), LONGEST_CRITERIA));
    let questions =
        history.state.questions.iter().map(|question| json!({ "by": "you", "asked": question }).to_string());
    let remark = |Remark { about, by, text }: &Remark| json!({ "by": by, "about": about, "said": text }).to_string();
    [
        format!("This is round {round}.\n\n"),
        section("Acceptance criteria", context.brief.criteria.iter().map(criterion).collect()),
        section("Ledger", earlier.iter().map(|finding| entry(finding).to_string()).collect()),
        section("Dialogue", questions.chain(history.remarks.iter().map(remark)).collect()),
    ]
    .concat()
}

fn entry(finding: &TrackedFinding) -> Value {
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
