//! What becomes of a command's failure. `sabotage/` does the same with real tools.

mod base;
mod formats;
mod log;
mod places;
mod reach;
mod reports;
mod rest;
mod rewrites;
mod shell;

use crate::support::*;

const REASON: &str = "this was here before the check, and PROJ-482 tracks it";
const SCOPES: [&str; 3] = ["scope: added", "scope: file", "scope: new"];

/// `old.c` has a line that linters object to, and `src/a.c` gains its line 3.
fn project(rules: &str, files: &[(&str, &str)]) -> Project {
    let project = Project::with(&[&[(GATE_FILE, rules), ("src/a.c", "1\n2\n4\n"), ("old.c", "bad\n")], files].concat());
    project.write("src/a.c", "1\n2\nthree\n4\n");
    project
}

fn running(settings: &str, script: &str) -> Project {
    project(&command("x", settings, script), &[])
}

/// A tool that fails, and prints one thing on the base and another on the head.
fn printing(settings: &str, base: &str, head: &str) -> Project {
    let project = project(&command("x", settings, "cat printed; exit 1"), &[("printed", base)]);
    project.write("printed", head);
    project
}

fn messages(run: &Run) -> Vec<String> {
    run.findings("open").iter().map(|finding| finding["message"].as_str().unwrap().to_owned()).collect()
}

fn details(run: &Run) -> String {
    run.findings("open").iter().filter_map(|finding| finding["detail"].as_str().map(str::to_owned)).collect()
}

/// Justifies each open finding that has a file, and reviews again.
fn with_places_justified(project: &Project) -> Run {
    for finding in project.review(&[]).findings("open").iter().filter(|finding| finding["path"].is_string()) {
        project.tiercel(&["ledger", "justify", finding["id"].as_str().unwrap(), REASON]).exits(0);
    }
    project.review(&[])
}

fn sample(name: &str) -> String {
    std::fs::read_to_string(format!("{}/tests/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}
