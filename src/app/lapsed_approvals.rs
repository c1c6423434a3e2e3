//! Says why an approval in a local ledger no longer holds.

use crate::domain::Status;
use crate::ledger::{Decision, Entry, Ledger};
use crate::report;

/// A notice for each approval that has lapsed. `ended` are the decisions that held for the previous result only.
pub(super) fn notices(ledger: &Ledger, decisions: &[Decision], ended: &[Decision]) -> Vec<String> {
    let mut notices: Vec<_> = ledger.lapses.iter().map(report::lapse).collect();
    notices.extend(decisions.iter().filter_map(|decision| replaced_finding_notice(ledger, decision)));
    notices.extend(ended.iter().filter_map(changed_result_notice));
    notices
}

/// The notice for a justification whose finding has gone, and has been replaced by a similar one.
fn replaced_finding_notice(ledger: &Ledger, decision: &Decision) -> Option<String> {
    let Decision::Justify { id, approval, .. } = decision else { return None };
    let gone = ledger.entry(*id).filter(|entry| entry.status == Status::Fixed)?;
    let successor = ledger.entries.iter().find(|entry| replaces(entry, gone))?.id;
    Some(format!(
        "The justification of {id} by {} does not cover {successor}, whose code, file or message is not the \
         same. It can be given again.",
        approval.by
    ))
}

/// The notice for an override or acceptance that was given for another result.
fn changed_result_notice(decision: &Decision) -> Option<String> {
    let (what, by) = match decision {
        Decision::Override { approval, .. } => ("override", &approval.by),
        Decision::Accept { by } => ("acceptance", by),
        _ => return None,
    };
    Some(format!("The {what} by {by} no longer holds: the review's result has changed. It can be given again."))
}

/// Whether `entry` appeared in the run in which `gone` was fixed, in its file or on its text.
fn replaces(entry: &Entry, gone: &Entry) -> bool {
    entry.is_open()
        && entry.check == gone.check
        && entry.changed_in == gone.changed_in
        && (entry.path() == gone.path() || entry.anchor.text == gone.anchor.text)
}
