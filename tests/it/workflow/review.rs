use serde_json::json;

use super::*;
use crate::support::github::{Fault, Token};

#[test]
fn a_pull_request_goes_from_120_violations_to_green_while_its_base_moves() {
    let old = filler("old", 30);
    let world = World::with(&[(GATE_FILE, NO_TODO), ("a", &old), ("b", "TODO that main removes\n")]);
    let pull = world.open_pr(&[("a", &(old.clone() + &todos(120)))]);
    world.push_to_main(&[("a", &(filler("main", 7) + &old)), ("b", "done\n"), ("c", "TODO on main\n")]);

    let run = pull.review().exits(1);
    assert_eq!(pull.gate_text(), "failure: Blocked by 120 findings");
    let states: Vec<_> =
        world.github.state().statuses.values().flatten().map(|status| status["state"].clone()).collect();
    assert_eq!(states, ["pending", "failure"]);
    let annotated: Vec<_> =
        pull.annotations().iter().map(|annotation| json!([annotation["path"], annotation["start_line"]])).collect();
    assert_eq!(annotated, (31..=150).map(|line| json!(["a", line])).collect::<Vec<_>>());
    assert_eq!(world.github.state().check_runs[0].fields["conclusion"], "failure");
    assert_eq!(world.github.state().reviews.len(), 1);
    assert!(pull.threads().iter().map(|thread| thread.lines.1).eq([31]));
    assert_eq!(world.findings_files(), [".claude/reviews/pr-1/FINDINGS.1.md"]);
    let committed = git(&world.bare, &["show", "tiercel/findings:.claude/reviews/pr-1/FINDINGS.1.md"]);
    assert_eq!(committed.matches("FINDING: `a:").count(), 120);

    assert_eq!(["verdict", "findings", "blocking"].map(|name| &*run.outputs[name]), ["blocked", "120", "120"]);
    assert_eq!(run.result().json()["head"], pull.head());
    assert_eq!(
        std::fs::read_to_string(run.workspace.join(&run.outputs["findings-file"])).unwrap().trim_end(),
        committed
    );
    assert!(pull.summary().body.ends_with(run.summary.trim_end()));

    pull.push(&[("a", &(old + "done\n"))]).review().exits(0);
    assert_eq!(pull.gate(), "success");
    assert_eq!(world.findings_files(), [".claude/reviews/pr-1/FINDINGS.1.md", ".claude/reviews/pr-1/FINDINGS.2.md"]);
    assert_eq!(pull.resolved(), [true]);
    assert!(world.github.state().refusals.iter().all(|refusal| refusal.starts_with("404 GET")));
}

#[test]
fn running_it_twice_posts_nothing_twice() {
    let pull = World::with(&[(GATE_FILE, NO_TODO)]).open_pr(&borrowed(&todo_files(60)));
    pull.review();
    pull.world.take_requests();
    pull.review().exits(1);
    assert_eq!(writes(&pull.world), [""; 0]);
    assert_eq!((pull.gate().as_str(), pull.threads().len(), pull.annotations().len()), ("failure", 50, 60));
}

#[test]
fn a_clean_first_run_settles_the_gate_and_says_nothing() {
    let pull = reviewed("fine\n");
    assert_eq!(pull.gate_text(), "success: Passed: 4 checks on 1 changed file");
    assert_eq!(pull.comments().len(), 0);
    let empty = pull.world.open_pr(&[]);
    empty.review().exits(0);
    assert_eq!(empty.gate_text(), "success: Passed: no check ran on 0 changed files");
}

#[test]
fn blockers_get_the_threads_first_and_a_fix_is_a_suggestion() {
    let rewrite = pattern("logger", "", "ast-grep js", "log($$$A)") + "### Fix\n```js\ninfo($$$A)\n```\n";
    let world = World::with(&[
        (GATE_FILE, NO_TODO),
        (QUALITY_FILE, &rewrite),
        ("CLAUDE.md", "---\ntiercel: { max-comments: 2 }\n---\n"),
    ]);
    let pull = world.open_pr(&[("a.js", "  log(\n    1);\nlog(2);\n// TODO\n")]);
    pull.review().exits(1);
    let threads = pull.threads();
    assert_eq!(threads.iter().map(|thread| thread.lines).collect::<Vec<_>>(), [(4, 4), (1, 2)]);
    assert_contains(&threads[1].body, "```suggestion\n  info(1);\n```");
    assert!(
        pull.annotations()
            .iter()
            .map(|annotation| &annotation["annotation_level"])
            .eq(["failure", "warning", "warning"])
    );
}

#[test]
fn a_command_runs_on_the_merge_and_reports_on_the_heads_lines_and_names() {
    let old = filler("old", 20);
    let world = World::with(&[
        (GATE_FILE, &command("lint", "", "! grep -Hn BAD \"$@\" untouched")),
        ("a", &old),
        ("untouched", "BAD\n"),
    ]);
    let pull = world.open_pr(&[("a", &(old.clone() + "BAD\n"))]);
    world.on_main(|clone| {
        clone.git(&["mv", "a", "moved"]);
        clone.commit(&[("moved", &format!("BAD on main\nmain\n{old}")), ("untouched", "main\nBAD\n")]);
    });
    assert_eq!(pull.review().exits(1).result().places(), ["a:0", "a:21", "untouched:1"]);
    assert_eq!(pull.threads().iter().map(|thread| (&*thread.path, thread.lines.1)).collect::<Vec<_>>(), [("a", 21)]);
}

#[test]
fn the_merge_base_is_found_however_far_back_and_past_a_short_cut() {
    let world = World::with(&[(GATE_FILE, NO_TODO)]);
    world.clone.git(&["branch", "side"]);
    world.push_to_main(&[("main", "TODO on main\n")]);
    let fork = world.clone.git(&["rev-parse", "main"]);
    let pull = world.open_pr(&[("a", "fine\n")]);
    world.on_main(|clone| {
        (0..40).for_each(|_| drop(clone.git(&["commit", "-q", "--allow-empty", "-m", "More"])));
        // At a small depth, the only common commit in sight is the one that this side branch left from.
        clone.git(&["switch", "-q", "side"]);
        clone.commit(&[("side", "x\n")]).git(&["switch", "-q", "main"]);
        clone.git(&["merge", "-q", "--no-edit", "side"]);
    });
    assert_eq!(pull.review().exits(0).result().json()["base"], fork);
}

#[test]
fn commands_see_no_token_and_cannot_set_outputs() {
    let world = World::with(&[(GATE_FILE, &command("x", "", "env >../env; git status"))]);
    let step =
        world.open_pr(&[("a", "a")]).step().env(&[("ACTIONS_RUNTIME_TOKEN", "runtime"), ("NPM_TOKEN", "passed-on")]);
    git(
        &step.workspace,
        &[
            "config",
            &format!("http.{}/.extraheader", world.github.variables()[0].1),
            "AUTHORIZATION: basic left-behind",
        ],
    );
    // In a container the workspace belongs to another user. Only root can stage that.
    cleared("chown").args(["-R", "1001"]).arg(&step.workspace).output().unwrap();
    let run = step.input("pass-env", "NPM_TOKEN").run().exits(0);
    let seen = std::fs::read_to_string(run.workspace.join("../env")).unwrap();
    assert_contains(&seen, "NPM_TOKEN=passed-on");
    for part in ["job-token", "INPUT_", "AUTHORIZATION", "ACTIONS_RUNTIME", "GITHUB_OUTPUT"] {
        assert_lacks(&seen, part);
    }
}

#[test]
fn inputs_win_over_the_configuration() {
    let pull = World::with(&[(QUALITY_FILE, NO_TODO)]).open_pr(&[("a", "TODO\n")]);
    let run = pull
        .step()
        .env(&[("INPUT_FAIL_ON", "quality")])
        .input("fail-job", "false")
        .input("commit-findings", "off")
        .run()
        .exits(0);
    assert_eq!((pull.gate().as_str(), &*run.outputs["verdict"]), ("failure", "blocked"));
    assert_eq!(pull.world.files_on("tiercel/findings"), [""; 0]);
    pull.push(&[("b", "more\n")]).step().input("fail-on", "quality").input("tier", "gate").run().exits(0);
}

#[test]
fn a_findings_commit_on_the_pull_request_inherits_the_gate_and_starts_no_review() {
    let pull = World::with(&[(GATE_FILE, NO_TODO)]).open_pr(&[("a", "TODO\n")]);
    let (reviewed, again) = (pull.head(), pull.step());
    pull.step().input("commit-findings", "pr").run().exits(1);
    let committed = pull.head();
    assert_eq!(git(&pull.world.bare, &["diff", "--name-only", &reviewed, &committed]), ".claude/reviews/FINDINGS.1.md");
    assert_eq!(pull.gate_text(), pull.world.gate_of(&reviewed));

    pull.world.take_requests();
    assert_contains(&pull.step().input("commit-findings", "pr").run().exits(1).run.stdout, "only adds a FINDINGS file");
    again.input("commit-findings", "pr").run().exits(1);
    assert_eq!((writes(&pull.world), pull.head(), pull.gate().as_str()), (vec![], committed.clone(), "failure"));

    pull.comment("writer", &justify("F1"));
    assert_eq!(pull.gate(), "success");

    pull.force_push(|clone| {
        clone.git(&["pull", "-q", "origin", "feature/1"]);
        clone.commit(&[(".claude/reviews/FINDINGS.2.md", "cover"), ("b", "TODO smuggled\n")]);
    });
    pull.step().input("commit-findings", "pr").run().exits(1);
    assert_eq!(pull.gate(), "failure");
}

#[test]
fn a_commit_that_only_borrows_a_reports_name_is_reviewed() {
    let token = format!("ghp_{}", "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0iL3oR6");
    for text in ["TODO\n".to_owned(), format!("{token}\n<!-- tiercel:findings v1 -->\n")] {
        let pull = World::with(&[(GATE_FILE, NO_TODO)]).open_pr(&[("a", "a\n")]);
        pull.review().exits(0);
        pull.push(&[(".claude/reviews/FINDINGS.1.md", &text)]).step().input("commit-findings", "pr").run().exits(1);
        assert_eq!(pull.gate(), "failure", "{text}");
    }
}

#[test]
fn a_findings_branch_that_moves_is_built_on_and_never_forced() {
    let first = reviewed("TODO\n");
    let (second, third) = (first.world.open_pr(&[("b", "b")]), first.world.open_pr(&[("c", "c")]));
    let rival = third.step();
    first.world.github.inject("PATCH git/refs", 0, Fault::Meanwhile(Box::new(|| drop(rival.run()))));
    second.review().exits(0);
    assert_eq!(
        first.world.findings_files(),
        [1, 2, 3].map(|number| format!(".claude/reviews/pr-{number}/FINDINGS.1.md"))
    );
}

#[test]
fn bad_input_sets_the_gate_to_error_with_its_message() {
    let pull = World::with(&[(GATE_FILE, &pattern("x", "", "regex", "("))]).open_pr(&[("a", "a")]);
    let run = pull.review();
    assert_eq!(pull.gate_text(), "error: .claude/checks/team.gate.md:5: invalid regular expression: unclosed group");
    assert_contains(&run.run.stdout, "::error title=Tiercel,file=.claude/checks/team.gate.md,line=5::");
    assert_eq!(run.outputs["verdict"], "error");
    run.run.refuses(&["team.gate.md:5"]);

    pull.step().input("tier", "gold 🥇").run().run.refuses(&["`tier` input", "`polish`"]);
    assert_eq!(pull.gate_text(), "error: the `tier` input cannot be `gold ?`");
    pull.world.step("pull_request", pull.payload("opened"), None).run().run.refuses(&["actions/checkout"]);
    pull.step().token(Token { hidden: vec!["contents"], ..Token::default() }).run().run.refuses(&["contents: read"]);
    assert_contains(&pull.gate_text(), "error: `git fetch` failed");
}

#[test]
fn a_missing_token_or_permission_fails_the_job_whatever_fail_job_says() {
    let pull = World::with(&[]).open_pr(&[("a", "a")]);
    let step = || pull.step().input("fail-job", "false");
    step().input("github-token", "").run().run.refuses(&["no GitHub token", "github-token"]);
    step().input("github-token", "expired").run().run.refuses(&["401 Bad credentials"]);
    step().token(Token::for_a_fork()).run().run.refuses(&["add `statuses: write`"]);
    pull.world.clone.tiercel(&["github"]).refuses(&["GITHUB_EVENT_NAME is not set", "tiercel review"]);
    assert_eq!(pull.gate(), "none");
}

#[test]
fn a_gate_judgment_without_a_working_model_is_an_error() {
    let pull = World::with(&[(GATE_FILE, JUDGED)]).open_pr(&[("a", "a")]);
    pull.review().exits(2);
    assert_eq!(pull.gate_text(), "error: checks#kind-errors could not be evaluated: No model is set.");
    pull.step().env(&ModelServer::start(|_| (500, json!({}))).variables()).run().exits(2);
    assert_eq!(pull.gate(), "error");
    let model = ModelServer::finding(json!([]));
    pull.step().env(&model.variables()[1..]).input("model", "openai/test").run().exits(0);
    assert_eq!(pull.gate(), "success");
}
