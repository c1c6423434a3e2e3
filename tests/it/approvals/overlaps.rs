//! A run that knows less than the one that set the gate cannot open it.

use super::*;

const FAILS_ON_DEMAND: &str = "test -z \"$BROKEN\"";

#[test]
fn a_comment_run_with_a_stale_ledger_leaves_the_gate_shut() {
    let pull = world(&[NO_TODO, NO_WIP].concat(), &[]).open_pr(&[("a", "TODO\n")]);
    pull.review().exits(1);
    lose(pull.comment("writer", &justify("F1")), "PATCH issues/comments");
    pull.label(&["wip"]).on("labeled").run();
    pull.world.github.state().faults.clear();
    assert_eq!(pull.comment("outsider", "/tiercel help").gate(), "failure");
    assert_eq!(pull.comment("writer", &justify("F1")).gate(), "failure");
    assert_contains(pull.answers().last().unwrap(), "comment `/tiercel review`");
    assert_eq!(pull.through_the_queue(|step| step), "failure");

    pull.write_comment("writer", None, "/tiercel review", Some("main")).run().exits(1);
    assert_eq!(pull.comment("writer", &justify("F2")).gate(), "success");
}

#[test]
#[ignore = "slow"]
fn a_label_and_its_whole_run_may_land_between_any_two_requests_of_a_comment_run() {
    for request in 0..8 {
        let pull = world(&[NO_TODO, NO_WIP].concat(), &[]).open_pr(&[("a", "TODO\n")]);
        pull.review();
        let racer = pull.clone();
        let label = move || drop(racer.label(&["wip"]).on("labeled").run());
        pull.world.github.inject("", request, Fault::Meanwhile(Box::new(label)));
        assert_eq!(
            pull.comment("writer", &justify("F1")).gate_text(),
            "failure: Blocked by 1 finding, 1 waived",
            "{request}"
        );
        assert_eq!(pull.comment("writer", &justify("F2")).gate(), "success", "{request}");
    }
}

#[test]
#[ignore = "slow"]
fn a_slower_run_on_the_same_head_leaves_the_later_ones_verdict() {
    for (before, after, gate) in [(&[][..], &["wip"][..], "failure"), (&["wip"], &[], "success")] {
        for moment in [("POST graphql", 1), ("GET commits", 0), ("POST check-runs", 0), ("POST statuses", 1)] {
            let pull = world(NO_WIP, &[]).open_pr(&[("a", "a\n")]);
            let racer = pull.label(before).clone();
            let relabel = move || drop(racer.label(after).on("labeled").run());
            pull.world.github.inject(moment.0, moment.1, Fault::Meanwhile(Box::new(relabel)));
            pull.review();
            assert_eq!(pull.comment("outsider", "/tiercel help").gate(), gate, "{moment:?}");
            let blocks = |summary: &github::Comment| summary.body.contains("blocked by");
            assert_eq!(pull.summaries().iter().any(blocks), gate == "failure", "{moment:?}");
        }
    }
}

#[test]
fn a_second_workflows_pass_does_not_clear_the_firsts_failure() {
    let pull = world(&command("tests", "", FAILS_ON_DEMAND), &[]).open_pr(&[("a", "a\n")]);
    let (linux, windows) = (|| pull.step().workflow("linux.yml"), || pull.step().workflow("windows.yml"));
    windows().env(&[("BROKEN", "1")]).run().exits(1);
    assert_eq!(linux().run().exits(1).result().places(), ["-:0"]);
    assert_eq!(pull.gate_text(), "failure: Blocked by 1 finding");
    windows().run().exits(0);

    windows().env(&[("BROKEN", "1")]).run().exits(1);
    linux().run().exits(1);
    assert_eq!(pull.comment("writer", &justify("F1")).gate(), "success");

    pull.push(&[("a", "b\n")]);
    windows().env(&[("BROKEN", "1")]).run().exits(1);
    pull.delete_comment(pull.summary().id);
    linux().run().exits(2);
    assert_contains(&pull.summary().body, "re-run that workflow");
    windows().run().exits(0);
    assert_eq!(pull.gate(), "success");
}

#[test]
fn a_run_with_fewer_inputs_does_not_clear_what_one_with_more_has_found() {
    let world = World::with(&[(QUALITY_FILE, NO_TODO), NO_STARTERS]);
    let rules = world.clone.beside("organisation");
    world.clone.write(rules.join("all.gate.md"), pattern("no-hack", "", "regex", "HACK"));
    for (text, input, value) in [("TODO\n", "fail-on", "quality"), ("HACK\n", "rules", rules.to_str().unwrap())] {
        let pull = world.open_pr(&[("a", text)]);
        pull.step().input(input, value).run().exits(1);
        pull.review().exits(1);
        pull.write_comment("writer", None, "/tiercel review", Some("main")).run().exits(1);
        assert_eq!((pull.gate().as_str(), pull.resolved()), ("failure", vec![false]));
        pull.push(&[("b", "b\n")]).review();
        assert_eq!(pull.resolved(), [false]);
        pull.step().input(input, value).run().exits(1);
        assert_eq!(pull.comment("writer", &justify("F1")).gate(), "success");
    }
}

#[test]
fn a_pass_waits_for_another_workflow_that_is_still_reviewing() {
    for (broken, gate) in [("", "success"), ("1", "failure")] {
        let pull = world(&command("tests", "", FAILS_ON_DEMAND), &[]).open_pr(&[("a", "a\n")]);
        let quick = pull.clone();
        let overtake = move || {
            quick.step().workflow("quick.yml").run().exits(0);
            assert_contains(&quick.gate_text(), "pending: Waiting for another workflow's review");
        };
        pull.world.github.inject("POST graphql", 1, Fault::Meanwhile(Box::new(overtake)));
        pull.step().workflow("slow.yml").env(&[("BROKEN", broken)]).run();
        assert_eq!(pull.gate(), gate);
    }
}

#[test]
fn each_workflow_has_to_pass_in_the_queue() {
    let pull = world(&command("tests", "", FAILS_ON_DEMAND), &[]).open_pr(&[("a", "a\n")]);
    let commit = pull.merge_commit();
    let group = json!({ "head_sha": commit, "base_sha": pull.world.clone.git(&["rev-parse", "main"]), "head_ref": "queue/pr-1-a" });
    let run = |workflow: &str, broken: &str| {
        let step = pull.world.step(
            "merge_group",
            json!({ "action": "checks_requested", "merge_group": group }),
            Some(&commit),
        );
        step.workflow(workflow).env(&[("BROKEN", broken)]).run();
        pull.world.gate_of(&commit)
    };
    assert_contains(&run("a.yml", "1"), "failure");
    assert_contains(&run("b.yml", ""), "error: Another workflow's review of this commit did not pass");
    assert_contains(&run("a.yml", ""), "success");
}

#[test]
fn results_from_before_a_label_or_a_new_base_are_not_published() {
    let world = world(NO_WIP, &[]);
    branch(&world, "release");
    let pull = world.open_pr(&[("a", "a\n")]);
    let result = pull.step().input("publish", "false").run().result_file();
    let publish = || world.step("pull_request", pull.payload("opened"), None).input("publish", &result).run();
    publish().exits(0);
    pull.label(&["wip"]);
    publish().run.refuses(&["before a change to the pull request's labels", "re-run all"]);
    pull.label(&[]).retarget("release");
    publish().run.refuses(&["pull request's base branch"]);
    assert_eq!(pull.gate(), "error");
}

#[test]
fn a_slow_run_for_a_push_leaves_the_verdict_of_a_pull_request_that_was_opened_meanwhile() {
    for moment in [("POST check-runs", 0), ("POST statuses", 1)] {
        let pull = world(NO_WIP, &[]).open_pr(&[("a", "a\n")]);
        let (head, opener) = (pull.label(&["wip"]).head(), pull.clone());
        let pulls = std::mem::take(&mut pull.world.github.state().pulls);
        let open = move || {
            opener.world.github.state().pulls = pulls;
            opener.review().exits(1);
        };
        pull.world.github.inject(moment.0, moment.1, Fault::Meanwhile(Box::new(open)));
        let push = json!({ "ref": "refs/heads/feature/1", "before": "0".repeat(40), "after": head });
        pull.world.step("push", push, Some(&head)).run().exits(0);
        assert_eq!(pull.gate(), "failure", "{moment:?}");
    }
}

#[test]
fn a_second_workflows_pass_does_not_clear_the_firsts_error_or_outlast_an_edit_of_the_rule() {
    let script = "test -z \"$BROKEN\" || $BROKEN";
    let pull = world(&command("tests", "", script), &[]).open_pr(&[("a", "a\n")]);
    let (linux, windows) = (|| pull.step().workflow("linux.yml"), || pull.step().workflow("windows.yml"));
    windows().env(&[("BROKEN", "no-such-program")]).run().exits(2);
    linux().run().exits(2);
    windows().env(&[("BROKEN", "false")]).run().exits(1);
    pull.world.push_to_main(&[(GATE_FILE, &command("tests", "", &format!("true\n{script}")))]);
    linux().run().exits(1);
    windows().run().exits(0);
}

#[test]
fn a_review_that_a_comment_asks_for_does_not_stand_in_for_several_workflows() {
    let pull = world(&command("tests", "", FAILS_ON_DEMAND), &[]).open_pr(&[("a", "a\n")]);
    let (linux, windows) = (|| pull.step().workflow("linux.yml"), || pull.step().workflow("windows.yml"));
    windows().env(&[("BROKEN", "1")]).run().exits(1);
    linux().run().exits(1);
    pull.write_comment("writer", None, "/tiercel review", Some("main")).run().exits(1);
    linux().run().exits(1);
    windows().run().exits(0);
}

#[test]
fn a_comment_on_another_pull_request_with_the_same_head_leaves_the_gate() {
    let first = world(&[NO_TODO, NO_WIP].concat(), &[]).open_pr(&[("a", "TODO\n")]);
    first.review().exits(1);
    assert_eq!(first.comment("writer", &justify("F1")).gate(), "success");
    let state = first.state();
    first.world.github.state().pulls.insert(2, state);
    let second = Pull { world: first.world.clone(), number: 2 };
    second.label(&["wip"]).review().exits(1);
    assert_eq!(first.comment("outsider", "/tiercel help").gate(), "failure");
}

#[test]
fn a_forks_review_is_not_finished_with_fewer_rules() {
    let world = World::with(&[(QUALITY_FILE, NO_TODO), NO_STARTERS]);
    let rules = world.clone.beside("organisation");
    world.clone.write(rules.join("all.gate.md"), pattern("no-hack", "", "regex", "HACK"));
    for (input, value) in [("fail-on", "quality"), ("rules", rules.to_str().unwrap())] {
        let pull = world.open_pr_by("outsider", &[("a", "TODO HACK\n")]);
        let result = pull.step().input(input, value).run().result_file();
        let finish = || pull.after("pull_request").input("publish", &result);
        finish().run().run.refuses(&[input, "give both the same"]);
        finish().input(input, value).run().exits(1);
    }
}

#[test]
fn asking_for_a_review_in_the_midst_of_a_job_keeps_what_its_commands_come_to() {
    for asked_ends_first in [true, false] {
        let pull = world(&command("tests", "", "true"), &[]).open_pr(&[("a", "a\n")]);
        let (job, asked) = (pull.step(), pull.write_comment("writer", None, "/tiercel review", Some("main")));
        let (outer, inner, request) = if asked_ends_first { (job, asked, 1) } else { (asked, job, 2) };
        pull.world.github.inject("POST graphql", request, Fault::Meanwhile(Box::new(move || drop(inner.run()))));
        outer.run();
        assert_eq!(pull.gate(), "success", "{asked_ends_first}: {}", pull.gate_text());
    }
}
