//! Runs one script in the sandbox, on a fresh copy of the head or of the base.

use std::path::Path;
use std::process::ExitStatus;
use std::sync::Mutex;

use crate::adversarial::Context;
use crate::change::{Side, TempCheckout};
use crate::domain::{Problem, Result};
use crate::process::lock;
use crate::sandbox::Sandbox;
use crate::{files, text};

/// The lines at the end of a script's output that are shown.
const SHOWN_OUTPUT_LINES: usize = 20;
/// Why no script runs where nobody has asked for that.
const NOT_ALLOWED: &str = "it is run only with `--prove`, or the `prove` input";

/// The sandbox, and the two sides of the change to copy into it.
pub(super) struct Runner<'a> {
    context: &'a Context<'a>,
    sandbox: Sandbox,
    checkout: Mutex<TempCheckout>,
}

/// How a script ended on one side.
#[derive(Clone)]
pub(super) struct Run {
    pub side: Side,
    /// `None` where it was stopped, for taking too long or printing too much.
    pub status: Option<ExitStatus>,
    /// Both streams, masked, and without colours or temporary paths.
    pub output: String,
}

impl<'a> Runner<'a> {
    /// Makes the sandbox and the copy of the repository, or says why no script may run.
    pub fn new(context: &'a Context<'a>) -> Result<Self, String> {
        let Context { input, change, source_context, .. } = context;
        if !input.options.prove {
            return Err(NOT_ALLOWED.into());
        }
        if !source_context.may_run_code {
            return Err("a fork's code is not run in a job that can write".into());
        }
        let sandbox = Sandbox::new(source_context.variables, change.repo.root())
            .map_err(|why| format!("there is no sandbox here: {why}"))?;
        let checkout = TempCheckout::folder(None)
            .and_then(|folder| TempCheckout::of(change, folder, Path::to_path_buf))
            .map_err(|problem| problem.message)?;
        Ok(Self { context, sandbox, checkout: Mutex::new(checkout) })
    }

    /// Runs a script on one side. An error says why it could not be started.
    pub fn run(&self, script: &str, side: Side) -> Result<Run, String> {
        tracing::info!("running a reproduction script on the {}", name_of(side));
        self.try_to_run(script, side).map_err(|problem| format!("it could not be started: {}", problem.message))
    }

    /// Copies the side, and runs the script there.
    fn try_to_run(&self, script: &str, side: Side) -> Result<Run> {
        let broken = |error: std::io::Error| Problem::new(error.to_string(), "");
        let folder = files::temporary_folder()?;
        let worktree = folder.path().join("worktree");
        std::fs::create_dir(&worktree).map_err(broken)?;
        lock(&self.checkout).export(side, &worktree)?;
        let timeout = self.context.policy.adversarial.proof_timeout;
        let finished = self.sandbox.run(script, folder.path(), &worktree, timeout).map_err(broken)?;

        let printed = [finished.stdout.trim_ascii_end(), &finished.stderr].join(&b'\n');
        let plain = anstream::adapter::strip_str(&String::from_utf8_lossy(&printed)).to_string();
        let plain = plain.replace(&format!("{}/", worktree.display()), "");
        let plain = plain.replace(&folder.path().display().to_string(), "..");
        let output = self.context.redactor.mask(&plain).into_owned();
        Ok(Run { side, status: finished.status, output })
    }
}

impl Run {
    /// Whether it exited with 0. An error says that it did not end by itself.
    pub fn passed(&self) -> Result<bool, String> {
        let side = name_of(self.side);
        let timed_out = || format!("it timed out on the {side}; raise `tiercel.adversarial.proof-timeout`");
        self.status.map(|status| status.success()).ok_or_else(timed_out)
    }

    /// The end of its output and its status, as a finding shows them.
    pub fn evidence(&self) -> String {
        format!("{}\n({})", self.tail(), self.ending()).trim_start().to_owned()
    }

    /// The same for a model.
    pub fn report(&self) -> String {
        let start = format!("On the {}, the script ended with {}", name_of(self.side), self.ending());
        match self.tail() {
            tail if tail.is_empty() => format!("{start}, and printed nothing."),
            tail => format!("{start}. The end of its output:\n{}", text::fenced("data", &tail)),
        }
    }

    /// The last lines of its output.
    fn tail(&self) -> String {
        text::last_lines(&self.output, SHOWN_OUTPUT_LINES)
    }

    /// How it ended: "exit status: 1".
    fn ending(&self) -> String {
        self.status.map_or_else(|| "a time-out, or too much output".into(), |status| status.to_string())
    }
}

/// The word for a side.
pub(super) fn name_of(side: Side) -> &'static str {
    if side == Side::Head { "head" } else { "base" }
}
