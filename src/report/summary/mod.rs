//! The summary of a pull request: the verdict, what to do next, what blocks, what is waived, what did not run, the
//! ledger.

mod findings;
mod next_step;
mod room;
mod table;
mod track_records;
mod waivers;

use std::collections::BTreeMap;

use findings::FindingLists;
use room::{MAX_LISTED, MAX_SIZE, Room, first_that_fit, folded};

use super::escape::{code, markdown};
use super::{Links, ReviewOf, adversarial, plan, wording};
use crate::domain::{Coverage, Verdict};
use crate::ledger::Ledger;
use crate::text::{self, count};
use crate::verdict::{self, Tally};

/// The whole summary, in Markdown.
pub fn render(ledger: &Ledger, review_of: ReviewOf, links: &Links) -> String {
    let tally = verdict::decide(ledger);
    let takes_commands = review_of == ReviewOf::PullRequest;
    let mut lists = FindingLists::new(ledger, links);
    let mut parts = vec![title(ledger, &tally)];
    if let Some(approval) = &ledger.overridden {
        let own = if ledger.is_author(&approval.by) { " **(the author)**" } else { "" };
        parts.push(format!("**Overridden** by {}{own}: {}", code(&approval.by), markdown(&approval.reason)));
    }
    if let Some(failure) = &ledger.failure {
        parts.push(format!("{}\n\n**To fix:** {}.", markdown(&failure.message), markdown(&failure.help)));
    }
    parts.extend(next_step::render(ledger, &tally).filter(|_| takes_commands));
    parts.extend(ledger.lapses.iter().take(MAX_LISTED).map(|lapse| markdown(&wording::lapse(lapse))));
    parts.extend(lists.open(true));
    parts.extend(waivers::render(ledger, links));
    // What keeps the gate shut comes before any advice, also where room is short.
    let (before_advice, after_advice) =
        if tally.errors.is_empty() { (None, not_run(ledger)) } else { (not_run(ledger), None) };
    parts.extend(before_advice);
    let advice_position = parts.len();
    parts.extend(next_step::override_hint(ledger, &tally).filter(|_| takes_commands));
    if ledger.run > 1
        && let Some(changes) = wording::latest_changes(ledger)
    {
        parts.push(format!("**In this push:** {changes}."));
    }
    parts.extend(track_records::render(ledger, links));
    parts.extend(plan::summary(ledger));
    parts.extend(adversarial::summary(ledger, review_of));
    parts.extend(after_advice);
    parts.extend(ledger.notices.iter().map(|notice| format!("> [!IMPORTANT]\n> {}", markdown(notice))));
    let warnings = ledger.warnings.iter().map(|warning| format!("- {}", markdown(warning))).collect();
    parts.extend(folded(&count(ledger.warnings.len(), "warning"), warnings));
    parts.extend(refuted_findings(ledger));
    parts.extend(lists.minor());

    // Whole parts are dropped, so that no fence or tag is left open.
    let footer = footer(ledger, review_of, links);
    let mut room = Room(MAX_SIZE - footer.len());
    for part in &mut parts {
        if !room.take(part.len() + 2) {
            part.clear();
        }
    }
    lists.keep_within(room.0.saturating_sub(1000));
    let advice: Vec<_> = lists.open(false).into_iter().filter(|part| room.take(part.len() + 2)).collect();
    parts.splice(advice_position..advice_position, advice);
    parts.retain(|part| !part.is_empty());
    parts.extend(table::render(ledger, links, Room(room.0.saturating_sub(700))));
    parts.push(footer);
    parts.join("\n\n")
}

/// Whether a line of a comment is a summary's title. It identifies a summary whose marker someone has removed.
pub fn is_title(line: &str) -> bool {
    line.starts_with("### ") && line.contains(" Tiercel: ")
}

/// The heading, with the verdict.
fn title(ledger: &Ledger, tally: &Tally<'_>) -> String {
    let waived = wording::waived(ledger);
    match (tally.verdict, &ledger.overridden, tally.advisories) {
        (_, Some(_), _) => format!("### ✅ Tiercel: passed by override{waived}"),
        (Verdict::Blocked, ..) => format!("### 🛑 Tiercel: blocked by {}{waived}", count(tally.blockers, "finding")),
        (Verdict::Error, ..) => "### ⚠️ Tiercel: the review could not finish, so the gate stays shut".into(),
        (Verdict::Pass, _, 0) => format!("### ✅ Tiercel: passed{waived}"),
        (Verdict::Pass, _, number) => {
            format!("### ✅ Tiercel: passed{waived}, with {}", count(number, "advisory finding"))
        }
    }
}

/// The collapsed list of what a second look has refuted.
fn refuted_findings(ledger: &Ledger) -> Option<String> {
    let refuted = &ledger.current_adversarial()?.refuted;
    let label = format!("{} refuted by a second look", count(refuted.len(), "finding"));
    folded(&label, first_that_fit(refuted.iter().map(adversarial::refuted_item).collect()))
}

/// Lists the checks that should have run and did not, grouped by reason, the required ones first.
fn not_run(ledger: &Ledger) -> Option<String> {
    let mut by_reason: BTreeMap<(bool, &str), Vec<&str>> = BTreeMap::new();
    for check in &ledger.checks {
        let Some(reason) = check.outcome.reason() else { continue };
        if check.coverage == Coverage::Partial && !verdict::is_accepted(ledger, check.kind) {
            let is_harmless = !(check.outcome.is_error() && ledger.fail_on.blocks(check.tier));
            by_reason.entry((is_harmless, reason)).or_default().push(check.id.as_str());
        }
    }
    if by_reason.is_empty() {
        return None;
    }
    let mut list = "**Not run:**".to_owned();
    for (&(is_harmless, reason), ids) in by_reason.iter().take(MAX_LISTED) {
        let required = if is_harmless { "" } else { " **(required)**" };
        list += &format!("\n- {}{required}: {}", markdown(&text::list_some(ids)), markdown(reason));
    }
    if by_reason.len() > MAX_LISTED {
        list += &format!("\n- … and {}", count(by_reason.len() - MAX_LISTED, "more reason"));
    }
    Some(list)
}

/// The small print: the run, how many checks ran and what was spent on models.
fn footer(ledger: &Ledger, review_of: ReviewOf, links: &Links) -> String {
    let mut facts = vec![format!("Run {} on {}", ledger.run, markdown(text::short_sha(&ledger.head)))];
    if ledger.failure.is_none() {
        let ran = ledger.checks.iter().filter(|check| check.outcome.reason().is_none()).count();
        facts.push(format!("{ran} of {} ran on {}", count(ledger.checks.len(), "check"), count(ledger.files, "file")));
    }
    facts.extend(wording::usage(ledger.usage));
    facts.extend(links.findings_file(ledger));
    if review_of == ReviewOf::PullRequest {
        facts.push("`/tiercel help`".to_owned());
    }
    format!("<sub>{}</sub>", facts.join(" · "))
}
