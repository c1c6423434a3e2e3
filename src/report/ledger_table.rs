//! A ledger's entries at a terminal, as a table or in full.

use super::escape::log_line;
use super::style::{BOLD, DIM};
use super::wording;
use crate::domain::Keyword;
use crate::ledger::{Entry, Ledger};
use crate::text;

/// Every finding, closed ones too, with nothing cut.
pub fn in_full(ledger: &Ledger) -> String {
    let item = |entry: &Entry| {
        let [id, status, rating, _, check, place, _] = row(entry);
        let notes = [
            Some(entry.message.clone()),
            entry.suggestion().map(str::to_owned),
            entry.resolution.as_ref().map(wording::resolution),
        ];
        let notes: String = notes.iter().flatten().map(|note| format!("  {}\n", log_line(note))).collect();
        format!("\n{BOLD}{id} {status}{BOLD:#}  {rating}  {check}  {place}\n{notes}")
    };
    ledger.entries.iter().map(item).collect()
}

/// A row for each entry, in aligned columns. It is empty where there are no entries.
pub(super) fn render(ledger: &Ledger) -> String {
    if ledger.entries.is_empty() {
        return String::new();
    }
    let header = ["ID", "Status", "Tier", "Run", "Check", "Where", "Note"].map(String::from);
    let rows: Vec<_> = ledger.entries.iter().map(row).collect();
    let width = |column: usize| rows.iter().chain([&header]).map(|row| row[column].chars().count()).max().unwrap_or(0);
    let widths: Vec<_> = (0..header.len()).map(width).collect();
    let line = |row: &[String; 7]| {
        let padded: String = row.iter().zip(&widths).map(|(cell, width)| format!("{cell:<width$}  ")).collect();
        padded.trim_end().to_owned()
    };
    let body: String = rows.iter().map(|row| format!("\n{}", line(row))).collect();
    format!("{DIM}{}{DIM:#}{body}", line(&header))
}

/// An entry's cells, escaped.
fn row(entry: &Entry) -> [String; 7] {
    let status =
        if entry.stale { format!("{} (not re-checked)", entry.status.word()) } else { entry.status.word().into() };
    let rating = entry.label().unwrap_or_else(|| entry.tier.word().into());
    let place = entry.location_label().unwrap_or_default();
    let note =
        entry.resolution.as_ref().map_or_else(|| text::clip(&entry.message, 120).into_owned(), wording::resolution);
    [entry.id.to_string(), status, rating, entry.raised_in.to_string(), entry.check.to_string(), place, note]
        .map(|cell| log_line(&cell))
}
