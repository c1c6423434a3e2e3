//! What is unclear in a model's reply counts against the change.

mod failures;
mod generated;
mod judgments;
mod reviewer;
mod suggestions;

use serde_json::{Value, json};

use crate::support::*;

/// One gate judgment for each of `count` folders, so that one review tries many replies. Case 3 is `case3/…`.
fn project_of_cases(count: usize) -> Project {
    let check = |case| format!("## rule{case}\npaths: case{case}/**\nNever put input into a query.\n");
    Project::with(&[(GATE_FILE, &(0..count).map(check).collect::<String>())])
}

/// The case that a prompt is about.
fn case_of(prompt: &str) -> usize {
    let after = prompt.split_once("checks#rule").unwrap().1;
    after[..after.find('`').unwrap()].parse().unwrap()
}

fn findings_of(run: &Run, case: usize) -> Vec<Value> {
    run.findings("open").into_iter().filter(|finding| finding["check"] == format!("checks#rule{case}")).collect()
}

/// `claim`, with these fields in place of its own.
fn with(claim: &Value, fields: Value) -> Value {
    let mut claim = claim.clone();
    claim.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    claim
}

fn listing(claims: &[&Value]) -> String {
    json!({ "findings": claims }).to_string()
}

fn is_asked_again(prompt: &str) -> bool {
    prompt.contains("# Your last reply could not be used")
}

/// A reply that refutes by name all that the prompt lists.
fn refuting_all(prompt: &str) -> String {
    let listed = prompt.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
    let refute = |claim: Value| claim.get("id").map(|id| json!({ "id": id, "reason": "It is a constant." }));
    json!({ "findings": [], "refuted": listed.filter_map(refute).collect::<Vec<_>>() }).to_string()
}

const NOTHING: &str = r#"{"findings": []}"#;
const SOURCE: &str = "def find(name):\n    query = 'SELECT ' + name\n    return run(query)\n";
const QUOTE: &str = "query = 'SELECT ' + name";
