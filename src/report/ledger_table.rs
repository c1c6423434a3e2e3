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
    let row = |entry: &Entry| {
        let status =
            if entry.stale { format!("{} (not re-checked)", entry.status.word()) } else { entry.status.word().into() };
        let place = entry.finding().location().unwrap_or_default();
        let note = entry.resolution.as_ref().map_or_else(|| entry.message.clone(), super::resolution);
        [
            entry.id.to_string(),
            status,
            entry.tier.word().into(),
            entry.raised_in.to_string(),
            entry.check.to_string(),
            place,
            note,
        ]
        .map(|cell| log_line(&cell))
    };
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

    let mut lines = vec![
        format!("{BOLD}{}{BOLD:#}", log_line(&super::headline(ledger))),
        format!("{DIM}{branch}, run {}, on {}{DIM:#}", ledger.run, text::short_sha(&ledger.head)),
    ];
    if rows.len() > 1 {
        lines.push(format!("\n{DIM}{}{DIM:#}", line(&rows[0])));
        lines.extend(rows[1..].iter().map(line));
    }
    lines.join("\n") + "\n"
}
