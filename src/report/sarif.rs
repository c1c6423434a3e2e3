//! SARIF 2.1.0.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use crate::domain::{CheckResult, Report, ReportedFinding, Resolution, Status, Verdict};

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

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

fn result(report: &Report, finding: &ReportedFinding) -> Value {
    let level = match finding.tier {
        _ if finding.blocking => "error",
        crate::domain::Tier::Polish => "note",
        _ => "warning",
    };
    let mut result = json!({
        "ruleId": finding.check,
        "level": level,
        "message": { "text": finding.message },
        "fingerprints": { "tiercel/v1": finding.fingerprint },
        "partialFingerprints": { "tiercel/v1": finding.fingerprint },
    });
    // Code scanning refuses a result with no place, so one about the whole change stands on its check.
    let of_check = || {
        report.check(&finding.check)?.source.rsplit_once(':').and_then(|(path, line)| Some((path, line.parse().ok()?)))
    };
    if let Some((path, line)) = finding.path().map(|path| (path, finding.line().unwrap_or(1))).or_else(of_check) {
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
        result["suppressions"] = json!([{ "kind": kind, "justification": super::resolution(resolution) }]);
    }
    result
}
