//! What judgments cost, and that nothing is paid for twice.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Barrier};

use serde_json::json;

use crate::support::*;

fn rules(prefix: &str, count: usize) -> String {
    (0..count).map(|index| format!("## {prefix}-{index}\nA function that handles case {index} names the case in its errors, and says what to do.\n")).collect()
}

fn approving() -> ModelServer {
    ModelServer::replying(|_| verdict(&[]))
}

#[test]
fn twenty_checks_on_thirty_files_share_requests_and_are_never_asked_again() {
    let project = Project::with(&[(GATE_FILE, &rules("gate", 10)), (QUALITY_FILE, &rules("quality", 10))]);
    for index in 0..30 {
        project.write(format!("src/{index}.txt"), filler(&format!("file {index}"), 20));
    }
    let model = approving();
    let review = |arguments: &[&str]| project.review_with(&model.variables(), arguments).exits(0).json();
    let estimate = review(&["--estimate"])["estimate"].clone();
    assert_eq!((&estimate["requests"], model.prompts().len()), (&json!(30), 0));
    assert_eq!(review(&[])["usage"]["model_requests"], 30);
    let (prompts, shared_size) = (model.prompts(), model.input_size());
    assert!((0..30).all(|file| {
        (1..=20).all(|line| prompts.iter().any(|prompt| prompt.contains(&format!("+ file {file} line {line}\n"))))
    }));
    let preamble = prompts[0].split("# The part to review").next().unwrap();
    assert!(preamble.contains("quality-9") && prompts.iter().all(|prompt| prompt.starts_with(preamble)));
    assert!((shared_size / 5..shared_size / 3).contains(&(estimate["input_tokens"].as_u64().unwrap() as usize)));

    assert_eq!(
        review(&[])["usage"],
        json!({ "model_requests": 0, "input_tokens": 0, "output_tokens": 0, "cached": 30 })
    );
    assert_eq!(review(&["--estimate"])["estimate"], json!({ "requests": 0, "input_tokens": 0, "cached": 30 }));
    project.write("src/7.txt", "changed\n").write("src/new.txt", "new\n");
    review(&[]);
    let repeated = &model.prompts()[30..];
    assert!(
        repeated.len() == 2
            && repeated.iter().all(|prompt| prompt.contains("src/7.txt") || prompt.contains("src/new.txt"))
    );

    // One request for each check and file would be twenty of these, the checks being of one length.
    let alone = approving();
    project.review_with(&alone.variables(), &["--check", "gate-0"]).exits(0);
    let unshared_size = alone.input_size() * 20 * 30 / 31;
    assert!(shared_size * 5 <= unshared_size, "{shared_size} of {unshared_size}");
}

#[test]
fn a_shifted_line_is_answered_from_the_cache_and_other_wording_is_not() {
    let old = filler("old", 40);
    let project = Project::with(&[(GATE_FILE, JUDGED), ("a", &old)]);
    let twins = "bad\nbetween\nbad\n";
    let model = ModelServer::finding(
        json!([{ "check": "checks#kind-errors", "path": "a", "line": 41, "quote": "bad", "message": "x" }]),
    );
    let review = || project.review_with(&model.variables(), &[]).exits(1).places();
    project.write("a", old.clone() + twins);
    assert_eq!((review(), model.prompts().len()), (vec!["a:41".into()], 2));

    project.git(&["switch", "-q", "main"]);
    project.commit(&[("a", &(filler("above", 9) + &old))]).write("a", filler("above", 9) + &old + twins);
    assert_eq!((review(), model.prompts().len()), (vec!["a:50".into()], 2));
    project.write(GATE_FILE, format!("---\npaths: [a]\n---\n{JUDGED}Really.\n"));
    assert_eq!((review().len(), model.prompts().len()), (1, 4));
}

#[test]
fn the_cache_holds_no_failure_takes_no_forgery_and_stays_out_of_the_working_tree() {
    let project = Project::with(&[(GATE_FILE, JUDGED)]);
    project.write("a", "bad\n");
    let calls = AtomicUsize::new(0);
    let model = ModelServer::replying(move |_| match calls.fetch_add(1, Ordering::SeqCst) {
        0 | 1 => "Sorry".into(),
        _ => verdict(&[("checks#kind-errors", "a", "bad")]),
    });
    project.review_with(&model.variables(), &[]).exits(2);
    project.review_with(&model.variables(), &[]).exits(1);

    for entry in std::fs::read_dir(project.home.join(".cache/tiercel/verdicts-v1")).unwrap() {
        let file = entry.unwrap().path();
        let seal = std::fs::read_to_string(&file).unwrap().lines().next().unwrap().to_owned();
        std::fs::write(file, format!("{seal}\n{}", json!({ "reply": verdict(&[]), "first_line": 1 }))).unwrap();
    }
    assert_eq!(project.review_with(&model.variables(), &[]).exits(1).json()["usage"]["cached"], 0);

    let inside =
        project.review_with(&[&model.variables()[..], &[("TIERCEL_CACHE_DIR", "deep/cache")]].concat(), &[]).exits(1);
    assert_contains(&inside.stderr, "inside the working tree");
    assert!(!project.root.join("deep").exists());
}

#[test]
fn the_budget_goes_to_the_gate_first_second_opinions_included() {
    let project = Project::with(&[
        (GATE_FILE, &format!("---\npaths: [z]\n---\n{JUDGED}")),
        (QUALITY_FILE, "## style\npaths: a, b\nBe brief.\n"),
    ]);
    project.write("a", "a\n").write("b", "b\n").write("z", "bad\n");
    let model = ModelServer::replying(|prompt| {
        verdict(&[("checks#kind-errors", "z", "bad")][..usize::from(prompt.contains("bad"))])
    });
    let review = |arguments: &[&str]| project.review_with(&model.variables(), arguments);
    assert_contains(
        &review(&["--max-tokens", "100"]).exits(2).outcome("checks#kind-errors"),
        "error: The budget of 100 tokens is spent",
    );
    assert_eq!(model.prompts().len(), 0);

    let run = review(&["--max-requests", "3"]).exits(1);
    assert_eq!((run.places(), model.prompts().len()), (vec!["z:1".into()], 3));
    assert_eq!(run.outcome("checks#style"), "skipped: The budget of 3 model requests is spent; raise `max-requests`.");
    let terminal = Run::of(project.command(&["review"]).envs(model.variables()));
    assert_contains(&terminal.stdout, "1 model request, 110 tokens, 3 from the cache");
}

#[test]
fn requests_run_side_by_side_up_to_the_limit() {
    let project = Project::with(&[
        (GATE_FILE, JUDGED),
        ("CLAUDE.md", "---\ntiercel: { limits: { model-concurrency: 3 } }\n---\n"),
    ]);
    (0..6).for_each(|index| _ = project.write(index.to_string(), "x\n"));
    let (three, under_way, most) = (Barrier::new(3), AtomicUsize::new(0), Arc::new(AtomicUsize::new(0)));
    let seen = Arc::clone(&most);
    let model = ModelServer::replying(move |_| {
        seen.fetch_max(under_way.fetch_add(1, Ordering::SeqCst) + 1, Ordering::SeqCst);
        three.wait();
        under_way.fetch_sub(1, Ordering::SeqCst);
        verdict(&[])
    });
    project.review_with(&[&model.variables()[..], &[("TIERCEL_MODEL_TIMEOUT", "60")]].concat(), &[]).exits(0);
    assert_eq!(most.load(Ordering::SeqCst), 3);
}

#[test]
fn an_estimate_needs_no_model_and_runs_no_command() {
    let project = Project::with(&[(GATE_FILE, &[JUDGED, &command("x", "", "touch ran")].concat())]);
    let printed = project.write("a", "a\n").tiercel(&["review", "--estimate", "--max-requests", "0"]).exits(0).stdout;
    assert!(printed.starts_with("1 model request and about ") && printed.contains("over the budget"), "{printed}");
    assert!(!project.root.join("ran").exists() && !project.root.join(".claude/reviews").exists());
}
