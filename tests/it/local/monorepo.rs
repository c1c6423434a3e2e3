//! Checks in subfolders, and `scope: new`.

use crate::support::*;

/// Reports each line that has `bad`, as a linter would.
const LINT: &str = "! grep -Hn bad \"$@\"";
/// Blames each `call` for the lack of a `def`, as a type checker would.
const TYPES: &str = "echo ran >> \"$HOME/runs\"\ngrep -q def lib || ! grep -Hn call use || exit 1\n! grep -Hn bad use";

#[test]
fn a_folder_is_the_root_of_its_checks_globs_commands_and_output() {
    let nested = ("web/.claude/checks/a.gate.md", command("lint", "paths: src/**\nscope: added", LINT));
    for (file, rules) in [nested, (GATE_FILE, command("lint", "dir: web\npaths: src/**\nscope: added", LINT))] {
        let project = Project::with(&[(file, &rules), ("src/a", "one\ntwo\n"), ("web/src/a", "bad\n")]);
        project
            .write("src/a", "one\nbad\n")
            .write("web/other", "bad\n")
            .write("web/src/a", "bad\ngood\n")
            .review(&[])
            .exits(0);
        assert_eq!(project.write("web/src/a", "bad\nbad too\n").review(&[]).exits(1).places(), ["web/src/a:2"]);
    }
}

#[test]
fn a_check_may_need_one_in_a_folder_that_the_change_does_not_touch() {
    let project = Project::with(&[
        ("lib/.claude/skills/rust/CHECKS.gate.md", NO_TODO),
        (GATE_FILE, &command("a", "needs: lib/rust#no-todo", "true")),
    ]);
    assert_eq!(project.check_ids(), ["checks#a", "lib/rust#no-todo"]);
    assert_eq!(project.write("a", "TODO\n").review(&[]).exits(0).outcome("checks#a"), "pass");
}

#[test]
fn scope_new_reports_what_the_change_breaks_elsewhere_and_runs_the_base_once() {
    let project =
        Project::with(&[(GATE_FILE, &command("types", "scope: new", TYPES)), ("lib", "def\n"), ("use", "one\nbad\n")]);
    project.write("use", "zero\none\n    bad\n").review(&[]).exits(0);
    assert_eq!(project.write("use", "bad\none\nbad\n").review(&[]).exits(1).places(), ["use:1"]);
    assert_eq!(std::fs::read_to_string(project.home.join("runs")).unwrap().lines().count(), 3);

    let project =
        Project::with(&[(GATE_FILE, &command("types", "scope: new", TYPES)), ("lib", "def\n"), ("use", "one\ncall\n")]);
    assert_eq!(project.write("lib", "gone\n").review(&[]).exits(1).places(), ["use:2"]);
}

#[test]
fn scope_new_lends_the_base_what_is_installed_and_follows_a_rename() {
    let project = Project::with(&[
        (GATE_FILE, &command("lint", "scope: new", "sh tools/lint \"$@\"")),
        (".gitignore", "tools/\n"),
        ("a", &format!("bad\n{}", filler("a", 9))),
    ]);
    project.write("tools/lint", LINT).git(&["mv", "a", "b"]);
    assert_eq!(project.review(&[]).exits(0).outcome("checks#lint"), "pass");
}

#[test]
fn a_command_that_cannot_run_on_the_base_or_names_no_place_is_no_pass() {
    let project = Project::with(&[(GATE_FILE, &command("lint", "scope: new", "false")), ("a", "bad\n")]);
    project.write("a", "bad\ngood\n").review(&[]).exits(1);
    project
        .write(GATE_FILE, command("lint", "scope: new", "test -f new || exit 127\n! grep -Hn bad a"))
        .write("new", "");
    assert_contains(&project.review(&[]).exits(2).outcome("checks#lint"), "On the merge base");
}

#[test]
fn an_old_remark_on_the_whole_file_stays_old_under_a_new_first_line() {
    let project =
        Project::with(&[(GATE_FILE, &command("lint", "scope: new", "echo a:1: no licence; false")), ("a", "one\n")]);
    assert_eq!(project.write("a", "zero\none\n").review(&[]).exits(0).outcome("checks#lint"), "pass");
}

#[test]
fn moving_or_reindenting_a_match_does_not_make_it_new_but_copying_it_does() {
    let project = Project::with(&[
        (GATE_FILE, &pattern("a", "scope: new", "regex", "TODO")),
        ("a", "TODO one\nTODO two\nrest\n"),
        ("b", "other\n"),
    ]);
    project.write("a", "rest\n    TODO one\n").write("b", "other\nTODO two\n").review(&[]).exits(0);
    assert_eq!(project.write("c", "TODO two\n").review(&[]).exits(1).places().len(), 1);
}
