use super::*;

fn when(fence: &str, text: &str) -> String {
    format!("### When\n```{fence}\n{text}\n```\n")
}

#[test]
fn a_lock_file_is_asked_for_only_where_a_dependency_is_added_or_removed() {
    let check = format!("## lock\npaths: deps\nwith: lock\n{}", when("regex", "^dep "));
    let project = Project::with(&[(GATE_FILE, &check), ("deps", "name a\ndep one\n"), ("lock", "one\n")]);
    let run = project.write("deps", "name b\ndep one\n").review(&[]).exits(0);
    assert_contains(&run.outcome("checks#lock"), "No changed line matches its `### When`");
    project.write("deps", "name a\ndep one\ndep two\n").review(&[]).exits(1);
    project.write("deps", "name a\n").review(&[]).exits(1);
    std::fs::remove_file(project.root.join("deps")).unwrap();
    project.review(&[]).exits(1);
    project.write("lock", "\n").review(&[]).exits(0);
}

#[test]
fn commands_patterns_and_judgments_get_only_the_files_that_match() {
    let condition = when("ast-grep py", "db.execute($$$)");
    let checks = [command("run", "", "! grep -Hn BAD \"$@\""), pattern("match", "", "regex", "BAD"), JUDGED.into()];
    let project = Project::with(&[(GATE_FILE, &checks.map(|check| check + &condition).concat())]);
    let model = ModelServer::finding(serde_json::json!([]));
    let run = project.write("plain.py", "BAD = 1 # db.execute(x)\n").review_with(&model.variables(), &[]).exits(0);
    assert_eq!((run.warnings().as_str(), model.requests().len()), ("", 0));
    let run = project.write("sql.py", "db.execute(\n  BAD)\n").review_with(&model.variables(), &[]).exits(1);
    assert_eq!(run.places(), ["sql.py:2", "sql.py:2"]);
    assert_contains(&model.prompts()[0], "  BAD)");
    assert_lacks(&model.prompts()[0], "BAD = 1");
}

#[test]
fn a_check_applies_where_its_condition_is_faulty_or_the_file_is_unread() {
    let rule = |condition: &str| format!("## rule\npaths: a\nmax-files: 0\n{condition}");
    for faulty in
        [when("regex", "("), when("regexp", "x"), when("regex", "{{number}}"), when("regex", "x") + &when("regex", "(")]
    {
        let run = Project::with(&[(GATE_FILE, &rule(&faulty))]).write("a", "a\n").review(&[]).exits(1);
        assert_contains(&run.warnings(), "so the check applies without its `### When`");
    }
    let small = ("CLAUDE.md", "---\ntiercel: { limits: { source-file: 1000 } }\n---\n");
    Project::with(&[(GATE_FILE, &rule(&when("regex", "x"))), small]).write("a", filler("a", 200)).review(&[]).exits(1);
}

#[test]
fn what_is_nearly_a_condition_gets_a_warning() {
    let label = "**When:**\n```regex\nSELECT\n```\n".to_owned();
    for written in
        [when("", "SELECT"), when("sql", "SELECT"), "### When\n`SELECT`\n".into(), "when: SELECT\n".into(), label]
    {
        let project = Project::with(&[(GATE_FILE, &format!("## rule\nmax-files: 0\n{written}"))]);
        assert_contains(&project.write("a", "a\n").review(&[]).exits(1).warnings(), "fence under `### When`");
    }
    let project = Project::with(&[(GATE_FILE, "## rule\nmax-files: 0\nfor: first-time contributors\n")]);
    assert_contains(&project.write("a", "a\n").review(&[]).exits(1).warnings(), "write `for: outsiders`");
}

#[test]
fn rules_read_the_assignees_and_the_milestone() {
    let require = |on: &str| format!("## {on}\non: {on}\n### Require\n```regex\n.\n```\n");
    let pull = World::with(&[(GATE_FILE, &(require("assignees") + &require("milestone")))]).open_pr(&[("a", "a\n")]);
    pull.review();
    assert_contains(&pull.summary().body, "change the assignees and set the milestone");
    pull.edit(|pull| pull.assignees.push("writer".into())).on("assigned").run();
    assert_eq!(pull.gate_text(), "failure: Blocked by 1 finding");
    // No run has heard of this, and the waiver of the other rule must not open the gate.
    pull.edit(|pull| pull.assignees.clear()).write_comment("writer", None, &justify("F2"), None).run().exits(1);
    assert_eq!(pull.gate_text(), "failure: Blocked by 1 finding, 1 waived");
    pull.edit(|pull| (pull.assignees, pull.milestone) = (vec!["writer".into()], Some("v2".into())));
    assert_eq!(pull.on("milestoned").run().exits(0).result().findings("fixed").len(), 2);
}

#[test]
fn prose_that_looks_like_the_new_settings_stays_prose() {
    let check =
        "## kind\nfor: the backend team\nmax-commits: a handful\n\nBe kind.\n### When\nAlways.\n```\nan example\n```\n";
    let listed = Project::with(&[(GATE_FILE, check)]).checks();
    assert_eq!(listed.iter().find(|check| check["id"] == "checks#kind").unwrap()["kind"], "judgment");
}

#[test]
fn max_commits_counts_the_branchs_own_and_a_waiver_lapses_with_one_more() {
    let pull = World::with(&[(GATE_FILE, "## few\nmax-commits: 2\n")]).open_pr(&[("a", "1\n")]);
    pull.push(&[("a", "2\n")]).review().exits(0);
    pull.push(&[("a", "3\n")]).review().exits(1);
    assert_contains(&pull.summary().body, "3 commits; the most is 2");
    assert_eq!(pull.comment("writer", &justify("F1")).gate(), "success");
    pull.push(&[("a", "4\n")]).review().exits(1);
}

#[test]
fn a_required_line_has_this_pull_requests_number_and_no_longer_one() {
    let check = "## entry\npaths: CHANGELOG.md\n\nEnd it with PR{{number}}.\n### Require\n```regex\n^- .*(?:#|PR){{number}}\n```\n### Correct\n```\n- a #{{number}}\n```\n";
    let project = Project::with(&[(GATE_FILE, check)]);
    for (line, code) in [("- a #12.", 0), ("- a #123", 1), ("- a #412", 1), ("- a #1", 1)] {
        project.write("CHANGELOG.md", line).review(&["--number", "12"]).exits(code);
    }
    assert_contains(&project.review(&[]).exits(0).outcome("checks#entry"), "no pull request's number");
    project.tiercel(&["test"]).exits(0);

    let world = World::with(&[(GATE_FILE, check)]);
    let first = world.open_pr(&[("CHANGELOG.md", "- a #1\n")]);
    first.review().exits(0);
    assert_eq!(first.through_the_queue(|step| step), "success");
    let second = world.open_pr(&[("CHANGELOG.md", "- b #1\n")]);
    second.review().exits(1);
    assert_contains(&second.summary().body, "> End it with PR2.");
    assert_contains(&second.summary().body, "\n- a #2\n");
}

#[test]
fn a_rule_for_outsiders_goes_by_the_authors_access() {
    let rules = "## signed\nfor: outsiders\nmax-files: 0\n\n## ticket\nfor: writers\nmax-lines: 0\n";
    let world = World::with(&[(GATE_FILE, rules)]);
    let failed =
        |run: Finished| run.result().findings("open").iter().map(|it| it["check"].to_string()).collect::<String>();
    let own = world.open_pr(&[("a", "a\n")]);
    assert_eq!(failed(own.review()), "\"checks#ticket\"");
    assert_lacks(&own.summary().body, "does not apply");
    let fork = world.open_pr_by("outsider", &[("a", "a\n")]);
    assert_eq!(
        failed(fork.after("pull_request").input("publish", fork.review().result_file()).run()),
        "\"checks#signed\""
    );
    // A writer's fork is no outsider's.
    world.github.state().roles.insert("outsider".into(), "write");
    assert_eq!(failed(fork.review()), "\"checks#ticket\"");

    let project = Project::with(&[(GATE_FILE, rules)]);
    assert!(project.write("a", "a\n").review(&[]).outcome("checks#signed").starts_with("skipped"));
    assert!(project.review(&["--outsider"]).outcome("checks#signed").starts_with("fail"));
}

#[test]
fn title_body_and_label_try_the_rules_that_read_them() {
    let require = |name: &str| format!("## {name}\non: {name}\n### Require\n```regex\nok\n```\n");
    let rules = ["title", "body", "labels"].map(require).concat() + "## small\nmax-lines: 0\nunless: label:large\n";
    let project = Project::with(&[(GATE_FILE, &rules)]);
    project.write("a", "a\n");
    let outcomes = |arguments: &[&str]| {
        let run = project.review(arguments);
        ["title", "body", "labels", "small"]
            .map(|name| run.outcome(&format!("checks#{name}"))[..4].to_owned())
            .join(" ")
    };
    assert_eq!(outcomes(&["--title", "no"]), "fail skip skip fail");
    assert_eq!(project.review(&[]).findings("fixed").len(), 0);
    assert_eq!(outcomes(&["--title", "ok", "--body", "- no", "--label", ""]), "pass fail fail fail");
    assert_eq!(outcomes(&["--body", "ok", "--label", "large", "--label", "ok"]), "skip pass pass skip");
}

#[test]
fn a_waiver_covers_only_the_lines_or_files_that_had_made_the_rule_apply() {
    let label = "## dba\non: labels\n### Require\n```regex\ndba\n```\n";
    let pull = World::with(&[(GATE_FILE, &(label.to_owned() + &when("regex", "DROP")))]).open_pr(&[("a", "DROP x\n")]);
    pull.review().exits(1);
    assert_contains(&pull.summary().body, "(for the change to `a`)");
    pull.comment("writer", &justify("F1")).push(&[("a", "other\n  DROP x\n"), ("b", "b\n")]).review().exits(0);
    pull.push(&[("b", "DROP x\n")]).review().exits(1);
    pull.comment("writer", &justify("F1")).push(&[("b", "DROP y\n")]).review().exits(1);

    let by_path = label.replace("on:", "paths: *.sql\non:");
    let pull = World::with(&[(GATE_FILE, &by_path)]).open_pr(&[("1.sql", "a\n")]);
    pull.review().exits(1);
    pull.comment("writer", &justify("F1")).push(&[("1.sql", "b\n"), ("b", "b\n")]).review().exits(0);
    pull.push(&[("2.sql", "a\n")]).review().exits(1);
}

#[test]
fn a_syntax_condition_holds_in_a_related_language_and_in_code_that_is_broken() {
    let project = Project::with(&[(GATE_FILE, &format!("## rule\nmax-files: 0\n{}", when("ast-grep js", "eval($A)")))]);
    project.write("a.ts", "let a: number = 1; // eval(a)\n").review(&[]).exits(0);
    project.write("a.ts", "let a: number = eval(b);\n").review(&[]).exits(1);
    project.write("a.ts", "let a = eval(b;\n").review(&[]).exits(1);
}

#[test]
fn a_file_that_is_moved_out_of_the_paths_takes_its_matching_lines_along() {
    let check = format!("## lock\npaths: deps\nwith: lock\n{}", when("regex", "^dep "));
    let project = Project::with(&[(GATE_FILE, &check), ("deps", "dep one\n"), ("lock", "one\n")]);
    project.git(&["mv", "deps", "old-deps"]);
    project.review(&[]).exits(1);
}
