//! `on:`, `files:`, `with:`, sizes and `unless:`, without a pull request.

use crate::support::*;

#[test]
fn rules_about_a_pull_request_are_not_applicable_without_one() {
    let rules = ["title", "body", "labels"].map(|on| pattern(on, &format!("on: {on}"), "regex", "^")).concat();
    let run = Project::with(&[(GATE_FILE, &rules)]).write("a", "one\n").review(&[]).exits(0);
    assert_eq!(run.outcome("checks#labels"), "skipped: Not applicable: there is no pull request.");
}

#[test]
fn a_rename_hides_neither_an_edit_nor_a_removal() {
    let rules = "## edited\npaths: m/**\nfiles: modified\n## removed\npaths: m/**\nfiles: deleted\n";
    let project = Project::with(&[
        (GATE_FILE, rules),
        ("m/1", &filler("one", 20)),
        ("m/2", &filler("two", 20)),
        ("m/3", &filler("three", 20)),
    ]);
    for (from, to) in [("m/1", "m/same"), ("m/2", "m/edited"), ("m/3", "gone")] {
        project.git(&["mv", from, to]);
    }
    project.write("m/edited", filler("two", 21));
    assert_eq!(project.review(&[]).exits(1).places(), ["m/edited:0", "gone:0"]);
}

#[test]
fn paths_and_removed_lines_can_be_the_subject() {
    let rules =
        [pattern("spaces", "on: paths", "regex", r"\s"), pattern("asserts", "on: removed", "regex", "assert")].concat();
    let project = Project::with(&[(GATE_FILE, &rules), ("t", "one\nassert a\ntwo\nassert b\n")]);
    let run = project.write("a b", "x\n").write("t", "one\ntwo\n  assert b\n").review(&[]).exits(1);
    assert_eq!(run.places(), ["a b:0", "t:2"]);
    assert_eq!(run.findings("open")[1]["message"], "removes `assert a`");
}

#[test]
fn sizes_are_inclusive_and_a_local_branch_can_be_exempt() {
    let project = Project::with(&[(GATE_FILE, "## small\nmax-lines: 3\nunless: branch:release/*\n")]);
    project.write("a", filler("a", 3)).review(&[]).exits(0);
    project.write("a", filler("a", 4)).review(&[]).exits(1);
    project.git(&["switch", "-qc", "release/1"]);
    assert_contains(&project.review(&[]).exits(0).outcome("checks#small"), "unless: branch:release/*");
}

#[test]
fn a_command_can_read_the_whole_change() {
    let project = Project::with(&[
        (GATE_FILE, &command("copy", "", "cp \"$TIERCEL_CHANGE\" ../change.json")),
        ("a", "one\ntwo\n"),
    ]);
    project.commit(&[("a", "one\n2\n3\n")]).review(&[]).exits(0);
    let change: serde_json::Value = serde_json::from_str(&project.read("../change.json")).unwrap();
    assert_eq!(
        change["files"],
        serde_json::json!([{ "path": "a", "status": "modified", "old_path": null, "added": 2, "deleted": 1 }])
    );
    assert_eq!((&change["commits"][0]["message"], change["pull_request"].is_null()), (&"Change\n".into(), true));
}

#[test]
fn examples_test_a_rule_about_the_title() {
    let rule = |good: &str| {
        format!(
            "## title\non: title\n### Require\n```regex\n^fix: \n```\n### Good\n```\n{good}\n```\n### Bad\n```\nstuff\n```\n"
        )
    };
    Project::with(&[(GATE_FILE, &rule("fix: a"))]).tiercel(&["test"]).exits(0);
    Project::with(&[(GATE_FILE, &rule("a"))]).tiercel(&["test"]).exits(1);
}

#[test]
fn a_setting_that_cannot_work_is_refused_at_its_line() {
    for (rule, fault) in [
        ("## a\non: titel\n", "team.gate.md:2"),
        ("## a\non: title\nBe brief.\n", "has nothing to match"),
        ("## a\nfiles: src/**\n", "globs go under `paths:`"),
        ("## a\nmax-lines: many\n", "whole number"),
        ("## a\nunless: docs\n", "label:NAME"),
        ("## a\ndir: ../up\n", "inside the repository"),
        (&command("a", "with: b", "true"), "split it"),
        (&pattern("a", "on: title", "ast-grep js", "a"), "use a `regex` fence"),
    ] {
        Project::with(&[(GATE_FILE, rule)]).review(&[]).refuses(&[fault]);
    }
}

#[test]
fn nothing_in_the_repository_weakens_an_organisations_check() {
    let config = "---\nchecks:\n  tier: gate\n  checks: { disable: true, paths: [none], tier: polish }\ntiercel: { fail-on: never, exclude: [a] }\n---\n";
    let project = Project::with(&[("CLAUDE.md", config), (GATE_FILE, &pattern("no-todo", "", "regex", "nothing"))]);
    project.write(
        "../org/.claude/checks/a.gate.md",
        [NO_TODO, &command("script", "", "sh \"$TIERCEL_RULES/ok.sh\"")].concat(),
    );
    let run = project.write("../org/ok.sh", "true\n").write("a", "TODO\n").review(&["--rules", "../org"]).exits(1);
    assert_eq!((run.places(), run.outcome("checks#script")), (vec!["a:1".into()], "pass".into()));
    assert_contains(&run.warnings(), "is the organisation's, so it stays on");
    project.review(&["--rules", "../nowhere"]).refuses(&["holds no checks"]);
}

#[test]
fn removed_lines_that_are_too_many_to_read_are_no_pass() {
    let rules = format!("{}{NO_TODO}## small\nmax-lines: 9\n", pattern("asserts", "on: removed", "regex", "assert"));
    let limit = ("CLAUDE.md", "---\ntiercel:\n  limits: { source-file: 1 KB }\n---\n");
    let project = Project::with(&[(GATE_FILE, &rules), limit, ("t", &filler("assert", 200))]);
    let shrunk = project.write("t", "x\n").review(&[]).exits(2);
    assert_eq!(shrunk.outcome("checks#no-todo"), "pass");
    project.git(&["rm", "-qf", "t"]);
    for run in [shrunk, project.review(&[]).exits(2)] {
        ["checks#asserts", "checks#small"].iter().for_each(|check| assert_contains(&run.outcome(check), "error: `t`"));
    }
}

#[test]
fn a_syntax_rules_own_files_start_at_the_checks_folder_whatever_its_subject() {
    let rule = "language: js\nfiles: [\"src/**\"]\nrule: { pattern: guard($A) }";
    let required = format!("## guarded\ndir: web\n### Require\n```ast-grep\n{rule}\n```\n");
    let rules = pattern("keeps-guards", "dir: web\non: removed", "ast-grep", rule) + &required;
    let project = Project::with(&[(GATE_FILE, &rules), ("web/src/a.js", "guard(1);\n")]);
    let run = project.write("web/src/a.js", "other(1);\n").review(&[]).exits(1);
    assert_eq!(["checks#keeps-guards", "checks#guarded"].map(|check| run.outcome(check)), ["fail", "fail"]);
}

#[test]
fn a_secret_is_masked_before_a_message_is_cut_to_length() {
    let (token, lead) = (format!("ghp_{}", noise(7, 36)), |length: usize| "a ".repeat(length / 2));
    let rules = [pattern("subject", "on: commits", "regex", ".+"), pattern("gone", "on: removed", "regex", "a a")];
    let project = Project::with(&[(GATE_FILE, &rules.concat()), ("t", &format!("{}{token}\n", lead(100)))]);
    for length in [40, 60] {
        project.git(&["commit", "-q", "--allow-empty", "-m", &format!("{}{token}", lead(length))]);
    }
    let run = project.write("t", "x\n").review(&[]).exits(1);
    assert_eq!(run.findings("open").len(), 3);
    assert_lacks(&run.stdout, &token[..10]);
}

#[test]
fn a_rename_is_no_edit_where_the_checkout_converts_line_endings() {
    for (attributes, autocrlf) in [("", "true"), ("* text=auto eol=crlf\n", "false")] {
        let rules = "## edited\npaths: m/**\nfiles: modified\n";
        let project = Project::with(&[(GATE_FILE, rules), (".gitattributes", attributes), ("m/a", &filler("one", 20))]);
        project.git(&["config", "core.autocrlf", autocrlf]);
        project.git(&["rm", "-q", "m/a"]);
        project.write("m/b", filler("one", 20).replace('\n', "\r\n")).review(&[]).exits(0);
        project.write("m/b", filler("one", 21).replace('\n', "\r\n")).review(&[]).exits(1);
    }
}
