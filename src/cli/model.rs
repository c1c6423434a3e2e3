//! The flags that choose a model and its budget, and the progress bar.

use std::path::Path;

use indicatif::{ProgressBar, ProgressStyle};

use super::Environment;
use super::command_log::CommandLog;
use crate::checks::Overrides;
use crate::domain::Result;
use crate::evaluate::{Observer, RunContext, Shell};
use crate::model::{Models, provider_names};

/// The flags of every subcommand that asks a model.
#[derive(clap::Args)]
#[group(skip)]
#[command(next_help_heading = "Models")]
#[command(about = None, long_about = None)]
pub struct Arguments {
    #[arg(long, help = format!("{}; TIER=… for one tier [default: $TIERCEL_MODEL]", provider_names(str::to_owned)))]
    model: Vec<String>,
    /// The most requests to make [default: 200]
    #[arg(long, value_name = "N")]
    max_requests: Option<usize>,
    /// The most tokens to spend [default: 1000000]
    #[arg(long, value_name = "N")]
    max_tokens: Option<usize>,
    /// The most tokens in one reply [default: the provider's]
    #[arg(long, value_name = "N")]
    max_reply_tokens: Option<usize>,
    /// How often the model may ask to read more of the repository; 0 suits a small one [default: 3]
    #[arg(long, value_name = "N")]
    lookup_rounds: Option<usize>,
}

/// Owns what a `RunContext` borrows, for a local command.
pub struct RunResources {
    models: Models,
    shell: Shell,
    secrets: Vec<String>,
    progress: Progress,
}

impl Arguments {
    /// The limits that these flags set.
    pub fn overrides(&self) -> Overrides {
        Overrides {
            max_requests: self.max_requests,
            max_tokens: self.max_tokens,
            max_reply_tokens: self.max_reply_tokens,
            lookup_rounds: self.lookup_rounds,
            ..Overrides::default()
        }
    }

    /// Sets up the models and the shell. The cache is used only with a `working_tree` for it to stay out of.
    pub fn resources(
        &self,
        environment: &Environment,
        pass_env: &[String],
        working_tree: Option<&Path>,
    ) -> Result<RunResources> {
        let named = Some(self.model.join(",")).filter(|names| !names.is_empty());
        let style = ProgressStyle::with_template("asking the model {bar:30} {pos}/{len} {elapsed}")
            .unwrap_or_else(|_| ProgressStyle::default_bar());
        let mut shell = Shell::new(&environment.variables, pass_env, &environment.secrets(&[]));
        shell.cache_folder = working_tree.and_then(|root| environment.cache_folder_outside(root));
        Ok(RunResources {
            models: environment.models(named, working_tree)?,
            shell,
            secrets: environment.secrets(pass_env),
            progress: Progress { bar: ProgressBar::no_length().with_style(style), log: CommandLog::DisabledReason },
        })
    }
}

impl RunResources {
    /// Sets where the output of command checks is printed.
    pub fn with_log(mut self, log: CommandLog) -> Self {
        self.progress.log = log;
        self
    }

    /// The context in which checks run with these resources.
    pub fn run_context(&self) -> RunContext<'_> {
        RunContext { observer: &self.progress, ..RunContext::new(&self.shell, &self.models, &self.secrets) }
    }
}

/// Shows how far the model's requests are, as a bar on stderr where that is a terminal.
struct Progress {
    bar: ProgressBar,
    log: CommandLog,
}

impl Observer for Progress {
    fn command_output(&self, title: &str, pieces: &mut dyn Iterator<Item = String>) {
        self.log.command_output(title, pieces);
    }

    fn progress(&self, done: usize, total: usize) {
        if done == total {
            return self.bar.finish_and_clear();
        }
        if self.bar.is_finished() {
            self.bar.reset();
        }
        self.bar.set_length(total as u64);
        self.bar.set_position(done as u64);
        self.bar.enable_steady_tick(std::time::Duration::from_millis(500));
    }
}
