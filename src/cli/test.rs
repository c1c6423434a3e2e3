//! `tiercel test`.

use serde_json::json;

use super::{Environment, Format, model, print};
use crate::app::examples;
use crate::checks::{Catalog, Overrides};
use crate::domain::{Result, Verdict};
use crate::report::{json, self_test};
use crate::verdict;

/// The arguments of `tiercel test`.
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

/// Runs the selected checks on their examples, and prints the results.
pub fn run(arguments: Arguments, environment: &Environment) -> Result<Verdict> {
    let repo = environment.repo()?;
    let overrides = Overrides { only: arguments.checks, ..arguments.model.overrides() };
    let catalog =
        Catalog::whole(&repo, environment.home().as_deref(), &arguments.rules.add_to(overrides, environment))?;
    super::warn(&catalog.warnings);
    let resources = arguments.model.resources(environment, &[], (arguments.repeat == 1).then_some(repo.root()))?;
    let run_context = resources.run_context();
    let tests = examples::run(catalog, &run_context, arguments.repeat.into())?;
    let verdict = verdict::of_examples(&tests);
    print(&match arguments.format {
        Format::Terminal => self_test::examples(&tests),
        Format::Json => {
            json::versioned(&json!({ "verdict": verdict, "examples": tests, "usage": run_context.models.usage() }))
        }
    })?;
    Ok(verdict)
}
