//! SARIF 2.1.0.

use std::collections::HashMap;

use serde_json::Value;

use super::document::{Document, number};
use crate::text::{self, static_regex};
use crate::tool_output::diagnostic::{percent_decode, with_rule};
use crate::tool_output::{Diagnostic, Incomplete, Location};

/// How many `uriBaseId`s are followed. A base may stand on another, and a broken file may have them in a circle.
const MAX_BASE_DEPTH: usize = 8;

/// Reads the results of every run. `None` where the value is not SARIF.
pub(super) fn read(log: &Value) -> Option<Document> {
    let mut document = Document::default();
    for run in log["runs"].as_array()? {
        let rules = Rules::of(run);
        for result in items(&run["results"]).iter().filter(|result| is_open_problem(result)) {
            let (id, rule) = rules.of_result(result);
            // The result's own level wins over the run's for its rule, and that over the rule's default.
            let level = result["level"]
                .as_str()
                .or_else(|| rules.overridden_levels.get(id?).copied())
                .or(rule["defaultConfiguration"]["level"].as_str());
            document
                .diagnostics
                .push(Diagnostic { is_minor: level != Some("error"), ..diagnostic(run, result, id, rule) });
        }
        if document.incomplete.is_none() {
            document.incomplete = run_failure(run).map(|cause| (Incomplete::StoppedEarly, cause));
        }
    }
    Some(document)
}

/// The rules that one run describes.
struct Rules<'a> {
    tool: &'a Value,
    by_id: HashMap<&'a str, &'a Value>,
    /// The levels that the run's configuration gives to rules, by their IDs.
    overridden_levels: HashMap<&'a str, &'a str>,
}

impl<'a> Rules<'a> {
    /// Gathers the rules of the run's driver and of its extensions.
    fn of(run: &'a Value) -> Self {
        let tool = &run["tool"];
        let of_driver = items(&tool["driver"]["rules"]);
        let of_extensions = items(&tool["extensions"]).iter().flat_map(|extension| items(&extension["rules"]));
        let by_id = of_extensions.chain(of_driver).filter_map(|rule| Some((rule["id"].as_str()?, rule))).collect();
        let overrides =
            items(&run["invocations"]).iter().flat_map(|invocation| items(&invocation["ruleConfigurationOverrides"]));
        let id_and_level = |one: &'a Value| {
            let by_index = || of_driver.get(number(&one["descriptor"]["index"])? as usize)?["id"].as_str();
            let id = one["descriptor"]["id"].as_str().or_else(by_index)?;
            Some((id, one["configuration"]["level"].as_str()?))
        };
        Self { tool, by_id, overridden_levels: overrides.filter_map(id_and_level).collect() }
    }

    /// The ID and the description of a result's rule. The description is null where the run has none.
    fn of_result(&self, result: &'a Value) -> (Option<&'a str>, &'a Value) {
        let id = result["ruleId"].as_str().or(result["rule"]["id"].as_str());
        let index = number(&result["ruleIndex"]).or(number(&result["rule"]["index"]));
        let component = match number(&result["rule"]["toolComponent"]["index"]) {
            Some(extension) => &self.tool["extensions"][extension as usize],
            None => &self.tool["driver"],
        };
        let by_index = || items(&component["rules"]).get(index? as usize);
        let rule = id.and_then(|id| self.by_id.get(id).copied()).or_else(by_index).unwrap_or(&Value::Null);
        (id.or(rule["id"].as_str()), rule)
    }
}

/// The elements of an array, and none for any other value.
fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// Whether a result reports a problem that still stands. A suppression holds unless it is rejected or still under
/// review.
fn is_open_problem(result: &Value) -> bool {
    let suppressions = items(&result["suppressions"]);
    let is_accepted = |suppression: &Value| matches!(suppression["status"].as_str(), None | Some("accepted"));
    let is_suppressed = !suppressions.is_empty() && suppressions.iter().all(is_accepted);
    !is_suppressed
        && result["baselineState"] != "absent"
        && !matches!(result["kind"].as_str(), Some("pass" | "notApplicable" | "informational"))
}

/// What a run says of not having completed.
fn run_failure(run: &Value) -> Option<String> {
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

/// Reads one result, whose message may be a template of its rule's.
fn diagnostic(run: &Value, result: &Value, id: Option<&str>, rule: &Value) -> Diagnostic {
    let message = &result["message"];
    let by_id = || {
        let id = message["id"].as_str()?;
        rule["messageStrings"][id]["text"]
            .as_str()
            .or(run["tool"]["driver"]["globalMessageStrings"][id]["text"].as_str())
    };
    let template = message["text"].as_str().or_else(by_id).or(message["markdown"].as_str()).unwrap_or_default();
    let text = with_arguments(text::clip(template, 4000).as_ref(), items(&message["arguments"]));
    let locations =
        items(&result["locations"]).iter().take(1).flat_map(|location| locations(run, &location["physicalLocation"]));
    Diagnostic::new(locations, &with_rule(id, &text))
}

/// Fills in a message. `{0}` stands for the first argument, and a doubled brace for a single one.
fn with_arguments(template: &str, arguments: &[Value]) -> String {
    static_regex!(PLACEHOLDER, r"\{\{|\}\}|\{([0-9]+)\}");
    if arguments.is_empty() {
        return template.into();
    }
    let filled = PLACEHOLDER.replace_all(template, |found: &regex::Captures<'_>| {
        let argument = found.get(1).and_then(|index| arguments.get(index.as_str().parse::<usize>().ok()?)?.as_str());
        text::clip(argument.unwrap_or(&found[0][..1]), 500).into_owned()
    });
    filled.into_owned()
}

/// The ways to read a physical location: with its base and without, decoded and not.
fn locations(run: &Value, location: &Value) -> Vec<Location> {
    let named = &location["artifactLocation"];
    let listed = number(&named["index"]).map(|index| &run["artifacts"][index as usize]["location"]);
    let artifact = if named["uri"].is_string() { named } else { listed.unwrap_or(named) };
    let Some(uri) = artifact["uri"].as_str() else { return Vec::new() };
    let mut whole = uri.to_owned();
    let mut base = artifact;
    for _ in 0..MAX_BASE_DEPTH {
        let Some(id) = base["uriBaseId"].as_str() else { break };
        base = &run["originalUriBaseIds"][id];
        whole.insert_str(0, base["uri"].as_str().unwrap_or_default());
    }
    let as_path = |uri: &str| if uri.starts_with("file:") { uri.to_owned() } else { percent_decode(uri) };
    let mut paths = vec![as_path(&whole), as_path(uri), uri.to_owned()];
    paths.dedup();
    let region = &location["region"];
    let location = |path: &String| Location {
        end_line: number(&region["endLine"]),
        column: number(&region["startColumn"]),
        ..Location::line(path, number(&region["startLine"]))
    };
    paths.iter().map(location).collect()
}
