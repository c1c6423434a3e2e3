//! `tiercel ledger show` at a terminal.

use super::escape::log_line;
use super::style::{BOLD, DIM};
use super::{adversarial, headline, ledger_table};
use crate::ledger::Ledger;
use crate::text;

/// A branch's verdict, the state of its adversarial review and the table of its findings.
pub fn render(branch: &str, ledger: &Ledger) -> String {
    let branch = log_line(branch);
    if ledger.run == 0 {
        return format!("`{branch}` has not been reviewed yet; run `tiercel review`.\n");
    }
    let mut details = adversarial::terminal(ledger);
    let has_table = !details.is_empty() && ledger.adversarial_entries().next().is_some();
    if !has_table {
        details = format!("{details}\n{}", ledger_table::render(ledger)).trim_matches('\n').to_owned();
    }
    let headline = log_line(&headline(ledger));
    let text = format!(
        "{BOLD}{headline}{BOLD:#}\n{DIM}{branch}, run {}, on {}{DIM:#}\n\n{details}",
        ledger.run,
        text::short_sha(&ledger.head)
    );
    format!("{}\n", text.trim_end())
}
