//! OpenAI's `codex` program, as a plain model or as an agent.

use std::fs;

use serde_json::Value;

use super::program::{self, AgentError, Launcher, MAX_EVENT_BYTES, Output};
use super::{Agent, Created, Provider};
use crate::domain::Limits;
use crate::model::failure::Failure;
use crate::model::request::{AgentTask, Request};
use crate::model::response::{Response, TokenCounts};
use crate::model::settings::Settings;
use crate::process::Code;

/// The arguments of every run. The user's settings are ignored, since they may start MCP servers.
const ALWAYS: &str = "exec --json --skip-git-repo-check --ignore-user-config --ignore-rules --disable apps";
/// The arguments for a plain model. Even a read-only shell could read the user's files into a finding.
const AS_MODEL: &str = "-s read-only --ephemeral --disable shell_tool --disable unified_exec";
/// The arguments for an agent, which may write to its own folder only.
const AS_AGENT: &str = "-s workspace-write --disable hooks --disable plugins -c project_doc_max_bytes=0 \
    -c approval_policy=never -c web_search=disabled -c shell_environment_policy.ignore_default_excludes=false \
    -c sandbox_workspace_write.exclude_slash_tmp=true -c sandbox_workspace_write.exclude_tmpdir_env_var=true";

/// The `codex` program, with its default model or a named one.
struct Codex {
    model: Option<String>,
    launcher: Launcher,
}

/// Sets up `codex` or `codex/MODEL`.
pub(super) fn create(model: Option<&str>, settings: &Settings) -> Created {
    Ok(Box::new(Codex { model: model.map(str::to_owned), launcher: Launcher::new(settings)? }))
}

impl Codex {
    /// Runs `codex exec`: as an agent if there is a task, and else as a plain model in a folder of its own.
    fn exec(&self, request: &Request<'_>, task: Option<&AgentTask<'_>>, limits: &Limits) -> Result<Response, Failure> {
        let scratch = program::empty_folder()?;
        let schema_file = scratch.path().join("schema.json").to_string_lossy().into_owned();
        let reply_file = scratch.path().join("reply.json").to_string_lossy().into_owned();
        fs::write(&schema_file, request.json_schema().to_string())
            .map_err(|error| Failure::Outage(format!("The schema could not be written: {error}.")))?;

        let mode = if task.is_some() { AS_AGENT } else { AS_MODEL };
        let mut arguments: Vec<_> = ALWAYS.split(' ').chain(mode.split(' ')).collect();
        arguments.extend(["--output-schema", &schema_file, "-o", &reply_file]);
        if let Some(model) = &self.model {
            arguments.extend(["--model", model]);
        }
        if let Some(id) = task.and_then(|task| task.resume) {
            arguments.extend(["resume", id]);
        }
        arguments.push("-");

        let (launcher, folder) = match task {
            Some(task) => (&self.launcher.for_agent(task, &["OPENAI_", "CODEX_"], &[]), task.folder),
            None => (&self.launcher, scratch.path()),
        };
        let output = launcher.run(Code::Named("codex"), &arguments, folder, request.single_text(), MAX_EVENT_BYTES)?;
        Ok(read_response(output, &fs::read_to_string(reply_file).unwrap_or_default(), limits))
    }
}

impl Provider for Codex {
    fn address(&self) -> String {
        "codex".into()
    }

    fn send(&self, request: &Request<'_>, limits: &Limits) -> Result<Response, Failure> {
        self.exec(request, None, limits)
    }

    fn agent(&self) -> Option<&dyn Agent> {
        Some(self)
    }
}

impl Agent for Codex {
    fn run(&self, task: &AgentTask<'_>, limits: &Limits) -> Result<Response, Failure> {
        self.exec(task.request, Some(task), limits)
    }
}

/// Joins the `reply` that it wrote to a file with the usage and errors in its events.
fn read_response(output: Output, reply: &str, limits: &Limits) -> Response {
    let events = output.events();
    let last_event = |kind: &str| events.iter().rfind(|event| event["type"] == kind).unwrap_or(&Value::Null);
    let text = if reply.len() > limits.model_reply { Err(Failure::too_large(limits.model_reply)) } else { Ok(reply) };
    let tokens = TokenCounts::read(&last_event("turn.completed")["usage"], &["input_tokens"], "output_tokens");
    let mut response = Response::new(text, tokens);
    response.conversation = events.iter().find_map(|event| event["thread_id"].as_str()).map(str::to_owned);
    let reported = last_event("turn.failed")["error"]["message"].as_str();
    output.into_agent_response(response, &AgentError { program: "codex", reported, too_long: "context window" })
}
