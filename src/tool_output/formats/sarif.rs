//! SARIF 2.1.0.

use std::collections::HashMap;

use serde_json::Value;

use super::documents::{Document, number};
use crate::tool_output::diagnostic::with_rule;
use crate::tool_output::{Diagnostic, Mention, Stop};

/// A base may stand on another, and a broken file may have them in a circle.
const DEEPEST_BASE: usize = 8;

pub(super) fn read(log: &Value) -> Option<Document> {
    let mut document = Document::default();
    for run in log["runs"].as_array()? {
        let rules = items(&run["tool"]["driver"]["rules"]);
        let of_extensions = items(&run["tool"]["extensions"]).iter().flat_map(|extension| items(&extension["rules"]));
        let by_id: HashMap<_, _> =
            of_extensions.chain(rules).filter_map(|rule| Some((rule["id"].as_str()?, rule))).collect();
        let overrides =
            items(&run["invocations"]).iter().flat_map(|invocation| items(&invocation["ruleConfigurationOverrides"]));
        let overridden = |one: &Value| {
            let listed = || rules.get(number(&one["descriptor"]["index"])? as usize)?["id"].as_str();
            Some((
                one["descriptor"]["id"].as_str().or_else(listed)?.to_owned(),
                one["configuration"]["level"].as_str()? == "error",
            ))
        };
        let is_error: HashMap<_, _> = overrides.filter_map(overridden).collect();
        for result in items(&run["results"]).iter().filter(|result| is_fault(result)) {
            let id = result["ruleId"].as_str().or(result["rule"]["id"].as_str());
            let index = number(&result["ruleIndex"]).or(number(&result["rule"]["index"]));
            let extension = number(&result["rule"]["toolComponent"]["index"])
                .map(|index| items(&run["tool"]["extensions"][index as usize]["rules"]));
            let rule =
                id.and_then(|id| by_id.get(id).copied()).or_else(|| extension.unwrap_or(rules).get(index? as usize));
            let rule = rule.unwrap_or(&Value::Null);
            let id = id.or(rule["id"].as_str());
            // The result's own level wins over the run's for its rule, and that over the rule's default.
            let by_rule =
                id.and_then(|id| is_error.get(id).copied()).unwrap_or(rule["defaultConfiguration"]["level"] == "error");
            let is_minor = !result["level"].as_str().map_or(by_rule, |level| level == "error");
            document.diagnostics.push(Diagnostic { is_minor, ..diagnostic(run, result, id, rule) });
        }
        document.stop = document.stop.or(trouble(run).map(|cause| (Stop::Early, cause)));
    }
    Some(document)
}

fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// A suppression holds unless it is rejected or still under review.
fn is_fault(result: &Value) -> bool {
    let suppressions = items(&result["suppressions"]);
    let is_accepted = |suppression: &Value| matches!(suppression["status"].as_str(), None | Some("accepted"));
    let is_suppressed = !suppressions.is_empty() && suppressions.iter().all(is_accepted);
    !is_suppressed
        && result["baselineState"] != "absent"
        && !matches!(result["kind"].as_str(), Some("pass" | "notApplicable" | "informational"))
}

/// What a run says of not having completed.
fn trouble(run: &Value) -> Option<String> {
    let invocations = items(&run["invocations"]);
    let mut notifications = invocations.iter().flat_map(|invocation| {
        ["toolExecutionNotifications", "toolConfigurationNotifications"]
            .into_iter()
            .flat_map(|key| items(&invocation[key]))
    });
    if let Some(error) = notifications.find(|notification| notification["level"] == "error") {
        return Some(error["message"]["text"].as_str().unwrap_or("the tool reports an error of its own").into());
    }
    if invocations.iter().any(|invocation| invocation["executionSuccessful"] == false) {
        return Some("the report says that the tool's run was not successful".into());
    }
    (!run["results"].is_array()).then(|| "the report has no `results`, which means that the tool did not start".into())
}

fn diagnostic(run: &Value, result: &Value, id: Option<&str>, rule: &Value) -> Diagnostic {
    let message = &result["message"];
    let by_id = || {
        let id = message["id"].as_str()?;
        rule["messageStrings"][id]["text"]
            .as_str()
            .or(run["tool"]["driver"]["globalMessageStrings"][id]["text"].as_str())
    };
    let template = message["text"].as_str().or_else(by_id).or(message["markdown"].as_str()).unwrap_or_default();
    let text = with_arguments(crate::text::clip(template, 4000).as_ref(), items(&message["arguments"]));
    let mentions =
        items(&result["locations"]).iter().take(1).flat_map(|location| mentions(run, &location["physicalLocation"]));
    Diagnostic::new(mentions, &with_rule(id, &text))
}

/// `{0}` stands for the first argument, and a doubled brace for a single one.
fn with_arguments(template: &str, arguments: &[Value]) -> String {
    crate::text::static_regex!(PLACEHOLDER, r"\{\{|\}\}|\{([0-9]+)\}");
    if arguments.is_empty() {
        return template.into();
    }
    let filled = PLACEHOLDER.replace_all(template, |found: &regex::Captures<'_>| {
        let argument = found.get(1).and_then(|index| arguments.get(index.as_str().parse::<usize>().ok()?)?.as_str());
        crate::text::clip(argument.unwrap_or(&found[0][..1]), 500).into_owned()
    });
    filled.into_owned()
}

fn mentions(run: &Value, location: &Value) -> Vec<Mention> {
    let named = &location["artifactLocation"];
    let listed = number(&named["index"]).map(|index| &run["artifacts"][index as usize]["location"]);
    let artifact = listed.filter(|_| !named["uri"].is_string()).unwrap_or(named);
    let Some(uri) = artifact["uri"].as_str() else { return Vec::new() };
    let (mut whole, mut base) = (uri.to_owned(), artifact);
    for _ in 0..DEEPEST_BASE {
        let Some(id) = base["uriBaseId"].as_str() else { break };
        base = &run["originalUriBaseIds"][id];
        whole.insert_str(0, base["uri"].as_str().unwrap_or_default());
    }
    let decoded = |uri: &str| percent_encoding::percent_decode_str(uri).decode_utf8_lossy().into_owned();
    let as_path = |uri: &str| if uri.starts_with("file:") { uri.to_owned() } else { decoded(uri) };
    let mut paths = vec![as_path(&whole), as_path(uri), uri.to_owned()];
    paths.dedup();
    let region = &location["region"];
    let mention = |path: &String| Mention {
        end_line: number(&region["endLine"]),
        column: number(&region["startColumn"]),
        ..Mention::line(path, number(&region["startLine"]))
    };
    paths.iter().map(mention).collect()
}
