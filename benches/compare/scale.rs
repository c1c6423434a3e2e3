//! A long history, slow commands, a large file, a large repository, and many questions to a model.

use std::io::Write;
use std::time::Duration;

use serde_json::json;

use crate::growth::{REVIEW, checks};
use crate::languages::PYTHON;
use crate::support::{GATE_FILE, NO_STARTER, Repository, TIERCEL, source};

pub fn replay() {
    let Ok(history) = std::env::var("HISTORY") else {
        return println!("replay: not measured, since HISTORY is not set");
    };
    let repository = Repository::empty();
    repository.git(&["pull", "--quiet", &history, "HEAD"]);
    repository.write([(GATE_FILE.into(), PYTHON.checks()), ("CLAUDE.md".into(), NO_STARTER.into())]);
    for count in ["100", "1000"] {
        let ours = repository.measure(5, TIERCEL, &["replay", "--last", count, "--format", "json"]);
        let git = repository.measure(5, "git", &["log", "-p", "--first-parent", "-n", count]);
        assert_eq!(ours.json()["commits"].to_string(), count);
        let ratio = ours.seconds / git.seconds;
        println!("replay of {count} commits: {:.2} s; git log -p {:.2} s ({ratio:.1}x)", ours.seconds, git.seconds);
    }
}

pub fn jobs() {
    let seconds = |count: usize| {
        let checks = (0..count).map(|index| format!("## c{index}\n### Run\n```sh\nsleep 2\n```\n")).collect();
        let repository = Repository::with([(GATE_FILE.into(), checks)]);
        repository.commit([source(1, true)]);
        let timed = repository.measure(5, TIERCEL, &[&REVIEW[..], &["--jobs", "4"]].concat());
        assert_eq!(timed.json()["verdict"], "pass");
        timed.seconds
    };
    println!("commands that wait 2 s, with --jobs 4: one {:.2} s, four {:.2} s", seconds(1), seconds(4));
}

pub fn large_file() {
    let repository = Repository::with([checks(30)]);
    let mut file = std::fs::File::create(repository.path_of("data.bin")).unwrap();
    let (mut random, mut megabyte) = (fastrand::Rng::with_seed(1), vec![0; 1 << 20]);
    for _ in 0..400 {
        random.fill(&mut megabyte);
        file.write_all(&megabyte).unwrap();
    }
    let measure = |what: &str, arguments: &[&str]| {
        let timed = repository.measure(3, TIERCEL, arguments);
        assert_eq!(timed.json()["files"][0]["path"], "data.bin");
        println!("a 400 MB file, {what}: {:.2} s, {} MB", timed.seconds, timed.megabytes);
    };
    measure("untracked", &["review", "--format", "json"]);
    repository.git(&["config", "core.compression", "0"]);
    repository.commit([]);
    measure("committed", &REVIEW);
    repository.git(&["gc", "--quiet"]);
    measure("in a pack", &REVIEW);
}

pub fn repository() {
    let repository = Repository::empty();
    let filler = (0..100_000)
        .map(|index| (format!("lib/{}/{}/{index}.py", index / 2000, index / 50 % 40), format!("x = {index}\n")));
    repository.import(filler.chain([checks(30), source(1, false)]));
    repository.import([source(1, true)]);
    repository.write([checks(30)]);
    let (ours, git) =
        (repository.measure(21, TIERCEL, &REVIEW), repository.measure(21, "git", &["diff", "HEAD~", "HEAD"]));
    assert_eq!(ours.json()["findings"].as_array().unwrap().len(), 1);
    println!("one file of 100,000: {:.1} ms; git diff {:.1} ms", ours.seconds * 1e3, git.seconds * 1e3);
}

pub fn model() {
    let runtime = tokio::runtime::Runtime::new().unwrap();
    let listener = runtime.block_on(tokio::net::TcpListener::bind("127.0.0.1:0")).unwrap();
    let address = format!("http://{}/v1", listener.local_addr().unwrap());
    let answer = async |_request: String| {
        tokio::time::sleep(Duration::from_secs(1)).await;
        let message = json!({ "role": "assistant", "content": r#"{"findings": [], "undecided": []}"# });
        axum::Json(json!({ "choices": [{ "message": message, "finish_reason": "stop" }] }))
    };
    runtime.spawn(axum::serve(listener, axum::Router::new().fallback(answer)).into_future());

    let (mut repository, cache) = (Repository::empty(), tempfile::tempdir().unwrap());
    repository.import((0..200).map(|index| source(index, false)));
    repository.import((0..200).map(|index| source(index, true)));
    let settings = "---\ntiercel:\n  limits: { model-concurrency: 16 }\n---\n";
    repository.write(
        [("CLAUDE.md", settings), (GATE_FILE, "## kind\nBe kind.\n")].map(|(path, text)| (path.into(), text.into())),
    );
    repository.variables = vec![
        ("TIERCEL_MODEL", "openai/bench".into()),
        ("OPENAI_BASE_URL", address),
        ("OPENAI_API_KEY", "none".into()),
        ("TIERCEL_CACHE_DIR", cache.path().display().to_string()),
    ];
    let timed = repository.measure(1, TIERCEL, &REVIEW);
    assert_eq!((&timed.json()["usage"]["model_requests"], &timed.json()["verdict"]), (&json!(200), &json!("pass")));
    println!("200 requests of 1 s, 16 at once: {:.2} s", timed.seconds);
}
