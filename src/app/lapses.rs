//! Says why an approval that was given on a laptop no longer holds.

use crate::domain::Status;
use crate::ledger::{Decision, Entry, Ledger};
use crate::report;

/// `ended` are the decisions that held for the previous result only.
pub(super) fn notices(ledger: &Ledger, decisions: &[Decision], ended: &[Decision]) -> Vec<String> {
    let explain = |decision: &Decision| match decision {
        Decision::Justify { id, approval, .. } => {
            let gone = ledger.entry(*id).filter(|entry| entry.status == Status::Fixed)?;
            let successor = ledger.entries.iter().find(|entry| succeeds(entry, gone))?.id;
            Some(format!(
                "The justification of {id} by {} does not cover {successor}, whose code, file or message is not the \
                 same. It can be given again.",
                approval.by
            ))
        }
        _ => None,
    };
    let explain_end = |decision: &Decision| {
        let (what, by) = match decision {
            Decision::Override { approval, .. } => ("override", &approval.by),
            Decision::Accept { by } => ("acceptance", by),
            _ => return None,
        };
        Some(format!("The {what} by {by} no longer holds: the review's result has changed. It can be given again."))
    };
    let outgrown = ledger.lapses.iter().map(report::lapse);
    outgrown.chain(decisions.iter().filter_map(explain)).chain(ended.iter().filter_map(explain_end)).collect()
}

/// Whether `entry` came as `gone` went, in its file or on its text.
fn succeeds(entry: &Entry, gone: &Entry) -> bool {
    entry.is_open()
        && (&entry.check, entry.changed_in) == (&gone.check, gone.changed_in)
        && (entry.path() == gone.path() || entry.anchor.text == gone.anchor.text)
}
