use serde_json::{Value, json};

use super::*;
use crate::support::github::{Fault, Token, spec};

fn push(world: &World, branch: &str, before: &str, after: &str) -> Step {
    world.step("push", json!({ "ref": format!("refs/heads/{branch}"), "before": before, "after": after }), Some(after))
}

#[test]
fn the_queue_runs_patterns_and_commands_again_and_carries_the_rest() {
    let world = World::with(&[(
        GATE_FILE,
        &[NO_TODO, JUDGED, &command("tests", "", "test ! -f clash"), &command("flaky", "", "false")].concat(),
    )]);
    let pull = world.open_pr(&[("a", "TODO\nraise\n")]);
    let model = ModelServer::finding(
        json!([{ "check": "checks#kind-errors", "path": "a", "quote": "raise", "message": "Terse." }]),
    );
    pull.step().env(&model.variables()).run().exits(1);
    let queue = || {
        let (step, commit) = pull.enqueue();
        let run = step.env(&model.variables()).run();
        (world.gate_of(&commit), run.result().places())
    };
    pull.comment("writer", &justify("F1, F3"));
    assert_eq!(queue(), ("failure: Blocked by 1 finding, 2 waived".into(), vec!["a:2".into()]));
    pull.comment("writer", &justify("F2"));
    assert!(queue().0.starts_with("success"));

    let comments = pull.comments().len();
    world.push_to_main(&[("clash", "")]);
    assert_eq!(queue(), ("failure: Blocked by 1 finding, 3 waived".into(), vec!["-:0".into()]));
    assert_eq!((model.prompts().len(), pull.comments().len(), pull.gate().as_str()), (2, comments, "success"));
}

#[test]
fn an_overridden_or_clean_pull_request_gets_through_the_queue_and_an_unreviewed_one_does_not() {
    let world = World::with(&[(GATE_FILE, &[NO_TODO, JUDGED].concat())]);
    let (overridden, clean) = (world.open_pr(&[("a", "TODO\n")]), world.open_pr(&[("b", "fine\n")]));
    let queue = |pull: &Pull| {
        let (step, commit) = pull.enqueue();
        step.run();
        world.gate_of(&commit)
    };
    assert_contains(&queue(&clean), "error: checks#kind-errors could not be evaluated");
    clean.step().env(&ModelServer::finding(json!([])).variables()).run().exits(0);
    assert_contains(&queue(&clean), "success");

    overridden.review().exits(1);
    overridden.comment("maintainer", &format!("/tiercel override {} {REASON}", overridden.head()));
    assert_contains(&queue(&overridden), "success: Overridden by maintainer");
}

#[test]
fn a_push_is_reviewed_but_never_replaces_a_pull_requests_gate() {
    let world = World::with(&[(GATE_FILE, NO_TODO), ("old", "TODO\n")]);
    let (zeros, first) = ("0".repeat(40), world.clone.git(&["rev-parse", "main"]));
    assert_eq!(push(&world, "main", &zeros, &first).run().exits(1).result().places(), ["old:1"]);
    let second = world
        .push_to_main(&[("a", "TODO\n"), (GATE_FILE, &NO_TODO.replace("\nTODO", "\nFIXME"))])
        .clone
        .git(&["rev-parse", "main"]);
    assert_eq!(push(&world, "main", &first, &second).run().exits(1).result().places(), ["a:1"]);
    assert_contains(&world.gate_of(&second), "failure");

    let pull = world.open_pr(&[("b", "FIXME\n")]);
    let before = pull.head();
    pull.push(&[("c", "fine\n")]).review().exits(1);
    pull.comment("writer", &justify("F1"));
    assert_eq!(push(&world, "feature/1", &before, &pull.head()).run().exits(1).result().places(), ["b:1"]);
    assert_eq!(pull.gate(), "success");

    let merge = pull.merge_commit();
    git(&world.bare, &["update-ref", "refs/heads/main", &merge]);
    world.github.state().pulls.get_mut(&1).unwrap().merged_as = Some(merge.clone());
    assert_eq!(push(&world, "main", &second, &merge).run().exits(0).result().findings("justified").len(), 1);
}

#[test]
fn a_rerun_after_the_merge_still_reviews_the_change() {
    let pull = World::with(&[(GATE_FILE, NO_TODO)]).open_pr(&[("a", "TODO\n")]);
    let step = pull.step();
    git(&pull.world.bare, &["update-ref", "refs/heads/main", &pull.merge_commit()]);
    step.run().exits(1);
}

#[test]
fn a_draft_and_pull_request_target_are_reviewed_like_any_other() {
    let pull = World::with(&[(GATE_FILE, NO_TODO)]).open_pr(&[("a", "TODO\n")]);
    pull.world.github.state().pulls.get_mut(&1).unwrap().draft = true;
    pull.world.step("pull_request_target", pull.payload("opened"), Some("main")).run().exits(1);
    assert_eq!((pull.gate().as_str(), pull.threads().len()), ("failure", 1));
}

#[test]
fn a_retargeted_pull_request_is_judged_by_its_new_base_even_by_an_old_run() {
    let world = World::with(&[]);
    world.clone.git(&["push", "-q", "origin", "main:refs/heads/lax"]);
    let pull = world.open_pr(&[("a", "TODO\n")]);
    world.push_to_main(&[(GATE_FILE, NO_TODO)]);
    let retarget = |pull: &Pull, base: &str| pull.world.github.state().pulls.get_mut(&1).unwrap().base = base.into();
    retarget(&pull, "lax");
    let rerun = pull.step();
    pull.review().exits(0);

    let racer = pull.clone();
    world.github.inject(
        "POST graphql",
        1,
        Fault::Meanwhile(Box::new(move || {
            retarget(&racer, "main");
            racer.world.step("pull_request", racer.payload("edited"), Some(&racer.merge_commit())).run().exits(1);
        })),
    );
    pull.review();
    assert_eq!(pull.gate(), "failure");
    rerun.run().exits(1);

    retarget(&pull, "lax");
    assert_eq!(pull.comment("writer", &justify("F1")).gate(), "failure", "the ledger is of another base");
}

#[test]
fn enterprise_server_an_app_and_a_personal_token_all_work() {
    for (login, annotations) in [("review-app[bot]", 1), ("admin", 0)] {
        let pull = World::hosted(&[(GATE_FILE, NO_TODO)], true).open_pr(&[("a", "TODO\n")]);
        let token = || Token { login: login.into(), ..Token::default() };
        // A person who has the app's name, less its `[bot]`, is not the app.
        pull.world.github.state().add_comment(1, None, "review-app", "<!-- tiercel:ledger v9 \"\" -->");
        pull.step().token(token()).run().exits(1);
        let run = pull.step().token(token()).env(&[("GITHUB_GRAPHQL_URL", "")]).run().exits(1);
        assert_eq!((pull.threads().len(), pull.summaries().len(), pull.annotations().len()), (1, 1, annotations));
        assert_eq!(run.run.stdout.contains("::error title=checks#no-todo"), annotations == 0);
        pull.write_comment("admin", None, &justify("F1"), None).token(token()).run().exits(0);
        assert_eq!((pull.gate().as_str(), pull.resolved()), ("success", vec![true]));
    }
}

#[test]
fn results_made_in_other_jobs_are_merged_and_posted_once() {
    let world = World::with(&[(GATE_FILE, NO_TODO), (QUALITY_FILE, &pattern("style", "", "regex", "ugly"))]);
    let pull = world.open_pr(&[("a", "TODO\nugly\n")]);
    let files = ["gate", "all"]
        .map(|tier| pull.step().input("publish", "false").input("tier", tier).run().exits(1).result_file());
    let [gate, all] = files.each_ref().map(|file| file.to_str().unwrap());
    assert_eq!((pull.gate().as_str(), writes(&world)), ("none", vec![]));

    let merged = world.clone.tiercel(&["publish", "--dry-run", gate, all]).exits(1);
    assert_eq!((merged.places(), merged.outcome("checks#style").as_str()), (vec!["a:1".into(), "a:2".into()], "fail"));
    let publish = |files: &[&str]| {
        world.step("pull_request", pull.payload("opened"), None).arguments(&[&["publish"], files].concat()).run()
    };
    publish(&[gate, all]).exits(1);
    assert_eq!((pull.gate().as_str(), pull.threads().len(), pull.annotations().len()), ("failure", 2, 2));

    publish(&[gate, "missing.json"]).run.refuses(&["missing.json cannot be read"]);
    assert_eq!(pull.gate(), "error");
    let newer = pull.push(&[("a", "done")]).step().input("publish", "false").run().result_file();
    publish(&[gate]).run.refuses(&["the results are of commit"]);
    publish(&[gate, newer.to_str().unwrap()]).run.refuses(&["not results of the same review"]);
}

#[test]
fn an_event_that_has_nothing_to_do_with_a_review_says_so_and_calls_nothing() {
    let pull = World::with(&[]).open_pr(&[]);
    let events = [
        ("schedule", json!({})),
        ("pull_request", pull.payload("closed")),
        ("issue_comment", json!({ "issue": { "number": 1 }, "comment": { "id": 1, "body": "/tiercel help" } })),
        (
            "issue_comment",
            json!({ "issue": { "number": 1, "pull_request": {} }, "comment": { "id": 1, "body": "Nice" } }),
        ),
        ("push", json!({ "ref": "refs/tags/v1", "after": pull.head() })),
        ("push", json!({ "ref": "refs/heads/tiercel/findings", "after": pull.head() })),
        ("push", json!({ "ref": "refs/heads/gone", "after": "0".repeat(40) })),
    ];
    for (event, payload) in events {
        assert_contains(
            &pull.world.step(event, payload, None).input("github-token", "").run().exits(0).run.stdout,
            "Nothing to review: ",
        );
    }
    assert_eq!(pull.world.take_requests(), [""; 0]);
    pull.world.step("pull_request", json!({}), None).run().run.refuses(&["no usable `pull_request.number`"]);
}

#[test]
#[ignore = "needs GitHub's published examples in GITHUB_SPECS, which .ci/run downloads"]
fn every_payload_that_github_publishes_is_understood() {
    let index = std::fs::read(spec::folder().unwrap().join("webhooks-examples/api.github.com/index.json")).unwrap();
    let handled =
        ["pull_request", "issue_comment", "pull_request_review_comment", "workflow_run", "merge_group", "push"];
    let (world, mut acted_on) = (World::with(&[]), Vec::new());
    for event in serde_json::from_slice::<Vec<Value>>(&index)
        .unwrap()
        .iter()
        .filter(|event| handled.iter().any(|name| event["name"] == *name))
    {
        for mut payload in event["examples"].as_array().unwrap().clone() {
            // Bent just enough that each is one to act on.
            payload["comment"]["body"] = json!("/tiercel help");
            payload["issue"]["pull_request"] = json!({});
            payload["workflow_run"]["event"] = json!("pull_request");
            let name = event["name"].as_str().unwrap();
            let run = world.step(name, payload, None).input("github-token", "").run().run;
            if !run.stdout.starts_with("Nothing to review") {
                run.refuses(&["there is no GitHub token"]);
                acted_on.push(name.to_owned());
            }
        }
    }
    assert!(handled.iter().all(|name| acted_on.iter().any(|acted| acted == name)), "{acted_on:?}");
}
