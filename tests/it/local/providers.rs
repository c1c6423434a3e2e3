//! Each provider against a stand-in that refuses what its maker's API or program refuses.

use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use crate::support::*;

const ID: &str = "checks#kind-errors";
const KEY: &str = "provider-key";

fn project() -> Project {
    let project = Project::with(&[(GATE_FILE, JUDGED)]);
    project.write("a", "bad\n");
    project
}

fn found() -> String {
    verdict(&[(ID, "a", "bad")])
}

#[track_caller]
fn assert_finds(run: Run, input_tokens: u64) {
    let run = run.exits(1);
    assert_eq!((run.places(), &run.json()["usage"]["input_tokens"]), (vec!["a:1".into()], &json!(2 * input_tokens)));
}

#[track_caller]
fn assert_no_verdict(run: Run, reason: &str) {
    let run = run.exits(2);
    assert_contains(&run.outcome(ID), reason);
    assert_lacks(&[run.stdout, run.stderr].concat(), KEY);
}

fn anthropic(status: u16, reply: Value) -> Run {
    let server = Server::start(move |request: &Request| {
        let (body, format) = (&request.body, &request.body["output_config"]["format"]);
        let is_valid = request.path == "/v1/messages"
            && (request.header("x-api-key"), request.header("anthropic-version")) == (KEY, "2023-06-01")
            && body["max_tokens"].is_u64()
            && body.get("temperature").is_none()
            && body["messages"].as_array().unwrap().iter().all(|message| message["role"] == "user")
            && body["messages"][0]["content"][0]["cache_control"]["type"] == "ephemeral"
            && format["type"] == "json_schema"
            && is_strict(&format["schema"]);
        if is_valid {
            Reply::json(status, &reply).header("retry-after", "0")
        } else {
            Reply::message(400, "invalid_request_error")
        }
    });
    project().review_with(
        &[("ANTHROPIC_BASE_URL", &server.url), ("ANTHROPIC_API_KEY", KEY), ("TIERCEL_LOG", "trace")],
        &["--model", "anthropic/x"],
    )
}

#[test]
fn anthropic_messages() {
    let message = |stop: &str| {
        let content =
            json!([{ "type": "thinking", "thinking": "{\"findings\": []}" }, { "type": "text", "text": found() }]);
        json!({ "content": content, "stop_reason": stop, "usage": { "input_tokens": 10, "cache_read_input_tokens": 90, "output_tokens": 5 } })
    };
    assert_finds(anthropic(200, message("end_turn")), 100);
    for (stop, reason) in [
        ("max_tokens", "cut off"),
        ("refusal", "refusal"),
        ("model_context_window_exceeded", "is full"),
        ("schema_enforcement_failed", "stopped"),
    ] {
        assert_no_verdict(anthropic(200, message(stop)), reason);
    }
    assert_no_verdict(
        anthropic(529, json!({ "type": "error", "error": { "message": format!("Overloaded {KEY}") } })),
        "529: Overloaded",
    );
    assert_no_verdict(project().review(&["--model", "anthropic/x"]), "ANTHROPIC_API_KEY is not set");
}

#[test]
fn ollama() {
    let review = |read: u64, done_reason: &'static str, context: &str| {
        let server = Server::start(move |request: &Request| {
            let body = &request.body;
            assert!(body["truncate"] == false && body["options"]["num_ctx"].is_u64());
            assert!(body["format"].is_object() || body["tools"].is_array());
            let reply = json!({ "message": { "content": found() }, "done": true, "done_reason": done_reason, "prompt_eval_count": read });
            match (request.path.as_str(), body["stream"] == false, body["model"] == "team/x:7b") {
                ("/api/chat", true, true) => Reply::json(200, &reply),
                _ => Reply::json(404, &json!({ "error": "model not found" })),
            }
        });
        project().review_with(
            &[("OLLAMA_HOST", server.url.trim_start_matches("http://127.0.0.1")), ("OLLAMA_CONTEXT_LENGTH", context)],
            &["--model", "ollama/team/x:7b"],
        )
    };
    assert_finds(review(100, "stop", ""), 100);
    assert_no_verdict(review(100, "length", ""), "cut off");
    assert_no_verdict(review(4096, "stop", "4096"), "does not fit 4096 tokens");
    assert_no_verdict(review(10, "stop", "200"), "raise OLLAMA_CONTEXT_LENGTH");
}

#[test]
fn azure_and_openrouter_addresses() {
    let server = Server::start(|request: &Request| match (request.path.as_str(), request.body["model"].as_str()) {
        ("/openai/deployments/x/chat/completions", _)
            if request.query.contains_key("api-version") && request.header("api-key") == KEY =>
        {
            Reply::json(200, &completion(&found()))
        }
        ("/api/v1/chat/completions", Some("maker/x")) if request.header("authorization") == format!("Bearer {KEY}") => {
            Reply::json(200, &completion(&found()))
        }
        ("/api/v1/chat/completions", _) => {
            Reply::json(200, &json!({ "error": { "code": 402, "message": "No credit" } }))
        }
        _ => Reply::message(401, "Access denied"),
    });
    let review = |path: &str, model: &str| {
        project().review_with(
            &[("OPENAI_BASE_URL", &format!("{}{path}", server.url)), ("OPENAI_API_KEY", KEY)],
            &["--model", model],
        )
    };
    assert_finds(review("/openai/deployments/x?api-version=2024-10-21", "openai/x"), 100);
    assert_finds(review("/api/v1/", "openai/maker/x"), 100);
    assert_no_verdict(review("/api/v1", "openai/other"), "402: No credit");
}

/// Runs a stand-in that takes only `flags`, which are those of the real program's `--help`; a `=` marks one with a
/// value.
fn program(name: &str, flags: &str, answer: &str) -> Run {
    let project = project();
    let script = format!(
        r#"#!/bin/sh
[ -z "$GITHUB_TOKEN" ] && [ ! -e .claude ] && grep -q '1 + bad' || exit 9
while [ $# -gt 0 ]; do
  [ "$1" != -o ] || out=$2
  [ "$1" != --output-schema ] || grep -q findings "$2" || exit 9
  case " {flags} " in *" $1= "*) shift 2 ;; *" $1 "*) shift ;; *) echo "unexpected argument $1" >&2; exit 2 ;; esac
done
{answer}
"#
    );
    let file = project.beside("bin").join(name);
    std::fs::set_permissions(project.write(&file, script).root.join(&file), PermissionsExt::from_mode(0o755)).unwrap();
    // The stand-in comes first, so that a real program on this machine is never reached.
    let path = format!("{}:/usr/bin:/bin", project.beside("bin").display());
    project.review_with(
        &[("PATH", &path), ("GITHUB_TOKEN", "github"), ("ANTHROPIC_API_KEY", KEY)],
        &["--model", &format!("{name}/x")],
    )
}

#[test]
fn the_codex_program() {
    let flags = "exec - --json -s= --skip-git-repo-check --ephemeral --ignore-user-config --ignore-rules --disable= --output-schema= -o= --model=";
    let codex = |answer: &str| {
        program("codex", flags, &format!("echo '{{\"type\":\"thread.started\",\"thread_id\":\"1\"}}'\n{answer}"))
    };
    let completed = json!({ "type": "turn.completed", "usage": { "input_tokens": 100, "output_tokens": 5 } });
    assert_finds(codex(&format!("echo '{completed}'; echo '{}' >\"$out\"", found())), 100);
    assert_no_verdict(
        codex(&format!("echo '{}'; exit 1", json!({ "type": "turn.failed", "error": { "message": "Not signed in" } }))),
        "Not signed in",
    );
    assert_no_verdict(codex("true"), "empty");
}

#[test]
fn the_claude_program() {
    let flags = "-p --output-format= --tools= --safe-mode --strict-mcp-config --no-session-persistence --system-prompt= --json-schema= --model=";
    let claude = |result: Value| program("claude", flags, &format!("echo '{result}'"));
    let findings: Value = serde_json::from_str(&found()).unwrap();
    assert_finds(
        claude(
            json!({ "is_error": false, "result": "", "structured_output": findings, "usage": { "input_tokens": 100 } }),
        ),
        100,
    );
    assert_no_verdict(
        claude(json!({ "is_error": true, "result": format!("Invalid API key {KEY}") })),
        "Invalid API key",
    );
}

#[test]
fn any_command() {
    let review = |script: &str| {
        project()
            .review_with(&[("TIERCEL_MODEL_COMMAND", script), ("TIERCEL_MODEL_TIMEOUT", "3")], &["--model", "command"])
    };
    assert_finds(review(&format!("grep -q 'what to do next' && echo '{}'", found())), 0);
    assert_no_verdict(review(&format!("echo '{}'; echo broken >&2; exit 3", verdict(&[]))), "broken");
    assert_no_verdict(review("sleep 600"), "did not answer in time");
    review("").refuses(&["TIERCEL_MODEL_COMMAND is not set"]);
}

#[test]
fn a_server_that_never_answers_is_given_up_on() {
    let model = ModelServer::replying(|_| {
        loop {
            std::thread::park();
        }
    });
    assert_no_verdict(
        project().review_with(&[&model.variables()[..], &[("TIERCEL_MODEL_TIMEOUT", "1")]].concat(), &[]),
        "did not answer in time",
    );
}

#[test]
fn a_tier_may_name_its_own_model() {
    let project = project();
    project.git(&["switch", "-q", "main"]);
    project.write(QUALITY_FILE, "## style\nBe brief.\n").git(&["add", ".claude"]);
    project.git(&["commit", "-qm", "Style"]);
    let (model, script) = (ModelServer::replying(|_| verdict(&[])), format!("echo '{}'", found()));
    let review = |names: &str| {
        project.review_with(
            &[&model.variables()[1..], &[("TIERCEL_MODEL_COMMAND", &script)]].concat(),
            &["--model", names],
        )
    };
    assert_eq!(review("gate=command, openai/test").exits(1).outcome("checks#style"), "pass");
    assert!(model.prompts().len() == 1 && !model.prompts()[0].contains(ID));
    assert_eq!(review("gate=command").outcome("checks#style"), "skipped: No model is set.");
    review("gat=command").refuses(&["`gat`", "`gate`"]);
}
