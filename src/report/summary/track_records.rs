//! The summary's list of what the checks that a pull request adds or edits would have done.

use crate::domain::TrackRecord;
use crate::ledger::Ledger;
use crate::report::Links;
use crate::report::escape::code;
use crate::text::count;

/// The list, if there is any such check.
pub(super) fn render(ledger: &Ledger, links: &Links) -> Option<String> {
    let items: String = ledger.track_records.iter().map(|record| item(record, links)).collect();
    let hint = "`tiercel replay` shows the findings, and which of them were fixed later.";
    (!items.is_empty()).then(|| format!("**New and edited checks, tried on the base branch:**{items}\n\n{hint}"))
}

/// One check's line.
fn item(record: &TrackRecord, links: &Links) -> String {
    let TrackRecord { check, commits, commits_hit, commits_evaluated, commits_not_evaluated, samples, is_partial } =
        record;
    let (id, last) = (code(check.as_str()), count(*commits, "commit"));
    if *commits_not_evaluated > 0 && commits_evaluated + commits_hit == 0 {
        return format!("\n- {id} could not be evaluated on any of the last {last}.");
    }
    let mut item = format!("\n- {id} would have stopped {commits_hit} of the last {last}");
    if !samples.is_empty() {
        let linked: Vec<_> = samples.iter().map(|commit| links.commit(commit)).collect();
        item += &format!(": {}", linked.join(", "));
    }
    if *commits_hit > samples.len() {
        item += &format!(" and {} more", commits_hit - samples.len());
    }
    item += ".";
    if commits_evaluated + commits_not_evaluated == 0 {
        item += " It applies to none of them.";
    }
    if *commits_not_evaluated > 0 {
        item += &format!(" It could not be evaluated on {commits_not_evaluated} of them.");
    }
    if *is_partial {
        item += " This is partial: older commits could not be tried.";
    }
    item
}
