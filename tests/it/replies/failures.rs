//! One request's failure costs only that request.

use super::*;

fn one_at_a_time(cases: usize) -> Project {
    let project = project_of_cases(cases);
    project.commit(&[("CLAUDE.md", "---\ntiercel: { limits: { model-concurrency: 1 } }\n---\n")]);
    (0..cases).for_each(|case| _ = project.write(format!("case{case}/db.py"), SOURCE));
    project
}

#[test]
fn a_time_out_or_a_refusal_cancels_no_other_judgment() {
    let model = ModelServer::start(|request| match case_of(prompt_of(request)) {
        0 => loop {
            std::thread::park();
        },
        2 => (500, json!({})),
        4 => (403, json!({})),
        _ => (200, completion(NOTHING)),
    });
    let variables = [&model.variables()[..], &[("TIERCEL_MODEL_TIMEOUT", "2")]].concat();
    let run = one_at_a_time(6).review_with(&variables, &[]).exits(2);
    for (case, expected) in ["raise TIERCEL_MODEL_TIMEOUT", "pass", "500", "pass", "403", "pass"].iter().enumerate() {
        assert_contains(&run.outcome(&format!("checks#rule{case}")), expected);
    }
}

#[test]
fn a_model_that_fails_again_and_again_is_given_up_on() {
    let model = ModelServer::start(|_| (403, json!({})));
    assert_contains(&one_at_a_time(8).review_with(&model.variables(), &[]).exits(2).outcome("checks#rule7"), "403");
    assert_eq!(model.prompts().len(), 4);
}

#[test]
fn a_failed_part_of_an_adversarial_round_keeps_the_findings_of_the_others() {
    let project = Project::with(&[]);
    project.write("a.txt", filler("first", 4000)).write("b.txt", filler("second", 4000));
    let model = ModelServer::start(|request| match prompt_of(request).contains("+ second line 4000") {
        true => (200, completion(&listing(&[&claim("high security", "b.txt:4000", "It leaks.")]))),
        false => (400, json!({ "error": { "message": "Flagged" } })),
    });
    let run = project.review_with(&model.variables(), &["--adversarial"]).exits(1);
    assert_eq!(run.places(), ["b.txt:4000"]);
    assert_contains(&run.outcome("adversarial#review"), "error: The model's server answered 400");
    assert_eq!(run.json()["adversarial"]["iteration"], 0);
}
