//! `tiercel learn` and `tiercel distill`.

use super::{Environment, Format, model, print, print_patch, replay};
use crate::app::drafting::{self, Bench};
use crate::domain::{Result, Verdict};
use crate::drafts::Drafts;
use crate::fix::Diff;
use crate::report::{self, json};

/// The arguments of `tiercel learn`.
#[derive(clap::Args)]
#[group(skip)]
#[command(about = None, long_about = None)]
pub struct Arguments {
    #[command(flatten)]
    commits: replay::Commits,
    /// What to print: a patch, or JSON that holds it
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    model: model::Arguments,
}

/// Drafts changes to the checks, and prints them.
pub fn learn(arguments: &Arguments, environment: &Environment) -> Result<Verdict> {
    let draft = |bench: &Bench<'_>| {
        let (token, place) = environment.github(bench.repo);
        drafting::learn(bench, token, place)
    };
    run(arguments, environment, draft).map(|_| Verdict::Pass)
}

/// Drafts a pattern for the judgment called `name`, and prints it.
pub fn distill(name: &str, arguments: &Arguments, environment: &Environment) -> Result<Verdict> {
    let drafts = run(arguments, environment, |bench| drafting::distill(bench, name))?;
    Ok(if drafts.drafts.is_empty() { Verdict::Blocked } else { Verdict::Pass })
}

/// Sets the bench up, and prints what `draft` makes on it.
fn run(
    arguments: &Arguments,
    environment: &Environment,
    draft: impl FnOnce(&Bench<'_>) -> Result<Drafts>,
) -> Result<Drafts> {
    crate::process::hide_from_children();
    let (repo, home) = (environment.repo()?, environment.home());
    let resources = arguments.model.resources(environment, &[], Some(repo.root()))?;
    let drafts = draft(&Bench {
        repo: &repo,
        home: home.as_deref(),
        overrides: arguments.model.overrides(),
        run_context: resources.run_context(),
        history: arguments.commits.list(&repo, None)?,
        progress: &replay::progress_bar(),
    })?;
    match arguments.format {
        Format::Json => print(&json::versioned(&drafts))?,
        Format::Terminal => {
            let readable = report::drafts::render(&drafts);
            print_patch(&Diff { exact: readable.clone().into_bytes(), readable })?;
        }
    }
    Ok(drafts)
}
