//! OpenAI's `codex` program, used as a plain model.

use std::fs;

use serde_json::Value;

use super::program::Launcher;
use super::{Answer, Choice, Failure, Provider, Question};
use crate::domain::{Limits, Result};
use crate::text;

/// The user's settings may start MCP servers, and even a read-only shell could read their files into a finding.
const ARGUMENTS: &str = "exec --json -s read-only --skip-git-repo-check --ephemeral --ignore-user-config --ignore-rules \
    --disable shell_tool --disable unified_exec --disable apps --output-schema schema.json -o reply.json";

pub(super) struct Codex {
    model: Option<String>,
    launcher: Launcher,
}

impl Codex {
    pub fn new(model: Option<&str>, choice: &Choice) -> Result<Self> {
        Ok(Self { model: model.map(str::to_owned), launcher: Launcher::new(choice)? })
    }
}

impl Provider for Codex {
    fn address(&self) -> String {
        "codex".into()
    }

    fn ask(&self, question: &Question<'_>, limits: &Limits) -> Result<Answer, Failure> {
        let folder = Launcher::folder()?;
        fs::write(folder.path().join("schema.json"), question.reply_schema.to_string())
            .map_err(|error| Failure::Outage(format!("The schema could not be written: {error}.")))?;
        let model = self.model.iter().flat_map(|model| ["--model", model]);
        let arguments: Vec<_> = ARGUMENTS.split(' ').chain(model).chain(["-"]).collect();
        let output = self.launcher.run("codex", &arguments, folder.path(), question.whole(), limits)?;

        let events: Vec<Value> = output.stdout.lines().filter_map(|line| serde_json::from_str(line).ok()).collect();
        let event = |kind: &str| events.iter().rfind(|event| event["type"] == kind).unwrap_or(&Value::Null);
        let failed = event("turn.failed")["error"]["message"]
            .as_str()
            .map(|said| format!("codex failed: {}", text::clip(said, 1000)));
        let reply = fs::read_to_string(folder.path().join("reply.json")).unwrap_or_default();
        let text = match failed.or(output.failure) {
            Some(reason) if reason.contains("context window") => Err(Failure::TooLong(reason)),
            Some(reason) => return Err(Failure::Outage(reason)),
            None => Ok(reply.as_str()),
        };
        Ok(Answer::new(text, &event("turn.completed")["usage"], &["input_tokens"], "output_tokens"))
    }
}
