//! The hidden subcommand by which a reproduction script enters its sandbox.

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

#[derive(clap::Args)]
pub struct Arguments {
    #[arg(long)]
    write: PathBuf,
    #[arg(long)]
    read: Vec<PathBuf>,
    #[arg(last = true)]
    command: Vec<OsString>,
}

pub fn run(arguments: &Arguments) -> ExitCode {
    tracing::error!("{}", crate::sandbox::enter(&arguments.write, &arguments.read, &arguments.command));
    ExitCode::from(126)
}
