//! The state of the adversarial review, for a terminal and for a pull request.

use super::escape::{code, log, log_line, markdown};
use super::style::{BOLD, DIM};
use super::{ReviewOf, ledger_table, wording};
use crate::domain::{AdversarialState, Depth, Kind, RefutedFinding, Stage, Transcript};
use crate::ledger::Ledger;
use crate::text::count;

/// What the adversarial review is waiting for a person to do.
#[derive(Clone, Copy)]
enum AwaitedAction {
    /// The rounds are used up: accept, override or continue.
    Choice,
    /// The reviewer failed: retry or override.
    Retry,
    /// The reviewer has asked a question.
    Answer,
}

impl AwaitedAction {
    /// What is waited for, if anything.
    fn of(ledger: &Ledger, adversarial: &AdversarialState) -> Option<Self> {
        if ledger.awaits_choice() {
            Some(Self::Choice)
        } else if adversarial.stage == Stage::Failed && ledger.overridden.is_none() {
            Some(Self::Retry)
        } else if !adversarial.questions.is_empty() {
            Some(Self::Answer)
        } else {
            None
        }
    }

    /// Each thing that a person at a terminal can do, and how.
    fn terminal_choices(self) -> &'static [(&'static str, &'static str)] {
        match self {
            Self::Choice => &[
                ("accept this state", "tiercel ledger accept"),
                ("override", "tiercel ledger override \"REASON\""),
                ("go on", "tiercel ledger continue"),
            ],
            Self::Retry => &[("retry", "run the review again"), ("override", "tiercel ledger override \"REASON\"")],
            Self::Answer => &[("answer", "tiercel ledger answer \"TEXT\"")],
        }
    }

    /// What to comment on a pull request whose latest commit is `head`.
    fn pull_request_hint(self, head: &str) -> String {
        match self {
            Self::Choice => format!(
                "Choose one: accept the findings as they stand, override, or go on.\n\n\
                 ```\n/tiercel accept {head}\n/tiercel override {head} REASON\n/tiercel continue\n```"
            ),
            Self::Retry => "To retry, comment `/tiercel review`.".into(),
            Self::Answer => {
                "Reply with `/tiercel answer TEXT`. The reviewer reads it at the next push or `/tiercel review`.".into()
            }
        }
    }
}

/// The ledger's totals and table, what is new and resolved, and what a person can do next.
pub fn terminal(ledger: &Ledger) -> String {
    let Some(adversarial) = ledger.current_adversarial() else { return String::new() };
    let mut lines = vec![format!("{BOLD}Adversarial review{BOLD:#}: {}", log_line(&state(ledger, adversarial)))];
    lines.extend(remarks(adversarial).map(|(label, text)| format!("  {DIM}{label}:{DIM:#} {}", log_line(&text))));
    for RefutedFinding { place, rating, message, reason } in &adversarial.refuted {
        lines.push(format!("  {DIM}Refuted:{DIM:#} {}", log_line(&format!("{place} ({rating}): {message}"))));
        lines.push(format!("    {DIM}because:{DIM:#} {}", log_line(reason)));
    }
    if ledger.adversarial_entries().next().is_some() {
        let changes =
            wording::latest_changes(ledger).map(|changes| format!(" This round: {changes}.")).unwrap_or_default();
        lines.push(format!("  Ledger: {}.{changes}\n", wording::totals(ledger)));
        lines.push(ledger_table::render(ledger));
    }
    if let Some(awaited) = AwaitedAction::of(ledger, adversarial) {
        lines.push(String::new());
        lines.extend(awaited.terminal_choices().iter().map(|(choice, how)| format!("  To {choice}: {how}")));
    }
    lines.join("\n")
}

/// The section of a summary, in Markdown.
pub fn summary(ledger: &Ledger, review_of: ReviewOf) -> Option<String> {
    let adversarial = ledger.current_adversarial()?;
    let mut parts = vec![format!("**Adversarial review:** {}", markdown(&state(ledger, adversarial)))];
    parts.extend(remarks(adversarial).map(|(label, text)| format!("> **{label}:** {}", markdown(&text))));
    if review_of == ReviewOf::PullRequest
        && let Some(awaited) = AwaitedAction::of(ledger, adversarial)
    {
        parts.push(awaited.pull_request_hint(&ledger.head));
    }
    Some(parts.join("\n\n"))
}

/// A finding that a second look has refuted, as an item of a Markdown list.
pub(super) fn refuted_item(RefutedFinding { place, rating, message, reason }: &RefutedFinding) -> String {
    format!("- {} — {} ({}) **Refuted:** {}", code(place), markdown(message), markdown(rating), markdown(reason))
}

/// What `tiercel ledger show --raw` adds: the transcript of each round.
pub fn transcripts(transcripts: &[Transcript]) -> String {
    if transcripts.is_empty() {
        return "\nNo adversarial round has been run on this branch.\n".into();
    }
    transcripts.iter().map(transcript).collect()
}

/// One round's output, and the files that were written in it.
fn transcript(transcript: &Transcript) -> String {
    let section = |name: &str, text: &str| format!("{DIM}--- {}{DIM:#}\n{}\n", log_line(name), log(text.trim_end()));
    let mut shown = format!("\n{BOLD}Round {}, {}{BOLD:#}\n", transcript.round, log_line(&transcript.model));
    for (name, text) in [("events", &transcript.events), ("stderr", &transcript.stderr), ("reply", &transcript.reply)] {
        if !text.is_empty() {
            shown += &section(name, text);
        }
    }
    for file in &transcript.files {
        shown += &section(&format!("wrote {}", file.path), &file.text);
    }
    shown
}

/// The review's state in one sentence.
fn state(ledger: &Ledger, adversarial: &AdversarialState) -> String {
    if adversarial.stage == Stage::Skipped {
        let check = ledger.checks.iter().find(|check| check.kind == Kind::Adversarial);
        return format!("skipped. {}", check.and_then(|check| check.outcome.reason()).unwrap_or_default());
    }
    if let Some(approval) = &ledger.overridden {
        return format!("ended by {}'s override.", approval.by);
    }
    if adversarial.stage == Stage::Failed {
        return "this head has not been reviewed.".into();
    }
    let round =
        if adversarial.depth == Depth::Full { format!("round {}", adversarial.iteration) } else { "one pass".into() };
    if adversarial.converged {
        format!("{round}, converged.")
    } else if let Some(by) = &ledger.accepted {
        format!("{round}, not converged; {by} has accepted this state.")
    } else if adversarial.stage == Stage::Capped {
        format!("{round} was the last, and this head has not been reviewed.")
    } else if adversarial.depth == Depth::Single {
        format!("{round}, with open findings.")
    } else {
        format!("{round}, not converged; {} left.", count(adversarial.rounds_left as usize, "round"))
    }
}

/// The reviewer's summary and questions if they are of this head, and the last three overrides, each with a label.
fn remarks(adversarial: &AdversarialState) -> impl Iterator<Item = (&'static str, String)> {
    let mut remarks = Vec::new();
    if adversarial.stage == Stage::Reviewed {
        if !adversarial.summary.is_empty() {
            remarks.push(("Reviewer", adversarial.summary.clone()));
        }
        remarks.extend(adversarial.questions.iter().map(|question| ("Question", question.clone())));
    }
    for approval in adversarial.overrides.iter().rev().take(3) {
        remarks.push(("Earlier override", format!("{}: {}", approval.by, approval.reason)));
    }
    remarks.into_iter()
}
