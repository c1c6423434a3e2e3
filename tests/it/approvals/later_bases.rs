//! What was reviewed on an earlier state of the base does not open a gate that the later one shuts.

use super::*;

const NO_FIXME: &str = "## no-fixme\n### Pattern\n```regex\nFIXME\n```\n";

#[test]
fn a_re_run_on_an_old_merge_leaves_the_verdict_of_a_newer_one() {
    let pull = world(&command("tests", "", "test ! -f clash"), &[]).open_pr(&[("a", "a\n")]);
    let (first, re_run) = (pull.step(), pull.step());
    first.run().exits(0);
    pull.world.push_to_main(&[("clash", "")]);
    let (second, its_re_run) = (pull.on("labeled"), pull.on("labeled"));
    second.run().exits(1);
    assert_contains(&re_run.run().run.stdout, "has newer results");
    assert_eq!(pull.comment("outsider", "/tiercel help").gate_text(), "failure: Blocked by 1 finding");

    pull.world.on_main(|main| _ = main.git(&["revert", "--no-edit", "HEAD"]));
    its_re_run.run().exits(1);
    assert_contains(&pull.summary().body, "A re-run uses the same merge");
    pull.on("reopened").run().exits(0);
}

#[test]
fn a_forks_older_result_leaves_the_verdict_of_its_newer_one() {
    let pull = world(&command("tests", "", "test ! -f clash"), &[]).open_pr_by("outsider", &[("a", "a\n")]);
    let older = pull.review().result_file();
    pull.world.push_to_main(&[("clash", "")]);
    for result in [pull.review().result_file(), older.clone()] {
        pull.after("pull_request").input("publish", result).run();
        assert_eq!(pull.gate(), "failure");
    }
    branch(&pull.world, "release");
    pull.retarget("release").after("pull_request").input("publish", older).run().exits(2);
    assert_contains(&pull.summary().body, "base branch");
}

#[test]
fn results_from_before_a_new_rule_are_not_published() {
    let pull = world(NO_TODO, &[]).open_pr(&[("a", "FIXME\n")]);
    let result = pull.step().input("publish", "false").run().result_file();
    let publish = || pull.world.step("pull_request", pull.payload("opened"), None).input("publish", &result).run();
    pull.world.push_to_main(&[("b", "b\n")]);
    publish().exits(0);
    pull.world.push_to_main(&[(GATE_FILE, &[NO_TODO, NO_FIXME].concat())]);
    publish().run.refuses(&["before a change to the base branch's rules", "re-run all"]);
}

#[test]
fn a_re_run_from_before_a_new_base_runs_no_command_on_the_old_merge() {
    let world = world(&command("tests", "", "test -f only-on-main"), &[]);
    branch(&world, "release");
    let pull = world.open_pr(&[("a", "a\n")]);
    world.push_to_main(&[("only-on-main", "")]);
    let (early, late) = (pull.step(), pull.step());
    pull.retarget("release");
    early.run().exits(2);
    assert_contains(&pull.summary().body, "earlier base");
    pull.on("reopened").run().exits(1);
    late.run().exits(1);
}

#[test]
#[ignore = "slow"]
fn a_justification_opens_the_gate_only_under_the_present_rules_and_labels() {
    let rules = [NO_TODO, NO_WIP, &command("tests", "", "true")].concat();
    let stricter = "---\nchecks: { starter: { disable: true } }\ntiercel: { self-justify: false }\n---\n";
    let (with_fixme, with_prose) = ([&rules, NO_FIXME].concat(), format!("# Our rules\n{rules}"));
    // What the base gains, the labels, and the gate.
    let cases: [((&str, &str), &[&str], &str); 6] = [
        (("b", "b\n"), &[], "success"),
        (("b", "b\n"), &["bug"], "success"),
        (("b", "b\n"), &["wip"], "failure"),
        ((GATE_FILE, &with_fixme), &[], "failure"),
        ((GATE_FILE, &with_prose), &[], "success"),
        (("CLAUDE.md", stricter), &[], "failure"),
    ];
    for (gain, labels, gate) in cases {
        for checkout in [Some("main"), None] {
            let pull = world(&rules, &[]).open_pr(&[("a", "TODO\nFIXME\n")]);
            pull.review().exits(1);
            pull.label(labels).world.push_to_main(&[gain]);
            pull.write_comment("author", None, &justify("F1"), checkout).run();
            assert_eq!(pull.gate(), gate, "{gain:?} {labels:?} {checkout:?}: {}", pull.gate_text());
        }
    }
}

#[test]
fn a_base_with_a_slash_in_its_name_is_followed() {
    let world = world(NO_TODO, &[]);
    branch(&world, "release/1.x");
    let pull = world.open_pr(&[("a", "TODO\n")]);
    pull.retarget("release/1.x").review().exits(1);
    assert_eq!(pull.comment("writer", &justify("F1")).gate(), "success");
}

#[test]
fn a_label_that_is_set_after_the_review_stops_the_queue() {
    let pull = world(NO_WIP, &[]).open_pr(&[("a", "a\n")]);
    pull.review().exits(0);
    assert_eq!(pull.label(&["hold"]).through_the_queue(|step| step), "failure");
}

#[test]
fn a_commands_result_does_not_outlast_the_labels_that_it_read() {
    let pull = world(&command("hold", "", "! grep -q on-hold \"$TIERCEL_CHANGE\""), &[]).open_pr(&[("a", "a\n")]);
    pull.review().exits(0);
    pull.label(&["on-hold"]).write_comment("writer", None, "/tiercel review", Some("main")).run().exits(2);
}

#[test]
fn older_results_of_one_merge_are_not_published_over_newer_ones() {
    let pull = world(&command("tests", "", "test -z \"$BROKEN\""), &[]).open_pr(&[("a", "a\n")]);
    let make = |broken| pull.step().env(&[("BROKEN", broken)]).input("publish", "false").run().result_file();
    let (older, newer, newest) = (make(""), make("1"), make(""));
    for (result, gate) in [(&older, "success"), (&newer, "failure"), (&older, "failure"), (&newest, "success")] {
        pull.world.step("pull_request", pull.payload("opened"), None).input("publish", result).run();
        assert_eq!(pull.gate(), gate);
    }
}

#[test]
fn only_a_label_that_excuses_from_a_check_outdates_its_results() {
    let pull = world(&pattern("no-todo", "unless: label:draft", "regex", "TODO"), &[]).open_pr(&[("a", "TODO\n")]);
    let result = pull.label(&["draft"]).step().input("publish", "false").run().result_file();
    for (labels, code) in [(["draft", "size/S"], 0), (["bug", "size/S"], 2)] {
        let publisher = pull.label(&labels).world.step("pull_request", pull.payload("opened"), None);
        publisher.input("publish", &result).run().exits(code);
    }
}

#[test]
fn a_workflow_that_found_something_owes_a_review_against_a_new_base() {
    let world = world(&command("tests", "", "test -z \"$BROKEN\""), &[]);
    branch(&world, "release");
    let pull = world.open_pr(&[("a", "a\n")]);
    pull.step().workflow("windows.yml").env(&[("BROKEN", "1")]).run().exits(1);
    pull.retarget("release").on("reopened").workflow("linux.yml").run().exits(2);
    pull.on("reopened").workflow("windows.yml").run().exits(0);
    assert_eq!(pull.gate(), "success");
}
