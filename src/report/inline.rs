//! The comment that opens a finding's thread, and the text of its annotation.

use super::adversarial;
use super::escape::{self, markdown};
use crate::domain::{Keyword, Report, ReportedFinding};
use crate::text;

const PROVEN: &str = "**Proven:** its script passes on the base, and fails on the head with this output.";

/// `suggest` says that the comment covers exactly the finding's lines, as a suggestion must.
pub fn comment(report: &Report, finding: &ReportedFinding, suggest: bool) -> String {
    let weight = if finding.blocking {
        "🛑 **Blocks the merge**".to_owned()
    } else if finding.label().is_some() {
        "💬 **Advisory**".to_owned()
    } else {
        format!("💬 **Advisory** ({})", finding.tier.word())
    };
    let id = finding.id.map(|id| format!(" · {id}")).unwrap_or_default();
    let assessment = finding.assessment();
    let source = finding.label().unwrap_or_else(|| escape::code(finding.check.as_str()));
    let mut parts = vec![format!("{weight} · {source}{id}"), markdown(&finding.message)];
    parts.extend(assessment.and_then(adversarial::caveat).map(|caveat| markdown(&caveat)));
    parts.extend(assessment.filter(|assessment| assessment.proven).map(|_| PROVEN.to_owned()));
    parts.extend(description(report, finding).map(|description| format!("> {}", markdown(description))));
    parts
        .extend(finding.evidence().map(|detail| text::fenced("text", &escape::printable(&text::clip(detail, 12_000)))));
    parts.extend(finding.replacement().map(|code| text::fenced(if suggest { "suggestion" } else { "text" }, code)));
    parts.extend(finding.advice().map(|advice| format!("**Suggestion:** {}", markdown(advice))));
    parts.extend(assessment.and_then(adversarial::folded_script));
    parts.extend(finding.ignore.as_ref().map(|_| super::IGNORE_NOT_HONOURED.to_owned()));
    if finding.blocking && finding.critique().is_none_or(|critique| critique.can_be_accepted()) {
        parts.push("<sub>Push a fix, or reply `/tiercel justify REASON`.</sub>".into());
    }
    parts.join("\n\n")
}

/// Plain text: annotations render no Markdown.
pub fn annotation(report: &Report, finding: &ReportedFinding) -> String {
    let how = finding.resolution.as_ref().map(super::resolution);
    let parts = [Some(finding.message.as_str()), description(report, finding), how.as_deref()];
    escape::printable(&parts.into_iter().flatten().collect::<Vec<_>>().join("\n\n"))
}

fn description<'a>(report: &'a Report, finding: &ReportedFinding) -> Option<&'a str> {
    report.check(&finding.check).map(|check| check.description.as_str()).filter(|description| !description.is_empty())
}
