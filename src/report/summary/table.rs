//! The ledger as a table, folded away at the end of a summary.

use super::findings::{MAX_MESSAGE, findings_file};
use super::room::{Room, folded};
use crate::domain::{Impact, Keyword, Presence, Status};
use crate::ledger::{Entry, Ledger};
use crate::report::escape::{cell, code, markdown};
use crate::report::links::Links;
use crate::report::wording;
use crate::text;

/// The collapsed table of all entries, or of the most important ones that there is `room` for.
pub fn render(ledger: &Ledger, links: &Links, mut room: Room) -> Option<String> {
    let mut entries: Vec<_> = ledger.entries.iter().collect();
    entries.sort_by_key(|entry| {
        (entry.is_gone(), entry.status != Status::Open, ledger.impact(entry) < Impact::BlocksIfOpen)
    });
    let rows = entries.into_iter().map(|entry| row(ledger, links, entry));
    let mut lines: Vec<_> = rows.take_while(|row| room.take(row.len() + 1)).collect();
    let unlisted = ledger.unlisted.blocking + ledger.unlisted.advisory;
    let hidden = ledger.entries.len() + unlisted - lines.len();
    if !lines.is_empty() {
        lines.insert(0, "| ID | Status | Check | Where | Finding | Run |\n|---|---|---|---|---|---|".into());
    }
    if hidden > 0 {
        lines.push(format!("\n{hidden} more do not fit here; {} lists every open one.", findings_file(ledger, links)));
    }
    folded(&format!("Ledger: {}", wording::totals(ledger)), lines)
}

/// One entry as a row.
fn row(ledger: &Ledger, links: &Links, entry: &Entry) -> String {
    let status = if let Some(resolution) = &entry.resolution {
        markdown(&wording::resolution(resolution))
    } else if entry.stale {
        "open, not re-checked".into()
    } else if ledger.impact(entry) >= Impact::BlocksIfOpen {
        "**open, blocks**".into()
    } else if entry.is_from_check() {
        format!("open ({})", entry.tier.word())
    } else {
        "open (advisory)".into()
    };
    let cells = [
        entry.id.to_string(),
        status,
        entry.label().unwrap_or_else(|| code(entry.check.as_str())),
        links.place(ledger, entry, entry.presence() != Presence::NotSeen).unwrap_or_default(),
        markdown(&text::clip(&entry.message, MAX_MESSAGE)),
        entry.raised_in.to_string(),
    ];
    format!("| {} |", cells.map(|text| cell(&text)).join(" | "))
}
