//! The adversarial loop of `tiercel review`: its flags, the fixer between rounds, and the prompts at a terminal.

use std::io::{BufRead, IsTerminal, Write};

use super::{Environment, keyword, print};
use crate::adversarial::Options;
use crate::app;
use crate::app::fixer::FixAgent;
use crate::app::review::Reviewed;
use crate::change::{Repo, Selection};
use crate::domain::{Depth, Result, Stage};
use crate::report::{self, adversarial, escape, ledger_table};

/// `--adversarial` and its options.
#[derive(clap::Args)]
#[group(skip)]
#[command(next_help_heading = "Adversarial review")]
#[command(about = None, long_about = None)]
pub struct Arguments {
    /// Also have a model try to break the change
    #[arg(long)]
    adversarial: bool,
    /// One pass, or rounds until it converges; `auto` goes by the size of the change
    #[arg(long, default_value = "auto", requires = "adversarial", value_parser = keyword::<Option<Depth>>())]
    depth: std::option::Option<Depth>,
    /// Run the reviewer's reproduction scripts, in a sandbox
    #[arg(long, requires = "adversarial")]
    prove: bool,
    /// Between rounds, run this coding agent with the open findings on its stdin
    #[arg(long, value_name = "COMMAND", requires = "adversarial", conflicts_with_all = ["head", "staged", "all", "no_write"])]
    fix_with: Option<String>,
}

impl Arguments {
    /// The options of the adversarial review, if one is asked for. `is_insisted_on` has a trivial change reviewed.
    pub fn options(&self, is_insisted_on: bool) -> Option<Options> {
        let depth = self.depth.or(is_insisted_on.then_some(Depth::Single));
        self.adversarial.then_some(Options { depth, prove: self.prove })
    }

    /// Runs the `--fix-with` command on the open findings, if there is one and it can help. Returns whether another
    /// round is due.
    pub fn fix(
        &self,
        environment: &Environment,
        repo: &Repo,
        selection: &Selection,
        reviewed: &Reviewed,
        run: u32,
    ) -> Result<bool> {
        let Some(command) = &self.fix_with else { return Ok(false) };
        if !reviewed.has_work_for_agent(run) {
            return Ok(false);
        }
        print_to_stderr(&format!("{}\n\n", adversarial::terminal(&reviewed.ledger)));
        let has_changed_files =
            FixAgent { command, variables: environment.for_agents() }.run(repo, selection, &reviewed.report)?;
        if !has_changed_files {
            tracing::warn!("warning: the `--fix-with` command changed nothing, so the loop stops");
        }
        Ok(has_changed_files)
    }
}

/// Asks a person at a terminal whether a change that was skipped as trivial is to be reviewed all the same.
pub fn insists(reviewed: &Reviewed) -> bool {
    let is_trivial = !reviewed.report.files.is_empty()
        && reviewed.ledger.current_adversarial().is_some_and(|adversarial| adversarial.depth == Depth::Skipped);
    let is_yes = |answer: String| answer.starts_with(['y', 'Y']);
    is_trivial && is_at_terminal() && ask("\nThe change is trivial. Review it anyway? [y/N] ").is_some_and(is_yes)
}

/// Whether a person can be asked.
fn is_at_terminal() -> bool {
    std::io::stdin().is_terminal() && std::io::stdout().is_terminal()
}

/// Asks a person at a terminal how the adversarial review is to go on. Returns whether to review again.
pub fn prompt(repo: &Repo, reviewed: &Reviewed) -> Result<bool> {
    let ledger = &reviewed.ledger;
    let is_attended = is_at_terminal() && reviewed.is_recorded;
    if !is_attended || ledger.overridden.is_some() || ledger.accepted.is_some() {
        return Ok(false);
    }
    let Some(adversarial) = ledger.current_adversarial() else { return Ok(false) };
    let first_choices = if adversarial.stage == Stage::Failed {
        "[r]etry"
    } else if ledger.awaits_choice() {
        "[a]ccept, [c]ontinue"
    } else if adversarial.depth == Depth::Full && !adversarial.converged {
        "[c]ontinue once you have edited"
    } else {
        return Ok(false);
    };
    loop {
        let Some(choice) = ask(&format!("\n{first_choices}, [o]verride, [s]how all, [q]uit? ")) else {
            return Ok(false);
        };
        let decided = match choice.to_lowercase().chars().next() {
            Some('q') => return Ok(false),
            Some('c') if ledger.awaits_choice() => app::ledger::continue_review(repo),
            Some('c' | 'r') => return Ok(true),
            Some('a') => app::ledger::accept(repo),
            Some('o') => app::ledger::override_review(repo, None, &ask("Why? ").unwrap_or_default()),
            Some('s') => {
                print(&ledger_table::in_full(ledger))?;
                continue;
            }
            _ => continue,
        };
        match decided {
            Ok(_) => return Ok(true),
            Err(problem) => print_to_stderr(&format!("{}\n", report::problem::render(&problem))),
        }
    }
}

/// Asks a question and reads a line. `None` at the end of the input.
fn ask(question: &str) -> Option<String> {
    print_to_stderr(question);
    let mut line = String::new();
    let length = std::io::stdin().lock().read_line(&mut line).ok()?;
    (length > 0).then(|| escape::printable(line.trim()))
}

/// Writes to stderr, in colour where that is wanted. A failure is ignored.
fn print_to_stderr(text: &str) {
    let _ = anstream::stderr().write_all(text.as_bytes());
}
