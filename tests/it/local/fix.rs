//! `--fix` and `--diff`.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use crate::support::*;

fn rewrite(name: &str, fence: &str, from: &str, to: &str) -> String {
    format!("{}### Fix\n```\n{to}\n```\n", pattern(name, "", fence, from))
}

#[test]
fn a_second_fix_changes_nothing_and_old_lines_are_left() {
    let rules = [
        rewrite("logger", "ast-grep js", "log($A)", "info($A)"),
        rewrite("overlaps", "regex", r"log\(log", "never"),
        command("tabs", "", "! grep -Hn '\t' \"$@\"") + "### Fix\n```sh\nperl -pi -e 's/\\t/  /g' \"$@\"\n```\n",
        NO_TODO.into(),
    ];
    let project = Project::with(&[(GATE_FILE, &rules.concat()), ("a.js", "log(0);\n")]);
    project.write("a.js", "log(0);\n\tlog(log(1)); // TODO\n");
    for _ in 0..2 {
        let run = project.review(&["--fix"]).exits(1);
        assert_eq!(
            (project.read("a.js").as_str(), run.places()),
            ("log(0);\n  info(info(1)); // TODO\n", vec!["a.js:2".into()])
        );
    }
}

#[test]
fn a_command_with_no_fix_runs_once_and_a_file_that_is_put_back_counts_as_fixed() {
    let rules = [rewrite("a", "regex", "old", "new"), command("tests", "paths: b", "echo ran >> ../runs")];
    let project = Project::with(&[(GATE_FILE, &rules.concat()), ("a", "new\n")]);
    let run = project.write("a", "old\n").write("b", "one\n").review(&["--fix"]).exits(0);
    assert_contains(&run.stderr, "fixed 1 file with 1 rewrite");
    assert_eq!(project.read("../runs"), "ran\n");
}

#[test]
fn endings_encodings_and_modes_are_kept() {
    let project = Project::with(&[(GATE_FILE, &rewrite("a", "regex", "old", "new\nline"))]);
    let utf16 = |text: &str| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect::<Vec<_>>();
    let cases = [
        ("crlf", b"\xef\xbb\xbfold\r\nend".to_vec(), b"\xef\xbb\xbfnew\r\nline\r\nend".to_vec()),
        ("latin1", b"caf\xe9 old\n\xff\n".to_vec(), b"caf\xe9 new\nline\n\xff\n".to_vec()),
        ("utf16", utf16("é old\n"), utf16("é new\nline\n")),
    ];
    cases.iter().for_each(|(name, before, _)| _ = project.write(name, before));
    fs::set_permissions(project.root.join("crlf"), fs::Permissions::from_mode(0o751)).unwrap();
    project.review(&["--fix"]).exits(0);
    cases.iter().for_each(|(name, _, after)| assert_eq!(fs::read(project.root.join(name)).unwrap(), *after, "{name}"));
    assert_eq!(project.root.join("crlf").metadata().unwrap().permissions().mode() & 0o777, 0o751);
}

#[test]
fn the_preview_changes_nothing_and_git_can_apply_it() {
    let project = Project::with(&[(GATE_FILE, &rewrite("a", "regex", "old", "new"))]);
    let diff = project.write("src/a b", "one\nold").tiercel(&["review", "--diff"]).exits(1).stdout;
    assert_eq!((project.read("src/a b").as_str(), project.root.join(".claude/reviews").exists()), ("one\nold", false));
    project.write("../patch", diff).git(&["apply", "../patch"]);
    assert_eq!(project.read("src/a b"), "one\nnew");
}

#[test]
fn an_ignored_match_a_restless_fix_and_a_file_that_changed_meanwhile_are_left_alone() {
    let rules = [
        rewrite("a", "regex", "old", "new"),
        rewrite("grows", "regex", "ha", "haha"),
        command("edits", "paths: busy", "grep -q typed busy || echo typed >> busy") + "### Fix\n```sh\ntrue\n```\n",
    ];
    let project = Project::with(&[(GATE_FILE, &rules.concat())]);
    let run = project
        .write("a", "old # tiercel-ignore: a it has to stay\nold ha\n")
        .write("busy", "old\n")
        .review(&["--fix"])
        .exits(1);
    assert_eq!(
        [project.read("a"), project.read("busy")],
        ["old # tiercel-ignore: a it has to stay\nnew ha\n", "old\ntyped\n"]
    );
    assert_contains(&run.stderr, "never comes to rest");
    assert_contains(&run.stderr, "busy is left alone");
}

#[test]
fn a_models_suggestion_is_applied_only_on_request() {
    let model = ModelServer::finding(
        json!([{ "check": "checks#kind-errors", "path": "a", "quote": "raise", "message": "Terse.", "suggestion": "explain" }]),
    );
    let project = Project::with(&[(GATE_FILE, JUDGED)]);
    project.write("a", "raise\n").review_with(&model.variables(), &["--fix"]).exits(1);
    assert_eq!(project.read("a"), "raise\n");
    project.review_with(&model.variables(), &["--fix", "--apply-suggestions"]);
    assert_eq!(project.read("a"), "explain\n");
}

#[test]
fn the_preview_keeps_every_byte_and_fail_fast_hides_no_fix() {
    let rules = format!("{NO_TODO}{}", rewrite("new-name", "regex", "old", "new"));
    let project = Project::with(&[(GATE_FILE, &rules)]);
    project.write("a", "TODO \u{1b}[31m\nold\n");
    assert_contains(&project.tiercel(&["review", "--diff", "--fail-fast"]).stdout, " TODO \u{1b}[31m\n-old\n+new\n");
    project.review(&["--fix", "--fail-fast"]).exits(1);
    assert_eq!(project.read("a"), "TODO \u{1b}[31m\nnew\n");
}

#[test]
fn a_fix_keeps_the_arguments_however_it_spells_their_variable() {
    for (from, to) in [("print($ARGS)", "log($$$ARGS)"), ("print($$$ARGS)", "log($ARGS)")] {
        let project = Project::with(&[(GATE_FILE, &rewrite("log", "ast-grep py", from, to))]);
        project.write("a.py", "print('hi')\n").review(&["--fix"]).exits(0);
        assert_eq!(project.read("a.py"), "log('hi')\n");
    }
}

#[test]
fn a_fix_that_would_break_the_syntax_fails_its_example_and_is_not_applied() {
    let rules = rewrite("log", "ast-grep py", "print($$$A)", "log($$$A") + "### Incorrect\n```py\nprint(1)\n```\n";
    let project = Project::with(&[(GATE_FILE, &rules)]);
    assert_contains(&project.tiercel(&["test"]).exits(2).stdout, "Its fix gives `log(1`, which does not parse");
    assert_contains(&project.write("a.py", "print('hi')\n").review(&["--fix"]).exits(1).stderr, "would not parse");
    assert_eq!(project.read("a.py"), "print('hi')\n");
}
