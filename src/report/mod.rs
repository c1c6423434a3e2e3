//! One file for each way of showing a result. Nothing here decides anything.

pub mod adversarial;
pub mod beads;
pub mod escape;
pub mod findings_file;
pub mod handover;
pub mod init;
pub mod inline;
pub mod json;
pub mod ledger_table;
pub mod list;
pub mod plan;
pub mod problem;
pub mod rdjson;
pub mod replies;
pub mod result_file;
pub mod sarif;
pub mod store;
pub mod summary;
pub mod terminal;
pub mod trials;
pub mod workflow_commands;

use crate::domain::{Keyword, Resolution, Status, Usage, Verdict};
use crate::ledger::{Entry, Lapse, LapseCause, Ledger};
use crate::text::{self, count};
use crate::verdict;

/// How the headline of an overridden review starts.
const OVERRIDDEN: &str = "Overridden by";

/// Whether a headline that is read back from the gate's status is an override's. Nothing else there says so.
pub fn is_override_headline(headline: &str) -> bool {
    headline.starts_with(OVERRIDDEN)
}

/// The verdict and its cause in one line of plain text.
pub fn headline(ledger: &Ledger) -> String {
    let standing = verdict::standing(ledger);
    let advisory = match standing.advisories {
        0 => String::new(),
        number => format!(", {number} advisory"),
    };
    match (standing.verdict, &ledger.overridden, &ledger.failure, standing.errors.as_slice()) {
        (_, Some(approval), ..) => format!("{OVERRIDDEN} {}: {}", approval.by, approval.reason),
        (Verdict::Blocked, ..) => format!("Blocked by {}{advisory}", count(standing.blockers, "finding")),
        (Verdict::Error, _, Some(failure), _) => failure.message.clone(),
        (Verdict::Error, .., [only]) => {
            format!(
                "{} could not be evaluated: {}",
                only.id,
                only.outcome.reason().and_then(|reason| reason.lines().next()).unwrap_or_default()
            )
        }
        (Verdict::Error, .., errors) => format!("{} could not be evaluated", count(errors.len(), "check")),
        (Verdict::Pass, ..) => {
            let ran = ledger.checks.iter().filter(|check| check.outcome.reason().is_none()).count();
            match (ran, standing.advisories) {
                (0, 0) => format!("Passed: no check ran on {}", count(ledger.files, "changed file")),
                (_, 0) => format!("Passed: {} on {}", count(ran, "check"), count(ledger.files, "changed file")),
                (_, number) => format!("Passed with {}", count(number, "advisory finding")),
            }
        }
    }
}

/// What a run spent on models, if it used one.
pub fn usage(usage: Usage) -> Option<String> {
    let tokens = count(usage.input_tokens.saturating_add(usage.output_tokens), "token");
    (usage != Usage::default())
        .then(|| format!("{}, {tokens}, {} from the cache", count(usage.model_requests, "model request"), usage.cached))
}

/// "2 open, 1 fixed".
fn totals(ledger: &Ledger) -> String {
    let unlisted = ledger.unlisted.blocking + ledger.unlisted.advisory;
    let tally = |(word, status): &(&str, Status)| {
        let number = ledger.entries.iter().filter(|entry| entry.status == *status).count()
            + if *status == Status::Open { unlisted } else { 0 };
        (number > 0).then(|| format!("{number} {word}"))
    };
    Status::WORDS.iter().filter_map(tally).collect::<Vec<_>>().join(", ")
}

/// What the latest run changed: "1 new (F3), 1 fixed (F1)".
fn news(ledger: &Ledger) -> Option<String> {
    let named = |label: &str, wanted: &dyn Fn(&Entry) -> bool| {
        let changed = ledger.entries.iter().filter(|entry| entry.changed_in == ledger.run && wanted(entry));
        let ids: Vec<_> = changed.map(|entry| entry.id.to_string()).collect();
        (!ids.is_empty()).then(|| format!("{} {label} ({})", ids.len(), text::name_some(&ids).replace('`', "")))
    };
    let news = [
        named("new", &|entry| !entry.is_gone() && entry.raised_in == ledger.run),
        named("back", &|entry| !entry.is_gone() && entry.raised_in < ledger.run),
        named("fixed", &|entry| entry.status == Status::Fixed),
        named("withdrawn", &|entry| entry.status == Status::Withdrawn),
    ];
    Some(news.into_iter().flatten().collect::<Vec<_>>().join(", ")).filter(|news| !news.is_empty())
}

/// How a finding was closed, in plain text.
fn resolution(resolution: &Resolution) -> String {
    match resolution {
        Resolution::Commit { commit } => format!("fixed at {}", text::short_sha(commit)),
        Resolution::Justification(approval) => format!("justified by {}: {}", approval.by, approval.reason),
        Resolution::IgnoreComment { reason } => format!("ignored in the code: {reason}"),
        Resolution::ThreadResolved { by } => format!("resolved by {by}"),
        Resolution::LeftChange => "withdrawn: no longer part of the change".into(),
        Resolution::Retracted { reason } if reason.is_empty() => "withdrawn by the reviewer".into(),
        Resolution::Retracted { reason } => format!("withdrawn by the reviewer: {reason}"),
        Resolution::CheckRemoved => "withdrawn: its check is disabled or gone".into(),
    }
}

/// Why an approval no longer holds, in plain text.
pub fn lapse(Lapse { id, by, cause }: &Lapse) -> String {
    let what = id.map_or("The override".into(), |id| format!("The justification of {id}"));
    let why = match (cause, id) {
        (LapseCause::OtherBase, _) => "it was given against another base branch",
        (LapseCause::Outgrown, Some(_)) => "the finding has grown or changed since",
        (LapseCause::Outgrown, None) => "there is a blocker or an error that it did not see",
    };
    format!("{what} by {by} no longer holds: {why}. It can be given again.")
}

const IGNORE_NOT_HONOURED: &str =
    "This change adds the comment that ignores it, so on a pull request it blocks until it is justified.";
