//! The summary of a pull request: the verdict, what blocks, what changed, what did not run, the ledger.

use std::collections::BTreeMap;

use super::escape::{cell, code, markdown, printable};
use super::{ReviewOf, adversarial, plan, wording};
use crate::domain::{Assessment, Coverage, Impact, Keyword, Kind, Status, Verdict};
use crate::ledger::{Entry, Ledger};
use crate::text::{self, count};
use crate::verdict::{self, Tally};

/// The most bytes in a summary. With the ledger's marker it stays inside GitHub's limit for a comment.
const MAX_SIZE: usize = 25_000;
/// The most items in each list above the table.
const MAX_LISTED: usize = 8;
/// The length to which a finding's message is clipped.
const MAX_MESSAGE: usize = 300;

/// The bytes that are left for a part of the summary.
struct Room(usize);

impl Room {
    /// Uses up `size` bytes, if that many are left. Returns whether they were.
    fn take(&mut self, size: usize) -> bool {
        let fits = size <= self.0;
        if fits {
            self.0 -= size;
        }
        fits
    }
}

/// The whole summary, in Markdown.
pub fn render(ledger: &Ledger, review_of: ReviewOf) -> String {
    let tally = verdict::decide(ledger);
    let mut parts = vec![title(ledger, &tally)];
    if let Some(approval) = &ledger.overridden {
        parts.push(format!("**Overridden** by {}: {}", code(&approval.by), markdown(&approval.reason)));
    }
    if let Some(failure) = &ledger.failure {
        parts.push(format!("{}\n\n**To fix:** {}.", markdown(&failure.message), markdown(&failure.help)));
    }
    parts.extend(open_findings(ledger, &tally));
    parts.extend(ledger.lapses.iter().take(MAX_LISTED).map(|lapse| markdown(&wording::lapse(lapse))));
    let only_awaits_choice = ledger.awaits_choice() && tally.blockers == 0;
    if tally.verdict != Verdict::Pass && review_of == ReviewOf::PullRequest && !only_awaits_choice {
        parts.push(how_to_clear(ledger, &tally));
    }
    if ledger.run > 1
        && let Some(changes) = wording::latest_changes(ledger)
    {
        parts.push(format!("**In this push:** {changes}."));
    }
    parts.extend(plan::summary(ledger));
    parts.extend(adversarial::summary(ledger, review_of));
    parts.extend(not_run(ledger));
    parts.extend(ledger.notices.iter().map(|notice| format!("> [!IMPORTANT]\n> {}", markdown(notice))));
    let warnings = ledger.warnings.iter().map(|warning| format!("- {}", markdown(warning))).collect();
    parts.extend(folded(&count(ledger.warnings.len(), "warning"), warnings));
    parts.extend(refuted_findings(ledger));
    parts.extend(minor_findings(ledger));

    // Whole parts are dropped, so that no fence or tag is left open.
    let footer = footer(ledger, review_of);
    let mut room = Room(MAX_SIZE - footer.len());
    parts.retain(|part| room.take(part.len() + 2));
    parts.extend(table(ledger, Room(room.0.saturating_sub(500))));
    parts.push(footer);
    parts.join("\n\n")
}

/// Whether a line of a comment is a summary's title. It identifies a summary whose marker someone has removed.
pub fn is_title(line: &str) -> bool {
    line.starts_with("### ") && line.contains(" Tiercel: ")
}

/// The heading, with the verdict.
fn title(ledger: &Ledger, tally: &Tally<'_>) -> String {
    match (tally.verdict, &ledger.overridden, tally.advisories) {
        (_, Some(_), _) => "### ✅ Tiercel: passed by override".into(),
        (Verdict::Blocked, ..) => format!("### 🛑 Tiercel: blocked by {}", count(tally.blockers, "finding")),
        (Verdict::Error, ..) => "### ⚠️ Tiercel: the review could not finish, so the gate stays shut".into(),
        (Verdict::Pass, _, 0) => "### ✅ Tiercel: passed".into(),
        (Verdict::Pass, _, number) => format!("### ✅ Tiercel: passed, with {}", count(number, "advisory finding")),
    }
}

/// Lists the first blockers or, where nothing blocks, the first advisory findings that are not minor.
fn open_findings(ledger: &Ledger, tally: &Tally<'_>) -> Option<String> {
    let is_blocked = tally.blockers > 0;
    let total =
        if is_blocked { tally.blockers } else { tally.advisories.saturating_sub(minor_entries(ledger).count()) };
    let is_listed = |entry: &&Entry| {
        if is_blocked { ledger.impact(entry) == Impact::Blocks } else { entry.is_open() && !entry.is_minor() }
    };
    let mut listed: Vec<_> = ledger.entries.iter().filter(is_listed).collect();
    // A command's failure that has no place has no thread or annotation either, so it must not be left out here.
    listed.sort_by_key(|entry| entry.path().is_some() || entry.evidence().is_none());
    listed.truncate(MAX_LISTED);
    listed.sort_by_key(|entry| entry.id);
    let mut room_for_output = Room(MAX_SIZE / 2);
    let mut items: Vec<_> = listed.into_iter().map(|entry| list_item(entry, &mut room_for_output)).collect();
    if total > items.len() {
        items.push(format!("- … and {} more", total - items.len()));
    }
    (total > 0).then(|| items.join("\n"))
}

/// The open nits and latent hazards.
fn minor_entries(ledger: &Ledger) -> impl Iterator<Item = &Entry> {
    ledger.entries.iter().filter(|entry| entry.is_open() && entry.is_minor())
}

/// The collapsed list of nits and latent hazards, the gravest first.
fn minor_findings(ledger: &Ledger) -> Option<String> {
    let mut entries: Vec<_> = minor_entries(ledger).collect();
    entries.sort_by_key(|entry| entry.assessment().map(Assessment::rank));
    let label = format!("{}: nits and latent hazards", count(entries.len(), "minor finding"));
    folded(&label, first_that_fit(entries.into_iter().map(|entry| list_item(entry, &mut Room(0))).collect()))
}

/// The collapsed list of what a second look has refuted.
fn refuted_findings(ledger: &Ledger) -> Option<String> {
    let refuted = &ledger.current_adversarial()?.refuted;
    let label = format!("{} refuted by a second look", count(refuted.len(), "finding"));
    folded(&label, first_that_fit(refuted.iter().map(adversarial::refuted_item).collect()))
}

/// The first items of a collapsed list, and a count of the rest.
fn first_that_fit(items: Vec<String>) -> Vec<String> {
    let total = items.len();
    let mut room = Room(MAX_SIZE / 4);
    let mut shown: Vec<_> = items.into_iter().take_while(|item| room.take(item.len())).collect();
    if shown.len() < total {
        shown.push(format!("- … and {} more, which the FINDINGS file lists", total - shown.len()));
    }
    shown
}

/// One open finding, with its command's output if there is room for that.
fn list_item(entry: &Entry, room_for_output: &mut Room) -> String {
    let place = place(entry).map(|place| format!(" {place}")).unwrap_or_default();
    let message = markdown(&text::clip(&entry.message, MAX_MESSAGE));
    let mut item = format!("- **{}**{place} — {message} ({})", entry.id, source(entry));
    let rerating = entry.assessment().filter(|it| it.first_rating.is_some()).and_then(wording::second_look);
    for note in wording::other_places(entry, code).into_iter().chain(rerating.map(|note| markdown(&note))) {
        item += &format!(" {note}");
    }
    if let Some(output) = output(entry)
        && room_for_output.take(output.len())
    {
        item += &output;
    }
    item
}

/// What a command printed of a finding, as a part of its list item.
fn output(entry: &Entry) -> Option<String> {
    if !entry.is_from_check() {
        return None;
    }
    let fence = text::fenced("text", &printable(entry.evidence()?));
    // The message of a finding in a file says what matters, so its output is collapsed.
    let shown = if entry.path().is_some() { folded("Output", vec![fence])? } else { fence };
    Some(format!("\n\n  {}\n", shown.replace('\n', "\n  ")))
}

/// Tells how to get past the blockers or errors: the usual way, and an override.
fn how_to_clear(ledger: &Ledger, tally: &Tally<'_>) -> String {
    let first = ledger.entries.iter().find(|entry| entry.is_open() && ledger.impact(entry) == Impact::Blocks);
    let who = if ledger.etiquette.self_justify { "" } else { "have someone other than the author " };
    let is_blocked = tally.verdict == Verdict::Blocked;
    let usual = if is_blocked && let Some(entry) = first {
        format!("push a fix, or {who}comment `/tiercel justify {} REASON`", entry.id)
    } else if is_blocked && ledger.unlisted.blocking == 0 {
        "change the plan, since accepting a P0 or a failed source verification does not approve it".into()
    } else if tally.errors.iter().any(|check| check.kind == Kind::Command) {
        "mend the cause, then re-run the job".into()
    } else {
        "mend the cause, then re-run the job or comment `/tiercel review`".into()
    };
    format!(
        "**To clear it:** {usual}. A maintainer can override this commit:\n\n```\n/tiercel override {} REASON\n```",
        ledger.head
    )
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

/// The collapsed table of all entries, or of the most important ones that there is `room` for.
fn table(ledger: &Ledger, mut room: Room) -> Option<String> {
    let mut entries: Vec<_> = ledger.entries.iter().collect();
    entries.sort_by_key(|entry| {
        (entry.is_gone(), entry.status != Status::Open, ledger.impact(entry) < Impact::BlocksIfOpen)
    });
    let rows = entries.into_iter().map(|entry| table_row(ledger, entry));
    let mut lines: Vec<_> = rows.take_while(|row| room.take(row.len() + 1)).collect();
    let unlisted = ledger.unlisted.blocking + ledger.unlisted.advisory;
    let hidden = ledger.entries.len() + unlisted - lines.len();
    if !lines.is_empty() {
        lines.insert(0, "| ID | Status | Check | Where | Finding | Run |\n|---|---|---|---|---|---|".into());
    }
    if hidden > 0 {
        lines.push(format!("\n{hidden} more do not fit here; the FINDINGS file lists every open one."));
    }
    folded(&format!("Ledger: {}", wording::totals(ledger)), lines)
}

/// One entry as a row of the table.
fn table_row(ledger: &Ledger, entry: &Entry) -> String {
    let status = if let Some(resolution) = &entry.resolution {
        markdown(&wording::resolution(resolution))
    } else if entry.stale {
        "open, not re-checked".into()
    } else if ledger.impact(entry) >= Impact::BlocksIfOpen {
        "**open, blocks**".into()
    } else {
        format!("open ({})", entry.tier.word())
    };
    let cells = [
        entry.id.to_string(),
        status,
        source(entry),
        place(entry).unwrap_or_default(),
        markdown(&text::clip(&entry.message, MAX_MESSAGE)),
        entry.raised_in.to_string(),
    ];
    format!("| {} |", cells.map(|text| cell(&text)).join(" | "))
}

/// The small print: the run, how many checks ran and what was spent on models.
fn footer(ledger: &Ledger, review_of: ReviewOf) -> String {
    let mut facts = vec![format!("Run {} on {}", ledger.run, markdown(text::short_sha(&ledger.head)))];
    if ledger.failure.is_none() {
        let ran = ledger.checks.iter().filter(|check| check.outcome.reason().is_none()).count();
        facts.push(format!("{ran} of {} ran on {}", count(ledger.checks.len(), "check"), count(ledger.files, "file")));
    }
    facts.extend(wording::usage(ledger.usage));
    if review_of == ReviewOf::PullRequest {
        facts.push("`/tiercel help`".to_owned());
    }
    format!("<sub>{}</sub>", facts.join(" · "))
}

/// What raised a finding: its check, or else the reviewer's or the critic's rating.
fn source(entry: &Entry) -> String {
    entry.label().unwrap_or_else(|| code(entry.check.as_str()))
}

/// A finding's path and line, as code.
fn place(entry: &Entry) -> Option<String> {
    entry.location_label().map(|place| code(&text::clip(&place, 200)))
}

/// A collapsed section, unless there are no lines for it.
fn folded(label: &str, lines: Vec<String>) -> Option<String> {
    (!lines.is_empty()).then(|| format!("<details><summary>{label}</summary>\n\n{}\n\n</details>", lines.join("\n")))
}
