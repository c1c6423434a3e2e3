//! OpenAI's `codex` program, as a plain model or as an agent.

use std::fs;
use std::path::Path;

use serde_json::Value;

use super::program::{Launcher, MOST_EVENTS};
use super::{Agent, Answer, Choice, Errand, Failure, Provider, Question};
use crate::domain::{Limits, Result};
use crate::process::Code;
use crate::text;

/// The user's settings may start MCP servers.
const ALWAYS: &str = "exec --json --skip-git-repo-check --ignore-user-config --ignore-rules --disable apps";
/// Even a read-only shell could read the user's files into a finding.
const AS_MODEL: &str = "-s read-only --ephemeral --disable shell_tool --disable unified_exec";
const AS_AGENT: &str = "-s workspace-write --disable hooks --disable plugins -c project_doc_max_bytes=0 \
    -c approval_policy=never -c web_search=disabled -c shell_environment_policy.ignore_default_excludes=false \
    -c sandbox_workspace_write.exclude_slash_tmp=true -c sandbox_workspace_write.exclude_tmpdir_env_var=true";

pub(super) struct Codex {
    model: Option<String>,
    launcher: Launcher,
}

impl Codex {
    pub fn new(model: Option<&str>, choice: &Choice) -> Result<Self> {
        Ok(Self { model: model.map(str::to_owned), launcher: Launcher::new(choice)? })
    }

    /// Without an errand it runs in an empty folder.
    fn run(&self, question: &Question<'_>, errand: Option<&Errand<'_>>, limits: &Limits) -> Result<Answer, Failure> {
        let folder = Launcher::folder()?;
        let [schema, reply] =
            ["schema.json", "reply.json"].map(|name| folder.path().join(name).to_string_lossy().into_owned());
        fs::write(&schema, question.reply_schema.to_string())
            .map_err(|error| Failure::Outage(format!("The schema could not be written: {error}.")))?;

        let mut arguments: Vec<_> = ALWAYS.split(' ').chain(errand.map_or(AS_MODEL, |_| AS_AGENT).split(' ')).collect();
        arguments.extend(["--output-schema", &schema, "-o", &reply]);
        arguments.extend(self.model.iter().flat_map(|model| ["--model", model]));
        arguments
            .extend(errand.and_then(|errand| errand.resume).into_iter().flat_map(|id| ["resume", id]).chain(["-"]));
        let on_errand = errand.map(|errand| self.launcher.on_errand(errand, &["OPENAI_", "CODEX_"], &[]));
        let workplace: &Path = errand.map_or(folder.path(), |errand| errand.folder);
        let output = on_errand.as_ref().unwrap_or(&self.launcher).run(
            Code::Named("codex"),
            &arguments,
            workplace,
            question.whole(),
            MOST_EVENTS,
        )?;

        let events = output.events();
        let event = |kind: &str| events.iter().rfind(|event| event["type"] == kind).unwrap_or(&Value::Null);
        let failed = event("turn.failed")["error"]["message"]
            .as_str()
            .map(|said| format!("codex failed: {}", text::clip(said, 1000)));
        let reply = fs::read_to_string(reply).unwrap_or_default();
        let too_large = (reply.len() > limits.model_reply).then(|| Failure::too_large(limits.model_reply));
        let text = output.agent_failure(failed, "context window").or(too_large).map_or(Ok(reply.as_str()), Err);
        let answer = Answer {
            conversation: events.iter().find_map(|event| event["thread_id"].as_str()).map(str::to_owned),
            ..Answer::new(text, &event("turn.completed")["usage"], &["input_tokens"], "output_tokens")
        };
        Ok(output.logged(answer, true))
    }
}

impl Provider for Codex {
    fn address(&self) -> String {
        "codex".into()
    }

    fn ask(&self, question: &Question<'_>, limits: &Limits) -> Result<Answer, Failure> {
        self.run(question, None, limits)
    }

    fn agent(&self) -> Option<&dyn Agent> {
        Some(self)
    }
}

impl Agent for Codex {
    fn explore(&self, errand: &Errand<'_>, limits: &Limits) -> Result<Answer, Failure> {
        self.run(errand.question, Some(errand), limits)
    }
}
