//! What the reviewer and a second look are told. Each part is there only where it applies.

mod shape;

use serde_json::{Value, json};

use super::Context;
use crate::agent::Question;
use crate::agent::reply::ClaimProblem;
use crate::domain::{OtherPlace, Remark, Resolution, TrackedFinding};
use crate::model::Schema;
use crate::text;
use shape::{ReviewReply, SecondLookReply};

/// The characters that are shown of each source of acceptance criteria.
const MAX_CRITERIA_LENGTH: usize = 20_000;

/// What an agent is told of the change, in place of a diff.
pub(super) const WORKTREE: &str = "# The change\n\n\
The current folder is a throwaway copy of the repository. The change is the commit `HEAD`, and the branch `base` is \
the code before it. Read it, build it, run it and write tests as you like; nothing that you write is kept in the \
repository. Files that would configure or instruct an agent have `.under-review` added to their names.\n";

/// What a model is told before the code.
pub(super) struct Prompt {
    instructions: String,
    preamble: String,
    reply_schema: Schema,
}

impl Prompt {
    /// The reviewer's prompt. `earlier` are the ledger's findings at their present lines, and `briefing` says what a
    /// script can use, if scripts are run.
    pub fn for_round(context: &Context<'_>, round: u32, earlier: &[&TrackedFinding], briefing: Option<&str>) -> Self {
        let preamble = [
            format!("This is round {round}.\n\n"),
            criteria(context),
            section(context, "Ledger", earlier.iter().map(|finding| ledger_entry(finding).to_string()).collect()),
            dialogue(context),
        ];
        let schema = Schema::of::<ReviewReply>();
        let mut prompt = Self::new(include_str!("reviewer.md"), preamble.concat(), schema, false, briefing);
        if earlier.is_empty() {
            prompt.reply_schema =
                ["id", "withdrawn", "fixed"].into_iter().fold(prompt.reply_schema, Schema::without_field);
        } else {
            prompt.instructions.extend(["\n", include_str!("ledger.md")]);
        }
        prompt
    }

    /// The prompt of a second look. With `has_others`, other findings of the round are listed beside its own.
    pub fn for_second_look(context: &Context<'_>, has_others: bool, briefing: Option<&str>) -> Self {
        let preamble = criteria(context) + &dialogue(context);
        Self::new(include_str!("second-look.md"), preamble, Schema::of::<SecondLookReply>(), has_others, briefing)
    }

    /// Adds to a `task` the fields of a finding that apply, and what a script can use.
    fn new(
        task: &str,
        mut preamble: String,
        mut reply_schema: Schema,
        has_others: bool,
        briefing: Option<&str>,
    ) -> Self {
        let mut instructions = format!("{task}\n{}", include_str!("finding.md"));
        match briefing {
            Some(briefing) => {
                instructions.push_str(include_str!("script.md"));
                preamble.extend([briefing.trim(), "\n\n"]);
            }
            None => reply_schema = reply_schema.without_field("repro"),
        }
        if has_others {
            instructions.push_str(include_str!("same-cause.md"));
        } else {
            reply_schema = reply_schema.without_field("same_cause_as");
        }
        instructions.extend(["\n", include_str!("data.md")]);
        Self { instructions, preamble, reply_schema }
    }

    /// The question that it asks.
    pub fn question<'a>(&'a self, problem: ClaimProblem<'a>) -> Question<'a> {
        Question::new(&self.instructions, &self.preamble, self.reply_schema.clone(), problem)
    }
}

/// A heading and `lines` as data, with secrets masked. Nothing if there are no lines.
pub(super) fn section(context: &Context<'_>, title: &str, lines: Vec<String>) -> String {
    if lines.is_empty() {
        return String::new();
    }
    format!("# {title}\n\n{}\n\n", text::fenced("data", &context.redactor.mask(&lines.join("\n"))))
}

/// What the change is meant to do.
fn criteria(context: &Context<'_>) -> String {
    let criterion =
        |(label, text): &(String, String)| format!("{label}:\n{}\n", text::clip(text.trim(), MAX_CRITERIA_LENGTH));
    section(context, "Acceptance criteria", context.input.criteria.iter().map(criterion).collect())
}

/// What the reviewer has asked, and what people have said.
fn dialogue(context: &Context<'_>) -> String {
    let history = &context.input.history;
    let questions =
        history.state.questions.iter().map(|question| json!({ "by": "you", "asked": question }).to_string());
    let remark = |Remark { about, by, text }: &Remark| json!({ "by": by, "about": about, "said": text }).to_string();
    section(context, "Dialogue", questions.chain(history.remarks.iter().map(remark)).collect())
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
    if !finding.other_places().is_empty() {
        entry["other_places"] = finding.other_places().iter().map(OtherPlace::label).collect();
    }
    for place in finding.other_places().iter().filter(|place| place.message.is_some()) {
        entry[format!("description_at {}", place.label())] = json!(place.message);
    }
    if let Some(doubt) = assessment.and_then(|assessment| assessment.doubt.as_ref()) {
        entry["advisory_because"] = doubt.as_str().into();
    }
    if let Some(Resolution::Justification(approval)) = &finding.resolution {
        entry["justification"] = json!(approval);
    }
    entry
}
