//! `tiercel test`.

use std::sync::atomic::{AtomicUsize, Ordering};

use crate::support::*;

const PROSE: &str = "## kind-errors\npaths: app/**\nSay what to do.\n### Correct\n```py\nfail('run init')\n```\n### Incorrect\n```py\nfail('no')\n```\n```py\nfail('bad')\n```\n";

fn test(project: &Project, model: &ModelServer, arguments: &[&str]) -> Run {
    Run::of(project.command(&["test"]).args(arguments).envs(model.variables()))
}

#[test]
fn a_pattern_must_flag_its_incorrect_examples_and_pass_its_correct_ones() {
    let rules = [
        &pattern("logger", "paths: app/**", "ast-grep ts", "console.log($A)"),
        "### Correct\n```ts\n// console.log(1)\n```\n### Incorrect\n```\nconsole.log(1)\n```\n```ts\nconsole.log(1, 2)\n```\n",
        NO_TODO,
        "### Correct\nA TODO list app.\n",
        &command("never-run", "", "touch ran"),
        "### Correct\n```\nx\n```\n",
    ];
    let project = Project::with(&[(GATE_FILE, &rules.concat())]);
    insta::assert_snapshot!(project.tiercel(&["test"]).exits(1).stdout, @r"
    ok      checks#logger .claude/checks/team.gate.md:8  Correct example
    ok      checks#logger .claude/checks/team.gate.md:12  Incorrect example
    FAILED  checks#logger .claude/checks/team.gate.md:15  did not flag this Incorrect example
    FAILED  checks#no-todo .claude/checks/team.gate.md:25  flagged this Correct example

    2 of 4 examples passed
    ");
    assert!(!project.root.join("ran").exists());
}

#[test]
fn a_judgment_is_not_shown_the_example_under_test() {
    let project = Project::with(&[(GATE_FILE, PROSE)]);
    assert_contains(&project.tiercel(&["test"]).exits(2).stdout, "No model is set.");
    let model = ModelServer::replying(|prompt| {
        verdict(&[("checks#kind-errors", "src/sample.py", "fail(")][..usize::from(!prompt.contains("+ fail('run"))])
    });
    assert_eq!(test(&project, &model, &["--format", "json"]).exits(0).json()["examples"].as_array().unwrap().len(), 3);
    for prompt in model.prompts() {
        assert!(["'run init'", "'no'", "'bad'"].iter().all(|example| prompt.matches(example).count() == 1), "{prompt}");
    }
}

#[test]
fn repeating_reports_a_check_that_flips() {
    let project = Project::with(&[(QUALITY_FILE, "## x\nBe kind.\n### Incorrect\n```\nrude\n```\n")]);
    let calls = AtomicUsize::new(0);
    let model = ModelServer::replying(move |_| {
        verdict(&[("checks#x", "src/sample.txt", "rude")][..usize::from(calls.fetch_add(1, Ordering::SeqCst) != 2)])
    });
    test(&project, &model, &[]).exits(0);
    assert_contains(
        &test(&project, &model, &["--repeat", "3"]).exits(1).stdout,
        "flagged this Incorrect example in 2 of 3 runs",
    );
}
