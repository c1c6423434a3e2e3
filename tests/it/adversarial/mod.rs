//! `--adversarial`, and the input of that name.

mod agents;
mod blocking;
#[cfg(target_os = "linux")]
mod broken_scripts;
mod condensed;
mod context;
#[cfg(target_os = "linux")]
mod dependencies;
mod depth;
mod earlier;
mod failures;
mod fixer;
mod formats;
mod justified;
mod prompts;
mod proof;
mod pull_request;
mod rounds;
#[cfg(target_os = "linux")]
mod scripts;
mod second_look;
mod triage;

use serde_json::{Value, json};

use crate::support::*;

const CHECK: &str = "adversarial#review";
const REASON: &str = "only the test harness reaches this, see PROJ-482";

/// A change of 120 lines, which takes the full loop.
fn large_change() -> Project {
    let project = Project::with(&[("README.md", "hello\n")]);
    project.write("app.txt", filler("app", 120));
    project
}

fn configured(settings: &str) -> Project {
    let project = Project::with(&[("CLAUDE.md", &format!("---\ntiercel:\n  adversarial: {settings}\n---\n"))]);
    project.write("app.txt", filler("app", 120));
    project
}

/// The file with its sixth line changed, which is close to the finding of `injection`.
fn revised(label: impl std::fmt::Display) -> String {
    filler("app", 120).replace("app line 6\n", &format!("revision {label}\n"))
}

fn revise(project: &Project, label: impl std::fmt::Display) {
    project.write("app.txt", revised(label));
}

fn injection() -> Value {
    claim("high security", "app.txt:3", "The name reaches the SQL query unescaped.")
}

fn with(mut claim: Value, key: &str, value: impl Into<Value>) -> Value {
    claim[key] = value.into();
    claim
}

fn hunt(run: &Run) -> Value {
    let state = &run.json()["adversarial"];
    json!([state["depth"], state["iteration"], state["converged"]])
}

/// `ID status` of every finding.
fn statuses(run: &Run) -> Vec<String> {
    let describe =
        |finding: &Value| format!("{} {}", finding["id"].as_str().unwrap(), finding["status"].as_str().unwrap());
    let mut all: Vec<_> = run.json()["findings"].as_array().unwrap().iter().map(describe).collect();
    all.sort();
    all
}
