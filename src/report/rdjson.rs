//! reviewdog's diagnostic format.

use serde_json::{Value, json};

use super::wording;
use crate::domain::{CheckResult, Report, ReportedFinding, Tier};

/// A diagnostic for each open finding, and one for each check that met an error.
pub fn render(report: &Report) -> String {
    // The format has no other way to say that a check did not run.
    let unevaluated = |check: &CheckResult| {
        let severity = if report.fail_on.blocks(check.tier) { "ERROR" } else { "WARNING" };
        let message = format!("Not evaluated: {}", check.outcome.reason().unwrap_or_default());
        json!({ "message": message, "severity": severity, "code": { "value": check.id } })
    };
    let errors = report.checks.iter().filter(|check| check.outcome.is_error()).map(unevaluated);
    let diagnostics: Vec<_> = report.blockers().chain(report.advisories()).map(diagnostic).chain(errors).collect();
    super::json::render(&json!({ "source": { "name": "tiercel" }, "diagnostics": diagnostics }))
}

/// One finding as a diagnostic.
fn diagnostic(finding: &ReportedFinding) -> Value {
    let severity = if finding.blocking {
        "ERROR"
    } else if finding.tier == Tier::Polish {
        "INFO"
    } else {
        "WARNING"
    };
    let mut diagnostic = json!({ "message": wording::with_other_places(&finding.message, finding), "severity": severity, "code": { "value": finding.check } });
    if let Some(path) = finding.path() {
        diagnostic["location"] = json!({ "path": path });
    }
    if let Some(lines) = finding.lines() {
        let range = json!({ "start": { "line": lines.start }, "end": { "line": lines.end } });
        if let Some(code) = finding.replacement() {
            diagnostic["suggestions"] = json!([{ "range": range, "text": code }]);
        }
        diagnostic["location"]["range"] = range;
    }
    if let Some(detail) = finding.evidence() {
        diagnostic["original_output"] = detail.into();
    }
    diagnostic
}
