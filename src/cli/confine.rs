//! The hidden subcommand by which a reproduction script enters its sandbox.

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

/// The folders that the script may write and read, and its command.
#[derive(clap::Args)]
#[command(about = None, long_about = None)]
pub struct Arguments {
    #[arg(long)]
    write: PathBuf,
    #[arg(long)]
    read: Vec<PathBuf>,
    #[arg(last = true)]
    command: Vec<OsString>,
}

/// Replaces this process with the confined command. It returns only where that fails.
pub fn run(arguments: &Arguments) -> ExitCode {
    tracing::error!("{}", crate::sandbox::enter(&arguments.write, &arguments.read, &arguments.command));
    ExitCode::from(126)
}
