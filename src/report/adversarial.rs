//! Where the adversarial review stands, for a terminal and for a pull request.

use super::escape::{self, log, log_line, markdown};
use super::ledger_table;
use super::terminal::{BOLD, DIM};
use crate::domain::{AdversarialState, Assessment, Depth, Kind, Stage, Transcript};
use crate::ledger::Ledger;
use crate::text::{self, count};

/// The ledger's totals and table, what is new and resolved, and what a person can do next.
pub fn terminal(ledger: &Ledger) -> String {
    let Some(adversarial) = ledger.current_adversarial() else { return String::new() };
    let mut lines = vec![format!("{BOLD}Adversarial review{BOLD:#}: {}", log_line(&state(ledger, adversarial)))];
    lines.extend(remarks(adversarial).map(|(label, text)| format!("  {DIM}{label}:{DIM:#} {}", log_line(&text))));
    if ledger.adversarial_entries().next().is_some() {
        let news = super::news(ledger).map(|news| format!(" This round: {news}.")).unwrap_or_default();
        lines.extend([format!("  Ledger: {}.{news}\n", super::totals(ledger)), ledger_table::table(ledger)]);
    }
    let choices: &[_] = match () {
        () if ledger.awaits_choice() => &[
            ("accept this state", "tiercel ledger accept"),
            ("override", "tiercel ledger override \"REASON\""),
            ("go on", "tiercel ledger continue"),
        ],
        () if has_failed(ledger, adversarial) => {
            &[("retry", "run the review again"), ("override", "tiercel ledger override \"REASON\"")]
        }
        () if !adversarial.questions.is_empty() => &[("answer", "tiercel ledger answer \"TEXT\"")],
        () => &[],
    };
    lines.extend((!choices.is_empty()).then(String::new));
    lines.extend(choices.iter().map(|(choice, how)| format!("  To {choice}: {how}")));
    lines.join("\n")
}

/// `commands` says that there is a pull request to give them on.
pub fn summary(ledger: &Ledger, commands: bool) -> Option<String> {
    let adversarial = ledger.current_adversarial()?;
    let mut parts = vec![format!("**Adversarial review:** {}", markdown(&state(ledger, adversarial)))];
    parts.extend(remarks(adversarial).map(|(label, text)| format!("> **{label}:** {}", markdown(&text))));
    let head = &ledger.head;
    if commands && ledger.awaits_choice() {
        parts.push(format!(
            "Choose one: accept the findings as they stand, override, or go on.\n\n\
             ```\n/tiercel accept {head}\n/tiercel override {head} REASON\n/tiercel continue\n```"
        ));
    } else if commands && has_failed(ledger, adversarial) {
        parts.push("To retry, comment `/tiercel review`.".into());
    } else if commands && !adversarial.questions.is_empty() {
        parts.push(
            "Reply with `/tiercel answer TEXT`. The reviewer reads it at the next push or `/tiercel review`.".into(),
        );
    }
    Some(parts.join("\n\n"))
}

/// `tiercel ledger show --raw`.
pub fn transcripts(transcripts: &[Transcript]) -> String {
    let round = |transcript: &Transcript| {
        let streams = [("events", &transcript.events), ("stderr", &transcript.stderr), ("reply", &transcript.reply)];
        let files = transcript.files.iter().map(|file| (format!("wrote {}", file.path), &file.text));
        let sections =
            streams.into_iter().map(|(name, text)| (name.to_owned(), text)).filter(|(_, text)| !text.is_empty());
        let section = |(name, text): (String, &String)| {
            format!("{DIM}--- {}{DIM:#}\n{}\n", log_line(&name), log(text.trim_end()))
        };
        let body: String = sections.chain(files).map(section).collect();
        format!("\n{BOLD}Round {}, {}{BOLD:#}\n{body}", transcript.round, log_line(&transcript.model))
    };
    if transcripts.is_empty() {
        "\nNo adversarial round has been run on this branch.\n".into()
    } else {
        transcripts.iter().map(round).collect()
    }
}

/// Why a finding is advisory, or what became of its script.
pub(super) fn caveat(assessment: &Assessment) -> Option<String> {
    let unproven = || assessment.unproven.as_ref().map(|reason| format!("Its script has proven nothing: {reason}."));
    assessment.doubt.as_ref().map(|doubt| format!("Advisory, because {doubt}.")).or_else(unproven)
}

pub(super) fn folded_script(assessment: &Assessment) -> Option<String> {
    let script = text::fenced("sh", &escape::printable(assessment.repro.as_ref()?));
    Some(format!("<details><summary>Reproduction script</summary>\n\n{script}\n\n</details>"))
}

fn has_failed(ledger: &Ledger, adversarial: &AdversarialState) -> bool {
    adversarial.stage == Stage::Failed && ledger.overridden.is_none()
}

fn state(ledger: &Ledger, adversarial: &AdversarialState) -> String {
    let round =
        if adversarial.depth == Depth::Full { format!("round {}", adversarial.iteration) } else { "one pass".into() };
    let skipped =
        ledger.checks.iter().find(|check| check.kind == Kind::Adversarial).and_then(|check| check.outcome.reason());
    match (adversarial.stage, &ledger.overridden, &ledger.accepted) {
        (Stage::Skipped, ..) => format!("skipped. {}", skipped.unwrap_or_default()),
        (_, Some(approval), _) => format!("ended by {}'s override.", approval.by),
        (Stage::Failed, ..) => "this head has not been reviewed.".into(),
        _ if adversarial.converged => format!("{round}, converged."),
        (.., Some(by)) => format!("{round}, not converged; {by} has accepted this state."),
        (Stage::Capped, ..) => format!("{round} was the last, and this head has not been reviewed."),
        _ if adversarial.depth == Depth::Single => format!("{round}, with open findings."),
        _ => format!("{round}, not converged; {} left.", count(adversarial.rounds_left as usize, "round")),
    }
}

fn remarks(adversarial: &AdversarialState) -> impl Iterator<Item = (&'static str, String)> {
    let is_current = adversarial.stage == Stage::Reviewed;
    let summary = Some(("Reviewer", adversarial.summary.clone())).filter(|(_, text)| is_current && !text.is_empty());
    let questions =
        adversarial.questions.iter().filter(move |_| is_current).map(|question| ("Question", question.clone()));
    let overrides = adversarial
        .overrides
        .iter()
        .rev()
        .take(3)
        .map(|ended| ("Earlier override", format!("{}: {}", ended.by, ended.reason)));
    summary.into_iter().chain(questions).chain(overrides)
}
