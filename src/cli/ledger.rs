//! `tiercel ledger`.

use super::{Environment, Format, print};
use crate::app;
use crate::domain::{FindingId, Result, Verdict};
use crate::ledger::{LocalLedger, transcripts};
use crate::report::{adversarial, json, ledger_table};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Show every finding of this branch, and what became of it
    Show {
        /// What to print
        #[arg(long, value_enum, default_value_t)]
        format: Format,
        /// Also print each adversarial round's events, stderr and reply, and the files that the reviewer wrote
        #[arg(long)]
        raw: bool,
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
    /// Tell the adversarial reviewer something, for its next round
    Answer {
        /// What to say; the finding that it is about, such as F3, may come first
        #[arg(required = true)]
        text: Vec<String>,
    },
    /// Allow more adversarial rounds once they are spent
    Continue,
    /// Once they are spent, let the last round's findings stand for the code as it is
    Accept,
}

pub fn run(command: Command, environment: &Environment) -> Result<Verdict> {
    let repo = environment.repo()?;
    let mut rounds = None;
    let (ledger, format) = match command {
        Command::Show { format, raw } => {
            rounds =
                raw.then(|| transcripts::read_all(&repo.private_folder(), &LocalLedger::name(&repo))).transpose()?;
            (LocalLedger::read(&repo)?.ledger, format)
        }
        Command::Answer { text } => {
            let about = text.first().and_then(|word| word.parse().ok());
            (app::ledger::answer(&repo, about, &text[usize::from(about.is_some())..].join(" "))?, Format::Terminal)
        }
        Command::Continue => {
            app::ledger::go_on(&repo)?;
            return print("The next `tiercel review --adversarial` starts another round.\n").map(|()| Verdict::Pass);
        }
        Command::Accept => (app::ledger::accept(&repo)?, Format::Terminal),
        Command::Justify { id, reason } => (app::ledger::justify(&repo, id, &reason.join(" "))?, Format::Terminal),
        Command::Override { reason } => {
            let is_sha = |word: &&String| word.len() >= 7 && word.bytes().all(|byte| byte.is_ascii_hexdigit());
            let commit = reason.first().filter(is_sha).map(|sha| sha.to_lowercase());
            let reason = reason[usize::from(commit.is_some())..].join(" ");
            (app::ledger::override_review(&repo, commit.as_deref(), &reason)?, Format::Terminal)
        }
    };
    print(&match format {
        Format::Terminal => {
            ledger_table::render(&repo.branch(), &ledger)
                + &rounds.as_deref().map(adversarial::transcripts).unwrap_or_default()
        }
        Format::Json => json::ledger(&repo.branch(), &ledger, rounds.as_deref()),
    })?;
    Ok(Verdict::Pass)
}
