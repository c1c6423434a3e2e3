//! Every check in `docs/cookbook.md`, on a pull request that breaks it and on one that does not.

use serde_json::Value;

use super::*;

fn world() -> World {
    let rules = include_str!("../../../docs/cookbook.md").split("````").nth(1).unwrap().trim_start_matches("markdown");
    World::with(&[
        (GATE_FILE, rules),
        ("package.json", "{}\n"),
        ("migrations/1.sql", "create table a;\n"),
        ("tests/old.js", "test('one', f);\ntest('two', f);\n"),
    ])
}

/// Stand-ins for the two tools object to the word `bad`.
fn review(pull: &Pull) -> Step {
    pull.world.clone.install("ruff", "shift 4; ! grep -Hn bad \"$@\"");
    pull.step().env(&[("PATH", &pull.world.clone.install("pytest", "! grep -q bad a.py"))])
}

fn with_status(result: &Run, status: &str) -> Vec<String> {
    let is_wanted = |check: &&Value| check["status"] == status && check["source"] != "built in";
    let slug = |check: &Value| check["id"].as_str().unwrap().replace("checks#", "");
    result.json()["checks"].as_array().unwrap().iter().filter(is_wanted).map(slug).collect()
}

#[test]
fn each_rule_fails_a_pull_request_that_breaks_it() {
    let pull = world().open_pr(&[
        ("src/a.js", &format!("console.log(1);\n{}", filler("//", 501))),
        ("package.json", "{ \"dependencies\": { \"a\": \"^1.0.0\" } }\n"),
        ("Dockerfile", "FROM scratch\n"),
        ("migrations/1.sql", "create table b;\n"),
        ("a.py", "bad\n"),
    ]);
    pull.force_push(|clone| {
        clone.git(&["rm", "-q", "tests/old.js"]);
        clone.git(&["commit", "-qm", "fixup! Change"]);
    });
    pull.edit(|pull| {
        pull.title = "WIP thing".into();
        pull.body = "<!-- Say why, and link a ticket such as PROJ-1. -->".into();
        pull.labels = vec!["bug".into(), "on hold".into()];
    });
    let result = review(&pull).run().exits(1).result();
    assert_eq!(
        (with_status(&result, "fail").len(), with_status(&result, "pass"), with_status(&result, "skipped")),
        (18, vec![], vec![])
    );
}

#[test]
fn each_rule_passes_a_pull_request_that_keeps_it() {
    let pull = world().open_pr(&[
        ("src/a.js", "// SPDX-License-Identifier: MIT\n// console.log(1)\n"),
        ("a.py", "good\n"),
        ("CHANGELOG.md", "Added a.\n"),
        ("package.json", "{ \"dependencies\": { \"a\": \"^1.0.0\" } }\n"),
        ("package-lock.json", &filler("locked", 900)),
        ("Dockerfile", "FROM scratch\n"),
        ("migrations/2.sql", "create table b;\n"),
        ("tests/old.js", "test('two', f);\ntest('three', f);\n  test('one', f);\n"),
    ]);
    pull.edit(|pull| {
        (pull.title, pull.body) =
            ("feat(api): wipe sessions".into(), "Sessions outlived a logout.\r\n\r\nFixes #12".into());
        pull.assignees = vec!["writer".into()];
        pull.labels = vec!["feature".into(), "Infrastructure".into()];
    });
    let result = review(&pull).run().exits(0).result();
    assert_eq!(with_status(&result, "skipped"), ["sensitive-files", "migrations-are-never-edited"]);
    assert_eq!(with_status(&result, "pass").len(), 16);
    assert_contains(
        &result.json()["notices"].to_string(),
        "`checks#sensitive-files` does not apply, by its `unless: label:infrastructure`",
    );
}
