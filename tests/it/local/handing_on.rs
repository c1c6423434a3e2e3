//! Beads, the formats that other tools read, and completions.

use serde_json::{Value, json};

use crate::support::*;

fn two_findings() -> Project {
    let project = Project::with(&[(GATE_FILE, NO_TODO), (".claude/checks/a.polish.md", &command("tidy", "", "false"))]);
    project.write("src/a b", "TODO \"one\"\nTODO: two\n");
    project
}

#[test]
fn beads_are_a_file_and_a_line_for_each_finding_in_the_reports_numbering() {
    let project = two_findings();
    project.review(&[]).exits(1);
    project.review(&["--beads"]).exits(1);
    let read = |name: &str| project.read(&format!(".claude/reviews/FINDINGS/2/{name}"));
    let second = read("checks#no-todo-2.md");
    for part in [
        "\ntype: task\npriority: 1\nlabels: [\"checks\", review]\n---\n",
        "## Context",
        "## Finding",
        "## Files\n\n- `src/a b:2`",
        "## Fix",
    ] {
        assert_contains(&second, part);
    }
    let beads: Vec<Value> = read("beads.jsonl").lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(
        beads.iter().map(|bead| json!([bead["issue_type"], bead["priority"]])).collect::<Value>(),
        json!([["task", 1], ["task", 1], ["task", 3]])
    );
    project.write("CLAUDE.md", "---\nchecks: { beads: true }\n---\n").review(&[]).exits(1);
    assert!(project.root.join(".claude/reviews/FINDINGS/3/checks#tidy.md").exists());
    assert!(!project.root.join(".claude/reviews/FINDINGS.2.md").exists());
}

#[test]
fn sarif_rdjson_and_markdown_hold_every_finding() {
    let project = two_findings();
    let printed = |format| project.tiercel(&["review", "--format", format]).exits(1);
    let (sarif, rdjson) = (printed("sarif").json(), printed("rdjson").json());
    let results = sarif["runs"][0]["results"].as_array().unwrap();
    let place = &results[1]["locations"][0]["physicalLocation"];
    assert_eq!(
        json!([results.len(), results[1]["level"], place["artifactLocation"]["uri"], place["region"]["startLine"]]),
        json!([3, "error", "src/a%20b", 2])
    );
    assert_contains(
        &results[1]["partialFingerprints"].to_string(),
        printed("json").json()["findings"][1]["fingerprint"].as_str().unwrap(),
    );
    let second = &rdjson["diagnostics"][1];
    assert_eq!(
        json!([second["location"]["path"], second["location"]["range"]["start"]["line"], second["severity"]]),
        json!(["src/a b", 2, "ERROR"])
    );
    let markdown = printed("markdown").stdout;
    assert_contains(&markdown, "src/a b:2");
    assert_lacks(&markdown, "/tiercel");
}

#[test]
fn completions_know_the_flags() {
    for shell in ["bash", "zsh", "fish"] {
        assert_contains(&Project::empty().tiercel(&["completions", shell]).exits(0).stdout, "apply-suggestions");
    }
}
