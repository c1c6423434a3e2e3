//! SARIF 2.1.0.

use serde_json::Value;

use super::output::{Diagnostic, number, path_of_uri, with_rule};

pub(super) fn diagnostics(document: &Value) -> Option<Vec<Diagnostic>> {
    let mut found = Vec::new();
    for run in document["runs"].as_array()? {
        let results = run["results"].as_array().into_iter().flatten();
        found.extend(results.filter(|result| is_fault(result)).filter_map(|result| diagnostic(run, result)));
    }
    Some(found)
}

fn is_fault(result: &Value) -> bool {
    let is_suppressed = result["suppressions"].as_array().is_some_and(|suppressions| !suppressions.is_empty());
    !is_suppressed && !matches!(result["kind"].as_str(), Some("pass" | "notApplicable" | "informational"))
}

fn diagnostic(run: &Value, result: &Value) -> Option<Diagnostic> {
    let location = &result["locations"][0]["physicalLocation"];
    let artifact = &location["artifactLocation"];
    let listed = || run["artifacts"][number(&artifact["index"])? as usize]["location"]["uri"].as_str();
    let uri = artifact["uri"].as_str().or_else(listed)?;
    let base = artifact["uriBaseId"].as_str().and_then(|id| run["originalUriBaseIds"][id]["uri"].as_str());
    let decoded = percent_encoding::percent_decode_str(uri).decode_utf8_lossy().into_owned();
    let under_base = base.map(|base| path_of_uri(&format!("{base}{uri}")));
    let region = &location["region"];
    Some(Diagnostic {
        paths: under_base.into_iter().chain([path_of_uri(uri), decoded]).collect(),
        line: number(&region["startLine"]),
        end_line: number(&region["endLine"]),
        column: number(&region["startColumn"]),
        message: with_rule(result["ruleId"].as_str(), result["message"]["text"].as_str().unwrap_or_default()),
    })
}
