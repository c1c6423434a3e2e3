//! Any program: the prompt goes to its stdin, and the reply comes from its stdout.

use super::program::{self, Launcher};
use super::{Created, Provider};
use crate::domain::{Limits, Problem};
use crate::model::failure::Failure;
use crate::model::request::Request;
use crate::model::response::Response;
use crate::model::settings::Settings;
use crate::process::{Code, Interpreter};

/// The user's shell command, standing in for a model.
struct ShellCommand {
    script: String,
    launcher: Launcher,
}

/// Sets up `command`.
pub(super) fn create(settings: &Settings) -> Created {
    let Some(script) = settings.get("TIERCEL_MODEL_COMMAND") else {
        let help = "set it to a shell command that reads a prompt on stdin and prints the reply";
        return Err(Problem::new("TIERCEL_MODEL_COMMAND is not set", help));
    };
    Ok(Box::new(ShellCommand { script, launcher: Launcher::new(settings)? }))
}

impl Provider for ShellCommand {
    fn address(&self) -> String {
        self.script.clone()
    }

    fn send(&self, request: &Request<'_>, limits: &Limits) -> Result<Response, Failure> {
        let folder = program::empty_folder()?;
        let code = Code::Script { shell: Interpreter::Sh, text: &self.script, stops_at_failure: false };
        let output = self.launcher.run(code, &[], folder.path(), request.single_text(), limits.model_reply)?;
        Ok(output.into_plain_response())
    }
}
