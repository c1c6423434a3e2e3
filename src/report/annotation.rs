//! The text of a finding's annotation.

use super::{escape, wording};
use crate::domain::{Report, ReportedFinding};

/// A finding's annotation, in plain text, since annotations render no Markdown.
pub fn render(report: &Report, finding: &ReportedFinding) -> String {
    let how = finding.resolution.as_ref().map(wording::resolution);
    let places = wording::other_places(finding, str::to_owned);
    let description = report.check(&finding.check).map(|check| check.description.as_str()).filter(|it| !it.is_empty());
    let parts = [Some(finding.message.as_str()), places.as_deref(), description, how.as_deref()];
    escape::printable(&parts.into_iter().flatten().collect::<Vec<_>>().join("\n\n"))
}
