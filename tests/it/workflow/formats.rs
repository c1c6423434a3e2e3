//! What released versions have stored. The files in `tests/formats/` are never edited: a new format gets a new folder.

use super::*;

const LEDGER: &str = include_str!("../../formats/v1/summary-comment.md");
const THREAD: &str = include_str!("../../formats/v1/thread-comment.md");
const REPLY: &str = include_str!("../../formats/v1/reply-comment.md");
const RESULT: &str = include_str!("../../formats/v1/result.json");
const LOCAL_LEDGER: &str = include_str!("../../formats/v1/local-ledger.json");
/// The file `a` when those were stored. `TODO zero` had been fixed, and `TODO two` justified.
const CONTENT: &str = "TODO one\nTODO two\n";

fn with_comments(comments: &[(bool, &str)]) -> Pull {
    let pull = World::with(&[(GATE_FILE, NO_TODO)]).open_pr(&[("a", CONTENT)]);
    pull.world.github.state().clock = 1000;
    for (in_thread, body) in comments {
        pull.restore(in_thread.then_some(("a", 1)), body);
    }
    pull
}

fn ids(run: &Run) -> Vec<String> {
    run.json()["findings"]
        .as_array()
        .unwrap()
        .iter()
        .map(|finding| format!("{} {}", finding["id"], finding["status"]).replace('"', ""))
        .collect()
}

#[test]
fn a_version_1_ledger_keeps_its_ids_and_history() {
    let pull = with_comments(&[(false, LEDGER)]);
    pull.world.github.state().add_comment(1, None, "writer", &justify("F3"));
    assert_eq!(ids(&pull.review().exits(1).result()), ["F2 open", "F3 justified"]);
    assert_contains(&pull.summary().body, "| F1 | fixed at ");
    assert_eq!(pull.threads().len(), 0, "the ledger knows that F2 has been said");
}

#[test]
fn version_1_markers_name_their_findings_without_a_ledger() {
    let pull = with_comments(&[(true, THREAD), (false, REPLY)]);
    assert_eq!(ids(&pull.review().exits(1).result()), ["F2 open", "F3 open"]);
    assert_eq!(pull.threads().len(), 2);
}

#[test]
fn a_version_1_result_and_local_ledger_open_whole() {
    let project = Project::with(&[(GATE_FILE, NO_TODO)]);
    project
        .write("../result.json", RESULT)
        .write(".git/tiercel/ledgers/feature.json", LOCAL_LEDGER)
        .write("a", CONTENT);
    let (stored, reviewed) =
        (project.tiercel(&["publish", "--dry-run", "../result.json"]).exits(1), project.review(&[]).exits(1));
    assert_eq!(stored.places(), ["a:1", "a:2"]);
    assert_eq!(ids(&reviewed), ["F2 open", "F3 justified"]);
    assert_eq!(stored.json()["findings"][0]["fingerprint"], reviewed.json()["findings"][0]["fingerprint"]);
}

#[test]
fn what_a_newer_version_stored_gets_a_clear_message_and_is_left_untouched() {
    for (in_thread, stored) in [(false, LEDGER), (true, THREAD), (false, REPLY)] {
        let newer = stored.replacen(" v1 ", " v9 ", 1);
        let pull = with_comments(&[(in_thread, &newer)]);
        pull.review().run.refuses(&["format 9, from a newer Tiercel", "upgrade"]);
        assert_eq!((pull.gate().as_str(), writes(&pull.world), &pull.comments()[0].body), ("error", vec![], &newer));
    }
    let project = Project::empty();
    project.write("result.json", RESULT.replace("\"schema\": 1", "\"schema\": 2"));
    project.tiercel(&["publish", "--dry-run", "result.json"]).refuses(&["result.json is in format 2"]);
}
