//! `tiercel eval`.

use std::path::PathBuf;

use super::{Environment, Format, model, print};
use crate::app::{eval, eval_history};
use crate::checks::{Overrides, cases};
use crate::domain::{Problem, Result, SourceFile, Verdict};
use crate::report::{json, past_bugs, self_test};
use crate::text;

/// The default budget for each case: a first question, one more try and a second opinion, with room for lookups.
const REQUESTS_PER_CASE: usize = 8;

/// The variables that may say where the repository is.
const REPOSITORY_VARIABLES: [&str; 5] = ["PWD", "OLDPWD", "GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"];

/// The arguments of `tiercel eval`.
#[derive(clap::Args)]
pub struct Arguments {
    /// A YAML file of labelled cases [default: the built-in ones, which are model-labelled]
    cases: Option<PathBuf>,
    /// Only the cases whose name holds TEXT; may be repeated
    #[arg(long, value_name = "TEXT", value_delimiter = ',')]
    only: Vec<String>,
    /// Use this repository's N latest past bugs as the cases; with no model, list them
    #[arg(long, value_name = "N")]
    history: Option<usize>,
    /// What to print
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    model: model::Arguments,
}

/// Scores the model on the selected cases, and prints the scores.
pub fn run(arguments: &Arguments, environment: &Environment) -> Result<Verdict> {
    if let Some(wanted) = arguments.history {
        return run_on_history(wanted, arguments, environment);
    }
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

/// Lists up to `wanted` of the repository's past bugs, with the model's score on each if there is a model.
fn run_on_history(wanted: usize, arguments: &Arguments, environment: &Environment) -> Result<Verdict> {
    if wanted == 0 {
        return Err(Problem::new("`--history 0` asks for no cases", "say how many to find, as in `--history 20`"));
    }
    if arguments.cases.is_some() || !arguments.only.is_empty() {
        return Err(Problem::new(
            "`--history` takes its cases from the repository, so it goes with neither a file of cases nor `--only`",
            "leave out one or the other",
        ));
    }
    let repo = environment.repo()?;
    // These would lead an agent from its copy back to the real repository, which holds the fixes.
    let mut variables = environment.variables.clone();
    variables.retain(|(name, _)| !REPOSITORY_VARIABLES.iter().any(|known| name == known));
    let resources = arguments.model.resources(&Environment { variables, folder: None }, &[], None)?;
    let (home, overrides) = (environment.home(), arguments.model.overrides());
    let bugs = eval_history::score(&repo, wanted, home.as_deref(), &overrides, &resources.run_context())?;
    print(&if arguments.format == Format::Json { json::versioned(&bugs) } else { past_bugs::render(&bugs) })?;
    let has_no_score = match &bugs.totals {
        Some(totals) => totals.finished() == 0,
        None => resources.run_context().models.adversarial().is_some(),
    };
    Ok(if has_no_score { Verdict::Error } else { Verdict::Pass })
}
