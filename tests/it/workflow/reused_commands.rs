//! A command with `reuse: true` does not run again for a label or an edit.

use super::*;

/// A check that leaves a trace in the workspace, and fails on a line with `BAD`.
fn traced(name: &str, settings: &str) -> String {
    command(name, settings, &format!("touch {name}.ran; ! grep -Hn BAD \"$@\""))
}

fn reviewed(checks: &[String], text: &str) -> Pull {
    let pull = World::with(&[(GATE_FILE, &checks.concat())]).open_pr(&[("a", text)]);
    pull.review();
    pull
}

/// Runs a job, and returns the names of the commands that it has run.
fn ran(step: Step) -> String {
    let entries = std::fs::read_dir(step.run().workspace).unwrap().map(|entry| entry.unwrap().file_name());
    let mut names: Vec<_> = entries.filter_map(|name| Some(name.to_str()?.strip_suffix(".ran")?.to_owned())).collect();
    names.sort();
    names.join(" ")
}

#[test]
fn a_pass_is_kept_while_other_checks_see_the_new_title() {
    let no_wip = pattern("no-wip", "on: title", "regex", "WIP");
    let pull = reviewed(&[traced("tests", "reuse: true"), traced("other", ""), no_wip], "fine\n");
    assert_eq!((ran(pull.label(&["x"]).on("labeled")).as_str(), pull.gate().as_str()), ("other", "success"));
    assert!(pull.comments().is_empty());
    for (title, gate) in [("WIP", "failure"), ("Done", "success"), ("Quite done", "success")] {
        assert_eq!(ran(pull.edit(|pull| pull.title = title.into()).on("edited")), "other");
        assert_eq!(pull.gate(), gate);
    }
}

#[test]
fn a_failure_is_kept_with_its_thread_and_its_justification() {
    let pull = reviewed(&[traced("tests", "reuse: true")], "BAD\n");
    assert_eq!((ran(pull.on("labeled")).as_str(), pull.gate().as_str()), ("", "failure"));
    assert_eq!(pull.resolved(), [false]);
    assert_contains(&pull.summary().body, "A re-run of the job");
    pull.comment("writer", &justify("F1"));
    assert_eq!((ran(pull.on("unlabeled")).as_str(), pull.gate().as_str()), ("", "success"));
    assert_eq!(pull.threads().len(), 1);
}

#[test]
fn it_runs_again_by_hand_and_for_other_code_base_script_or_job() {
    let pull = reviewed(&[traced("tests", "reuse: true")], "fine\n");
    assert_eq!(ran(pull.on("labeled").env(&[("GITHUB_RUN_ATTEMPT", "2")])), "tests");
    assert_eq!(ran(pull.on("reopened")), "tests");
    pull.world.push_to_main(&[("b", "The base moves on.\n")]);
    assert_eq!([ran(pull.on("labeled")), ran(pull.on("labeled"))], ["tests", ""]);
    pull.world.push_to_main(&[(GATE_FILE, &traced("tests", "reuse: true\ntimeout: 1m"))]);
    assert_eq!(ran(pull.on("labeled")), "tests");
    assert_eq!((ran(pull.push(&[("a", "BAD\n")]).on("labeled")).as_str(), pull.gate().as_str()), ("tests", "failure"));
    assert_eq!(ran(pull.on("labeled").env(&[("RUNNER_OS", "Windows")])), "tests");
}

#[test]
fn an_error_is_not_kept_nor_what_a_running_command_needs() {
    let flaky = command("flaky", "reuse: true\nneeds: build", "touch flaky.ran; [ -n \"$MENDED\" ] || kill -9 $$");
    let pull = reviewed(&[traced("build", "reuse: true"), flaky, traced("lint", "reuse: true")], "fine\n");
    assert_eq!(pull.gate(), "error");
    assert_eq!(ran(pull.on("labeled").env(&[("MENDED", "1")])), "build flaky");
    assert_eq!((ran(pull.on("labeled")).as_str(), pull.gate().as_str()), ("", "success"));
}

#[test]
fn a_pass_is_not_kept_if_what_it_needs_runs_again() {
    let build = command("build", "", "cp \"$TIERCEL_CHANGE\" built");
    let tests = command("tests", "reuse: true\nneeds: build", "touch tests.ran; ! grep -q WIP built");
    let pull = reviewed(&[build, tests, traced("lint", "reuse: true")], "fine\n");
    assert_eq!(pull.gate(), "success");
    assert_eq!(ran(pull.edit(|pull| pull.title = "WIP".into()).on("edited")), "tests");
    assert_eq!(pull.gate(), "failure");
}

#[test]
fn a_pass_that_a_label_excused_is_not_kept() {
    let checks = [traced("slow", "reuse: true\nunless: label:skip"), command("lint", "reuse: true", "touch lint.ran")];
    let pull = World::with(&[(GATE_FILE, &checks.concat())]).open_pr(&[("a", "BAD\n")]);
    pull.label(&["skip"]).review().exits(0);
    assert_eq!((ran(pull.label(&[]).on("unlabeled")).as_str(), pull.gate().as_str()), ("slow", "failure"));
}

#[test]
fn what_may_read_the_title_runs_again() {
    let reads = command("title", "reuse: true", "touch title.ran; ! grep -q WIP \"$TIERCEL_CHANGE\"");
    let pull = reviewed(&[reads, traced("tests", "reuse: true")], "fine\n");
    assert_eq!(ran(pull.edit(|pull| pull.title = "WIP".into()).on("edited")), "title");
    assert_eq!(pull.gate(), "failure");

    let workflow = "on: pull_request\nenv:\n  TITLE: ${{ github.event.pull_request.title }}\njobs: {}\n";
    let world = World::with(&[(GATE_FILE, &traced("tests", "reuse: true")), (".github/workflows/a.yml", workflow)]);
    let pull = world.open_pr(&[("a", "fine\n")]);
    assert_eq!([pull.step(), pull.on("edited")].map(|step| ran(step.workflow("a.yml"))), ["tests", "tests"]);
}

#[test]
fn a_change_can_neither_mark_a_command_nor_borrow_another_pull_requests_result() {
    let world = World::with(&[(GATE_FILE, &[traced("tests", ""), traced("lint", "reuse: true")].concat())]);
    let marked = [traced("tests", "reuse: true"), traced("lint", "reuse: true")].concat().replace("BAD", "B[A]D");
    let pull = world.open_pr(&[(GATE_FILE, &marked)]);
    pull.review();
    assert_contains(&ran(pull.on("labeled")), "tests");

    let (first, second) = (world.open_pr(&[("a", "fine\n")]), world.open_pr(&[("b", "")]));
    first.review().exits(0);
    second.force_push(|clone| _ = clone.git(&["reset", "-q", "--hard", &first.head()]));
    assert_eq!(ran(second.on("labeled")), "lint tests");
}

#[test]
fn a_forged_summary_is_no_result() {
    let pull = reviewed(&[traced("tests", "reuse: true")], "BAD\n");
    pull.delete_comment(pull.summary().id);
    assert_eq!((ran(pull.on("labeled")).as_str(), pull.gate().as_str()), ("tests", "failure"));
}

#[test]
fn a_job_that_cannot_write_keeps_results_too_and_takes_the_jobs_input() {
    let wait = |own: &str, other: &str| {
        let script = format!("touch {own}.ran; until [ -e {other}.ran ]; do sleep 0.01; done");
        command(own, "reuse: true\ntimeout: 60s", &script)
    };
    let world = World::with(&[(GATE_FILE, &[wait("a", "b"), wait("b", "a")].concat())]);
    for author in ["author", "outsider"] {
        let pull = world.open_pr_by(author, &[(author, "fine\n")]);
        let traces = ["synchronize", "labeled"].map(|action| {
            let review = pull.on(action).input("publish", "false").input("jobs", "2").run().exits(0);
            let publish = match author {
                "author" => world.step("pull_request", pull.payload(action), None).env(&[("GITHUB_JOB", "publish")]),
                _ => pull.after("pull_request").workflow("forks.yml"),
            };
            publish.input("publish", review.result_file()).run().exits(0);
            review.workspace.join("a.ran").exists()
        });
        assert_eq!((traces, pull.gate().as_str()), ([true, false], "success"), "{author}");
    }
}
