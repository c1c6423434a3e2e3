//! Anthropic's `claude` program, as a plain model or as an agent.

use serde_json::Value;

use super::program::{self, AgentError, Launcher, MAX_EVENT_BYTES, Output};
use super::{Agent, Created, Provider, anthropic};
use crate::domain::Limits;
use crate::model::failure::Failure;
use crate::model::request::{AgentTask, CallStyle, Request};
use crate::model::response::Response;
use crate::model::settings::Settings;
use crate::process::Code;
use crate::text;

/// The program, which is looked for on PATH.
const PROGRAM: Code<'static> = Code::Named("claude");
/// The arguments of every run: no hooks, plugins, MCP servers or instruction files.
const ALWAYS: [&str; 3] = ["-p", "--safe-mode", "--strict-mcp-config"];
/// The arguments for a plain model. The reviewed text must have no tools to act with.
const AS_MODEL: [&str; 5] = ["--output-format", "json", "--tools", "", "--no-session-persistence"];
/// The arguments for an agent, which `SANDBOX` completes.
const AS_AGENT: &str = "--output-format stream-json --verbose --restricted --tools Bash,Read,Grep,Glob,Edit,Write \
    --allowedTools Bash,Edit,Write --permission-prompts none --settings";
/// The settings that let an agent run commands in its sandbox, and nowhere else.
const SANDBOX: &str = r#"{"sandbox":{"enabled":true,"failIfUnavailable":true,"autoAllowBashIfSandboxed":true,"allowUnsandboxedCommands":false}}"#;

/// The `claude` program, with its default model or a named one.
struct Claude {
    model: Option<String>,
    launcher: Launcher,
}

/// Sets up `claude` or `claude/MODEL`.
pub(super) fn create(model: Option<&str>, settings: &Settings) -> Created {
    Ok(Box::new(Claude { model: model.map(str::to_owned), launcher: Launcher::new(settings)? }))
}

impl Claude {
    /// The whole command line, around the arguments of one way to run it.
    fn arguments<'a>(&'a self, own: &[&'a str], schema: &'a str) -> Vec<&'a str> {
        let mut arguments = [&ALWAYS, own, &["--json-schema", schema]].concat();
        if let Some(model) = &self.model {
            arguments.extend(["--model", model]);
        }
        arguments
    }
}

impl Provider for Claude {
    fn address(&self) -> String {
        "claude".into()
    }

    fn send(&self, request: &Request<'_>, limits: &Limits) -> Result<Response, Failure> {
        let schema = request.json_schema().to_string();
        let system = request.system_text(CallStyle::Lookups);
        // On Windows npm installs it as a batch file, whose arguments cannot hold a line break.
        let system = if cfg!(windows) { text::collapse_whitespace(&system) } else { system };
        let mut own = AS_MODEL.to_vec();
        own.extend(["--system-prompt", &system]);
        let arguments = self.arguments(&own, &schema);
        let folder = program::empty_folder()?;
        let output = self.launcher.run(PROGRAM, &arguments, folder.path(), request.user_text(), limits.model_reply)?;
        Ok(read_response(output))
    }

    fn agent(&self) -> Option<&dyn Agent> {
        Some(self)
    }
}

impl Agent for Claude {
    fn run(&self, task: &AgentTask<'_>, _: &Limits) -> Result<Response, Failure> {
        let schema = task.request.json_schema().to_string();
        let mut own: Vec<_> = AS_AGENT.split(' ').chain([SANDBOX]).collect();
        if let Some(id) = task.resume {
            own.extend(["--resume", id]);
        }
        let arguments = self.arguments(&own, &schema);
        let launcher =
            self.launcher.for_agent(task, &["ANTHROPIC_", "CLAUDE_"], &[("CLAUDE_CODE_SUBPROCESS_ENV_SCRUB", "1")]);
        let output = launcher.run(PROGRAM, &arguments, task.folder, task.request.single_text(), MAX_EVENT_BYTES)?;
        Ok(read_response(output))
    }
}

/// Reads the result, which is all of stdout for a plain model and the last event for an agent.
fn read_response(output: Output) -> Response {
    let last_event = || output.events().into_iter().rfind(|event| event["type"] == "result");
    let result: Value = serde_json::from_str(&output.stdout).ok().or_else(last_event).unwrap_or_default();
    let said = result["result"].as_str();
    let mut error = AgentError { program: "claude", reported: None, too_long: "too long" };
    if result["is_error"] == true {
        error.reported = Some(said.or(result["errors"][0].as_str()).or(result["subtype"].as_str()).unwrap_or_default());
    }
    let structured = &result["structured_output"];
    let text = if structured.is_object() { structured.to_string() } else { said.unwrap_or_default().to_owned() };
    let mut response = Response::new(Ok(&text), anthropic::token_counts(&result["usage"]));
    response.conversation = result["session_id"].as_str().map(str::to_owned);
    output.into_agent_response(response, &error)
}
