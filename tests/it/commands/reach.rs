//! A tool that stops at its first failure must not hide what it never got to.

use super::*;

const ESLINT: &str = "old.c\n  1:1  error  bad  no-bad\n\n✖ 1 problem (1 error, 0 warnings)\n";

/// What blocks, where `program` prints the same old error on the base and on the head.
fn blockers(program: &str, arguments: &str, output: &str, files: &[(&str, &str)], change: &[(&str, &str)]) -> String {
    let rules = command("x", "scope: new", &format!("{program} {arguments}"));
    let project = project(&rules, &[files, &[("printed", output)]].concat());
    change.iter().for_each(|(path, text)| _ = project.write(path, text));
    let path = project.install(if program == "sh" { "eslint" } else { program }, "cat printed; exit 1");
    let run = project.review_with(&[("PATH", &path)], &[]);
    assert_eq!(run.code, i32::from(!messages(&run).is_empty()));
    messages(&run).concat()
}

#[test]
fn a_package_script_or_a_teams_own_script_may_have_more_to_run() {
    let npm =
        |script: &str| blockers("npm", "run lint", &format!("\n> shop@1.0.0 lint\n> {script}\n\n{ESLINT}"), &[], &[]);
    assert_contains(&npm("eslint . && tsc"), "may have ended before `tsc` ran");
    assert_contains(&npm("run-s lint:js lint:css"), "ran no more tasks");
    assert_eq!([npm("eslint ."), npm("tsc && eslint .")], ["", ""]);

    let announced = format!("> shop@1.0.0 prelint\n> eslint .\n{ESLINT}");
    let package = [("package.json", r#"{"scripts":{"prelint":"eslint .","lint":"tsc"}}"#)];
    assert_contains(&blockers("npm", "run lint", &announced, &package, &[]), "did not get to the script `lint`");
    assert_contains(&blockers("npm", "run -s lint", ESLINT, &package, &[]), "may have ended before `tsc` ran");
    assert_contains(
        &blockers("pnpm", "-r lint", &format!("{ESLINT}ERR_PNPM_RECURSIVE_RUN_FIRST_FAIL\n"), &[], &[]),
        "--no-bail",
    );
    assert_contains(
        &blockers("turbo", "lint", &format!("{ESLINT} Tasks:    0 successful, 2 total\n"), &[], &[]),
        "--continue",
    );

    let own = |script| blockers("sh", "lint.sh", ESLINT, &[("lint.sh", script)], &[]);
    assert_contains(&own("set -e\neslint .\nmypy ."), "may have ended before `mypy .` ran");
    assert_contains(&own("set -e\nfor name in a b; do eslint $name; done"), "may have left its loop early");
    assert_eq!(own("set -e\necho Checking\neslint ."), "");
}

#[test]
fn make_may_have_more_lines_or_targets() {
    let output = format!("{ESLINT}make: *** [Makefile:2: js] Error 1\n");
    let make = |arguments, makefile| blockers("make", arguments, &output, &[("Makefile", makefile)], &[]);
    assert_contains(&make("js", "js:\n\teslint .\n\ttsc\n"), "did not run the rest of the recipe");
    assert_contains(&make("lint", "js:\n\teslint .\nlint: js css\n"), "add `-k`");
    assert_eq!(make("-k lint", "js:\n\teslint .\nlint: js css\n"), "");
    assert_eq!(make("lint", "js:\n\teslint .\nlint: css js\n"), "");
}

#[test]
fn going_on_does_not_build_what_needs_a_failed_part() {
    let output =
        format!("{ESLINT}make: *** [Makefile:2: a.o] Error 1\nmake: Target 'app' not remade because of errors.\n");
    assert_contains(
        &blockers("make", "-k app", &output, &[("Makefile", "a.o:\n\tcc -c a.c\napp: a.o\n\tcc a.o\n")], &[]),
        "did not make `app`",
    );

    let by_built_in_rule = output.replace("Makefile:2", "<builtin>");
    assert_contains(
        &blockers("make", "-k", &by_built_in_rule, &[("Makefile", "app: a.o\n\tcc a.o\n")], &[]),
        "did not make `app`",
    );

    let output = "> Task :a:compileJava FAILED\nold.c:1: error: bad\nBUILD FAILED in 1s\n";
    let gradle = |changed| {
        blockers(
            "gradle",
            "classes --continue",
            output,
            &[("a/build.gradle", ""), ("b/build.gradle", "")],
            &[(changed, "")],
        )
    };
    assert_contains(&gradle("b/B.java"), "did not get to the project `b`");
    assert_eq!(gradle("a/A.java"), "");
}

#[test]
fn cargo_may_have_more_test_binaries_or_crates() {
    let tests = "running 1 test\ntest a ... FAILED\n\nfailures:\n\nfailures:\n    a\n\ntest result: FAILED. 0 passed; 1 failed; 0 ignored\n\nerror: test failed, to rerun pass `--lib`\n";
    let library = [("Cargo.toml", "[package]\nname = \"shop\"\n"), ("src/lib.rs", "#[test]\nfn a() {}\n")];
    assert_eq!(blockers("cargo", "test", tests, &library, &[]), "");
    assert_contains(
        &blockers("cargo", "test", tests, &library, &[("tests/more.rs", "#[test]\nfn b() {}\n")]),
        "add `--no-fail-fast`",
    );

    let lints = "error: bad\n --> src/lib.rs:2:1\n\nerror: could not compile `shop` (lib) due to 1 previous error\n";
    assert_eq!(blockers("cargo", "clippy", lints, &library, &[("src/other.rs", "")]), "");
    assert_contains(
        &blockers("cargo", "clippy", lints, &library, &[("src/main.rs", "")]),
        "did not get to `src/main.rs`",
    );
    assert_contains(&blockers("cargo", "test", lints, &library, &[]), "failed before its tests ran");
}

#[test]
fn golangci_lint_may_have_left_out_a_fourth_like_issue() {
    let issue = |line| format!("a.go:{line}:1: Error return value of `os.Remove` is not checked (errcheck)\n");
    let output = [1, 2, 3].map(issue).concat() + "3 issues:\n* errcheck: 3\n";
    let lint =
        |arguments, added| blockers("golangci-lint", arguments, &output, &[("a.go", "1\n2\n3\n")], &[("b.go", added)]);
    assert_contains(&lint("run", "os.Remove(a)\n"), "--max-same-issues=0");
    assert_eq!([lint("run", "f()\n"), lint("run --max-same-issues=0", "os.Remove(a)\n")], ["", ""]);
}
