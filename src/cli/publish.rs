//! `tiercel publish`.

use std::path::PathBuf;

use super::{Environment, github, print};
use crate::app::results;
use crate::domain::{Result, Verdict};
use crate::report::json;

/// The arguments of `tiercel publish`.
#[derive(clap::Args)]
pub struct Arguments {
    /// What `tiercel review --format json` printed, or the Action's `result-file`
    #[arg(required = true, value_name = "RESULT.json")]
    results: Vec<PathBuf>,
    /// Print the merged result, and post nothing
    #[arg(long)]
    dry_run: bool,
}

/// Posts the merged results, or prints them with `--dry-run`.
pub fn run(arguments: &Arguments, environment: &Environment) -> Result<Verdict> {
    let files: Vec<_> = arguments.results.iter().map(|file| environment.path(file)).collect();
    if !arguments.dry_run {
        return github::run(environment, files);
    }
    let report = results::standalone(results::merge(&files)?);
    print(&json::report(&report))?;
    Ok(report.verdict)
}
