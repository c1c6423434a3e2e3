//! The formats that `sabotage/` has no tool for, task runners' prefixes, and a check's own format.

use super::*;

#[test]
fn each_format_gives_its_place_and_message_and_leaves_nothing_over() {
    let cases = [
        ("msvc.txt", "error C2065: 'total': undeclared identifier [C:\\build\\shop.vcxproj]"),
        ("sarif.json", "R1: total is {bad}"),
        ("rdjson.json", "R1: total is bad"),
        ("checkstyle.xml", "R1: total & sum are bad"),
        ("junit.xml", "`shop.adds_up` failed: expected 42, got 43"),
        ("workflow-commands.txt", "R1: total is 100% bad"),
        ("nx.txt", "error total is bad no-total"),
        ("turbo.txt", "error total is bad no-total"),
        ("make.txt", "total is bad"),
    ];
    for (name, message) in cases {
        let project = printing("", "", &sample(&format!("samples/{name}")));
        let run = project.write("Makefile", "lint:\n\tzorp\n").review(&[]).exits(1);
        assert_eq!((run.places(), messages(&run)), (vec!["src/a.c:3".into()], vec![message.into()]), "{name}");
    }
}

#[test]
fn surefire_and_gradle_give_a_finding_for_each_test() {
    let expected = [
        (
            "surefire.txt",
            [
                "`ATest.adds` failed: java.lang.AssertionError: expected:<1> but was:<2>",
                "`ATest.boom` failed: java.lang.IllegalStateException: x",
            ],
        ),
        (
            "gradle-test.txt",
            [
                "`ATest > adds` failed: java.lang.AssertionError at ATest.java:1",
                "`ATest > boom` failed: java.lang.IllegalStateException at ATest.java:2",
            ],
        ),
    ];
    for (name, wanted) in expected {
        let output = sample(&format!("samples/{name}"));
        let run = printing("", "", &output).write("src/test/java/ATest.java", "1\n2\n").review(&[]);
        assert_eq!(
            (messages(&run), run.places()[1].as_str()),
            (wanted.map(String::from).into(), "src/test/java/ATest.java:2")
        );
        printing("scope: new", &output, &output).review(&[]).exits(0);
    }
}

#[test]
#[ignore = "slow"]
fn a_task_runners_prefix_or_indentation_changes_nothing() {
    for tool in [
        "eslint",
        "stylelint",
        "shellcheck",
        "biome",
        "pytest",
        "vitest",
        "jest",
        "go-test",
        "cargo-test",
        "rspec",
        "prettier",
    ] {
        let read = |stream| {
            std::fs::read_to_string(format!(
                "{}/tests/recordings/{tool}/new-error.{stream}",
                env!("CARGO_MANIFEST_DIR")
            ))
        };
        let output = read("stdout").unwrap_or_default() + &read("stderr").unwrap_or_default();
        let project = printing("", "", &output);
        let bare = messages(&project.review(&["--no-write"]));
        assert!(bare.len() > 1, "{tool}: {bare:?}");
        for prefix in ["    ", "[lint] ", "web:lint: ", "packages/web lint: ", "web-1  | "] {
            project.write("printed", output.lines().map(|line| format!("{prefix}{line}\n")).collect::<String>());
            assert_eq!(messages(&project.review(&["--no-write"])), bare, "{tool} after {prefix:?}");
        }
    }
}

#[test]
#[ignore = "slow"]
fn a_new_diagnostic_with_no_place_or_only_a_note_is_not_lost_beside_an_old_one() {
    let old = r#"{"message":{"text":"old"},"locations":[{"physicalLocation":{"artifactLocation":{"uri":"old.c"},"region":{"startLine":1}}}]}"#;
    let sarif = |more: &str, run: &str| format!("{{\"runs\":[{{{run}\"results\":[{old}{more}]}}]}}\n");
    let cases = [
        (sarif("", ""), sarif(r#",{"message":{"text":"no licence"}}"#, "")),
        (sarif("", ""), sarif("", r#""invocations":[{"executionSuccessful":false}],"#)),
        (
            "old.c:1:1: warning: old [SC2164]\n".into(),
            "old.c:1:1: warning: old [SC2164]\nsrc/a.c:3:1: note: new [SC2086]\n".into(),
        ),
        ("old.c:1: old\n".into(), "old.c:1: old\n--- src/a.c\n+++ src/a.c\n@@ -3 +3 @@\n-three\n+3\n".into()),
        ("old.c:1: old\n".into(), "old.c:1: old\n::error::no licence\n".into()),
    ];
    for (base, head) in cases {
        for scope in SCOPES {
            printing(scope, &base, &base).review(&[]).exits(0);
            assert_eq!(printing(scope, &base, &head).review(&[]).code, 1, "{scope}: {head}");
        }
    }
}

#[test]
fn a_stale_generated_file_is_not_out_of_scope() {
    let project = project(
        &command("x", "scope: added", "cp src/a.c copy.c\ngit diff --exit-code -- copy.c"),
        &[("copy.c", "1\n2\n4\n")],
    );
    assert_eq!(project.commit(&[]).review(&["--head", "HEAD"]).exits(1).findings("open")[0]["path"], "copy.c");
}

#[test]
fn a_format_fence_teaches_any_other_tool() {
    let rules = |format: &str| {
        command("x", "scope: added", "cat printed; exit 1") + &format!("### Format\n```regex\n{format}\n```\n")
    };
    let format = r"^(?<path>\S+) line (?<line>\d+): (?<message>.*)";
    let project = project(&rules(format), &[("printed", "old.c line 1: bad\n")]);
    project.review(&[]).exits(0);
    let run = project.write("printed", sample("samples/custom.txt")).review(&[]).exits(1);
    assert_eq!((run.places(), messages(&run)), (vec!["src/a.c:3".into()], vec!["total is bad".into()]));
    assert_eq!(project.checks()[0]["formats"][0], format);

    project
        .write(GATE_FILE, rules(r"^(?<message>.*)\n +in (?<path>.*) at (?<line>\d+)"))
        .write("printed", "too long\n  in src/a.c at 3\n");
    assert_eq!(project.review(&[]).places(), ["src/a.c:3"]);
    for (format, cause) in [("(?<path>.*", "unclosed group"), ("(?<path>.*)", "no group `message`")] {
        let warnings = project.write(GATE_FILE, rules(format)).review(&[]).exits(1).warnings();
        assert_contains(&warnings, "team.gate.md:9: this format is not used");
        assert_contains(&warnings, cause);
    }
}

#[test]
fn problems_in_the_checks_own_format_get_a_warning_if_the_command_exits_0() {
    let format = "### Format\n```regex\n^ERROR in (?<path>\\S+) at (?<line>\\d+): (?<message>.*)\n```\n";
    let problem = "echo 'ERROR in src/a.c at 3: bad'";
    for (script, code, warns) in [
        (problem.to_owned(), 0, true),
        (format!("{problem} >&2\necho done"), 0, true),
        (format!("{problem}; exit 1"), 1, false),
        (format!("sh -c \"{problem}; exit 1\"\necho done"), 1, false),
        ("echo 'src/a.c:3: warning: unused'".to_owned(), 0, false),
    ] {
        let warnings = project(&(command("x", "", &script) + format), &[]).review(&[]).exits(code).warnings();
        assert_eq!(warnings.contains("but exited 0, so they do not count"), warns, "{script}: {warnings}");
    }
}

#[test]
fn ruffs_closing_line_may_change_when_old_errors_are_fixed() {
    let old = "old.c:1:1: F841 unused\n";
    let base = format!("{old}old.c:1:2: F401 [*] unused\nFound 2 errors.\n[*] 1 fixable with `--fix`.\n");
    for closing in [
        "1 unsafe fix available with `--fix --unsafe-fixes`.",
        "No fixes available (1 hidden fix can be enabled with the `--unsafe-fixes` option).",
    ] {
        printing("scope: new", &base, &format!("{old}Found 1 error.\n{closing}\n")).review(&[]).exits(0);
    }
}

#[test]
fn ruffs_list_of_what_it_has_fixed_is_no_list_of_errors() {
    let fixed = "\nFixed 2 errors:\n- b.py:\n    2 × F401 (unused-import)\n\nFound 3 errors (2 fixed, 1 remaining).\n";
    for old in ["old.c:1:1: F841 unused\n", "F841 unused\n --> old.c:1:1\n  |\n1 | bad\n  | ^^^\n  |\n"] {
        let output = format!("{old}{fixed}");
        printing("scope: new", &output, &output).review(&[]).exits(0);
        printing("scope: new", &output, &output.replace("1 remaining", "2 remaining")).review(&[]).exits(1);
    }
}

#[test]
fn a_report_that_nests_without_end_is_refused() {
    let run = printing("", "", &format!("<testsuite>{}</testsuite>\n", "<a>".repeat(200_000))).review(&[]).exits(1);
    assert_eq!(run.places(), ["-:0"]);
}
