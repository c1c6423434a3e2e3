//! An approval does not pass to other code with the same text.

use super::*;

const FIRST: &str = "function a() {\n  start();\n  TODO();\n}\n";
const SECOND: &str = "function b() {\n  pay();\n  TODO();\n  ship();\n}\n";
const STAGED: &[&str] = &["--staged", "--no-write"];

#[test]
fn a_second_copy_is_open_once_the_first_is_in_the_base() {
    let ways: [(&str, &[&str]); 5] = [
        ("feature", STAGED),
        ("feature", &["--staged"]),
        ("feature", &["--base", "HEAD"]),
        ("main", &[]),
        ("merged", &[]),
    ];
    for ((branch, flags), copy) in ways.into_iter().flat_map(|way| [(way, SECOND), (way, FIRST)]) {
        let project = project(NO_TODO, &[]);
        project.git(&["switch", "-q", if branch == "main" { "main" } else { "feature" }]);
        justify_all(project.write("a.js", FIRST));
        project.commit(&[]);
        if branch == "merged" {
            project.git(&["branch", "-f", "main"]);
        }
        project.write("a.js", [FIRST, copy].concat()).git(&["add", "-A"]);
        for _ in 0..2 {
            assert_eq!(project.review(flags).places(), ["a.js:7"], "{branch} {flags:?} {copy}");
        }
        if flags != STAGED {
            project.tiercel(&["ledger", "justify", "F2", REASON]).exits(0);
            project.review(flags).exits(0);
        }
    }
}

#[test]
fn an_override_does_not_cover_a_staged_copy() {
    let project = project(NO_TODO, &[]);
    project.commit(&[("a.js", FIRST)]).review(&[]).exits(1);
    project.tiercel(&["ledger", "override", REASON]).exits(0);
    project.write("a.js", [FIRST, SECOND].concat()).git(&["add", "-A"]);
    project.review(STAGED).exits(1);
}

#[test]
fn justified_copies_can_be_committed_one_by_one() {
    let project = project(NO_TODO, &[("a.js", FIRST)]);
    for copies in 2..=4 {
        justify_all(project.write("a.js", FIRST.repeat(copies)));
        project.git(&["add", "-A"]);
        project.review(STAGED).exits(0);
        project.commit(&[]);
    }
}

#[test]
fn a_justification_holds_in_its_function_and_for_its_whole_statement() {
    let call = "function a() {\n  TODO(\n    1,\n  );\n}\n";
    for (before, after, code) in [
        (FIRST, FIRST.replace("a()", "renamed(x)"), 0),
        (FIRST, FIRST.replace("  TODO();", "  try {\n  TODO();\n  } finally {}"), 0),
        (FIRST, FIRST.replace("  TODO();\n", "") + SECOND, 1),
        (call, call.replace("    1", "\t1"), 0),
        (call, call.replace('1', "request.body"), 1),
    ] {
        let project = project(NO_TODO, &[]);
        justify_all(project.write("a.js", before));
        assert_eq!(project.write("a.js", &after).review(&[]).code, code, "{after}");
    }
    let ignored = format!("// tiercel-ignore: checks#no-todo {REASON}\nTODO(\n  1,\n);\n");
    let project = project(&pattern("no-todo", "scope: file", "regex", "TODO"), &[("a.js", &ignored)]);
    project.write("a.js", ignored.replace("  1,", "  request.body,")).review(&[]).exits(1);
}

#[test]
fn a_ledger_goes_with_its_branch_through_a_rebase_and_to_no_other() {
    let project = project(NO_TODO, &[]);
    justify_all(project.commit(&[("a.js", FIRST)]));
    project.git(&["-c", "sequence.editor=sed -i.old s/pick/edit/", "rebase", "-qi", "main"]);
    project.review(&[]).exits(0);
    project.git(&["rebase", "--continue"]);

    project.git(&["switch", "-qc", "other"]);
    assert_contains(&project.review(&[]).exits(1).json()["notices"].to_string(), "justified on `feature`");
    project.git(&["branch", "-qD", "feature"]);
    project.git(&["switch", "-qc", "feature", "main"]);
    project.write("a.js", FIRST).review(&[]).exits(1);
}

#[test]
fn a_sentence_does_not_go_on_into_the_next_line() {
    for name in ["notes.txt", "notes.md", "a.py", "a.html"] {
        let project = project(NO_TODO, &[]);
        justify_all(project.write(name, "start\nTODO list the hosts.\nend\n"));
        project.write(name, "start\nTODO list the hosts.\nnew\nend\n").review(&[]).exits(0);
    }
}
