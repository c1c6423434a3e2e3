//! Rules about the pull request itself, as its title and labels change.

use serde_json::json;

use super::*;

const TITLE: &str = "## title\non: title\n### Require\n```regex\n^fix: \n```\n";

#[test]
fn fixing_a_title_opens_the_gate_with_no_push_and_no_model() {
    let pull = World::with(&[(GATE_FILE, &[TITLE, JUDGED].concat())]).open_pr(&[("a", "one\n")]);
    let model = ModelServer::finding(json!([]));
    let run = |action| pull.on(action).env(&model.variables()).env(&[("HOME", "")]).run();
    run("opened").exits(1);
    assert_contains(&pull.summary().body, "the title does not match");

    pull.edit(|pull| pull.title = "fix: one".into());
    assert_eq!(run("edited").exits(0).result().outcome("checks#kind-errors"), "pass");
    assert_eq!((pull.gate().as_str(), model.prompts().len()), ("success", 1));

    // A re-run replays the old event, and still reads the title as it is now.
    pull.edit(|pull| pull.title = "oops".into());
    run("labeled").exits(1);
    assert_eq!((pull.gate().as_str(), model.prompts().len()), ("failure", 1));
}

#[test]
fn rewording_keeps_a_models_blocker_and_does_not_vouch_for_what_was_never_judged() {
    let world = World::with(&[(GATE_FILE, JUDGED)]);
    let (blocked, unjudged) = (world.open_pr(&[("a", "raise\n")]), world.open_pr(&[("b", "raise\n")]));
    let model = ModelServer::finding(
        json!([{ "check": "checks#kind-errors", "path": "a", "quote": "raise", "message": "Terse." }]),
    );
    blocked.step().env(&model.variables()).run().exits(1);
    assert_eq!(blocked.on("edited").run().exits(1).result().places(), ["a:1"]);
    unjudged.review().exits(2);
    unjudged.on("labeled").run().exits(2);
}

#[test]
fn a_clean_pass_vouches_for_a_rewording_unless_it_may_be_another_bases() {
    let pull = World::with(&[(GATE_FILE, JUDGED)]).open_pr(&[("a", "one\n")]);
    pull.step().env(&ModelServer::finding(json!([])).variables()).run().exits(0);
    pull.on("labeled").run().exits(0);
    pull.world.clone.git(&["push", "-q", "origin", "main:refs/heads/other"]);
    pull.retarget("other").on("labeled").run().exits(2);
}

#[test]
fn taking_a_label_away_brings_its_check_back() {
    let pull = World::with(&[(GATE_FILE, "## kind\nunless: label:trusted\nBe kind.\n")]).open_pr(&[("a", "one\n")]);
    pull.edit(|pull| pull.labels = vec!["trusted".into()]).review().exits(0);
    pull.edit(|pull| pull.labels.clear()).on("unlabeled").run().exits(2);
    assert_contains(&pull.gate_text(), "error: checks#kind could not be evaluated");
}

#[test]
fn a_forks_branch_name_excuses_nothing() {
    let world = World::with(&[(GATE_FILE, &pattern("no-todo", "unless: branch:feature/*", "regex", "TODO"))]);
    world.open_pr(&[("a", "TODO\n")]).review().exits(0);
    world.open_pr_by("outsider", &[("a", "TODO\n")]).review().exits(1);
}

#[test]
fn the_queue_keeps_the_pull_requests_result() {
    let world = World::with(&[(GATE_FILE, TITLE)]);
    let pull = world.open_pr(&[("a", "one\n")]);
    let queue = || {
        let (step, commit) = pull.enqueue();
        step.run();
        world.gate_of(&commit)
    };
    pull.review().exits(1);
    assert_contains(&queue(), "failure");
    pull.comment("writer", &justify("F1"));
    assert_contains(&queue(), "success");
    pull.edit(|pull| pull.title = "fix: one".into()).on("edited").run().exits(0);
    pull.edit(|pull| pull.title = "changed while queued".into());
    assert_contains(&queue(), "success");
}
