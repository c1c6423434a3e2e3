//! Edits that are right only together, and those that would reach what is waived or old.

use super::*;

/// A check that reports each line that matches `faulty`, and mends it with a `sed` script.
fn linter(faulty: &str, sed: &str) -> String {
    let report = format!("! grep -HnE '{faulty}' \"$@\" | sed -E 's/^([^:]+:[0-9]+):.*/\\1:1: bad/' | grep ''");
    let fix = format!("for f; do sed -E '{sed}' \"$f\" >tmp; cat tmp >\"$f\"; rm tmp; done");
    command("lint", "paths: *.txt", &report) + &format!("### Fix\n```sh\n{fix}\n```\n")
}

fn reviewed_by(checks: &str, base: &str, head: &str) -> Pull {
    let pull = World::with(&[(GATE_FILE, checks), ("a.txt", base)]).open_pr(&[("a.txt", head)]);
    pull.review().exits(1);
    pull
}

fn fixed(pull: &Pull, command: &str) -> String {
    file_at(pull, &pull.comment("writer", command).head(), "a.txt")
}

#[test]
fn an_edit_that_also_deletes_a_waived_line_is_held_back() {
    let text = "import os\nimport plugins\nwork\n";
    let pull = reviewed_by(&linter("^import", "/^import/d"), "work\n", text);
    pull.comment("writer", &justify("F2"));
    assert_lacks(&pull.summary().body, "ready fix");
    for command in ["/tiercel fix F1", "/tiercel fix"] {
        assert_eq!(fixed(&pull, command), text);
        assert_contains(&answer(&pull), "The fix of F1 is left out, since it would also change what is waived");
    }

    pull.push(&[("a.txt", &text.replace("plugins\n", "plugins\nimport sys\n"))]).review();
    assert_lacks(&pull.threads().pop().unwrap().body, "```suggestion");
}

#[test]
fn an_old_line_is_not_deleted_with_the_new_one_beside_it() {
    let check = linter("^import", "/^import/d").replacen("paths", "scope: added\npaths", 1);
    let pull = reviewed_by(&check, "import plugins\nwork\n", "import plugins\nimport os\nwork\n");
    assert_eq!(with_suggestions(&pull, "a.txt"), "import plugins\nwork\n");
    assert_eq!(fixed(&pull, "/tiercel fix"), "import plugins\nwork\n");
}

#[test]
fn an_import_and_its_last_use_go_together() {
    let middle = filler("a", 9);
    let check = linter("List", "/^import List/d; s/List/list/");
    let pull = reviewed_by(&check, &middle, &format!("import List\n{middle}a: List\n"));
    assert!(pull.threads().iter().all(|thread| thread.body.contains("only together")));
    assert_eq!(with_suggestions(&pull, "a.txt"), format!("{middle}a: list\n"));
    assert_eq!(fixed(&pull, "/tiercel fix F1"), format!("{middle}a: list\n"));
}

#[test]
fn a_bracket_is_opened_and_closed_in_one_suggestion() {
    let pull = reviewed_by(&linter("^[bd]$", r"s/^b$/(b/; s/^d$/d)/"), "a\n", "a\nb\nc\nd\n");
    assert_eq!((pull.threads().len(), fixed(&pull, "/tiercel fix F1").as_str()), (1, "a\n(b\nc\nd)\n"));
}

#[test]
fn no_fix_removes_a_name_that_another_checks_fix_brings_in() {
    let logger = pattern("logger", "", "regex", "print") + "### Fix\n```\nlogging.info\n```\n";
    let pull = reviewed_by(&(linter("^import", "/^import/d") + &logger), "", "import logging\n\nprint(1)\n");
    assert_eq!(fixed(&pull, "/tiercel fix"), "import logging\n\nlogging.info(1)\n");
    assert_contains(&answer(&pull), "does not fit the other edits");
}

#[test]
fn a_block_is_indented_anew_whole_or_not_at_all() {
    let head = format!("if a:\n  one\n{}  two\n", "\n".repeat(9));
    let pull = reviewed_by(&linter("^  [a-z]", "s/^  ([a-z])/    \\1/"), "", &head);
    assert_eq!(fixed(&pull, "/tiercel fix F1"), head.replace("  ", "    "));
}

#[test]
fn no_fix_writes_lines_into_a_block_that_another_checks_fix_indents_anew() {
    let logged = pattern("logged", "", "regex", "fail") + "### Fix\n```\nlog\nraise\n```\n";
    let pull = reviewed_by(&(linter("^  [a-z]", "s/^  ([a-z])/    \\1/") + &logged), "", "if a:\n  one\n  fail\n");
    assert_eq!(fixed(&pull, "/tiercel fix"), "if a:\n  one\n  log\n  raise\n");
    assert_contains(&answer(&pull), "does not fit the other edits");
}

#[test]
fn what_a_crashed_formatter_leaves_is_no_fix_unless_every_word_is_there() {
    let crashing = |script: &str| {
        let fix = format!("### Fix\n```sh\n{script}\necho 'out of memory' >&2; exit 3\n```\n");
        reviewed_by(&(command("format", "paths: *.txt", NAMES_FILES) + &fix), "", "a  b\nc\nd\n")
    };
    let pull = crashing("echo 'a b' >a.txt");
    assert_contains(&pull.summary().body, "half written");
    assert_eq!(fixed(&pull, "/tiercel fix"), "a  b\nc\nd\n");
    assert_eq!(fixed(&crashing(SQUEEZE), "/tiercel fix"), "a b\nc\nd\n");
}

#[test]
fn ids_joined_by_and_are_all_fixed_and_others_are_not_dropped_in_silence() {
    let pull = reviewed_by(&linter(";", "s/;//"), "", "a;\n\nb;\n\nc;\n");
    assert_contains(&answer(pull.comment("writer", "/tiercel fix F1 but not F2")), "**Not done:**");
    assert_eq!(fixed(&pull, "/tiercel fix F1 and F3"), "a\n\nb;\n\nc\n");
}

#[test]
fn the_waiver_of_an_unformatted_file_does_not_cover_later_lines() {
    let pull = reviewed_by(&formatter(NAMES_FILES), "old  line\n", "old  line\nnew line\n");
    assert_eq!(pull.comment("writer", &justify("F1")).gate(), "success");
    pull.push(&[("a.txt", "old  line\nnew line\ngood line\n")]).review().exits(0);
    pull.push(&[("a.txt", "old  line\nnew line\nbad  line\n")]).review().exits(1);
}

#[test]
fn no_fix_edits_a_line_that_is_waived_under_any_check() {
    let secure = pattern("secure", "", "regex", "http:") + "### Fix\n```\nhttps:\n```\n";
    let both = reviewed_by(&secure, "", "http:a http:b\n");
    assert_contains(&answer(both.comment("writer", "/tiercel fix F2")), "F1, F2");
    let plugin = pattern("plugin", "", "regex", "plugin") + &linter("^import", "/^import/d");
    for (checks, text) in [(&secure, "http:a http:b\n"), (&plugin, "import plugin\nwork\n")] {
        let pull = reviewed_by(checks, "", text);
        assert_eq!(fixed(pull.comment("writer", &justify("F1")), "/tiercel fix"), text);
        assert_contains(&answer(&pull), "would also change what is waived");
    }

    let shared = reviewed_by(&secure, "", &filler("http:", 4));
    shared.comment("writer", &justify("F3"));
    assert!(shared.comments().iter().any(|comment| comment.body.contains("Do not commit the suggestion")));
}
