//! `tiercel stats`.

use super::{Environment, PageFormat, print, replay};
use crate::domain::{CheckId, Problem, Result, Verdict};
use crate::report::{self, html, json};
use crate::{stats, text};

/// The arguments of `tiercel stats`.
#[derive(clap::Args)]
pub struct Arguments {
    /// Only the pull requests with a review or a decision since DATE, such as 2026-01-31 or '3 months ago'
    #[arg(long, value_name = "DATE", value_parser = replay::moment)]
    since: Option<i64>,
    /// Only this check or namespace; may be repeated
    #[arg(long = "check", value_name = "ID", value_delimiter = ',')]
    checks: Vec<String>,
    /// What to print
    #[arg(long, value_enum, default_value_t)]
    format: PageFormat,
}

/// Totals the findings branch, and prints each check's figures.
pub fn run(arguments: &Arguments, environment: &Environment) -> Result<Verdict> {
    let repo = environment.repo()?;
    let mut stats = stats::read(&repo, arguments.since)?;
    if stats.pull_requests == 0 && arguments.since.is_some() {
        stats.notes.push("No review is that recent; give `--since` an earlier date, or run `git fetch`.".into());
    }
    let has_name = |id: &CheckId, name: &str| id.has_name(name) || id.as_str().split('#').next() == Some(name);
    if let Some(name) = arguments.checks.iter().find(|name| !stats.checks.iter().any(|it| has_name(&it.id, name))) {
        let known = stats.checks.iter().map(|check| check.id.as_str());
        return Err(Problem::new(
            format!("--check `{name}` names no check that has run on these pull requests"),
            text::suggest(name, known, "`tiercel stats` shows the IDs"),
        ));
    }
    let names = &arguments.checks;
    stats.checks.retain(|check| names.is_empty() || names.iter().any(|name| has_name(&check.id, name)));
    print(&match arguments.format {
        PageFormat::Terminal => report::stats::render(&stats),
        PageFormat::Json => json::versioned(&stats),
        PageFormat::Html => html::stats(&stats, &environment.links(&repo)),
    })?;
    Ok(Verdict::Pass)
}
