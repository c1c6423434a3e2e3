//! SARIF 2.1.0, as GitHub's code scanning reads it.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::wording;
use crate::domain::{CheckResult, Report, ReportedFinding, Resolution, Status, Tier, Verdict};

/// The characters of a path that are percent-encoded in a URI.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

/// A log with one run, in which each check is a rule and each finding that is present a result.
pub fn render(report: &Report) -> String {
    let checks = &report.checks;
    let rule = |check: &CheckResult| {
        let description = if check.description.is_empty() { check.id.as_str() } else { &check.description };
        json!({ "id": check.id, "shortDescription": { "text": description }, "properties": { "tier": check.tier, "kind": check.kind } })
    };
    // Without these, a check that did not run would look like one that found nothing.
    let unevaluated = checks.iter().filter(|check| check.outcome.is_error()).map(|check| {
        json!({ "level": "error", "message": { "text": format!("{}: {}", check.id, check.outcome.reason().unwrap_or_default()) } })
    });
    let warnings = report.warnings.iter().map(|warning| json!({ "level": "warning", "message": { "text": warning } }));
    let results = report.findings.iter().filter(|finding| finding.is_present()).map(|finding| result(report, finding));
    super::json::render(&json!({
        "$schema": "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": { "name": "Tiercel", "version": env!("CARGO_PKG_VERSION"), "rules": checks.iter().map(rule).collect::<Vec<_>>() } },
            "invocations": [{
                "executionSuccessful": report.verdict != Verdict::Error,
                "toolExecutionNotifications": unevaluated.chain(warnings).collect::<Vec<_>>(),
            }],
            "results": results.collect::<Vec<_>>(),
        }],
    }))
}

/// One finding as a result, with its fix and its justification.
fn result(report: &Report, finding: &ReportedFinding) -> Value {
    let level = if finding.blocking {
        "error"
    } else if finding.tier == Tier::Polish {
        "note"
    } else {
        "warning"
    };
    let mut result = json!({
        "ruleId": finding.check,
        "level": level,
        "message": { "text": finding.message },
        "fingerprints": { "tiercel/v1": finding.fingerprint },
        "partialFingerprints": { "tiercel/v1": finding.fingerprint },
    });
    if let Some((path, line)) = place(report, finding) {
        let artifact = json!({ "uri": utf8_percent_encode(path, ESCAPED).to_string() });
        let region = json!({ "startLine": line, "endLine": finding.lines().map_or(line, |lines| lines.end) });
        result["locations"] = json!([{ "physicalLocation": { "artifactLocation": artifact, "region": region } }]);
        if let Some(code) = finding.replacement() {
            let replacement = json!({ "deletedRegion": region, "insertedContent": { "text": code } });
            result["fixes"] =
                json!([{ "artifactChanges": [{ "artifactLocation": artifact, "replacements": [replacement] }] }]);
        }
    }
    if let (Status::Justified, Some(resolution)) = (finding.status, &finding.resolution) {
        let kind = if matches!(resolution, Resolution::IgnoreComment { .. }) { "inSource" } else { "external" };
        result["suppressions"] = json!([{ "kind": kind, "justification": wording::resolution(resolution) }]);
    }
    result
}

/// The path and line of a finding's result. Code scanning refuses a result with no place, so a finding on the whole
/// change is put where its check is defined.
fn place<'a>(report: &'a Report, finding: &'a ReportedFinding) -> Option<(&'a str, u32)> {
    if let Some(path) = finding.path() {
        return Some((path, finding.line().unwrap_or(1)));
    }
    let (path, line) = report.check(&finding.check)?.source.rsplit_once(':')?;
    Some((path, line.parse().ok()?))
}
