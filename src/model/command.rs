//! Any program: the prompt goes to its stdin, and the reply comes from its stdout.

use super::program::Launcher;
use super::{Answer, Choice, Failure, Provider, Question};
use crate::domain::{Limits, Problem, Result};
use crate::process::{Code, Interpreter};

pub(super) struct ShellCommand {
    script: String,
    launcher: Launcher,
}

impl ShellCommand {
    pub fn new(choice: &Choice) -> Result<Self> {
        let help = "set it to a shell command that reads a prompt on stdin and prints the reply";
        let script = choice
            .get("TIERCEL_MODEL_COMMAND")
            .ok_or_else(|| Problem::new("TIERCEL_MODEL_COMMAND is not set", help))?;
        Ok(Self { script, launcher: Launcher::new(choice)? })
    }
}

impl Provider for ShellCommand {
    fn address(&self) -> String {
        self.script.clone()
    }

    fn ask(&self, question: &Question<'_>, limits: &Limits) -> Result<Answer, Failure> {
        let folder = Launcher::folder()?;
        let code = Code::Script { shell: Interpreter::Sh, text: &self.script, stops_at_failure: false };
        let output = self.launcher.run(code, &[], folder.path(), question.whole(), limits.model_reply)?;
        let answer =
            Answer::new(output.failure.clone().map_or(Ok(&output.stdout), Err), &serde_json::Value::Null, &[], "");
        Ok(output.logged(answer, false))
    }
}
