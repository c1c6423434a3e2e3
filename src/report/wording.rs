//! Phrases that several formats share. They are plain text, which each format escapes for itself.

use crate::domain::{Assessment, Finding, FindingId, Keyword, OtherPlace, Resolution, Status, Usage};
use crate::ledger::{Entry, Lapse, LapseCause, Ledger};
use crate::text::{self, count};
use crate::verdict;

/// The note on a blocker whose `tiercel-ignore` comment is part of the change.
pub(super) const IGNORE_NOT_HONOURED: &str =
    "This change adds the comment that ignores it, so on a pull request it blocks until it is justified.";

/// What a run spent on models, if it used one.
pub(super) fn usage(usage: Usage) -> Option<String> {
    let tokens = count(usage.input_tokens.saturating_add(usage.output_tokens), "token");
    (usage != Usage::default())
        .then(|| format!("{}, {tokens}, {} from the cache", count(usage.model_requests, "model request"), usage.cached))
}

/// The day of a time in seconds since 1970, in UTC.
pub(super) fn date(seconds: i64) -> String {
    jiff::Timestamp::from_second(seconds).map_or("no date".into(), |time| time.strftime("%Y-%m-%d").to_string())
}

/// The number of findings with each status, such as "2 open, 1 fixed".
pub(super) fn totals(ledger: &Ledger) -> String {
    let mut totals = Vec::new();
    for &(word, status) in Status::WORDS {
        let mut number = ledger.entries.iter().filter(|entry| entry.status == status).count();
        if status == Status::Open {
            number += ledger.unlisted.blocking + ledger.unlisted.advisory;
        }
        if number > 0 {
            totals.push(format!("{number} {word}"));
        }
    }
    totals.join(", ")
}

/// What a headline adds for the waived findings, such as ", 3 waived". Empty where there are none.
pub(super) fn waived(ledger: &Ledger) -> String {
    match verdict::waived(ledger).count() {
        0 => String::new(),
        number => format!(", {number} waived"),
    }
}

/// IDs in their order, with three or more in a row as a range: "F1-F9, F12".
pub fn id_ranges(ids: impl IntoIterator<Item = FindingId>) -> String {
    let mut ids = Vec::from_iter(ids);
    ids.sort();
    let describe = |run: &[FindingId]| match run {
        [first, _, .., last] => format!("{first}-{last}"),
        few => few.iter().map(ToString::to_string).collect::<Vec<_>>().join(", "),
    };
    ids.chunk_by(|one, next| next.0 - one.0 == 1).map(describe).collect::<Vec<_>>().join(", ")
}

/// What the latest run changed, if anything, such as "1 new (F3), 1 fixed (F1)".
pub(super) fn latest_changes(ledger: &Ledger) -> Option<String> {
    let group = |label: &str, wanted: &dyn Fn(&Entry) -> bool| {
        let changed = ledger.entries.iter().filter(|entry| entry.changed_in == ledger.run && wanted(entry));
        let ids: Vec<_> = changed.map(|entry| entry.id.to_string()).collect();
        (!ids.is_empty()).then(|| format!("{} {label} ({})", ids.len(), text::list_some(&ids).replace('`', "")))
    };
    let groups = [
        group("new", &|entry| !entry.is_gone() && entry.raised_in == ledger.run),
        group("back", &|entry| !entry.is_gone() && entry.raised_in < ledger.run),
        group("fixed", &|entry| entry.status == Status::Fixed),
        group("withdrawn", &|entry| entry.status == Status::Withdrawn),
    ];
    let groups: Vec<_> = groups.into_iter().flatten().collect();
    (!groups.is_empty()).then(|| groups.join(", "))
}

/// How a finding was closed.
pub(super) fn resolution(resolution: &Resolution) -> String {
    match resolution {
        Resolution::Commit { commit } => format!("fixed at {}", text::short_sha(commit)),
        Resolution::Justification(approval) => format!("justified by {}: {}", approval.by, approval.reason),
        Resolution::IgnoreComment { reason } => format!("ignored in the code: {reason}"),
        Resolution::ThreadResolved { by } => format!("resolved by {by}"),
        Resolution::LeftChange => "withdrawn: no longer part of the change".into(),
        Resolution::Retracted { reason } if reason.is_empty() => "withdrawn by the reviewer".into(),
        Resolution::Retracted { reason } => format!("withdrawn by the reviewer: {reason}"),
        Resolution::CheckRemoved => "withdrawn: its check is disabled or gone, or does not apply".into(),
    }
}

/// Why an approval no longer holds.
pub fn lapse(Lapse { id, by, cause }: &Lapse) -> String {
    let what = id.map_or("The override".into(), |id| format!("The justification of {id}"));
    let why = match (cause, id) {
        (LapseCause::OtherBase, _) => "it was given against another base branch",
        (LapseCause::Outgrown, Some(_)) => "the finding has grown or changed since",
        (LapseCause::Outgrown, None) => "there is a blocker or an error that it did not see",
    };
    format!("{what} by {by} no longer holds: {why}. It can be given again.")
}

/// Why an adversarial finding is advisory, or else why its script proved nothing.
pub(super) fn caveat(assessment: &Assessment) -> Option<String> {
    if let Some(doubt) = &assessment.doubt {
        return Some(format!("Advisory, because {doubt}."));
    }
    assessment.unproven.as_ref().map(|reason| format!("Its script has proven nothing: {reason}."))
}

/// What a second look has made of an adversarial finding, if it has upheld it.
pub(super) fn second_look(assessment: &Assessment) -> Option<String> {
    match &assessment.first_rating {
        Some(first) => Some(format!("A second look rated it {}, not {first}.", assessment.rating())),
        None => assessment.verified.then(|| "A second look upheld it.".into()),
    }
}

/// A text about a finding, and then its other places, for a format that has one location for each.
pub(super) fn with_other_places(message: &str, finding: &Finding) -> String {
    other_places(finding, str::to_owned).map_or(message.into(), |places| format!("{message} {places}"))
}

/// A finding's other places, each marked up by `quote`, as a sentence. `None` if it has none.
pub(super) fn other_places(finding: &Finding, quote: fn(&str) -> String) -> Option<String> {
    let describe = |place: &OtherPlace| {
        let said = place.message.as_ref().map(|message| format!(" ({})", quote(&text::collapse_whitespace(message))));
        quote(&text::clip(&place.label(), 200)) + &said.unwrap_or_default()
    };
    let places: Vec<_> = finding.other_places().iter().map(describe).collect();
    (!places.is_empty()).then(|| format!("The same cause is at {}.", places.join(", ")))
}

/// The words before a verb such as "comment", where the author may be unable to justify a blocker.
pub(super) fn who_may_justify(ledger: &Ledger) -> &'static str {
    match (ledger.is_from_fork, ledger.etiquette.self_justify) {
        (_, false) => "have someone other than the author ",
        (true, true) => "have someone with write access ",
        (false, true) => "",
    }
}
