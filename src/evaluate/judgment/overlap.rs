//! Compares and joins the findings of one chunk by their lines.

use crate::agent::reply::{MIN_SIMILARITY, Sameness, compare, shared_words};
use crate::domain::LineRange;
use crate::evaluate::{Place, RawFinding};

/// Adds `new`. The same lines make one finding, whose message says all that was said of them.
pub(super) fn add_finding(raw_findings: &mut Vec<RawFinding>, new: RawFinding) {
    let is_same_place = |known: &&mut RawFinding| known.identity == new.identity && lines(known) == lines(&new);
    let Some(known) = raw_findings.iter_mut().find(is_same_place) else { return raw_findings.push(new) };
    let (Some(said), Some(more)) = (&mut known.message, new.message) else { return };
    if shared_words(said, &more, "") >= MIN_SIMILARITY && compare(said, &more, "") == Sameness::Same {
        return;
    }
    said.extend([" ", &more]);
    if let Some(extent) = &mut known.extent {
        extent.claims.push(more);
    }
}

/// Whether two findings have a line in common. One on the whole file has with any other.
pub(super) fn share_a_line(one: &RawFinding, other: &RawFinding) -> bool {
    lines(one).zip(lines(other)).is_none_or(|(one, other)| one.intersection(other).is_some())
}

/// Whether one is on the line that opens a block, and the other on the block's first line.
pub(super) fn are_head_and_body(one: &RawFinding, other: &RawFinding) -> bool {
    let (Place::Span(text, _), Some(one), Some(other)) = (&one.place, lines(one), lines(other)) else { return false };
    let head = one.min(other);
    let body = one.max(other);
    let depth = |line| text.new.line(line).len() - text.new.line(line).trim_start().len();
    head.end + 1 == body.start && depth(head.end) < depth(body.start)
}

/// The lines of the head that a finding is on.
fn lines(raw_finding: &RawFinding) -> Option<LineRange> {
    match &raw_finding.place {
        Place::Span(text, span) => Some(text.new.lines_of(span)),
        _ => None,
    }
}
