//! What the review of one part of a large change is told about the other parts.

use std::collections::HashSet;

use crate::agent::context::Interface;
use crate::agent::reply::Claim;
use crate::redact::Redactor;
use crate::symbols::words;
use crate::text;

/// Each list may take one in this many of the part's own bytes, so that it shrinks with a part that does not fit.
const SHARE: usize = 10;
/// The bytes that each list may take beside even the smallest part.
const MIN_BYTES: usize = 400;
/// The characters that are shown of a finding.
const MAX_FINDING_LENGTH: usize = 250;

/// The sections on the other parts' `interfaces`, those that `diff` names first, and on their `claims` so far.
pub(super) fn sections(diff: &str, mut interfaces: Vec<&Interface>, claims: &[Claim], redactor: &Redactor) -> String {
    let room = MIN_BYTES.max(diff.len() / SHARE);
    let named: HashSet<_> = words(diff).collect();
    interfaces.retain(|interface| interface.is_changed || named.contains(interface.name.as_str()));
    interfaces.sort_by_key(|interface| !named.contains(interface.name.as_str()));
    let finding = |claim: &Claim| {
        let finding = redactor.mask(&format!("{}:{} {}", claim.path, claim.line, claim.message)).into_owned();
        text::clip(&text::collapse_whitespace(&finding), MAX_FINDING_LENGTH).into_owned()
    };
    [
        section(
            "# Interfaces that other parts change",
            interfaces.iter().map(|interface| interface.description.clone()).collect(),
            room,
        ),
        section(
            "# Findings in other parts\n\nThese are recorded. Report a fault in this part even if its cause is the same.",
            claims.iter().map(finding).collect(),
            room,
        ),
    ]
    .concat()
}

/// A heading over as many lines as fit `room`, and a count of the rest. Empty if there are no lines.
fn section(heading: &str, lines: Vec<String>, mut room: usize) -> String {
    if lines.is_empty() {
        return String::new();
    }
    let fits = |line: &&String| room.checked_sub(line.len() + 1).inspect(|left| room = *left).is_some();
    let shown = lines.iter().take_while(fits).count();
    format!("{heading}\n\n{}\n\n", text::fenced("data", &text::first_lines(lines, shown)))
}
