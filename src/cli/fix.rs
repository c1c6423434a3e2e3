//! The flags of `tiercel review` that fix what it finds.

use super::{print_patch, warn};
use crate::app::fix;
use crate::app::review::Request;
use crate::change::Repo;
use crate::domain::{Result, Verdict};
use crate::text::{self, count};

/// `--fix`, `--diff` and their option.
#[derive(clap::Args)]
#[group(skip)]
#[command(next_help_heading = "Fixing", group = clap::ArgGroup::new("mend").multiple(true))]
#[command(about = None, long_about = None)]
pub struct Arguments {
    /// Apply the checks' rewrites and fix commands, then report what is left
    #[arg(long, group = "mend", conflicts_with_all = ["head", "staged", "estimate"])]
    fix: bool,
    /// Print the rewrites that --fix would make, and change nothing
    #[arg(long, group = "mend", conflicts_with_all = ["head", "staged", "estimate", "format"])]
    diff: bool,
    /// With --fix or --diff, take a model's suggestions too
    #[arg(long, requires = "mend")]
    apply_suggestions: bool,
}

impl Arguments {
    /// Applies or prints the fixes, if that is asked for. Returns a verdict after `--diff`, which no review follows.
    pub fn run(&self, repo: &Repo, request: &Request<'_>) -> Result<Option<Verdict>> {
        if self.diff {
            let (diff, fixed, report) = fix::preview(repo, request, self.apply_suggestions)?;
            print_patch(&diff)?;
            warn(&fixed.warnings);
            if !fixed.commands.is_empty() {
                tracing::info!(
                    "--fix would also run the fix command of {}",
                    text::list_some(&Vec::from_iter(fixed.commands))
                );
            }
            return Ok(Some(report.verdict));
        }
        if self.fix {
            let fixed = fix::apply(repo, request, self.apply_suggestions)?;
            warn(&fixed.warnings);
            let applied =
                format!("{} and {}", count(fixed.edits, "rewrite"), count(fixed.commands.len(), "fix command"));
            tracing::info!("fixed {} with {applied}", count(fixed.files.len(), "file"));
        }
        Ok(None)
    }
}
