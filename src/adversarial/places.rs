//! The other places of a finding: further lines that have its cause.

use crate::domain::{Finding, LineRange, OtherPlace};

/// The most other places that a finding lists.
pub(super) const MAX_PLACES: usize = 20;

/// Adds a place to a finding, unless it has that one already, or too many.
pub(super) fn add(finding: &mut Finding, place: OtherPlace) {
    let is_wanted = !has(finding, &place) && finding.other_places().len() < MAX_PLACES;
    if let Some(detail) = finding.adversarial_mut().filter(|_| is_wanted) {
        detail.assessment.other_places.push(place);
    }
}

/// A finding's own place, for another to list. `None` if it is on no line.
pub(super) fn of(finding: &Finding) -> Option<OtherPlace> {
    let anchor = finding.assessment()?.trace.line.clone()?;
    Some(OtherPlace { path: finding.path()?.into(), line: finding.line()?, anchor, message: None })
}

/// Whether a finding's own lines hold this place.
pub(super) fn is_at(finding: &Finding, place: &OtherPlace) -> bool {
    let holds_line = |lines: LineRange| lines.intersection(LineRange::single(place.line)).is_some();
    finding.path() == Some(&place.path) && finding.lines().is_some_and(holds_line)
}

/// Whether a finding is at each of these places, or lists it.
pub(super) fn covers(finding: &Finding, places: &[OtherPlace]) -> bool {
    places.iter().all(|place| has(finding, place))
}

/// Whether a finding is at this place, or lists it.
pub(super) fn has(finding: &Finding, place: &OtherPlace) -> bool {
    let is_same = |own: &OtherPlace| own.path == place.path && own.line == place.line;
    is_at(finding, place) || finding.other_places().iter().any(is_same)
}
