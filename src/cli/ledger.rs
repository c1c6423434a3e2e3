//! `tiercel ledger`.

use super::{Environment, Format, print};
use crate::app;
use crate::domain::{FindingId, Result, Verdict};
use crate::ledger::LocalLedger;
use crate::report::{json, ledger_table};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Show every finding of this branch, and what became of it
    Show {
        /// What to print
        #[arg(long, value_enum, default_value_t)]
        format: Format,
    },
    /// Accept one finding, for as long as it is there
    Justify {
        /// The finding, such as F3
        id: FindingId,
        /// Why it may stay
        #[arg(required = true)]
        reason: Vec<String>,
    },
    /// Clear the blockers and errors of the latest review, until its result changes
    Override {
        /// Why; the reviewed commit's SHA may come first
        #[arg(required = true)]
        reason: Vec<String>,
    },
}

pub fn run(command: Command, environment: &Environment) -> Result<Verdict> {
    let repo = environment.repo()?;
    let (ledger, format) = match command {
        Command::Show { format } => (LocalLedger::read(&repo.private_folder(), &repo.branch())?.ledger, format),
        Command::Justify { id, reason } => (app::ledger::justify(&repo, id, &reason.join(" "))?, Format::Terminal),
        Command::Override { reason } => {
            let is_sha = |word: &&String| word.len() >= 7 && word.bytes().all(|byte| byte.is_ascii_hexdigit());
            let commit = reason.first().filter(is_sha);
            let reason = reason[usize::from(commit.is_some())..].join(" ");
            (app::ledger::override_review(&repo, commit.map(String::as_str), &reason)?, Format::Terminal)
        }
    };
    print(&match format {
        Format::Terminal => ledger_table::render(&repo.branch(), &ledger),
        Format::Json => json::ledger(&repo.branch(), &ledger),
    })?;
    Ok(Verdict::Pass)
}
