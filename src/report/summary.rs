//! The summary of a pull request: the verdict, what blocks, what changed, what did not run, the ledger.

use std::collections::BTreeMap;

use super::escape::{cell, code, markdown, printable};
use crate::domain::{Coverage, Impact, Keyword, Kind, Status, Verdict};
use crate::ledger::{Entry, Ledger};
use crate::text::{self, count};
use crate::verdict::{self, Standing};

/// In bytes. With the ledger's marker it stays inside GitHub's limit for a comment.
const ROOM: usize = 25_000;
const LISTED: usize = 8;
const MESSAGE_LENGTH: usize = 300;

/// `commands` says that there is a pull request to give commands on.
pub fn render(ledger: &Ledger, commands: bool) -> String {
    let standing = verdict::standing(ledger);
    let mut parts = vec![title(ledger, &standing)];
    parts.extend(
        ledger
            .overridden
            .iter()
            .map(|approval| format!("**Overridden** by {}: {}", code(&approval.by), markdown(&approval.reason))),
    );
    parts.extend(
        ledger
            .failure
            .iter()
            .map(|failure| format!("{}\n\n**To fix:** {}.", markdown(&failure.message), markdown(&failure.help))),
    );
    parts.extend(open_findings(ledger, &standing));
    parts.extend(ledger.lapses.iter().take(LISTED).map(|lapse| markdown(&super::lapse(lapse))));
    if standing.verdict != Verdict::Pass && commands && !(ledger.awaits_choice() && standing.blockers == 0) {
        parts.push(how_to_clear(ledger, &standing));
    }
    parts.extend(super::news(ledger).filter(|_| ledger.run > 1).map(|news| format!("**In this push:** {news}.")));
    parts.extend(super::plan::summary(ledger));
    parts.extend(super::adversarial::summary(ledger, commands));
    parts.extend(not_run(ledger));
    parts.extend(ledger.notices.iter().map(|notice| format!("> [!IMPORTANT]\n> {}", markdown(notice))));
    parts.extend(folded(
        &count(ledger.warnings.len(), "warning"),
        ledger.warnings.iter().map(|warning| format!("- {}", markdown(warning))).collect(),
    ));

    // Whole parts are dropped, so that no fence or tag is left open.
    let footer = footer(ledger, commands);
    let mut room = ROOM - footer.len();
    parts.retain(|part| room.checked_sub(part.len() + 2).map(|left| room = left).is_some());
    parts.extend(table(ledger, room.saturating_sub(500)));
    parts.push(footer);
    parts.join("\n\n")
}

pub fn is_title(line: &str) -> bool {
    line.starts_with("### ") && line.contains(" Tiercel: ")
}

fn title(ledger: &Ledger, standing: &Standing<'_>) -> String {
    match (standing.verdict, &ledger.overridden, standing.advisories) {
        (_, Some(_), _) => "### ✅ Tiercel: passed by override".into(),
        (Verdict::Blocked, ..) => format!("### 🛑 Tiercel: blocked by {}", count(standing.blockers, "finding")),
        (Verdict::Error, ..) => "### ⚠️ Tiercel: the review could not finish, so the gate stays shut".into(),
        (Verdict::Pass, _, 0) => "### ✅ Tiercel: passed".into(),
        (Verdict::Pass, _, number) => format!("### ✅ Tiercel: passed, with {}", count(number, "advisory finding")),
    }
}

/// The blockers, or the advisory findings where nothing blocks.
fn open_findings(ledger: &Ledger, standing: &Standing<'_>) -> Option<String> {
    let blocking = standing.blockers > 0;
    let total = if blocking { standing.blockers } else { standing.advisories };
    let mut room = ROOM / 2;
    let item = |entry: &Entry| {
        let output = output(entry).filter(|output| room.checked_sub(output.len()).map(|left| room = left).is_some());
        let place = place(entry).map(|place| format!(" {place}")).unwrap_or_default();
        format!(
            "- **{}**{place} — {} ({}){}",
            entry.id,
            markdown(&text::clip(&entry.message, MESSAGE_LENGTH)),
            source(entry),
            output.unwrap_or_default()
        )
    };
    let open = ledger
        .entries
        .iter()
        .filter(|entry| if blocking { ledger.impact(entry) == Impact::Blocks } else { entry.is_open() });
    let mut open: Vec<_> = open.collect();
    // A command's failure that has no place has no thread or annotation either, so it must not be left out here.
    open.sort_by_key(|entry| entry.path().is_some() || entry.evidence().is_none());
    open.truncate(LISTED);
    open.sort_by_key(|entry| entry.id);
    let mut items: Vec<_> = open.into_iter().map(item).collect();
    if total > items.len() {
        items.push(format!("- … and {} more", total - items.len()));
    }
    (total > 0).then(|| items.join("\n"))
}

/// What a command printed of a finding, as a part of its list item.
fn output(entry: &Entry) -> Option<String> {
    let detail = entry.evidence().filter(|_| entry.is_from_check())?;
    let fence = text::fenced("text", &printable(detail));
    // A located finding's message says what matters.
    let shown = if entry.path().is_some() { folded("Output", vec![fence])? } else { fence };
    Some(format!("\n\n  {}\n", shown.replace('\n', "\n  ")))
}

fn how_to_clear(ledger: &Ledger, standing: &Standing<'_>) -> String {
    let first = ledger.entries.iter().find(|entry| entry.is_open() && ledger.impact(entry) == Impact::Blocks);
    let who = if ledger.etiquette.self_justify { "" } else { "have someone other than the author " };
    let usual = match first.filter(|_| standing.verdict == Verdict::Blocked) {
        Some(entry) => format!("push a fix, or {who}comment `/tiercel justify {} REASON`", entry.id),
        None if standing.verdict == Verdict::Blocked && ledger.unlisted.blocking == 0 => {
            "change the plan, since accepting a P0 or a failed source verification does not approve it".into()
        }
        None if standing.errors.iter().any(|check| check.kind == Kind::Command) => {
            "mend the cause, then re-run the job".into()
        }
        None => "mend the cause, then re-run the job or comment `/tiercel review`".into(),
    };
    format!(
        "**To clear it:** {usual}. A maintainer can override this commit:\n\n```\n/tiercel override {} REASON\n```",
        ledger.head
    )
}

fn not_run(ledger: &Ledger) -> Option<String> {
    let mut by_reason: BTreeMap<(bool, &str), Vec<&str>> = BTreeMap::new();
    for check in ledger
        .checks
        .iter()
        .filter(|check| check.coverage == Coverage::Partial && check.outcome.reason().is_some())
        .filter(|check| !verdict::is_accepted(ledger, check.kind))
    {
        let is_harmless = !(check.outcome.is_error() && ledger.fail_on.blocks(check.tier));
        by_reason.entry((is_harmless, check.outcome.reason().unwrap_or_default())).or_default().push(check.id.as_str());
    }
    let item = |(&(is_harmless, reason), ids): (&(bool, &str), &Vec<&str>)| {
        let weight = if is_harmless { "" } else { " **(required)**" };
        format!("\n- {}{weight}: {}", markdown(&text::name_some(ids)), markdown(reason))
    };
    let more = by_reason
        .len()
        .checked_sub(LISTED + 1)
        .map(|more| format!("\n- … and {}", count(more + 1, "more reason")))
        .unwrap_or_default();
    (!by_reason.is_empty())
        .then(|| format!("**Not run:**{}{more}", by_reason.iter().take(LISTED).map(item).collect::<String>()))
}

fn table(ledger: &Ledger, mut room: usize) -> Option<String> {
    let row = |entry: &Entry| {
        let status = match &entry.resolution {
            Some(resolution) => markdown(&super::resolution(resolution)),
            None if entry.stale => "open, not re-checked".into(),
            None if ledger.impact(entry) >= Impact::BlocksIfOpen => "**open, blocks**".into(),
            None => format!("open ({})", entry.tier.word()),
        };
        let cells = [
            entry.id.to_string(),
            status,
            source(entry),
            place(entry).unwrap_or_default(),
            markdown(&text::clip(&entry.message, MESSAGE_LENGTH)),
            entry.raised_in.to_string(),
        ];
        format!("| {} |", cells.map(|text| cell(&text)).join(" | "))
    };
    let mut entries: Vec<_> = ledger.entries.iter().collect();
    entries.sort_by_key(|entry| {
        (entry.is_gone(), entry.status != Status::Open, ledger.impact(entry) < Impact::BlocksIfOpen)
    });
    let rows = entries
        .into_iter()
        .map(row)
        .take_while(|row| room.checked_sub(row.len() + 1).map(|left| room = left).is_some());
    let mut lines: Vec<_> = rows.collect();
    let unlisted = ledger.unlisted.blocking + ledger.unlisted.advisory;
    let hidden = ledger.entries.len() + unlisted - lines.len();
    if !lines.is_empty() {
        lines.insert(0, "| ID | Status | Check | Where | Finding | Run |\n|---|---|---|---|---|---|".into());
    }
    lines.extend(
        (hidden > 0).then(|| format!("\n{hidden} more do not fit here; the FINDINGS file lists every open one.")),
    );

    folded(&format!("Ledger: {}", super::totals(ledger)), lines)
}

fn footer(ledger: &Ledger, commands: bool) -> String {
    let mut facts = vec![format!("Run {} on {}", ledger.run, markdown(text::short_sha(&ledger.head)))];
    if ledger.failure.is_none() {
        let ran = ledger.checks.iter().filter(|check| check.outcome.reason().is_none()).count();
        facts.push(format!("{ran} of {} ran on {}", count(ledger.checks.len(), "check"), count(ledger.files, "file")));
    }
    facts.extend(super::usage(ledger.usage));
    facts.extend(commands.then(|| "`/tiercel help`".to_owned()));
    format!("<sub>{}</sub>", facts.join(" · "))
}

fn source(entry: &Entry) -> String {
    entry.label().unwrap_or_else(|| code(entry.check.as_str()))
}

fn place(entry: &Entry) -> Option<String> {
    entry.location_label().map(|place| code(&text::clip(&place, 200)))
}

fn folded(label: &str, lines: Vec<String>) -> Option<String> {
    (!lines.is_empty()).then(|| format!("<details><summary>{label}</summary>\n\n{}\n\n</details>", lines.join("\n")))
}
