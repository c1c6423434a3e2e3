//! `tiercel list`.

use super::{Environment, Format, keyword, print};
use crate::checks::{Catalog, Overrides};
use crate::domain::{Ceiling, Result, Verdict};
use crate::report::list;

/// The arguments of `tiercel list`.
#[derive(clap::Args)]
pub struct Arguments {
    /// Show the checks as they would be under this tier ceiling
    #[arg(long, value_name = "TIER", value_parser = keyword::<Ceiling>())]
    tier: Option<Ceiling>,
    /// What to print
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    rules: super::rules::Arguments,
}

/// Loads every check, and prints the list.
pub fn run(arguments: &Arguments, environment: &Environment) -> Result<Verdict> {
    let overrides = Overrides { ceiling: arguments.tier, ..Overrides::default() };
    let catalog = Catalog::whole(
        &environment.repo()?,
        environment.home().as_deref(),
        &arguments.rules.add_to(overrides, environment),
    )?;
    match arguments.format {
        Format::Json => print(&list::json(&catalog))?,
        Format::Terminal => {
            print(&list::terminal(&catalog))?;
            super::warn(&catalog.warnings);
        }
    }
    Ok(Verdict::Pass)
}
