use serde_json::json;

use crate::support::*;

const REASON: &str = "tracked in PROJ-482 for the next release";

fn project(text: &str) -> Project {
    let project = Project::with(&[(GATE_FILE, NO_TODO)]);
    project.write("a", text).review(&[]).exits(1);
    project
}

/// `ID status line` of each entry.
fn ledger(project: &Project) -> Vec<String> {
    let shown = project.tiercel(&["ledger", "show", "--format", "json"]).exits(0).json();
    let describe =
        |entry: &serde_json::Value| format!("{} {} {}", entry["id"], entry["status"], entry["line"]).replace('"', "");
    shown["findings"].as_array().unwrap().iter().map(describe).collect()
}

#[test]
fn a_finding_keeps_its_id_while_it_moves_goes_and_comes_back() {
    let project = project("TODO one\nTODO two\n");
    let fixed = project.commit(&[("a", "x\nx\n  TODO two\n")]).review(&[]).findings("fixed");
    assert_eq!(fixed[0]["resolution"], json!({ "kind": "commit", "commit": project.git(&["rev-parse", "HEAD"]) }));
    assert_eq!(ledger(&project), ["F1 fixed 1", "F2 open 3"]);

    project.git(&["mv", "a", "b"]);
    project.write("b", "TODO three\nTODO two\nTODO one\n").review(&[]);
    assert_eq!(ledger(&project), ["F1 open 3", "F2 open 2", "F3 open 1"]);
}

#[test]
fn a_justification_needs_a_reason_and_holds_on_its_own_branch() {
    let project = project("TODO\n");
    for empty in [
        "n/a",
        "won't fix",
        "just a suggestion",
        "This is fine by me",
        "false positive, out of scope",
        "asdf asdf asdf",
    ] {
        project.tiercel(&["ledger", "justify", "F1", empty]).refuses(&["gives no reason", "non-goal"]);
    }
    project.tiercel(&["ledger", "justify", "F2", REASON]).refuses(&["no finding F2"]);
    project.git(&["config", "user.name", "Test"]);
    assert_contains(
        &project.tiercel(&["ledger", "justify", "f1", REASON]).exits(0).stdout,
        &format!("justified by Test: {REASON}"),
    );
    for arguments in [&[][..], &["--all", "--check", "no-todo", "--fail-on", "never"], &["--no-write"]] {
        assert_eq!(project.review(arguments).exits(0).findings("justified").len(), 1);
    }
    project.git(&["switch", "-qc", "feature-2/x"]);
    project.review(&[]).exits(1);
}

#[test]
fn justifying_one_twin_never_excuses_the_other() {
    let (first, second) = ("fn first\nTODO\nend first\n", "fn second\nTODO\nend second\n");
    let project = project(second);
    project.tiercel(&["ledger", "justify", "F1", REASON]).exits(0);
    assert_eq!(project.write("a", [first, second].concat()).review(&[]).exits(1).places(), ["a:2"]);
    assert_eq!(project.write("a", first).write("b", second).review(&[]).exits(1).places(), ["a:2", "b:2"]);
    assert_eq!(ledger(&project), ["F1 fixed 5", "F2 open 2", "F3 open 2"]);
}

#[test]
fn a_finding_whose_check_did_not_run_is_not_fixed() {
    let project = project("TODO\n");
    project.commit(&[("a", "done\n")]);
    for arguments in [&["--check", "starter"][..], &["--staged"]] {
        project.review(arguments).exits(0);
        assert_eq!(ledger(&project), ["F1 open 1"]);
    }
    project.write("CLAUDE.md", "---\nchecks: { checks: { disable: true } }\n---\n").review(&[]).exits(0);
    assert_eq!(ledger(&project), ["F1 withdrawn 1"]);
}

#[test]
fn a_finding_that_is_committed_to_the_default_branch_is_not_called_fixed() {
    let project = project("TODO\n");
    project.git(&["switch", "-q", "main"]);
    project.review(&[]).exits(1);
    project.commit(&[]).review(&[]).exits(0);
    assert_eq!(ledger(&project), ["F1 withdrawn 1"]);
}

#[test]
fn an_override_holds_for_one_result() {
    let project = project("TODO\n");
    project.tiercel(&["ledger", "override", "0000000", REASON]).refuses(&["not 0000000"]);
    project.tiercel(&["ledger", "override", &project.git(&["rev-parse", "HEAD"]), REASON]).exits(0);
    assert_eq!(project.review(&[]).exits(0).json()["override"]["reason"], REASON);
    project.write("a", "TODO\nTODO more\n").review(&[]).exits(1);
}

#[test]
fn runs_at_the_same_time_lose_nothing() {
    let project = project(&(1..=6).map(|number| format!("TODO {number}\n")).collect::<String>());
    std::thread::scope(|scope| {
        for number in 1..=6 {
            let project = &project;
            scope.spawn(move || project.tiercel(&["ledger", "justify", &format!("F{number}"), REASON]).exits(0));
            scope.spawn(move || project.review(&[]));
        }
    });
    project.review(&[]).exits(0);
    assert_eq!(std::fs::read_dir(project.root.join(".claude/reviews")).unwrap().count(), 8);
}

#[test]
fn a_damaged_or_newer_ledger_is_left_as_it_is() {
    let project = project("TODO\n");
    for (stored, part) in [("{\"version\": 9, \"other\": []}", "newer Tiercel"), ("{\"vers", "move it away")] {
        project.write(".git/tiercel/ledgers/feature.json", stored).review(&[]).refuses(&["feature.json", part]);
        assert_eq!(project.read(".git/tiercel/ledgers/feature.json"), stored);
    }
}

#[test]
fn an_overrides_sha_may_be_in_capitals_and_a_number_like_one_needs_quotes() {
    let project = project("TODO\n");
    project.review(&[]).exits(1);
    project.tiercel(&["ledger", "override", "4821093", "tracks the old client's removal"]).refuses(&["in quotes"]);
    project.tiercel(&["ledger", "override", "4821093 tracks the old client's removal"]).exits(0);
    let head = project.git(&["rev-parse", "HEAD"]).to_uppercase();
    project.tiercel(&["ledger", "override", &head, "the old client goes away"]).exits(0);
}
