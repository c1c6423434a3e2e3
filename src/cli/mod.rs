//! Arguments, environment and exit codes.

mod command_log;
mod confine;
mod doctor;
mod drafts;
mod environment;
mod eval;
mod fix;
mod github;
mod init;
mod inputs;
mod ledger;
mod list;
mod model;
mod plan;
mod pre_commit;
mod publish;
mod replay;
mod review;
mod rounds;
mod rules;
mod runner;
mod stats;
mod test;
mod trial;

use std::io::{IsTerminal, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{CommandFactory, Parser, Subcommand, ValueEnum};
use tracing_subscriber::EnvFilter;

use crate::domain::{Keyword, Result, Verdict};
use crate::report;
use environment::Environment;

/// The last line of `--help`.
const EXIT_CODES: &str = "Exit status: 0 passed, 1 blocked, 2 could not finish.";

/// Reviews a change against the checks that your team writes in Markdown.
#[derive(Parser)]
#[command(name = "tiercel", version, after_help = EXIT_CODES)]
struct Arguments {
    /// Run as if started in DIR
    #[arg(short = 'C', value_name = "DIR", global = true)]
    folder: Option<PathBuf>,
    #[command(subcommand)]
    command: Command,
}

/// The subcommands. Their comments are `--help` text.
#[derive(Subcommand)]
enum Command {
    /// Set the repository up: checks for its tools, the starter checks and the workflows
    Init(init::Arguments),
    /// Say what would go wrong on the next pull request, and how to fix it
    #[command(after_help = "Exit status: 0 nothing would go wrong, 1 something would, 2 this is no repository.")]
    Doctor,
    /// Review the working tree against its merge base with the default branch
    #[command(after_help = EXIT_CODES)]
    Review(Box<review::Arguments>),
    /// Show every check, where it comes from, and why it is off
    List(list::Arguments),
    /// Run each pattern and judgment check against its own Correct and Incorrect examples
    Test(test::Arguments),
    /// Run the checks on past commits, and say which are fit for the gate
    Replay(replay::Arguments),
    /// Total what each check has raised on pull requests, and what became of it
    Stats(stats::Arguments),
    /// Draft changes to the checks from waivers, conventions and reviews, as a patch
    Learn(drafts::Arguments),
    /// Have a model turn a judgment into a pattern, and offer that as a patch if it agrees on history
    #[command(after_help = "Exit status: 0 a patch is offered, 1 the rule needs judgment, 2 could not finish.")]
    Distill {
        /// The judgment's ID
        id: String,
        #[command(flatten)]
        arguments: drafts::Arguments,
    },
    /// Score a model on labelled changes, with and without verification
    Eval(eval::Arguments),
    /// Criticise an implementation plan: its skeleton, and its steps against the source
    #[command(after_help = "Exit status: 0 APPROVE, 1 REVISE or ESCALATE, 2 the plan or skeleton cannot be read.")]
    Plan(plan::Arguments),
    /// Show this branch's findings, or record a decision on them
    #[command(subcommand)]
    Ledger(ledger::Command),
    /// Handle a workflow's event, as the Action does
    Github,
    /// Merge result files and post them on a workflow's pull request
    Publish(publish::Arguments),
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
    #[command(name = crate::sandbox::SUBCOMMAND, hide = true)]
    Confine(confine::Arguments),
}

/// The values of `--format` for most subcommands. `review` has `report::FORMATS`.
#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
enum Format {
    #[default]
    Terminal,
    Json,
}

/// The values of `--format` for the subcommands that also have a page.
#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
enum PageFormat {
    #[default]
    Terminal,
    Json,
    Html,
}

/// Runs the program with this process's arguments, and gives its exit code.
pub fn run() -> ExitCode {
    let arguments = Arguments::parse_from(pre_commit::with_names_marked(std::env::args_os().collect()));
    let environment = Environment::read(arguments.folder);
    // A line for each command on each commit would bury the progress bar.
    start_logging(&environment, if matches!(arguments.command, Command::Replay(_)) { "warn" } else { "info" });
    let verdict = match arguments.command {
        Command::Review(arguments) => review::run(&arguments, &environment),
        Command::Init(arguments) => init::run(&arguments, &environment),
        Command::Doctor => doctor::run(&environment),
        Command::Completions { shell } => completions(shell),
        Command::List(arguments) => list::run(&arguments, &environment),
        Command::Test(arguments) => test::run(arguments, &environment),
        Command::Replay(arguments) => replay::run(arguments, &environment),
        Command::Stats(arguments) => stats::run(&arguments, &environment),
        Command::Learn(arguments) => drafts::learn(&arguments, &environment),
        Command::Distill { id, arguments } => drafts::distill(&id, &arguments, &environment),
        Command::Eval(arguments) => eval::run(&arguments, &environment),
        Command::Plan(arguments) => plan::run(&arguments, &environment),
        Command::Ledger(command) => ledger::run(command, &environment),
        Command::Confine(arguments) => return confine::run(&arguments),
        Command::Github => github::run(&environment, Vec::new()),
        Command::Publish(arguments) => publish::run(&arguments, &environment),
    };
    let verdict = verdict.unwrap_or_else(|problem| {
        let _ = writeln!(anstream::stderr(), "{}", report::problem::render(&problem));
        Verdict::Error
    });
    ExitCode::from(match verdict {
        Verdict::Pass => 0,
        Verdict::Blocked => 1,
        Verdict::Error => 2,
    })
}

/// Prints the completion script for a shell.
fn completions(shell: clap_complete::Shell) -> Result<Verdict> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), "tiercel", &mut script);
    print(&String::from_utf8_lossy(&script)).map(|()| Verdict::Pass)
}

/// Sends the log to stderr, filtered by TIERCEL_LOG or else by `level`.
fn start_logging(environment: &Environment, level: &str) {
    let filter = EnvFilter::new(environment.get("TIERCEL_LOG").unwrap_or_else(|| format!("tiercel={level}")));
    let logger = tracing_subscriber::fmt().with_env_filter(filter).with_writer(std::io::stderr);
    let _ = logger.with_ansi(false).without_time().with_target(false).with_level(false).try_init();
}

/// Writes a result to stdout, in colour where that is wanted. A closed pipe is no error.
fn print(text: &str) -> Result<()> {
    ignore_broken_pipe(anstream::stdout().write_all(text.as_bytes()))
}

/// Prints a patch: byte for byte to a pipe, and without control characters to a terminal.
fn print_patch(patch: &crate::fix::Diff) -> Result<()> {
    let mut stdout = std::io::stdout();
    if stdout.is_terminal() {
        print(&report::escape::printable(&patch.readable))
    } else {
        ignore_broken_pipe(stdout.write_all(&patch.exact))
    }
}

/// Turns a failed write to stdout into a problem, unless the reader has merely gone.
fn ignore_broken_pipe(outcome: std::io::Result<()>) -> Result<()> {
    match outcome {
        Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => Err(crate::domain::Problem::new(
            format!("the result cannot be written: {error}"),
            "make room for the output",
        )),
        _ => Ok(()),
    }
}

/// Logs each warning on a line of its own.
fn warn(warnings: &[String]) {
    for warning in warnings {
        tracing::warn!("warning: {}", report::escape::log_line(warning));
    }
}

/// The parser for a flag whose value is one of a keyword's words.
fn keyword<K: Keyword + Send + Sync>() -> impl TypedValueParser<Value = K> {
    PossibleValuesParser::new(K::WORDS.iter().map(|(word, _)| *word))
        .try_map(|word| K::from_word(&word).ok_or("unknown word"))
}
