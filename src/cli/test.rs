//! `tiercel test`.

use serde_json::json;

use super::{Environment, Format, model, print};
use crate::app::examples;
use crate::checks::{Catalog, Overrides};
use crate::domain::{Result, Verdict};
use crate::report::{json, trials};
use crate::verdict;

#[derive(clap::Args)]
pub struct Arguments {
    /// Test only this check or namespace; may be repeated
    #[arg(long = "check", value_name = "ID", value_delimiter = ',')]
    checks: Vec<String>,
    /// Ask about each example N times, without the cache, and report a check that flips
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u16).range(1..))]
    repeat: u16,
    /// What to print
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    rules: super::rules::Arguments,
    #[command(flatten)]
    model: model::Arguments,
}

pub fn run(arguments: Arguments, environment: &Environment) -> Result<Verdict> {
    let repo = environment.repo()?;
    let overrides = Overrides { only: arguments.checks, ..arguments.model.overrides() };
    let catalog =
        Catalog::whole(&repo, environment.home().as_deref(), &arguments.rules.add_to(overrides, environment))?;
    super::warn(&catalog.warnings);
    let equipment = arguments.model.equip(environment, &[], (arguments.repeat == 1).then_some(repo.root()))?;
    let run_context = equipment.run_context();
    let trials = examples::run(catalog, &run_context, arguments.repeat.into())?;
    let verdict = verdict::of_trials(&trials);
    print(&match arguments.format {
        Format::Terminal => trials::examples(&trials),
        Format::Json => {
            json::versioned(&json!({ "verdict": verdict, "examples": trials, "usage": run_context.models.usage() }))
        }
    })?;
    Ok(verdict)
}
