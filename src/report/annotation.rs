//! The text of a finding's annotation.

use super::{escape, rule, wording};
use crate::domain::{Report, ReportedFinding};

/// A finding's annotation, in plain text, since annotations render no Markdown.
pub fn render(report: &Report, finding: &ReportedFinding) -> String {
    let how = finding.resolution.as_ref().map(wording::resolution);
    let places = wording::other_places(finding, str::to_owned);
    let prose = report.check(&finding.check).and_then(rule::as_text);
    let parts = [Some(finding.message.as_str()), places.as_deref(), prose.as_deref(), how.as_deref()];
    escape::printable(&parts.into_iter().flatten().collect::<Vec<_>>().join("\n\n"))
}
