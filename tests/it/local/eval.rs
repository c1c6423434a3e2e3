//! `tiercel eval`.

use serde_json::{Value, json};

use crate::support::*;

const CASES: &str = "cases:
  caught: { check: '`touch ran` must pass.', path: a.py, before: \"old\\n\", after: \"old\\nflaw one\\n\", flaws: [flaw one] }
  missed: { check: Be kind., path: a.py, after: flaw two, flaws: [flaw two] }
  refuted: { check: Be kind., path: a.py, after: near miss }
  invented: { check: Be kind., path: a.py, after: clean }
";

fn eval(project: &Project, model: &ModelServer, arguments: &[&str]) -> Run {
    Run::of(project.command(&["eval", "--format", "json"]).args(arguments).envs(model.variables()))
}

#[test]
fn a_model_is_scored_before_and_after_verification() {
    let model = ModelServer::replying(|prompt| {
        let quote = match () {
            () if prompt.contains("flaw one") => Some("flaw one"),
            () if prompt.contains("near miss") => Some("near miss").filter(|_| !prompt.contains("# Second opinion")),
            () => Some("not there").filter(|_| prompt.contains("+ clean")),
        };
        verdict(&Vec::from_iter(quote.map(|quote| ("checks#rule", "a.py", quote))))
    });
    let project = Project::empty();
    let scores = eval(project.write("cases.yaml", CASES), &model, &["cases.yaml"]).exits(0).json();
    let figures = |score: &Value| {
        json!([
            score["true_positives"],
            score["false_positives"],
            score["recall"],
            score["errors"],
            score["usage"]["input_tokens"]
        ])
    };
    assert_eq!(figures(&scores["unverified"]), json!([1, 2, 0.5, 0, 400]));
    assert_eq!(figures(&scores["verified"]), json!([1, 0, 0.5, 1, 700]));
    assert_eq!(scores["verified"]["precision"], 1.0);
}

#[test]
fn the_built_in_cases_are_half_clean_in_four_languages() {
    let (project, silent) = (Project::empty(), ModelServer::replying(|_| verdict(&[])));
    let scores = eval(&project, &silent, &[]).exits(0).json();
    assert_eq!(
        json!([scores["cases"], scores["verified"]["false_negatives"], scores["verified"]["precision"]]),
        json!([64, 32, null])
    );
    for extension in ["py", "ts", "go", "rs"] {
        assert_eq!(
            silent.prompts().iter().filter(|prompt| prompt.contains(&format!("src/app.{extension} "))).count(),
            16
        );
    }
}

#[test]
fn bad_cases_and_a_model_that_is_down_give_no_score() {
    let (project, down) = (Project::empty(), ModelServer::start(|_| (500, json!({}))));
    eval(&project, &down, &["--only", "go-sql"]).exits(2);
    project.tiercel(&["eval"]).refuses(&["no model"]);
    for (from, to, part) in [
        ("[flaw two]", "[other]", "cases.yaml:3"),
        ("after: clean", "afer: clean", "did you mean `after`?"),
        ("a.py", "../a.py", "not a path inside"),
    ] {
        eval(project.write("cases.yaml", CASES.replace(from, to)), &down, &["cases.yaml"]).refuses(&[part]);
    }
}
