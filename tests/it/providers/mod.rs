//! The providers that speak HTTP, each against a double that is built from its API's specification.

mod doubles;
mod quirks;
mod rate_limits;
mod tool_calls;

use serde_json::{Value, json};

use crate::support::*;
use doubles::{Api, Double, Says, Seen};

const ID: &str = "checks#kind-errors";
const RESULT: &str = "# Result of a lookup";

/// A change to `a`, beside the files `lib/0` to `lib/19`, which have `lines` lines each.
fn project_with_library(lines: usize) -> Project {
    let library: Vec<_> = (0..20).map(|n| (format!("lib/{n}"), filler(&format!("helper {n}"), lines))).collect();
    let mut files: Vec<_> = library.iter().map(|(path, text)| (path.as_str(), text.as_str())).collect();
    files.push((GATE_FILE, JUDGED));
    let project = Project::with(&files);
    project.write("a", "bad\n");
    project
}

fn project() -> Project {
    project_with_library(1)
}

fn found() -> String {
    verdict(&[(ID, "a", "bad")])
}

/// A call that reads `lib/N`.
fn read(n: usize) -> (&'static str, Value) {
    ("read", json!({ "argument": format!("lib/{n}") }))
}

/// A model that reads `lib/0` in whichever way it is offered, and has a finding once it has seen that file.
fn reading_once(seen: &Seen) -> Says {
    if seen.text.contains("helper 0 line 1") {
        Says::text(&found())
    } else if seen.may_call {
        Says::calls(vec![read(0)])
    } else if seen.system.contains("`lookups`") {
        Says::text(&json!({ "findings": [], "lookups": [{ "tool": "read", "argument": "lib/0" }] }).to_string())
    } else {
        Says::text(&verdict(&[]))
    }
}
