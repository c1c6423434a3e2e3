//! A rate limit that names no time. The pauses are parts of the whole wait, so a short one makes these tests quick.

use std::sync::atomic::{AtomicUsize, Ordering};

use super::*;

fn limited() -> (u16, Value) {
    (429, json!([{ "error": { "code": 429, "message": "Resource exhausted.", "status": "RESOURCE_EXHAUSTED" } }]))
}

/// A change to this many files, of which `at_once` are judged at a time.
fn project_of(files: usize, at_once: usize) -> Project {
    let settings = format!("---\ntiercel: {{ limits: {{ model-concurrency: {at_once} }} }}\n---\n");
    let project = Project::with(&[(GATE_FILE, JUDGED), ("CLAUDE.md", &settings)]);
    (0..files).for_each(|file| _ = project.write(format!("file{file}"), "text\n"));
    project
}

fn approving(_: &Seen) -> Says {
    Says::text(&verdict(&[]))
}

#[test]
fn a_rate_limit_is_waited_out_for_longer_than_other_errors_are() {
    let requests = AtomicUsize::new(0);
    let double = Double::with_quirk(Api::Chat, approving, move |_, serve| {
        if requests.fetch_add(1, Ordering::SeqCst) < 5 { limited() } else { serve() }
    });
    let run = double.review(&project_of(1, 1), &[("TIERCEL_MODEL_RATE_LIMIT_WAIT", "8")], &[]).exits(0);
    assert_eq!((double.requests(), &run.json()["usage"]["model_requests"]), (6, &json!(1)));
}

#[test]
fn the_other_requests_hold_back_meanwhile_and_give_up_with_the_first() {
    let double = Double::with_quirk(Api::Chat, approving, |_, _| limited());
    let run = double.review(&project_of(40, 16), &[("TIERCEL_MODEL_RATE_LIMIT_WAIT", "1")], &[]).exits(2);
    for part in ["did not lift in 1 s", "model-concurrency", "429: Resource exhausted."] {
        assert_contains(&run.outcome(ID), part);
    }
    // Each thread may send once before the limit is known and once at its deadline, and together they send at most 40
    // times a second. On its own, each would send at least nine times.
    assert!(double.requests() < 16 * 7, "{}", double.requests());
}
