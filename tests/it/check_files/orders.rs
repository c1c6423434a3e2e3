//! An order to run a command is a command; a function's name is not; in doubt nothing runs, and a warning says so.

use super::*;

#[test]
fn an_order_in_any_usual_wording_is_a_command() {
    let cases = [
        ("`a` must pass and `b` must pass.", "a\nb"),
        ("`a` must pass, `b` must succeed, and `c` must exit 0.", "a\nb\nc"),
        ("`a` must pass\n`b` must pass", "a\nb"),
        ("`a` must pass; `b` must report no errors.", "a\nb"),
        ("`a` must pass with no errors and `b` must not fail.", "a\nb"),
        ("`a` must pass, and so must `b`.", "a\nb"),
        ("`a` must pass; so must `b`.", "a\nb"),
        ("All of `a`, `b` and `c` must pass.", "a\nb\nc"),
        ("`make\u{a0}a` must\u{a0}pass.", "make a"),
        ("`a` must pass, and `b` too.", "a\nb"),
        ("`a` (lint) and `b` (types) must pass.", "a\nb"),
        ("These must pass:\n- `a`\n- `b` (types)\n- Tests: `c`", "a\nb\nc"),
        ("All of the following commands must succeed before merging:\n\n1. `a`\n2. `b` — types", "a\nb"),
        ("These must pass: `a`, `b`.", "a\nb"),
        ("- [ ] `a` passes\n- [x] `b` is clean", "a\nb"),
        ("✅ `a` must pass", "a"),
        ("Run `npm run lint` and verify there are no errors.", "npm run lint"),
        ("Run `a` and `b`, and make sure they pass.", "a\nb"),
        ("Run `a` to confirm that all tests pass.", "a"),
        ("Run `a`. There must be no errors.", "a"),
        ("Types must pass. Run `tsc`.", "tsc"),
        ("Types must pass. Run:\n```sh\ntsc\n```", "tsc"),
        ("Types must pass. Run:\n```\ntsc\n```", "tsc"),
        ("Types must pass.\n\nRun:\n\n```console\n$ tsc\nok\n```", "tsc"),
        ("This must succeed:\n\n    make a", "make a"),
        ("Types must pass:\n```bash\ntsc\n```", "tsc"),
        ("All tests must pass: `npm test`", "npm test"),
        ("All tests (`npm test`) must pass.", "npm test"),
        ("The code must pass `cargo clippy`.", "cargo clippy"),
        ("Ensure that `$ make a` exits with code 0.", "make a"),
        ("Do not write this:\n```js\nx\n```\n`make a` must pass.", "make a"),
        ("**Run:** `make a`", "make a"),
        ("Note: `make a` must pass.\npaths: src/**", "make a"),
    ];
    assert_read(&cases.map(|(body, commands)| (body, commands, "", &[][..])));
}

#[test]
fn ordinary_prose_runs_nothing_and_gets_no_warning() {
    let bodies = [
        "Never run `rm -rf data`.",
        "After a schema change, run `prisma generate`.",
        "Calls to `save` must succeed.",
        "`parse()` must succeed on empty input.",
        "`email` must pass validation.",
        "Callers must pass `ctx` first.",
        "`GET /health` must succeed for anonymous users.",
        "`await save(x)` must succeed.",
        "Use `npm ci`, not `npm install`.",
        "`git push --force` is forbidden.",
        "If the build fails, run `cargo fmt` to fix it.",
        "Do not write rules such as: `make a` must pass.",
        "For example:\n\n- `make a` must pass.",
        "Scripts look like this.\n```sh\nmake a\n```",
        "To fix it, run:\n```sh\nmake a\n```",
        "Quote variables.\n### Correct\n```sh\necho \"$a\"\n```\n**Bad:**\n```sh\necho $a\n```",
        "Be brief.\n<!--\n### Run\n```sh\nmake a\n```\n-->",
        "Scope: every public function.\nPattern: one class a file.",
    ];
    assert_read(&bodies.map(|body| (body, "", "", &[][..])));
}

#[test]
fn in_doubt_nothing_runs_and_a_warning_says_how_to_write_it() {
    let cases: [(&str, &[usize]); 18] = [
        ("`retry` should succeed for idempotent calls only.", &[1]),
        ("`check.sh` must pass.", &[1]),
        ("Be careful.\n`make a` or `make b` must pass.", &[2, 2]),
        ("Never merge unless `make test` passes.", &[1]),
        ("We require `mytool check` to pass.", &[1]),
        ("`mytool list` must print nothing.", &[1]),
        ("Run `make cover` and verify that coverage is above 80%.", &[1]),
        ("Generated files stay current. Run `make gen`.", &[1]),
        ("Run `npm test` before merging.", &[1]),
        ("`make test` muss bestehen.", &[1]),
        ("npm test must pass.", &[1]),
        ("All tests must pass.", &[1]),
        ("Types are checked.\n```sh\ntsc\n```", &[3]),
        ("Types are checked.\n```\nnpx tsc\n```", &[3]),
        ("> [!IMPORTANT]\n> `make a` must pass.", &[2]),
        ("| Tool | Rule |\n|---|---|\n| `make lint` | must pass |", &[3]),
        ("Be kind.\n### Verification\n`make a` must pass.", &[3]),
        ("Checks:\n- `make a`\n- `make b`", &[2, 3]),
    ];
    assert_read(&cases.map(|(body, lines)| (body, "", "", lines)));
    let warning = &read([cases[0].0])[0].warnings[0].1;
    assert_contains(warning, "`retry` is not run; to run it, put it in a `sh` fence under `### Run`");
}

#[test]
fn a_command_beside_run_is_run_once_and_a_rule_beside_it_is_not_lost() {
    assert_read(&[
        ("`make b` must pass.\n### Run\n```sh\nmake a\n```", "make a\nmake b", "", &[]),
        ("`eslint` must pass.\n### Run\n```sh\nnpx eslint \"$@\"\n```", "npx eslint \"$@\"", "", &[]),
        ("`tsc` must pass.\n### Run\n```sh\nnpm run types\n```", "npm run types", "", &[1]),
        ("Tests must pass.\n### Run\n```sh\nmake a\n```", "make a", "", &[]),
        ("`a` must pass and `b` must be quiet.", "a", "", &[1]),
        ("- `make a` must pass\n- Names are meaningful", "make a", "", &[2]),
        ("`make a` must pass, unlike `make b`.", "", "", &[1, 1]),
        ("with: lib/**\n\nRun `npm install`, and commit the lock file.", "", "", &[]),
    ]);
}

#[test]
fn a_command_beside_a_rule_or_a_pattern_is_a_second_check_that_answers_to_the_same_name() {
    let rules = "## size\nmax-lines: 5\n`sh fail.sh` must pass.\n## todo\n`sh fail.sh` must pass.\n### Pattern\n```regex\nTODO\n```\n\
        ## loose\n`true` must pass.\n#### Pattern\n```regex\nTODO\n```\n## after\nneeds: size\n`true` must pass.\n";
    let project = Project::with(&[(GATE_FILE, rules), ("fail.sh", "exit 1")]);
    let run = project.write("a", "TODO\n").review(&[]).exits(1);
    let ids = ["size", "size--run", "todo", "todo--run", "loose", "loose--pattern"];
    assert_eq!(ids.map(|id| run.outcome(&format!("checks#{id}"))), ["pass", "fail", "fail", "fail", "pass", "fail"]);
    assert_contains(&run.outcome("checks#after"), "It needs `checks#size--run`");

    project.write("CLAUDE.md", "---\nchecks:\n  checks: { disable: [size, todo], tier: { loose: polish } }\n---\n");
    assert_eq!(project.review(&["--tier", "gate"]).exits(0).warnings(), "");
}

#[test]
fn a_heading_may_be_the_order_and_an_advisory_check_says_why_it_runs_nothing() {
    let project = Project::with(&[(GATE_FILE, "## `make a` must pass\n"), (QUALITY_FILE, "## bare\nRun `make a`.\n")]);
    let warnings = project.review(&[]).warnings();
    assert_eq!(project.checks()[0]["command"], "make a");
    assert_eq!(warnings.lines().count(), 1);
    assert_contains(&warnings, "team.md:2: `make a` is not run");
}

#[test]
fn criteria_are_read_by_the_same_rules() {
    let criteria = "## gate\n`make c` must pass.\n### Build\n- Run `false` and verify it passes\n- `retry` should succeed for reads\n";
    let project = Project::with(&[("issue/4-qa/CRITERIA.md", criteria)]);
    let run = project.write("a", "a\n").review(&["--issue", "issue"]);
    assert_eq!(run.outcome("criteria#build-1"), "fail");
    let lines: Vec<_> = run.warnings().lines().map(|warning| warning.split(':').nth(1).unwrap().to_owned()).collect();
    assert_eq!(lines, ["2", "5"]);
}

#[test]
fn an_order_that_is_taken_back_or_is_for_another_time_is_not_run() {
    let hedged = [
        "After merge, `terraform apply` must succeed.",
        "`terraform apply` must succeed after the merge.",
        "`make e2e` must pass (checked by CI, don't run it).",
        "Do not run this on PRs. `make e2e` must pass.",
        "`make e2e` must pass (not enforced yet).",
        "Bad: `make deploy` must pass.",
        "Deprecated: `make deploy` must pass.",
        "In future, `make deploy` must pass.",
        "`kubectl delete ns a` must exit 0 when the namespace is missing.",
        "`make e2e` must pass. Do not run it here, CI does that.",
        "`make e2e` must pass.\n\nDo not run it here.",
    ];
    assert_read(&hedged.map(|body| (body, "", "", &[1][..])));
    assert_read(&[
        ("These must pass:\n- `make a`\n- `make deploy` - release only, skip on PRs", "make a", "", &[3]),
        ("Before merging, `make a` must pass.", "make a", "", &[]),
        ("After merge:\n- `make deploy` must pass", "", "", &[]),
        ("After changes to the release scripts, `make a` must pass.", "make a", "", &[]),
        ("Deprecated APIs: `make a` must pass.", "make a", "", &[]),
        ("After any change, `make a` must pass.", "make a", "", &[]),
        ("`make a` must pass when the schema changes.", "make a", "", &[1]),
    ]);
}

#[test]
fn a_lone_fence_under_a_heading_of_advice_is_not_run() {
    let shown = ["Never run", "How to deploy", "Example", "Setup", "Troubleshooting", "How to fix", "Fix"];
    let shown = shown.map(|title| (title, "make deploy", false));
    let run =
        [("Never commit secrets", "scan", true), ("Release build", "make a", true), ("Setup", "make check", true)];
    let (cases, project) = ([&shown[..], &run].concat(), Project::with(&[]));
    for (index, (title, script, _)) in cases.iter().enumerate() {
        project.write(format!(".claude/skills/s{index}/CHECKS.gate.md"), format!("## {title}\n```sh\n{script}\n```\n"));
    }
    let listed = project.tiercel(&["list", "--format", "json"]).exits(0).json();
    for (index, (title, script, runs)) in cases.iter().enumerate() {
        let file = format!("/s{index}/");
        let mut own =
            listed["checks"].as_array().unwrap().iter().filter(|check| check["source"].to_string().contains(&file));
        assert_eq!(own.any(|check| check["command"] == *script), *runs, "{title}");
        assert_eq!(listed["warnings"].to_string().contains(&file), !runs, "{title}");
    }
}

#[test]
fn a_reason_a_place_or_a_remark_leaves_an_order_plain() {
    let cases = [
        ("The code must compile (`make a`).", "make a"),
        ("`make a` must pass so that main stays green.", "make a"),
        ("In `web/`, `make a` must pass.", "cd web && make a"),
        ("Run `make a` to check types.", "make a"),
        ("Run `make a` — it must pass.", "make a"),
        ("`make a` must pass. This should take about a minute. No exceptions. Don't skip this.", "make a"),
        ("`make a` must pass.\n\nThis should take about a minute.", "make a"),
        ("`make a` must pass. It runs `tsc` and `eslint` under the hood.", "make a"),
        ("`make a` must pass. Most errors can be fixed with `npm run lint:fix`.", "make a"),
    ];
    assert_read(&cases.map(|(body, commands)| (body, commands, "", &[][..])));
}
