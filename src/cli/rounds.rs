//! The adversarial loop of `tiercel review`: its flags, the fixer between rounds, and the prompts at a terminal.

use std::io::{BufRead, IsTerminal, Write};

use super::{Environment, keyword, print};
use crate::adversarial::Options;
use crate::app;
use crate::app::fixer::Fixer;
use crate::app::review::Reviewed;
use crate::change::{Repo, Selection};
use crate::domain::{Depth, Result, Stage};
use crate::report::{self, adversarial, escape, ledger_table};

#[derive(clap::Args)]
#[group(skip)]
#[command(next_help_heading = "Adversarial review")]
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
    pub fn options(&self) -> Option<Options> {
        self.adversarial.then_some(Options { depth: self.depth, prove: self.prove })
    }

    /// Hands the findings over, if that is asked for and can help. Returns whether another round is due.
    pub fn fix(
        &self,
        environment: &Environment,
        repo: &Repo,
        selection: &Selection,
        reviewed: &Reviewed,
        run: u32,
    ) -> Result<bool> {
        let Some(command) = self.fix_with.as_ref().filter(|_| reviewed.wants_a_fixer(run)) else { return Ok(false) };
        say(&format!("{}\n\n", adversarial::terminal(&reviewed.ledger)));
        let acted = Fixer { command, variables: environment.for_agents() }.run(repo, selection, &reviewed.report)?;
        if !acted {
            tracing::warn!("warning: the `--fix-with` command changed nothing, so the loop stops");
        }
        Ok(acted)
    }
}

/// Offers a person at a terminal the choices. Returns whether to review again.
pub fn prompt(repo: &Repo, reviewed: &Reviewed) -> Result<bool> {
    let ledger = &reviewed.ledger;
    let is_attended = std::io::stdin().is_terminal() && std::io::stdout().is_terminal() && reviewed.is_recorded;
    let Some(adversarial) = ledger
        .current_adversarial()
        .filter(|_| is_attended && ledger.overridden.is_none() && ledger.accepted.is_none())
    else {
        return Ok(false);
    };
    let first = match adversarial.stage {
        Stage::Failed => "[r]etry",
        _ if ledger.awaits_choice() => "[a]ccept, [c]ontinue",
        _ if adversarial.depth == Depth::Full && !adversarial.converged => "[c]ontinue once you have edited",
        _ => return Ok(false),
    };
    loop {
        let Some(choice) = ask(&format!("\n{first}, [o]verride, [s]how all, [q]uit? ")) else { return Ok(false) };
        let decided = match choice.to_lowercase().chars().next() {
            Some('q') => return Ok(false),
            Some('c') if ledger.awaits_choice() => app::ledger::go_on(repo),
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
            Err(problem) => say(&format!("{}\n", report::problem::render(&problem))),
        }
    }
}

/// `None` at the end of the input.
fn ask(question: &str) -> Option<String> {
    say(question);
    let mut line = String::new();
    std::io::stdin()
        .lock()
        .read_line(&mut line)
        .ok()
        .filter(|length| *length > 0)
        .map(|_| escape::printable(line.trim()))
}

fn say(text: &str) {
    let _ = anstream::stderr().write_all(text.as_bytes());
}
