//! A command that mends the reviewed file and exits 0 has not passed it.

use super::*;

/// Mends the line that the change adds.
const MENDS_NEW_LINE: &str = "perl -pi -e 's/three/3/' src/a.c";

#[test]
fn a_rewrite_of_an_added_line_blocks_under_every_scope_and_target() {
    let scripts = [MENDS_NEW_LINE, "perl -ni -e 'print unless /three/' src/a.c", "perl -pi -e 's/^4/x\\n4/' src/a.c"];
    for (scope, script) in SCOPES.into_iter().chain([""]).flat_map(|scope| scripts.map(|script| (scope, script))) {
        let run = running(scope, script).review(&[]).exits(1);
        assert_eq!(run.places(), ["src/a.c:0"], "{scope} {script}");
        assert!(messages(&run)[0].starts_with("the file was rewritten while the command ran; keep that edit"));
    }
    let staged = running("", MENDS_NEW_LINE);
    staged.git(&["add", "-A"]);
    staged.review(&["--staged"]).exits(1);
    for script in [MENDS_NEW_LINE, "rm src/a.c"] {
        running("", script).commit(&[]).review(&["--base", "HEAD~", "--head", "HEAD"]).exits(1);
    }
}

#[test]
fn keeping_the_edit_passes() {
    let project = running("", MENDS_NEW_LINE);
    project.review(&[]).exits(1);
    project.review(&[]).exits(0);
}

#[test]
fn a_justification_covers_only_the_lines_that_were_rewritten() {
    let project = running("", "perl -pi -e 's/three|five/n/' src/a.c");
    project.review(&[]).exits(1);
    project.tiercel(&["ledger", "justify", "F1", REASON]).exits(0);
    project.write("src/a.c", "1\n2\nthree\n4\n").review(&[]).exits(0);
    project.write("src/a.c", "1\n2\nthree\n4\nfive\n").review(&[]).exits(1);
}

#[test]
fn a_rewrite_of_an_old_line_only_warns_under_a_scope_that_leaves_it_out() {
    for (scope, code) in [("scope: added", 0), ("scope: new", 0), ("scope: file", 1), ("", 1)] {
        let run = running(scope, "perl -pi -e 's/^1/one/' src/a.c").review(&[]).exits(code);
        let warnings = run.json()["warnings"].to_string();
        assert_eq!(warnings.contains("it rewrote old lines of `src/a.c`"), code == 0, "{scope}: {warnings}");
    }
}

#[test]
fn the_same_bytes_other_files_and_lock_files_may_be_written() {
    let script = "cp src/a.c copy; mv copy src/a.c; echo good > old.c; echo renewed > Cargo.lock; echo more >> notes";
    let project = running("paths: *.c, *.lock", script);
    let run = project.write("Cargo.lock", "stale\n").write("notes", "some\n").review(&[]).exits(0);
    assert!(!run.json()["warnings"].to_string().contains("rewrote"));
}

#[test]
fn a_rewrite_that_the_command_lists_itself_is_said_once() {
    let project = running("", &format!("{MENDS_NEW_LINE}\ngit diff --exit-code"));
    let run = project.commit(&[]).review(&["--base", "HEAD~"]).exits(1);
    assert_eq!(run.places().len(), 1);
    assert_contains(&details(&run), "+3");
}

#[test]
fn another_error_in_the_file_does_not_hide_the_rewrite() {
    let project = running("", &format!("{MENDS_NEW_LINE}\necho 'src/a.c:1: bad'; exit 1"));
    assert_eq!(project.review(&[]).exits(1).places(), ["src/a.c:1", "src/a.c:0"]);
}
