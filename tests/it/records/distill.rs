use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::json;

use super::*;

const RULE: &str = "## no-sleep\npaths: a\n\nDo not wait by sleeping.\n### Incorrect\n```\nsleep(1)\n```\n### Correct\n```\nwait()\n```\n";

fn project() -> Project {
    history(&format!("{RULE}\n{NO_TODO}"), &["sleep(5)\n", "sleep(5)\nsleepy = 1\n", "other\n"])
}

fn answer(verdict: &str, regex: &str) -> String {
    json!({ "verdict": verdict, "reason": "It takes a reader.", verdict: [{ "fence": "regex", "text": regex }] })
        .to_string()
}

/// A model that judges rightly, and gives these answers in turn, and then the last again.
fn model(answers: &[String]) -> ModelServer {
    let (answers, asked) = (answers.to_vec(), AtomicUsize::new(0));
    ModelServer::replying(move |prompt| match prompt.starts_with("# The rule") {
        true => answers[asked.fetch_add(1, Ordering::Relaxed).min(answers.len() - 1)].clone(),
        false => flag_lines_with("sleep(", "checks#no-sleep", prompt),
    })
}

fn distill(project: &Project, model: &ModelServer, more: &[&str]) -> Run {
    Run::of(project.command(&["distill", "no-sleep"]).args(more).envs(model.variables()))
}

fn questions(model: &ModelServer) -> Vec<String> {
    model.prompts().into_iter().filter(|prompt| prompt.starts_with("# The rule")).collect()
}

#[test]
fn a_pattern_that_agrees_is_offered_and_then_needs_no_model() {
    let (project, model) = (project(), model(&[answer("pattern", r"\bsleep\(")]));
    let patch = distill(&project, &model, &[]).exits(0).stdout;
    assert_contains(&patch, "agrees with the judgment on 3 judged commits, with 1 finding");
    assert_eq!(questions(&model).len(), 1);
    apply(&project, &patch);
    assert_contains(&project.tiercel(&["test"]).exits(0).stdout, "2 of 2 examples passed");
    let run = project.write("a", "sleep(2)\n").review(&[]).exits(1);
    assert_eq!((run.places(), run.warnings()), (vec!["a:1".into()], String::new()));
    distill(&project, &model, &[]).refuses(&["is no judgment"]);
}

#[test]
fn a_wrong_pattern_is_refused_and_the_model_is_asked_a_bounded_number_of_times() {
    let wrong = [
        (r"sleep", "The pattern found this, and the judgment accepted it: a:2"),
        (r"sleep\(1", "The judgment found this, and the pattern did not: a:1"),
        (r"\(", "it flags the Correct example `wait()`"),
        (r"nap", "it lets the Incorrect example `sleep(1)` through"),
        (r"sleep(?=\()", "it does not load"),
    ];
    let project = project();
    for (regex, told) in wrong {
        let model = model(&[answer("pattern", regex)]);
        let shown = distill(&project, &model, &[]).exits(1).stdout;
        assert_contains(&shown, "Refused for checks#no-sleep");
        assert_lacks(&shown, "diff --git");
        assert_eq!(questions(&model).len(), 4);
        assert_contains(&questions(&model)[1], told);
    }
}

#[test]
fn a_counter_example_can_lead_to_the_right_pattern_and_history_is_judged_once() {
    let model = model(&[answer("pattern", "sleep"), answer("pattern", r"sleep\(")]);
    let patch = distill(&project(), &model, &[]).exits(0).stdout;
    assert_contains(&patch, "+sleep\\(\n");
    assert_contains(&questions(&model)[1], "2 sleepy = 1");
    assert_eq!(model.requests().len(), 2 + 3 + 1);
}

#[test]
fn a_condition_is_offered_only_if_it_loses_nothing_and_saves_something() {
    let project = project();
    let model = model(&["nap", r"sleep\(1", ".", r"sleep\("].map(|regex| answer("when", regex)));
    let patch = distill(&project, &model, &[]).exits(0).stdout;
    for part in [
        "Incorrect example",
        "would lose 1 of the judgment's 1 finding",
        "would save no request",
        "spares the model 1 of 3 changed files",
    ] {
        assert_contains(&patch, part);
    }
    apply(&project, &patch);
    assert!(project.write("a", "other\nmore\n").review(&[]).exits(0).outcome("checks#no-sleep").contains("### When"));
}

#[test]
fn a_rule_that_needs_judgment_costs_one_request() {
    let model = model(&[answer("judgment", "")]);
    assert_contains(&distill(&project(), &model, &[]).exits(1).stdout, "This rule needs judgment: It takes a reader.");
    assert_eq!(model.requests().len(), 1);
}

#[test]
fn nothing_is_offered_without_evidence() {
    let model = model(&[answer("pattern", r"sleep\(")]);
    distill(&project(), &model, &["--max-requests", "4"]).refuses(&["judged on none", "budget"]);
    distill(history("## no-sleep\npaths: a\nNo sleeping.\n", &["a\n"]).write("b", ""), &model, &[])
        .refuses(&["`### Incorrect`"]);
    project().tiercel(&["distill", "no-sleep"]).refuses(&["no model is set"]);
    project().tiercel(&["distill", "no-slep"]).refuses(&["names no check"]);
    distill(&project(), &ModelServer::replying(|_| "Sorry.".into()), &[]).refuses(&["did not hold the JSON"]);
}

#[test]
fn a_draft_that_met_no_real_breach_is_refused_at_the_gate_and_marked_as_untested_below_it() {
    let (project, narrow) = (project(), |verdict| model(&[answer(verdict, r"sleep\(1")]));
    for verdict in ["pattern", "when"] {
        distill(&project, &narrow(verdict), &["--last", "1"]).refuses(&["blocks, and finds nothing", "`--last N`"]);
    }
    project.write(GATE_FILE, NO_TODO).write(QUALITY_FILE, RULE);
    let patch = distill(&project, &narrow("pattern"), &["--last", "1"]).exits(0).stdout;
    assert_contains(&patch, "Untested on real breaches");
    assert_lacks(&patch, "agrees");
}

#[test]
fn a_check_of_whole_files_gets_no_condition() {
    let project = project();
    project.write(GATE_FILE, RULE.replace("paths: a", "paths: a\nscope: file"));
    assert_contains(&distill(&project, &model(&[answer("when", r"sleep\(")]), &[]).exits(1).stdout, "`scope: file`");
}
