use super::*;

fn review_by(project: &Project, script: &str) -> Run {
    project.review_with(&[("TIERCEL_MODEL", "command"), ("TIERCEL_MODEL_COMMAND", script)], &["--adversarial"])
}

#[test]
fn no_failure_is_approval() {
    let cases = [
        (
            r#"echo '{"findings": []}'; printf 'first cause\nlast words\n' >&2; exit 3"#,
            "Its stderr:\nfirst cause\nlast words",
        ),
        ("echo", "empty. Its context is most likely exhausted"),
        ("echo I cannot reach the repository.", "neither findings nor approval"),
        ("echo This cannot be APPROVED until the lock is mended.", "neither findings nor approval"),
        ("echo Verdict: UNAPPROVED", "neither findings nor approval"),
        ("echo This is NOT APPROVED.", "neither findings nor approval"),
        (r#"echo '{"verdict": "APPROVED", "findings": [{"file": "app.txt'"#, "not the JSON"),
        (r#"echo '{"verdict": "CHANGES_NEEDED"}'"#, "not the JSON"),
        (r#"echo '{"findings": [], "lookups": [{"tool": "list"}]}'"#, "kept asking for lookups"),
    ];
    for (script, reason) in cases {
        let run = review_by(&large_change(), script).exits(2);
        assert_contains(&run.outcome(CHECK), reason);
        assert_eq!(hunt(&run), json!(["full", 0, false]));
    }
    assert_eq!(large_change().review(&["--adversarial"]).exits(2).outcome(CHECK), "error: No model is set.");
}

#[test]
fn a_failure_offers_a_retry_and_an_override_and_loses_no_finding() {
    let project = large_change();
    Reviewer::finding(&[injection()]).review(&project, &[]).exits(1);
    revise(&project, 1);
    assert_eq!(statuses(&review_by(&project, "echo out of memory >&2; exit 1").exits(2)), ["F1 open"]);
    let shown = project.tiercel(&["ledger", "show", "--raw"]).stdout;
    for part in
        ["To retry: ", "To override: ", "Round 2, command\n--- stderr\nout of memory", "--- reply\n{\"verdict\""]
    {
        assert_contains(&shown, part);
    }

    project.tiercel(&["ledger", "override", "the provider is down, incident 91"]).exits(0);
    review_by(&project, "exit 1").exits(0);
    revise(&project, 2);
    assert_eq!(hunt(&review_by(&project, r#"echo '{"findings": []}'"#).exits(0)), json!(["full", 2, true]));
}

#[test]
fn the_reviewer_may_have_a_model_of_its_own() {
    let variables = [("TIERCEL_MODEL_COMMAND", "echo APPROVED")];
    large_change()
        .review_with(&variables, &["--adversarial", "--model", "anthropic/unused,adversarial=command"])
        .exits(0);
}
