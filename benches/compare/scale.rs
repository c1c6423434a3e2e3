//! How the time grows with the repository, the change, the findings, the checks and the questions to a model.

use std::time::Duration;

use serde_json::json;

use crate::support::{Repository, TIERCEL, source};

const REVIEW: [&str; 8] = ["review", "--base", "HEAD~", "--head", "HEAD", "--no-write", "--format", "json"];

/// The first finds `print`. The others alternate between a syntax pattern and a regular expression, and find nothing.
fn checks(count: usize) -> (String, String) {
    let check = |index: usize| match index {
        0 => "## r0\n### Pattern\n```ast-grep python\nprint($$$)\n```\n".into(),
        _ if index.is_multiple_of(2) => {
            format!("## r{index}\n### Pattern\n```ast-grep python\nbanned_{index}($$$)\n```\n")
        }
        _ => format!("## r{index}\n### Pattern\n```regex\nhost{index}\\.internal\n```\n"),
    };
    (".claude/checks/a.gate.md".into(), (0..count).map(check).collect())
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

pub fn growth() {
    let measure = |files: usize, findings_each: usize, check_count: usize| {
        let repository = Repository::empty();
        let side = |lines: String| {
            (0..files).map(move |index| source(index * 2 + 1, false)).map(move |(path, text)| (path, text + &lines))
        };
        repository.import(side(String::new()));
        repository.import(side((0..findings_each).map(|number| format!("print({number})\n")).collect()));
        repository.write([checks(check_count)]);
        let timed = repository.measure(3, TIERCEL, &REVIEW);
        assert_eq!(timed.json()["findings"].as_array().unwrap().len(), files * findings_each);
        timed
    };
    for (what, small, large) in [
        ("2,000 to 20,000 files", (2000, 1, 30), (20_000, 1, 30)),
        ("5,000 to 50,000 findings", (200, 25, 30), (200, 250, 30)),
        ("300 to 3,000 checks", (200, 1, 300), (200, 1, 3000)),
    ] {
        let [small, large] = [small, large].map(|(files, findings, checks)| measure(files, findings, checks));
        println!(
            "{what}: {:.2} to {:.2} s ({:.1}x), {} MB",
            small.seconds,
            large.seconds,
            large.seconds / small.seconds,
            large.megabytes
        );
    }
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
        [("CLAUDE.md", settings), (".claude/checks/a.gate.md", "## kind\nBe kind.\n")]
            .map(|(path, text)| (path.into(), text.into())),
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
