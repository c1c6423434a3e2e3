//! `tiercel eval`.

use std::path::PathBuf;

use super::{Environment, Format, model, print};
use crate::app::eval;
use crate::checks::{Overrides, cases};
use crate::domain::{Problem, Result, SourceFile, Verdict};
use crate::report::{json, self_test};
use crate::text;

/// The default budget for each case: a first question, one more try and a second opinion, with room for lookups.
const REQUESTS_PER_CASE: usize = 8;

/// The arguments of `tiercel eval`.
#[derive(clap::Args)]
pub struct Arguments {
    /// A YAML file of labelled cases [default: the built-in ones, which are model-labelled]
    cases: Option<PathBuf>,
    /// Only the cases whose name holds TEXT; may be repeated
    #[arg(long, value_name = "TEXT", value_delimiter = ',')]
    only: Vec<String>,
    /// What to print
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    model: model::Arguments,
}

/// Scores the model on the selected cases, and prints the scores.
pub fn run(arguments: &Arguments, environment: &Environment) -> Result<Verdict> {
    let file = match &arguments.cases {
        None => SourceFile { name: "the built-in cases".into(), text: cases::BUILT_IN.into() },
        Some(path) => {
            let name = path.display().to_string();
            let bytes = std::fs::read(environment.path(path)).map_err(|error| {
                Problem::new(format!("{name} cannot be read: {error}"), "name a YAML file of cases")
            })?;
            SourceFile { name, text: text::decode(&bytes).replace("\r\n", "\n") }
        }
    };
    let mut cases = cases::read(&file)?;
    cases.retain(|case| arguments.only.is_empty() || arguments.only.iter().any(|text| case.name.contains(text)));
    if cases.is_empty() {
        return Err(Problem::new(format!("no case in {} is selected", file.name), "add one, or change `--only`"));
    }
    let given = arguments.model.overrides();
    let overrides = Overrides { max_requests: given.max_requests.or(Some(cases.len() * REQUESTS_PER_CASE)), ..given };
    let scores = eval::score(&cases, &overrides, &arguments.model.resources(environment, &[], None)?.run_context())?;
    print(&if arguments.format == Format::Json { json::versioned(&scores) } else { self_test::scores(&scores) })?;
    // Scores of a model that never answered say nothing about it.
    Ok(if scores.unverified.errors == scores.cases { Verdict::Error } else { Verdict::Pass })
}
