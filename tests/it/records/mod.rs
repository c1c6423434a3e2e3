//! What a check would have done and has done, and the drafts that come of that.

mod distill;
mod fates;
mod learn;
mod pages;
mod random_stats;
mod replay;
mod stats;
mod summary;

use serde_json::Value;

use crate::support::*;
use crate::workflow::{REASON, justify, reviewed};

/// A root commit, and then one that gives the file `a` each of these texts. The checks are in the working tree only.
fn history(checks: &str, texts: &[&str]) -> Project {
    let project = Project::empty();
    project.commit(&[("README", "a\n")]);
    texts.iter().for_each(|text| _ = project.commit(&[("a", text)]));
    project.write(GATE_FILE, checks);
    project
}

/// Runs a subcommand with `--format json`.
fn json_of(project: &Project, variables: &[(&str, &str)], arguments: &[&str]) -> Run {
    Run::of(project.command(arguments).args(["--format", "json"]).envs(variables.iter().copied()))
}

#[track_caller]
fn replay(project: &Project, arguments: &[&str]) -> Value {
    json_of(project, &[], &[&["replay"], arguments].concat()).exits(0).json()
}

/// `tiercel stats` in the clone, once it has fetched.
#[track_caller]
fn stats(world: &World) -> Value {
    world.clone.git(&["fetch", "-q", "origin"]);
    json_of(&world.clone, &[], &["stats"]).exits(0).json()
}

/// The entry of the check with this slug.
#[track_caller]
fn check<'a>(result: &'a Value, slug: &str) -> &'a Value {
    let mut checks = result["checks"].as_array().unwrap().iter();
    checks.find(|check| check["id"] == format!("checks#{slug}")).unwrap_or_else(|| panic!("no {slug} in {result:#}"))
}

/// Some of an object's numbers.
#[track_caller]
fn numbers<const N: usize>(object: &Value, names: [&str; N]) -> [u64; N] {
    names.map(|name| object[name].as_u64().unwrap_or_else(|| panic!("no {name} in {object:#}")))
}

/// Applies a printed patch with git.
#[track_caller]
fn apply(project: &Project, patch: &str) {
    let file = project.beside("drafts.patch");
    project.write(&file, patch).git(&["apply", file.to_str().unwrap()]);
}

/// A judge's reply that flags each added line of the file `a` that has `word`.
fn flag_lines_with(word: &str, check: &str, prompt: &str) -> String {
    let part = prompt.rsplit("# The part to review").next().unwrap();
    let added = regex::Regex::new(r"(?m)^\s*([0-9]+)\s*\+ ?(.*)$").unwrap();
    let path = if part.contains("sample.") { "src/sample.txt" } else { "a" };
    let finding = |line: regex::Captures<'_>| {
        let number: u32 = line[1].parse().unwrap();
        serde_json::json!({ "check": check, "path": path, "line": number, "quote": line[2], "message": "Wrong." })
    };
    let findings: Vec<_> = added.captures_iter(part).filter(|line| line[2].contains(word)).map(finding).collect();
    serde_json::json!({ "findings": findings }).to_string()
}
