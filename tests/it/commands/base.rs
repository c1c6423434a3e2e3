//! No scope hides a test that passes on the base, although the base is lent the head's packages.

use super::*;

/// Prints what `go test` would of one test, which fails if this file says `broken`.
fn test_of(file: &str) -> String {
    format!(
        "! grep -q broken {file} || {{ printf -- '--- FAIL: TestA (0.00s)\\nFAIL\\nFAIL\\tshop\\t0.1s\\n'; exit 1; }}"
    )
}

#[test]
fn the_base_tests_its_own_code() {
    let ways = [
        test_of("node_modules/@shop/lib/code"),
        format!("test -f build/code || {{ mkdir -p build; cp lib/src/code build; }}\n{}", test_of("build/code")),
        // As Python does, after `pip install -e lib`.
        format!("from=${{PYTHONPATH:-$INSTALLED}}\n{}", test_of("\"$from/code\"")),
    ];
    for script in ways {
        for scope in SCOPES {
            let files = [
                (".gitignore", "node_modules/\nbuild/\n"),
                ("lib/src/code", "sound\n"),
                ("lib/pyproject.toml", ""),
                ("test.sh", &script),
            ];
            let project = project(&command("x", scope, "sh test.sh"), &files);
            project
                .write("lib/src/code", "broken\n")
                .write("build/code", "broken\n")
                .symlink("node_modules/@shop/lib", "../../lib/src");
            let run = project.review_with(&[("INSTALLED", project.root.join("lib/src").to_str().unwrap())], &[]);
            assert_eq!(messages(&run.exits(1)), ["`TestA` failed"], "{script}");
        }
    }
}

#[test]
fn the_run_on_the_base_reads_ignored_files_and_writes_none_of_the_heads() {
    let build = "test -x tools/cc\ncp src/a.c dist/deep/a; cp src/a.c gen.out; cp src/a.c made/a\n\
                 echo 'old.c:1: bad'; exit 1";
    for scope in SCOPES {
        let rules = command("build", scope, build) + &command("tests", "", "grep three dist/deep/a");
        let project = project(&rules, &[(".gitignore", "dist\ngen.out\nmade\ntools\n")]);
        project.write("dist/deep/a", "").write("gen.out", "").write("made/a", "").symlink("tools/cc", "/bin/sh");
        assert_eq!(project.review(&[]).exits(0).warnings(), "", "{scope}");
        for built in ["dist/deep/a", "gen.out", "made/a"] {
            assert_contains(&std::fs::read_to_string(project.root.join(built)).unwrap(), "three");
        }
    }
}

#[test]
fn the_run_on_the_base_does_not_build_through_a_symlink_of_the_heads() {
    let build = "mkdir -p dist; cp src/a.c dist/a\necho 'old.c:1: bad'; exit 1";
    let project = project(&command("x", "scope: new", build), &[(".gitignore", "dist\n")]);
    project.write("../products/a", "").symlink("dist", "../products").review(&[]).exits(0);
    assert_contains(&project.read("dist/a"), "three");
}

#[test]
fn make_builds_the_base_although_the_heads_product_is_there() {
    let script = "test src/a.c -nt dist/a || exit 0\necho 'old.c:1: bad'; exit 1";
    let project = project(&command("x", "scope: new", script), &[(".gitignore", "dist\n")]);
    let product = std::fs::File::create(project.write("dist/a", "").root.join("dist/a")).unwrap();
    product.set_modified(std::time::SystemTime::UNIX_EPOCH + std::time::Duration::from_secs(1 << 30)).unwrap();
    project.review(&[]).exits(0);
}

#[test]
fn an_old_failed_test_may_fail_in_other_words_but_not_say_more() {
    let output = |lines: &str| format!("--- FAIL: TestA (0.00s)\n{lines}FAIL\nFAIL\tshop\t0.1s\n");
    let base = output("    a_test.go:3: got apples\n");
    printing("scope: added", &base, &output("    a_test.go:4: got pears\n")).review(&[]).exits(0);
    printing("scope: added", &base, &output("    a_test.go:3: got apples\n    a_test.go:4: no till\n"))
        .review(&[])
        .exits(1);
}

#[test]
fn a_test_keeps_its_finding_when_it_fails_elsewhere_and_shares_it_with_no_other_package() {
    let output = |package: &str, place: &str| {
        format!("--- FAIL: TestA (0.00s)\n    {place}: no\nFAIL\nFAIL\texample.org/{package}\t0.1s\n")
    };
    let project = printing("", "", &output("one", "a.go:1"));
    project.write("one/a.go", "1\n").write("one/b.go", "1\n").write("two/a.go", "1\n");
    assert_eq!(project.review(&[]).places(), ["one/a.go:1"]);
    with_places_justified(&project).exits(0);
    assert_eq!(project.write("printed", output("one", "b.go:1")).review(&[]).exits(0).findings("fixed").len(), 0);
    assert_eq!(project.write("printed", output("two", "a.go:1")).review(&[]).exits(1).places(), ["two/a.go:1"]);
}

#[test]
fn each_of_npms_workspaces_has_its_own_tests_and_explains_its_own_failure() {
    let jest = "FAIL a.test.js\n  ● works\n\n    no\n\nTest Suites: 1 failed, 1 total\nTests: 1 failed, 1 total\n";
    let failed = |name: &str, output: &str| format!("{output}npm error code 1\nnpm error workspace {name}@1.0.0\n");
    let rules = command("x", "scope: new", "sh -c 'cat printed >&2; exit 1'");
    let project = project(&rules, &[("printed", &failed("one", jest)), ("one/a.test.js", ""), ("two/a.test.js", "")]);
    project.review(&[]).exits(0);
    assert_eq!(project.write("printed", failed("two", jest)).review(&[]).places(), ["two/a.test.js:0"]);
    assert_eq!(project.write("printed", failed("one", jest) + &failed("two", "")).review(&[]).places(), ["-:0"]);
}

#[test]
fn a_new_test_that_passes_may_log() {
    let old = "--- FAIL: TestA (0.00s)\nFAIL\nFAIL\tshop\t0.1s\n";
    let project = printing("scope: new", old, &format!("2026/01/02 03:04:05 server started on port 80\n{old}"));
    project.review(&[]).exits(1);
    project.write("b_test.go", "log.Printf(\"server started on port %d\", port)\n").review(&[]).exits(0);
}
