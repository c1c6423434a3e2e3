//! SARIF 2.1.0, as GitHub's code scanning reads it.

use std::collections::HashSet;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::wording;
use crate::domain::{CheckId, CheckResult, Fingerprint, Report, ReportedFinding, Tier, Verdict};
use crate::repo_path::RepoPath;
use crate::text;

/// The characters of a path that are percent-encoded in a URI.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');
/// The most characters that code scanning takes in a rule's description.
const LONGEST_DESCRIPTION: usize = 1024;
/// The most results, and the most rules, that it takes in a run. It refuses a file with more.
const MOST_ITEMS: usize = 25_000;
/// The end of each rule's help.
const REMEDY: &str = "Fix the finding, or justify it in Tiercel. Dismissing its alert does not open the gate.";

/// A log with one run, in which each check is a rule and each open finding a result.
///
/// Code scanning does not read `suppressions`, so a justified finding is left out, which closes its alert.
pub fn render(report: &Report) -> String {
    let mut findings: Vec<_> = report.open_findings().collect();
    let mut notifications = notifications(report);
    if findings.len() > MOST_ITEMS {
        let text = format!(
            "{} left out: code scanning takes {MOST_ITEMS}",
            text::count(findings.len() - MOST_ITEMS, "finding")
        );
        notifications.push(json!({ "level": "warning", "message": { "text": text } }));
        findings.sort_by_key(|finding| (!finding.blocking, finding.tier == Tier::Polish));
        findings.truncate(MOST_ITEMS);
    }
    let mut checks: Vec<_> = report.checks.iter().collect();
    if checks.len() > MOST_ITEMS {
        let with_results: HashSet<&CheckId> = findings.iter().map(|finding| &finding.check).collect();
        checks.retain(|check| with_results.contains(&check.id));
    }
    let rules: Vec<_> = checks.into_iter().map(rule).collect();
    let results: Vec<_> = findings.into_iter().map(|finding| result(report, finding)).collect();
    super::json::render(&json!({
        "$schema": "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": { "name": "Tiercel", "version": env!("CARGO_PKG_VERSION"), "rules": rules } },
            "invocations": [{
                "executionSuccessful": report.verdict != Verdict::Error,
                "toolExecutionNotifications": notifications,
            }],
            "results": results,
        }],
    }))
}

/// The checks that were not evaluated, which would otherwise look like ones that found nothing, and the warnings.
fn notifications(report: &Report) -> Vec<Value> {
    let unevaluated = report.checks.iter().filter(|check| check.outcome.is_error()).map(|check| {
        let text = format!("{}: {}", check.id, check.outcome.reason().unwrap_or_default());
        json!({ "level": "error", "message": { "text": text } })
    });
    let warnings = report.warnings.iter().map(|warning| json!({ "level": "warning", "message": { "text": warning } }));
    unevaluated.chain(warnings).collect()
}

/// One check as a rule. Code scanning requires all three texts, and none may be empty.
fn rule(check: &CheckResult) -> Value {
    let description = if check.description.trim().is_empty() { check.id.as_str() } else { &check.description };
    let clipped = text::clip(description, LONGEST_DESCRIPTION);
    let help = format!("{description}\n\nSource: {}. {REMEDY}", check.source);
    json!({
        "id": check.id,
        "shortDescription": { "text": clipped },
        "fullDescription": { "text": clipped },
        "help": { "text": help },
        "properties": { "tier": check.tier, "kind": check.kind },
    })
}

/// One finding as a result, with its fix.
fn result(report: &Report, finding: &ReportedFinding) -> Value {
    let level = if finding.blocking {
        "error"
    } else if finding.tier == Tier::Polish {
        "note"
    } else {
        "warning"
    };
    let message = if finding.message.trim().is_empty() { finding.check.as_str() } else { &finding.message };
    let (path, line) = place(report, finding);
    let artifact = json!({ "uri": utf8_percent_encode(path, ESCAPED).to_string() });
    // With no `endColumn`, a region runs to the end of its last line.
    let last_line = finding.lines().map_or(line, |lines| lines.end);
    let region = json!({ "startLine": line, "startColumn": 1, "endLine": last_line });
    let mut result = json!({
        "ruleId": finding.check,
        "level": level,
        "message": { "text": wording::with_other_places(message, finding) },
        "fingerprints": { "tiercel/v1": finding.fingerprint },
        "partialFingerprints": {
            "primaryLocationLineHash": line_hash(&finding.fingerprint),
            "tiercel/v1": finding.fingerprint,
        },
        "locations": [{ "physicalLocation": { "artifactLocation": artifact, "region": region } }],
    });
    if let Some(code) = finding.replacement() {
        let replacement = json!({ "deletedRegion": region, "insertedContent": { "text": code } });
        result["fixes"] =
            json!([{ "artifactChanges": [{ "artifactLocation": artifact, "replacements": [replacement] }] }]);
    }
    result
}

/// The only value by which code scanning matches alerts across runs, in the shape of its own.
fn line_hash(fingerprint: &Fingerprint) -> String {
    format!("{}:1", fingerprint.as_str())
}

/// The path and line of a finding's result, which code scanning requires. A finding on the whole change is put where
/// its check is defined, or for a built-in or personal check, on the first changed file.
fn place<'a>(report: &'a Report, finding: &'a ReportedFinding) -> (&'a str, u32) {
    if let Some(path) = finding.path() {
        return (path, finding.line().unwrap_or(1));
    }
    let definition = || {
        let (path, line) = report.check(&finding.check)?.source.rsplit_once(':')?;
        let is_in_repository = RepoPath::new(path).stays_inside() && !path.starts_with("~/");
        is_in_repository.then_some((path, line.parse().ok()?))
    };
    definition().unwrap_or_else(|| (report.files.first().map_or("CLAUDE.md", |file| &file.path), 1))
}
