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
