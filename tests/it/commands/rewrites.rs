//! A command that mends the reviewed file and exits 0 has not passed it.

use super::*;

/// Mends the line that the change adds.
const MENDS_NEW_LINE: &str = "perl -pi -e 's/three/3/' src/a.c";

/// Commits the change, and reviews the working tree against the commit before it.
fn review_committed(project: &Project) -> Run {
    project.commit(&[]).review(&["--base", "HEAD~"])
}

#[test]
fn a_rewrite_of_an_added_line_blocks_under_every_scope() {
    for script in [
        MENDS_NEW_LINE,
        "perl -ni -e 'print unless /three/' src/a.c",
        "perl -pi -e 's/^4/x\\n4/' src/a.c",
        "perl -pi -e 's/\\n/\\r\\n/' src/a.c",
        "perl -pi -e 's/three/3/' src/a.c; git add -A",
    ] {
        for scope in SCOPES.into_iter().chain([""]) {
            let run = review_committed(&running(scope, script)).exits(1);
            assert_eq!(run.places(), ["src/a.c:3"], "{scope} {script}");
            assert_contains(&messages(&run)[0], "the command rewrote this file; stage and commit its edit");
        }
    }
}

#[test]
fn it_blocks_a_staged_change_and_a_commit_until_the_edit_is_kept() {
    let staged = running("", MENDS_NEW_LINE);
    staged.git(&["add", "-A"]);
    staged.review(&["--staged"]).exits(1);
    staged.git(&["add", "src"]);
    staged.review(&["--staged"]).exits(0);

    for script in [MENDS_NEW_LINE, "rm src/a.c"] {
        running("", script).commit(&[]).review(&["--base", "HEAD~", "--head", "HEAD"]).exits(1);
    }
}

#[test]
fn it_blocks_a_pull_request_whose_merge_is_checked_out() {
    let world = World::with(&[(GATE_FILE, &command("x", "scope: added", MENDS_NEW_LINE)), ("src/a.c", "1\n2\n4\n")]);
    let pull = world.open_pr(&[("src/a.c", "1\n2\nthree\n4\n")]);
    pull.step().run().exits(1);
}

#[test]
fn one_check_cannot_mend_a_file_for_the_next() {
    let rules = command("mends", "paths: *.h", MENDS_NEW_LINE) + &command("next", "paths: *.c", "! grep three \"$@\"");
    assert_eq!(review_committed(project(&rules, &[]).write("a.h", "new\n")).exits(1).places(), ["src/a.c:3"]);
}

#[test]
fn a_justification_covers_only_the_lines_that_were_rewritten() {
    let project = running("", "perl -pi -e 's/three|five/n/' src/a.c");
    project.git(&["switch", "-qc", "work"]);
    project.commit(&[]).review(&[]).exits(1);
    project.tiercel(&["ledger", "justify", "F1", REASON]).exits(0);
    project.git(&["checkout", "src"]);
    project.review(&[]).exits(0);
    project.commit(&[("src/a.c", "1\n2\nthree\n4\n\n\n\n\nfive\n")]).review(&[]).exits(1);
}

#[test]
fn a_rewrite_of_an_old_line_blocks_unless_only_added_lines_count() {
    for (scope, code) in [("scope: added", 0), ("scope: new", 1), ("scope: file", 1), ("", 1)] {
        let warnings = review_committed(&running(scope, "perl -pi -e 's/^1/one/' src/a.c")).exits(code).warnings();
        assert_eq!(warnings.contains("it rewrote `src/a.c`"), code == 0, "{scope}: {warnings}");
    }
}

#[test]
fn an_untouched_file_a_lock_file_and_an_uncommitted_edit_get_a_warning() {
    let project = running("", "echo good > old.c; echo renewed > go.work.sum");
    let run = review_committed(project.write("go.work.sum", "stale\n")).exits(0);
    assert_contains(&run.warnings(), "it rewrote `go.work.sum`, `old.c`");
    assert_contains(&running("", MENDS_NEW_LINE).review(&[]).exits(0).warnings(), "it rewrote `src/a.c`");
}

#[test]
fn a_generated_or_excluded_file_may_be_rewritten_but_not_by_an_organisations_check() {
    let excludes = ("CLAUDE.md", "---\ntiercel: { exclude: [src/**] }\n---\n");
    for marks in [(".gitattributes", "src/a.c linguist-generated\n"), excludes] {
        let team = project(&command("x", "", MENDS_NEW_LINE), &[marks]);
        assert_contains(&review_committed(team.write("b", "")).exits(0).warnings(), "it rewrote `src/a.c`");

        let member = project(NO_TODO, &[marks]);
        member.write("../organisation/all.gate.md", command("x", "", MENDS_NEW_LINE));
        member.commit(&[]).review(&["--base", "HEAD~", "--rules", "../organisation"]).exits(1);
    }
}

#[test]
fn what_git_would_not_see_and_the_checks_own_output_are_no_rewrite() {
    let script = "cp src/a.c copy; mv copy src/a.c; perl -pi -e 's/\\r//' b.c; echo $$ >> log\n\
                  echo \"<testsuite time='$$'/>\" > report.xml";
    let project = running("report: report.xml", script);
    project.write(".gitattributes", "b.c text eol=crlf\n").write("b.c", "b\r\n").write("report.xml", "<testsuite/>");
    project.commit(&[]);
    for _ in 0..2 {
        assert_eq!(project.review(&["--base", "HEAD~"]).exits(0).warnings(), "");
    }
}

#[test]
fn a_rewrite_that_the_command_lists_itself_is_said_once() {
    let run = review_committed(&running("", &format!("{MENDS_NEW_LINE}\ngit diff --exit-code"))).exits(1);
    assert_eq!(run.places().len(), 1);
    assert_contains(&details(&run), "+3");
}

#[test]
fn another_error_in_the_file_does_not_hide_the_rewrite() {
    let project = running("", &format!("{MENDS_NEW_LINE}\necho 'src/a.c:1: bad'; exit 1"));
    assert_eq!(review_committed(&project).exits(1).places(), ["src/a.c:1", "src/a.c:3"]);
}

#[test]
fn an_old_complaint_about_the_whole_file_does_not_hide_the_rewrite() {
    let project = running("scope: new", &format!("{MENDS_NEW_LINE}\nsh -c 'echo src/a.c; exit 1'"));
    assert_eq!(review_committed(&project).exits(1).places(), ["src/a.c:3"]);
}
