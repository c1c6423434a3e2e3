//! `tiercel ledger`.

use super::{Environment, Format, print};
use crate::app;
use crate::domain::{Result, Verdict};
use crate::ledger::{Ledger, LocalLedger, transcripts};
use crate::report::{adversarial, json, ledger_view};

/// The subcommands of `tiercel ledger`.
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
    /// Accept findings, for as long as they are there
    Justify {
        /// A finding such as F3, a range such as F1-F9, or a check's ID; several may have commas between
        id: String,
        /// Why they may stay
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

/// Records the decision, if the command is one, and shows the ledger.
pub fn run(command: Command, environment: &Environment) -> Result<Verdict> {
    let repo = environment.repo()?;
    let as_table = |ledger: Ledger| ledger_view::render(&repo.branch(), &ledger);
    let text = match command {
        Command::Show { format, raw } => {
            let read_rounds = || transcripts::read_all(&repo.private_folder(), &LocalLedger::name(&repo));
            let rounds = if raw { Some(read_rounds()?) } else { None };
            let ledger = LocalLedger::read(&repo)?.ledger;
            match format {
                Format::Terminal => {
                    as_table(ledger) + &rounds.as_deref().map(adversarial::transcripts).unwrap_or_default()
                }
                Format::Json => json::ledger(&repo.branch(), &ledger, rounds.as_deref()),
            }
        }
        Command::Answer { text } => {
            let about = text.first().and_then(|word| word.parse().ok());
            let text = text[usize::from(about.is_some())..].join(" ");
            as_table(app::ledger::answer(&repo, about, &text)?)
        }
        Command::Continue => {
            app::ledger::continue_review(&repo)?;
            "The next `tiercel review --adversarial` starts another round.\n".into()
        }
        Command::Accept => as_table(app::ledger::accept(&repo)?),
        Command::Justify { id, reason } => {
            as_table(app::ledger::justify(&repo, &format!("{id} {}", reason.join(" ")))?)
        }
        Command::Override { reason } => {
            let is_sha = |word: &&String| word.len() >= 7 && word.bytes().all(|byte| byte.is_ascii_hexdigit());
            let commit = reason.first().filter(is_sha).map(|sha| sha.to_lowercase());
            let reason = reason[usize::from(commit.is_some())..].join(" ");
            as_table(app::ledger::override_review(&repo, commit.as_deref(), &reason)?)
        }
    };
    print(&text)?;
    Ok(Verdict::Pass)
}
