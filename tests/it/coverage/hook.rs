//! The hook, called as pre-commit calls it.

use super::*;

/// Runs the entry of `.pre-commit-hooks.yaml`.
fn hook(project: &Project, variables: &[(&str, &str)], names: &[&str]) -> Run {
    let hooks: serde_json::Value = serde_yaml::from_str(include_str!("../../../.pre-commit-hooks.yaml")).unwrap();
    assert_eq!(hooks[0]["entry"], hooks[1]["entry"]);
    assert!(hooks[0]["pass_filenames"].is_null() && hooks[0]["require_serial"] == true);
    let flags: Vec<_> = hooks[0]["entry"].as_str().unwrap().split(' ').skip(2).collect();
    project.review_with(&[variables, &[("PRE_COMMIT", "1")]].concat(), &[&flags, names].concat())
}

#[test]
fn the_hook_reviews_the_commit_the_range_or_the_files_that_pre_commit_runs_on() {
    let project = Project::with(&[("-old", &token(1)), ("skipped", &token(2))]);
    project.commit(&[("committed", &token(3))]);
    let range = [("PRE_COMMIT_FROM_REF", "main"), ("PRE_COMMIT_TO_REF", "HEAD")];
    assert_eq!(hook(&project, &range, &["committed"]).exits(1).places(), ["committed:1"]);
    hook(&project, &[], &[]).exits(0);

    project.write("staged", token(4)).git(&["add", "staged"]);
    assert_eq!(hook(&project, &[], &["staged"]).places(), ["staged:1"]);
    assert_eq!(hook(&project, &[("GIT_INDEX_FILE", ".git/index")], &["committed"]).places(), ["staged:1"]);
    assert_eq!(hook(&project, &[], &["-old", "committed", "staged"]).places(), ["-old:1", "committed:1", "staged:1"]);

    hook(&project, &[], &["--tire", "gate", "staged"]).refuses(&["unexpected argument `--tire`"]);
    project.review(&["staged"]).refuses(&["unexpected argument `staged`"]);
}

#[test]
fn a_hook_that_is_passed_no_names_does_not_pass_for_lack_of_them() {
    let project = Project::with(&[("old", &token(1))]);
    project.commit(&[("committed", &token(2))]);
    let run = |variables: &[_]| project.review_with(&[variables, &[("PRE_COMMIT", "1")]].concat(), &["--staged"]);
    assert_eq!(run(&[("PRE_COMMIT_FROM_REF", "main"), ("PRE_COMMIT_TO_REF", "HEAD")]).places(), ["committed:1"]);
    assert_eq!(run(&[]).places(), ["committed:1", "old:1"]);
    run(&[("GIT_INDEX_FILE", ".git/index")]).exits(0);
}

#[test]
fn a_companion_in_an_earlier_commit_of_the_branch_counts_for_what_is_staged() {
    let project = Project::with(&[(GATE_FILE, "## log\npaths: src/**\nwith: CHANGELOG.md\n"), ("CHANGELOG.md", "")]);
    project.write("src/a", "one\n").git(&["add", "-A"]);
    project.review(&["--staged", "--no-write"]).exits(1);
    project.commit(&[("CHANGELOG.md", "news\n")]).write("src/a", "two\n").git(&["add", "-A"]);
    assert_eq!(project.review(&["--staged", "--no-write"]).exits(0).outcome("checks#log"), "pass");
    project.write("CHANGELOG.md", "").git(&["add", "-A"]);
    project.review(&["--staged"]).exits(1);
}

#[test]
fn every_hook_that_is_offered_runs_on_a_commit_that_only_deletes() {
    let manual = include_str!("../../../docs/pre-commit.md");
    let own = manual.split("```yaml").find(|fence| fence.contains("repo: local")).unwrap().split("```").next().unwrap();
    let [own, shipped] = [own, include_str!("../../../.pre-commit-hooks.yaml")]
        .map(|text| serde_yaml::from_str::<serde_json::Value>(text).unwrap());
    for offered in [&own["repos"][0]["hooks"][0], &shipped[0], &shipped[1]] {
        assert!(offered["always_run"] == true && offered["entry"] == shipped[0]["entry"], "{offered}");
    }
    let project = Project::with(&[(GATE_FILE, "## kept\npaths: *.sql\nfiles: deleted\n"), ("1.sql", "one\n")]);
    project.git(&["rm", "-q", "1.sql"]);
    hook(&project, &[("GIT_INDEX_FILE", ".git/index")], &[]).exits(1);
}

#[test]
fn a_file_that_is_named_like_a_flag_is_a_file() {
    for name in ["-h", "--fail-on=never"] {
        let project = Project::with(&[]);
        project.write(name, token(1)).git(&["add", "-A"]);
        assert_eq!(hook(&project, &[], &[name]).exits(1).places(), [format!("{name}:1")]);
    }
}
