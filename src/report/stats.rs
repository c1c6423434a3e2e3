//! `tiercel stats`, for a person, and the figures that its page takes from it.

use super::escape::log_line;
use super::style::{BOLD, DIM, YELLOW};
use super::wording::date;
use crate::stats::{CheckStats, Stats};
use crate::text::{self, count};

/// The headings of a check's figures.
pub(super) const COLUMNS: [&str; 9] =
    ["raised", "fixed", "waived", "overridden", "dismissed", "withdrawn", "open", "time", "tokens"];
/// How many of a check's reasons a terminal shows.
const MAX_REASONS: usize = 5;

/// A table of the checks, and then why each was waived.
pub fn render(stats: &Stats) -> String {
    let mut shown = format!("{BOLD}{}{BOLD:#}\n", headline(stats));
    shown.extend(stats.notes.iter().map(|note| format!("{YELLOW}note{YELLOW:#}: {}\n", log_line(note))));
    let name = |check: &CheckStats| log_line(check.id.as_str());
    let Some(width) = stats.checks.iter().map(|check| name(check).chars().count()).max() else { return shown };
    let row = |first: &str, cells: [String; 9]| {
        let cell = |(cell, title): (&String, &str)| format!("  {cell:>0$}", title.len().max(7));
        format!("{first:<width$}{}", cells.iter().zip(COLUMNS).map(cell).collect::<String>())
    };
    shown += &format!("\n{DIM}{}{DIM:#}\n", row("check", COLUMNS.map(str::to_owned)));
    for check in &stats.checks {
        let mark = if check.often_waived { format!("  {YELLOW}often waived{YELLOW:#}") } else { String::new() };
        shown += &format!("{}{mark}\n", row(&name(check), figures(check)));
    }
    for check in stats.checks.iter().filter(|check| check.waived > 0) {
        shown += &format!("\n{BOLD}{}{BOLD:#}: {}\n", name(check), waivers(check));
        for reason in check.reasons.iter().take(MAX_REASONS) {
            shown += &format!("  {:>4} × {}\n", reason.count, log_line(&text::clip(&reason.reason, 110)));
        }
        if check.reasons.len() > MAX_REASONS {
            shown += &format!("  {DIM}… and {}{DIM:#}\n", count(check.reasons.len() - MAX_REASONS, "more reason"));
        }
    }
    if stats.checks.iter().any(|check| check.often_waived) {
        shown += "\n`tiercel learn` drafts exclusions from repeated waivers.\n";
    }
    shown
}

/// How many pull requests there are, and from when.
pub(super) fn headline(stats: &Stats) -> String {
    let period = stats.period.map(|(first, last)| format!(", {} to {}", date(first), date(last)));
    let partial = if stats.partial { " (partial)" } else { "" };
    format!("{}{}{partial}", count(stats.pull_requests, "pull request"), period.unwrap_or_default())
}

/// A check's figures, in the order of `COLUMNS`.
pub(super) fn figures(check: &CheckStats) -> [String; 9] {
    let CheckStats { raised, fixed, waived, overridden, dismissed, withdrawn, open, cost, .. } = check;
    let time = match cost.milliseconds {
        0 => "-".into(),
        time @ ..1000 => format!("{time} ms"),
        time @ ..100_000 => format!("{:.1} s", time as f64 / 1000.0),
        time => format!("{} min", time.saturating_add(30_000) / 60_000),
    };
    let tokens = if check.runs == 0 { "-".into() } else { cost.tokens.to_string() };
    let [raised, fixed, waived, overridden, dismissed, withdrawn, open] =
        [raised, fixed, waived, overridden, dismissed, withdrawn, open].map(ToString::to_string);
    [raised, fixed, waived, overridden, dismissed, withdrawn, open, time, tokens]
}

/// How often a check was waived.
pub(super) fn waivers(check: &CheckStats) -> String {
    let mark = if check.often_waived { ", which is more than one time in ten" } else { "" };
    format!("{} of {} waived{mark}", check.waived, count(check.raised, "finding"))
}
