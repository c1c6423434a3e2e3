//! The verdict in one line, as the terminal and the gate's status show it.

use super::wording;
use crate::domain::Verdict;
use crate::ledger::{CheckState, Ledger};
use crate::text::count;
use crate::verdict;

/// How the headline of an overridden review starts.
const OVERRIDDEN: &str = "Overridden by";

/// Whether a headline that is read back from the gate's status is an override's. Nothing else there says so.
pub fn is_override_headline(headline: &str) -> bool {
    headline.starts_with(OVERRIDDEN)
}

/// The verdict and its cause in one line of plain text.
pub fn headline(ledger: &Ledger) -> String {
    if let Some(approval) = &ledger.overridden {
        return format!("{OVERRIDDEN} {}: {}", approval.by, approval.reason);
    }
    let tally = verdict::decide(ledger);
    let waived = wording::waived(ledger);
    match tally.verdict {
        Verdict::Blocked => {
            let advisory =
                if tally.advisories == 0 { String::new() } else { format!(", {} advisory", tally.advisories) };
            format!("Blocked by {}{advisory}{waived}", count(tally.blockers, "finding"))
        }
        Verdict::Error => match &ledger.failure {
            Some(failure) => failure.message.clone(),
            None => not_evaluated(&tally.errors),
        },
        Verdict::Pass => {
            let ran = ledger.checks.iter().filter(|check| check.outcome.reason().is_none()).count();
            match (ran, tally.advisories) {
                (_, 0) if !waived.is_empty() => format!("Passed{waived}"),
                (_, number) if !waived.is_empty() => {
                    format!("Passed{waived}, with {}", count(number, "advisory finding"))
                }
                (0, 0) => format!("Passed: no check ran on {}", count(ledger.files, "changed file")),
                (_, 0) => format!("Passed: {} on {}", count(ran, "check"), count(ledger.files, "changed file")),
                (_, number) => format!("Passed with {}", count(number, "advisory finding")),
            }
        }
    }
}

/// The headline for checks that met an error: their number, or the reason if there is only one.
fn not_evaluated(errors: &[&CheckState]) -> String {
    let [only] = errors else { return format!("{} could not be evaluated", count(errors.len(), "check")) };
    let reason = only.outcome.reason().and_then(|reason| reason.lines().next()).unwrap_or_default();
    format!("{} could not be evaluated: {reason}", only.id)
}
