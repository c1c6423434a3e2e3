//! Reds that were wrong, or had no way out.

use super::*;

#[test]
fn a_check_runs_once_the_findings_of_one_that_it_needs_are_justified() {
    let rules = [NO_TODO, &command("build", "needs: no-todo", "true")].concat();
    let pull = world(&rules, &[]).open_pr(&[("a", "TODO\n")]);
    pull.review().exits(1);
    assert_eq!(pull.comment("writer", &justify("F1")).gate(), "error");
    assert_contains(&pull.summary().body, "re-run the job");
    assert_eq!(pull.review().exits(0).result().outcome("checks#build"), "pass");
    assert_eq!(pull.through_the_queue(|step| step), "success");
    assert_contains(&pull.push(&[("b", "TODO\n")]).review().result().outcome("checks#build"), "It needs");

    let project = project(&rules, &[]);
    justify_all(project.write("a", "TODO\n"));
    assert_eq!(project.review(&[]).exits(0).outcome("checks#build"), "pass");
}

#[test]
fn what_the_base_has_gained_since_the_branch_point_is_not_new() {
    let text = filler("fine", 12);
    let lint = command("lint", "scope: new", "! grep -Hn BAD *.txt | sed 's/BAD.*/ bad word/' | grep .");
    let world = world(&lint, &[("a.txt", &format!("{text}BAD old\n"))]);
    let clean = world.open_pr(&[("a.txt", &format!("{text}BAD old, edited\n"))]);
    let broken = world.open_pr(&[("a.txt", &format!("{text}BAD old\nBAD new\n"))]);
    world.push_to_main(&[("a.txt", &format!("BAD on main\nfine\n{text}BAD old\n")), ("b.txt", "BAD on main\n")]);
    clean.review().exits(0);
    assert_eq!(broken.review().exits(1).result().places(), ["a.txt:14"]);
}

#[test]
fn a_warning_reaches_the_summary_of_a_clean_review() {
    let pull = world(&pattern("no-todo", "paths: scr/**", "regex", "TODO"), &[]).open_pr(&[("src/a", "a\n")]);
    pull.review().exits(0);
    assert_contains(&pull.summary().body, "team.gate.md:");
}

#[test]
#[ignore = "slow"]
fn a_change_that_only_replaces_a_check_which_cannot_be_evaluated_passes() {
    let missing = [command("lint", "", "no-such-program"), command("build", "needs: lint", "true")].concat();
    let disabled = "---\nchecks: { starter: { disable: true }, checks: { disable: true } }\n---\n";
    let cases = [
        (JUDGED, (GATE_FILE, NO_WIP)),
        (JUDGED, ("CLAUDE.md", disabled)),
        (&missing, (GATE_FILE, &missing.replace("no-such-program", "true"))),
    ];
    for (rules, repair) in cases {
        let world = world(rules, &[]);
        world.open_pr(&[repair, ("a", "a\n")]).review().exits(2);
        world.open_pr(&[(QUALITY_FILE, NO_WIP)]).review().exits(2);
        let pull = world.open_pr(&[repair]);
        pull.review().exits(0);
        assert_contains(&pull.summary().body, "could not be evaluated");
        assert_eq!(pull.through_the_queue(|step| step), "success");
    }
}

#[test]
fn a_change_can_remove_a_group_along_with_its_job() {
    let fast = command("lint", "group: fast", "true");
    let pull = world(&[&*fast, &command("tests", "group: slow", "true")].concat(), &[]).open_pr(&[(GATE_FILE, &fast)]);
    let result = pull.step().input("group", "fast").input("publish", "false").run().result_file();
    pull.world.step("pull_request", pull.payload("opened"), None).input("publish", result).run().exits(0);
}

#[test]
fn a_judgment_cannot_be_made_to_block_while_there_is_no_model() {
    let world = World::with(&[(QUALITY_FILE, JUDGED), NO_STARTERS]);
    let pull = world.open_pr(&[("CLAUDE.md", "---\ntiercel: { fail-on: quality }\n---\n")]);
    pull.review().run.refuses(&["will block, and this job has no model", "give the workflow a model"]);
    pull.step().env(&content_model().variables()).run().exits(0);

    let pull = world.open_pr(&[(GATE_FILE, "## polite\npaths: CLAUDE.md\nAn error is polite.\n")]);
    pull.review().exits(0);
    assert_contains(&pull.summary().body, "will block, and this job has no model");
}

#[test]
fn the_way_out_of_a_commands_error_is_not_a_comment() {
    let pull = world(&command("tests", "", "true"), &[]).open_pr(&[("a", "a\n")]);
    pull.write_comment("writer", None, "/tiercel review", Some("main")).run().exits(2);
    let summary = pull.summary().body;
    assert!(summary.contains("re-run the pull request's own job") && !summary.contains("/tiercel review"), "{summary}");
    pull.review().exits(0);
}

#[test]
fn a_change_that_renames_a_checks_script_and_a_failure_in_the_queue_name_their_ways_out() {
    let world = world(&command("lint", "", "./old.sh"), &[]);
    let pull = world.open_pr(&[(GATE_FILE, &command("lint", "", "sh new.sh")), ("new.sh", "true\n")]);
    pull.review().exits(2);
    assert_contains(&pull.summary().body, "Keep what that version needs");

    let pull = super::world(&command("tests", "", "test ! -f clash"), &[]).open_pr(&[("a", "a\n")]);
    pull.review().exits(0);
    pull.world.push_to_main(&[("clash", "")]);
    assert_contains(&pull.enqueue().0.run().exits(1).summary, "Update its branch from the base");
}
