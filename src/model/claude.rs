//! Anthropic's `claude` program, as a plain model or as an agent.

use serde_json::Value;

use super::anthropic::INPUT_COUNTS;
use super::program::{Launcher, MOST_EVENTS, Output};
use super::{Agent, Answer, Choice, Errand, Failure, Provider, Question};
use crate::domain::{Limits, Result};
use crate::process::Code;
use crate::text;

/// No hooks, plugins, MCP servers or instruction files.
const ALWAYS: [&str; 3] = ["-p", "--safe-mode", "--strict-mcp-config"];
/// The reviewed text must have nothing to act with.
const AS_MODEL: [&str; 5] = ["--output-format", "json", "--tools", "", "--no-session-persistence"];
const AS_AGENT: &str = "--output-format stream-json --verbose --restricted --tools Bash,Read,Grep,Glob,Edit,Write \
    --allowedTools Bash,Edit,Write --permission-prompts none --settings";
const SANDBOX: &str = r#"{"sandbox":{"enabled":true,"failIfUnavailable":true,"autoAllowBashIfSandboxed":true,"allowUnsandboxedCommands":false}}"#;

pub(super) struct Claude {
    model: Option<String>,
    launcher: Launcher,
}

impl Claude {
    pub fn new(model: Option<&str>, choice: &Choice) -> Result<Self> {
        Ok(Self { model: model.map(str::to_owned), launcher: Launcher::new(choice)? })
    }

    fn arguments<'a>(&'a self, own: impl IntoIterator<Item = &'a str>, schema: &'a str) -> Vec<&'a str> {
        let model = self.model.iter().flat_map(|model| ["--model", model]);
        ALWAYS.into_iter().chain(own).chain(["--json-schema", schema]).chain(model).collect()
    }
}

impl Provider for Claude {
    fn address(&self) -> String {
        "claude".into()
    }

    fn ask(&self, question: &Question<'_>, limits: &Limits) -> Result<Answer, Failure> {
        let schema = question.reply_schema.to_string();
        // On Windows npm installs it as a batch file, whose arguments cannot hold a line break.
        let instructions =
            if cfg!(windows) { text::squeeze(question.instructions) } else { question.instructions.into() };
        let arguments = self.arguments(AS_MODEL.into_iter().chain(["--system-prompt", &instructions]), &schema);
        let folder = Launcher::folder()?;
        Ok(answer(self.launcher.run(
            Code::Named("claude"),
            &arguments,
            folder.path(),
            question.user_message(),
            limits.model_reply,
        )?))
    }

    fn agent(&self) -> Option<&dyn Agent> {
        Some(self)
    }
}

impl Agent for Claude {
    fn explore(&self, errand: &Errand<'_>, _: &Limits) -> Result<Answer, Failure> {
        let schema = errand.question.reply_schema.to_string();
        let resume = errand.resume.into_iter().flat_map(|id| ["--resume", id]);
        let arguments = self.arguments(AS_AGENT.split(' ').chain([SANDBOX]).chain(resume), &schema);
        let launcher =
            self.launcher.on_errand(errand, &["ANTHROPIC_", "CLAUDE_"], &[("CLAUDE_CODE_SUBPROCESS_ENV_SCRUB", "1")]);
        Ok(answer(launcher.run(
            Code::Named("claude"),
            &arguments,
            errand.folder,
            errand.question.whole(),
            MOST_EVENTS,
        )?))
    }
}

fn answer(output: Output) -> Answer {
    let last_event = || output.events().into_iter().rfind(|event| event["type"] == "result");
    let result: Value = serde_json::from_str(&output.stdout).ok().or_else(last_event).unwrap_or_default();
    let failed = result["is_error"] == true;
    let complaint = || result["errors"][0].as_str().or(result["subtype"].as_str()).filter(|_| failed);
    let said = result["result"].as_str().or_else(complaint).unwrap_or_default();
    let structured = result["structured_output"].is_object().then(|| result["structured_output"].to_string());
    let failure =
        output.agent_failure(failed.then(|| format!("claude failed: {}", text::clip(said, 1000))), "too long");
    let text = failure.map_or(Ok(structured.as_deref().unwrap_or(said)), Err);
    let conversation = result["session_id"].as_str().map(str::to_owned);
    output.logged(Answer { conversation, ..Answer::new(text, &result["usage"], &INPUT_COUNTS, "output_tokens") }, true)
}
