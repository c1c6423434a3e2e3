//! A job that asks a model less than the review's settings do cannot pass in its name.

use serde_json::json;

use super::*;

const ADVERSARIAL: &str = "---\ntiercel:\n  github: { model: openai/test, adversarial: true }\n---\n";

fn with_key(step: Step, model: &ModelServer) -> Step {
    step.env(&model.variables()[1..])
}

#[test]
#[ignore = "slow"]
fn a_missing_depth_or_model_is_named() {
    let world = World::with(&[(QUALITY_FILE, JUDGED)]);
    let (own, fork) = (world.open_pr(&[("a", "a\n")]), world.open_pr_by("outsider", &[("b", "b\n")]));
    for (input, value) in [("depth", "single"), ("model", "openai/test")] {
        let job = |step: Step| step.input("adversarial", "true");
        let result = job(fork.step()).input(input, value).run().result_file();
        job(fork.after("pull_request")).input("publish", result).run().exits(2);
        assert_contains(&fork.gate_text(), &format!("own run has the input `{input}`"));

        let result = job(own.step()).input("publish", "false").run().result_file();
        own.step().input("publish", result).input(input, value).run().exits(2);
        assert_contains(&own.gate_text(), &format!("publishes has the input `{input}`"));

        let shards = [job(own.step()).input("shard", "1/2"), job(own.step()).input("shard", "2/2").input(input, value)];
        let files = shards.map(|shard| shard.run().result_file().display().to_string());
        own.step().input("publish", files.join(" ")).run().run.refuses(&[&format!("they differ in `{input}`")]);
    }
}

#[test]
fn a_change_that_was_trivial_is_reviewed_once_the_settings_say_otherwise() {
    // With an advisory finding there is a ledger, and without one only the gate's stamp.
    for text in ["hole\n", "hole TODO\n"] {
        let world = World::with(&[("CLAUDE.md", ADVERSARIAL), (QUALITY_FILE, NO_TODO)]);
        let reviewer = Reviewer::finding(&[claim("high security", "a:1", "Anyone can get in.")]);
        let (pull, job) = (world.open_pr(&[("a", text)]), |step| with_key(step, &reviewer.server));
        job(pull.step()).run().exits(0);
        assert_eq!((pull.through_the_queue(job).as_str(), reviewer.asked()), ("success", 0));
        world.push_to_main(&[("CLAUDE.md", &ADVERSARIAL.replace("true", "true, depth: single"))]);
        assert_eq!(pull.through_the_queue(job), "failure");
        job(pull.on("labeled")).run().exits(1);
    }
}

#[test]
fn a_forks_command_runs_although_the_judgment_that_it_needs_is_decided_later() {
    let rules = [JUDGED, &command("tests", "needs: kind-errors", "true")].concat();
    let config = "---\ntiercel: { judge-forks: true }\n---\n";
    let world = World::with(&[(GATE_FILE, &rules), ("CLAUDE.md", config)]);
    let finding = json!({ "check": "checks#kind-errors", "path": "a", "quote": "raise", "message": "Terse." });
    for (findings, code, outcome) in [(json!([]), 0, "pass"), (json!([finding]), 1, "error: It needs")] {
        let (pull, model) =
            (world.open_pr_by("outsider", &[("a", &format!("raise {code}\n"))]), ModelServer::finding(findings));
        let result = pull.review().exits(2).result_file();
        let finished = pull.after("pull_request").env(&model.variables()).input("publish", result).run().exits(code);
        assert_contains(&finished.result().outcome("checks#tests"), outcome);
    }
}
