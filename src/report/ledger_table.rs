//! `tiercel ledger show`.

use super::escape::log_line;
use super::terminal::{BOLD, DIM};
use crate::domain::Keyword;
use crate::ledger::{Entry, Ledger};
use crate::text;

pub fn render(branch: &str, ledger: &Ledger) -> String {
    let branch = log_line(branch);
    if ledger.run == 0 {
        return format!("`{branch}` has not been reviewed yet; run `tiercel review`.\n");
    }
    let details = match super::adversarial::terminal(ledger) {
        adversarial if !adversarial.is_empty() && ledger.adversarial_entries().next().is_some() => adversarial,
        adversarial => format!("{adversarial}\n{}", table(ledger)).trim_matches('\n').to_owned(),
    };
    let headline = log_line(&super::headline(ledger));
    let text = format!(
        "{BOLD}{headline}{BOLD:#}\n{DIM}{branch}, run {}, on {}{DIM:#}\n\n{details}",
        ledger.run,
        text::short_sha(&ledger.head)
    );
    format!("{}\n", text.trim_end())
}

/// Every finding, closed ones too, with nothing cut.
pub fn in_full(ledger: &Ledger) -> String {
    let item = |entry: &Entry| {
        let [id, status, weight, _, check, place, _] = row(entry);
        let notes = [
            Some(entry.message.clone()),
            entry.suggestion().map(str::to_owned),
            entry.resolution.as_ref().map(super::resolution),
        ];
        let notes: String = notes.iter().flatten().map(|note| format!("  {}\n", log_line(note))).collect();
        format!("\n{BOLD}{id} {status}{BOLD:#}  {weight}  {check}  {place}\n{notes}")
    };
    ledger.entries.iter().map(item).collect()
}

pub(super) fn table(ledger: &Ledger) -> String {
    let header = ["ID", "Status", "Tier", "Run", "Check", "Where", "Note"].map(String::from);
    let rows: Vec<_> = std::iter::once(header).chain(ledger.entries.iter().map(row)).collect();
    let widths: Vec<_> = (0..rows[0].len())
        .map(|column| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0))
        .collect();
    let line = |row: &[String; 7]| {
        row.iter()
            .zip(&widths)
            .map(|(cell, width)| format!("{cell:<width$}  "))
            .collect::<String>()
            .trim_end()
            .to_owned()
    };
    let body: String = rows[1..].iter().map(|row| format!("\n{}", line(row))).collect();
    if body.is_empty() { body } else { format!("{DIM}{}{DIM:#}{body}", line(&rows[0])) }
}

fn row(entry: &Entry) -> [String; 7] {
    let status =
        if entry.stale { format!("{} (not re-checked)", entry.status.word()) } else { entry.status.word().into() };
    let weight = entry.label().unwrap_or_else(|| entry.tier.word().into());
    let place = entry.location_label().unwrap_or_default();
    let note =
        entry.resolution.as_ref().map_or_else(|| text::clip(&entry.message, 120).into_owned(), super::resolution);
    [entry.id.to_string(), status, weight, entry.raised_in.to_string(), entry.check.to_string(), place, note]
        .map(|cell| log_line(&cell))
}
