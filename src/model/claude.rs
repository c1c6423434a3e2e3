//! Anthropic's `claude` program, used as a plain model.

use serde_json::Value;

use super::anthropic::INPUT_COUNTS;
use super::program::Launcher;
use super::{Answer, Choice, Failure, Provider, Question};
use crate::domain::{Limits, Result};
use crate::text;

/// No tools, hooks, plugins or MCP servers: the reviewed text must have nothing to act with.
const ARGUMENTS: [&str; 8] =
    ["-p", "--output-format", "json", "--tools", "", "--safe-mode", "--strict-mcp-config", "--no-session-persistence"];

pub(super) struct Claude {
    model: Option<String>,
    launcher: Launcher,
}

impl Claude {
    pub fn new(model: Option<&str>, choice: &Choice) -> Result<Self> {
        Ok(Self { model: model.map(str::to_owned), launcher: Launcher::new(choice)? })
    }
}

impl Provider for Claude {
    fn address(&self) -> String {
        "claude".into()
    }

    fn ask(&self, question: &Question<'_>, limits: &Limits) -> Result<Answer, Failure> {
        let schema = question.reply_schema.to_string();
        let model = self.model.iter().flat_map(|model| ["--model", model]);
        let own = ["--system-prompt", question.instructions, "--json-schema", &schema];
        let arguments: Vec<_> = ARGUMENTS.into_iter().chain(own).chain(model).collect();
        let output =
            self.launcher.run("claude", &arguments, Launcher::folder()?.path(), question.user_message(), limits)?;

        let result: Value = serde_json::from_str(&output.stdout).unwrap_or_default();
        let said = result["result"].as_str().or(result["subtype"].as_str()).unwrap_or_default();
        let structured = result["structured_output"].is_object().then(|| result["structured_output"].to_string());
        let failed = (result["is_error"] == true).then(|| format!("claude failed: {}", text::clip(said, 1000)));
        let text = match failed.or(output.failure) {
            Some(reason) if reason.contains("too long") => Err(Failure::TooLong(reason)),
            Some(reason) => return Err(Failure::Outage(reason)),
            None => Ok(structured.as_deref().unwrap_or(said)),
        };
        Ok(Answer::new(text, &result["usage"], &INPUT_COUNTS, "output_tokens"))
    }
}
