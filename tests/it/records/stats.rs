use std::path::Path;

use super::*;

const FATES: [&str; 7] = ["raised", "fixed", "waived", "overridden", "dismissed", "withdrawn", "open"];

/// A clone whose findings branch holds a folder of `tests/formats/`, and `more`.
fn with_branch(fixture: &str, more: &[(&str, &str)]) -> Project {
    let project = Project::with(&[]);
    project.git(&["switch", "-q", "--orphan", "tiercel/findings"]);
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/formats").join(fixture);
    for file in walkdir::WalkDir::new(&folder).into_iter().flatten().filter(|file| file.path().is_file()) {
        let name = Path::new(".claude/reviews").join(file.path().strip_prefix(&folder).unwrap());
        project.write(name, std::fs::read(file.path()).unwrap());
    }
    project.commit(more).git(&["switch", "-q", "main"]);
    project
}

#[test]
fn each_finding_counts_once_with_its_last_fate() {
    let world = World::with(&[(GATE_FILE, NO_TODO), (QUALITY_FILE, &pattern("nit", "", "regex", "nit"))]);
    let first = world.open_pr(&[("a", "TODO a\nTODO b\nTODO c\n"), ("b", "nit\n")]);
    first.review();
    first.resolve(first.threads().iter().find(|thread| thread.path == "b").unwrap(), "writer");
    first.push(&[("a", "x\nTODO a\nTODO b\n")]).review();
    first
        .comment("writer", &justify("F1"))
        .comment("maintainer", &format!("/tiercel override {} the site is down", first.head()));
    world.open_pr(&[("a", "TODO a\n")]).review();
    world.open_pr(&[("a", "fine\n")]).review();

    let result = stats(&world);
    assert_eq!(
        (&result["schema"], &result["pull_requests"], &result["partial"]),
        (&1.into(), &3.into(), &false.into())
    );
    let todo = check(&result, "no-todo");
    assert_eq!(
        (numbers(todo, FATES), numbers(check(&result, "nit"), FATES)),
        ([4, 1, 1, 1, 0, 0, 1], [1, 0, 0, 0, 1, 0, 0])
    );
    assert_eq!(todo["reasons"], serde_json::json!([{ "reason": REASON, "count": 1 }]));
    assert_eq!((numbers(todo, ["runs", "pull_requests"]), &todo["findings"][1]["code"]), ([4, 2], &"TODO a".into()));

    let shown = world.clone.tiercel(&["stats", "--check", "no-todo"]).exits(0).stdout;
    assert_contains(&shown, "often waived");
    assert_contains(&shown, &format!("1 × {REASON}"));
    assert_lacks(&shown, "checks#nit");
    world.clone.tiercel(&["stats", "--check", "no-tod"]).refuses(&["names no check"]);
    assert_eq!(json_of(&world.clone, &[], &["stats", "--since", "2999-01-01"]).json()["pull_requests"], 0);
}

#[test]
fn the_mark_is_for_more_than_one_waiver_in_ten() {
    let pull = reviewed(&filler("TODO", 10));
    let is_marked = |id| check(&stats(&pull.comment("writer", &justify(id)).world), "no-todo")["often_waived"].clone();
    assert_eq!([is_marked("F1"), is_marked("F2")], [false, true]);
}

#[test]
fn time_and_tokens_are_recorded_also_from_another_job() {
    let world = World::with(&[(GATE_FILE, &(JUDGED.to_owned() + &command("slow", "", "sleep 0.2")))]);
    let (pull, model) = (world.open_pr(&[("a", "a\n")]), ModelServer::finding(serde_json::json!([])));
    let review = || pull.step().env(&model.variables()).input("model", "openai/test");
    review().run().exits(0);
    pull.push(&[("a", "b\n")]);
    let result = review().input("publish", "false").run().exits(0).result_file();
    review().input("publish", result).run().exits(0);
    let result = stats(&world);
    assert_eq!(numbers(check(&result, "kind-errors"), ["runs", "tokens"]), [2, 220]);
    assert!(numbers(check(&result, "slow"), ["milliseconds"])[0] >= 400);
}

#[test]
fn a_decision_that_no_job_heard_of_is_recorded_by_the_next_run_and_only_once() {
    let pull = reviewed("TODO\n");
    drop(pull.write_comment("writer", None, &justify("F1"), None));
    pull.review();
    pull.comment("writer", "/tiercel help").review();
    assert_eq!(numbers(check(&stats(&pull.world), "no-todo"), ["waived", "runs"]), [1, 1]);
    assert_eq!(pull.world.files_on("tiercel/findings").len(), 3);
}

#[test]
fn a_comment_job_that_cannot_commit_still_moves_the_gate() {
    let pull = reviewed("TODO\n");
    (0..9).for_each(|_| pull.world.github.inject("POST git/trees", 0, github::Fault::Before));
    pull.write_comment("writer", None, &justify("F1"), None).run();
    assert_eq!(pull.gate(), "success");
}

#[test]
fn findings_files_of_the_first_release_count_for_what_they_hold() {
    let result = json_of(&with_branch("findings-branch-v1", &[]), &[], &["stats"]).exits(0).json();
    assert_eq!((&result["pull_requests"], &result["partial"]), (&3.into(), &true.into()));
    assert_eq!(numbers(check(&result, "no-todo"), FATES), [5, 1, 1, 1, 0, 0, 2]);
    assert_eq!(numbers(check(&result, "no-todo"), ["runs", "tokens"]), [0, 0]);
    assert_eq!(check(&result, "no-todo")["reasons"][0]["reason"], "tracked in PROJ-482 (see *notes*, @team)");
    assert_eq!(numbers(check(&result, "lint"), FATES), [1, 1, 0, 0, 0, 0, 0]);
    assert_eq!(numbers(check(&result, "nit"), FATES), [4, 0, 3, 0, 0, 0, 1]);
}

#[test]
fn records_of_version_1_open_and_what_is_damaged_or_newer_is_named() {
    let newer = r#"{"version":2,"time":0,"head":"","head_since":0,"checks":[],"findings":[],"unlisted":0}"#;
    let more = [(".claude/reviews/pr-8/record.1.json", "{"), (".claude/reviews/pr-9/record.1.json", newer)];
    let result = json_of(&with_branch("records-v1", &more), &[], &["stats"]).exits(0).json();
    assert_eq!(numbers(check(&result, "no-todo"), FATES), [5, 1, 2, 1, 0, 0, 1]);
    assert_eq!((&result["pull_requests"], &result["partial"]), (&3.into(), &true.into()));
    for name in ["pr-8/record.1.json", "pr-9/record.1.json"] {
        assert_contains(&result["notes"].to_string(), name);
    }
}

#[test]
fn a_missing_branch_is_an_error_whose_remedy_works_and_the_newer_of_two_copies_is_read() {
    let pull = reviewed("TODO\n");
    let clone = &pull.world.clone;
    let fetch = "git fetch origin tiercel/findings:refs/remotes/origin/tiercel/findings";
    clone.tiercel(&["stats"]).refuses(&["no branch `tiercel/findings`", fetch]);
    clone.git(&Vec::from_iter(fetch.split(' ').skip(1)));
    clone.git(&["branch", "tiercel/findings", "origin/tiercel/findings"]);
    assert_eq!(check(&stats(&pull.comment("writer", &justify("F1")).world), "no-todo")["waived"], 1);
}

#[test]
fn a_line_that_is_edited_and_still_fails_is_one_finding_and_not_fixed() {
    let world = World::with(&[(GATE_FILE, NO_TODO)]);
    let pull = world.open_pr(&[("a", "retry(TODO, 1)\n"), ("b", "TODO: the index\n")]);
    pull.review();
    for (a, b) in [("retry(TODO, 2)\n", "wait() // a TODO\n"), ("retry(TODO, 1)\n", "wait() // a TODO\n")] {
        pull.push(&[("a", a), ("b", b)]).review();
    }
    pull.comment("writer", &justify("F1"));
    assert_eq!(numbers(check(&stats(&world), "no-todo"), FATES), [3, 1, 1, 0, 0, 0, 1]);
}

#[test]
fn a_forks_findings_are_recorded_by_the_job_that_can_write() {
    let world = World::with(&[(GATE_FILE, NO_TODO)]);
    world.open_pr_by("outsider", &[("a", "TODO\n")]).after("pull_request").run();
    assert_eq!(numbers(check(&stats(&world), "no-todo"), ["raised", "open"]), [1, 1]);
}

#[test]
fn neither_a_looser_rule_nor_an_ignore_comment_is_a_fix() {
    let world = World::with(&[(GATE_FILE, NO_TODO)]);
    let pull = world.open_pr(&[("a", "TODO a\nTODO b\n"), ("b", "TODO\n")]);
    pull.review();
    pull.push(&[("b", "TODO # tiercel-ignore: checks#no-todo this is sample text\n")]).review();
    pull.comment("writer", &justify("F1"));
    world.push_to_main(&[(GATE_FILE, &NO_TODO.replacen('\n', "\npaths: !/a\n", 1))]);
    ["1\n", "2\n"].iter().for_each(|text| _ = pull.push(&[("c", text)]).review());
    assert_eq!(numbers(check(&stats(&world), "no-todo"), ["raised", "fixed", "withdrawn"]), [3, 0, 1]);
    assert_eq!(check(&stats(&world), "no-todo")["reasons"][0]["reason"], REASON);
}
