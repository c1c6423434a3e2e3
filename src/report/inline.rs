//! The comment that opens a finding's thread, and the text of its annotation.

use super::escape::{self, markdown};
use super::wording;
use crate::domain::{Keyword, OtherPlace, Report, ReportedFinding};
use crate::text;

/// The note on an adversarial finding whose script has been run.
const PROVEN: &str = "**Proven:** its script passes on the base, and fails on the head with this output.";

/// A thread's first comment, in Markdown. A replacement is offered as a suggestion only where the comment
/// `covers_exact_lines` of the finding, since GitHub applies it to the comment's lines.
pub fn comment(report: &Report, finding: &ReportedFinding, covers_exact_lines: bool) -> String {
    let mut parts = vec![heading(finding), markdown(&finding.message)];
    if let Some(assessment) = finding.assessment() {
        parts.extend(other_places(&assessment.other_places));
        parts.extend(wording::second_look(assessment).map(|note| markdown(&note)));
        if let Some(caveat) = wording::caveat(assessment) {
            parts.push(markdown(&caveat));
        }
        if assessment.proven {
            parts.push(PROVEN.to_owned());
        }
    }
    if let Some(description) = description(report, finding) {
        parts.push(format!("> {}", markdown(description)));
    }
    if let Some(evidence) = finding.evidence() {
        parts.push(text::fenced("text", &escape::printable(&text::clip(evidence, 12_000))));
    }
    if let Some(code) = finding.replacement() {
        parts.push(text::fenced(if covers_exact_lines { "suggestion" } else { "text" }, code));
    }
    if let Some(advice) = finding.advice() {
        parts.push(format!("**Suggestion:** {}", markdown(advice)));
    }
    if let Some(script) = finding.assessment().and_then(|assessment| assessment.repro.as_ref()) {
        let script = text::fenced("sh", &escape::printable(script));
        parts.push(format!("<details><summary>Reproduction script</summary>\n\n{script}\n\n</details>"));
    }
    if finding.ignore.is_some() {
        parts.push(wording::IGNORE_NOT_HONOURED.to_owned());
    }
    if finding.blocking && finding.critique().is_none_or(|critique| critique.can_be_accepted()) {
        parts.push("<sub>Push a fix, or reply `/tiercel justify REASON`.</sub>".into());
    }
    parts.join("\n\n")
}

/// The list of a finding's other places, if it has any.
fn other_places(places: &[OtherPlace]) -> Option<String> {
    let item = |place: &OtherPlace| {
        let said = place.message.as_ref().map(|message| format!(" — {}", markdown(message))).unwrap_or_default();
        format!("\n- {}{said}", escape::code(&place.label()))
    };
    (!places.is_empty()).then(|| format!("The same cause is at:{}", places.iter().map(item).collect::<String>()))
}

/// A comment's first line: whether the finding blocks, what raised it, and its ID.
fn heading(finding: &ReportedFinding) -> String {
    let impact = if finding.blocking {
        "🛑 **Blocks the merge**".to_owned()
    } else if finding.label().is_some() {
        "💬 **Advisory**".to_owned()
    } else {
        format!("💬 **Advisory** ({})", finding.tier.word())
    };
    let source = finding.label().unwrap_or_else(|| escape::code(finding.check.as_str()));
    let id = finding.id.map(|id| format!(" · {id}")).unwrap_or_default();
    format!("{impact} · {source}{id}")
}

/// A finding's annotation, in plain text, since annotations render no Markdown.
pub fn annotation(report: &Report, finding: &ReportedFinding) -> String {
    let how = finding.resolution.as_ref().map(wording::resolution);
    let places = wording::other_places(finding, str::to_owned);
    let parts = [Some(finding.message.as_str()), places.as_deref(), description(report, finding), how.as_deref()];
    escape::printable(&parts.into_iter().flatten().collect::<Vec<_>>().join("\n\n"))
}

/// The description of the finding's check, if it has one.
fn description<'a>(report: &'a Report, finding: &ReportedFinding) -> Option<&'a str> {
    report.check(&finding.check).map(|check| check.description.as_str()).filter(|description| !description.is_empty())
}
