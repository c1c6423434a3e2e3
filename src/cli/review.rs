//! `tiercel review`.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::builder::PossibleValue;

use super::command_log::CommandLog;
use super::{Environment, fix, keyword, model, pre_commit, print, rounds, rules, trial};
use crate::app::review::{Request, Reviewed, estimate, review};
use crate::change::{Repo, Selection};
use crate::checks::Overrides;
use crate::domain::{Ceiling, ErrorReason, FailOn, Outcome, REVIEWS_FOLDER, Result, Shard, Verdict};
use crate::evaluate::RunContext;
use crate::report::{FORMATS, FinishedReview, Format, beads, json, self_test};

impl clap::ValueEnum for Format {
    fn value_variants<'a>() -> &'a [Self] {
        FORMATS
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(PossibleValue::new(self.name))
    }
}

const JOBS_HELP: &str = "write a whole number above 0";

/// The arguments of `tiercel review`.
#[derive(clap::Args)]
pub struct Arguments {
    /// Review what has changed since the merge base with REF
    #[arg(long, value_name = "REF")]
    base: Option<String>,
    /// Review this commit, not the working tree
    #[arg(long, value_name = "REF", conflicts_with = "staged")]
    head: Option<String>,
    /// Review what is staged for the next commit
    #[arg(long)]
    staged: bool,
    /// Review every file, as if it were new
    #[arg(long, conflicts_with = "base")]
    all: bool,

    /// The last tier to run
    #[arg(long, value_name = "TIER", value_parser = keyword::<Ceiling>())]
    tier: Option<Ceiling>,
    /// Run only this check or namespace; may be repeated
    #[arg(long = "check", value_name = "ID", value_delimiter = ',')]
    checks: Vec<String>,
    /// Run only this group's checks, for `tiercel publish` to merge with the others'; may be repeated
    #[arg(long = "group", value_name = "NAME", value_delimiter = ',')]
    groups: Vec<String>,
    /// Do only part I of N, for `tiercel publish` to merge with the others
    #[arg(long, value_name = "I/N", conflicts_with_all = ["groups", "fix", "diff", "fail_fast"])]
    shard: Option<Shard>,
    /// The last tier that blocks
    #[arg(long, value_name = "TIER", value_parser = keyword::<FailOn>())]
    fail_on: Option<FailOn>,
    /// Stop after the first check that blocks
    #[arg(long)]
    fail_fast: bool,
    /// Run up to N commands at once [default: 1]
    #[arg(long, short, value_name = "N", value_parser = |jobs: &str| jobs.parse::<NonZeroUsize>().map_err(|_| JOBS_HELP))]
    jobs: Option<NonZeroUsize>,
    /// Print the model requests and tokens that the review would take, and run nothing
    #[arg(long)]
    estimate: bool,
    /// Let command checks see this variable although it looks like a credential; may be repeated
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    pass_env: Vec<String>,
    /// Also print all that command checks print, on stderr
    #[arg(long)]
    verbose: bool,
    /// What to print
    #[arg(long, value_enum, default_value = Format::TERMINAL)]
    format: Format,
    /// Where to write FINDINGS.N.md [default: .claude/reviews]
    #[arg(long, value_name = "DIR")]
    output_dir: Option<PathBuf>,
    /// Write neither FINDINGS.N.md nor the ledger
    #[arg(long)]
    no_write: bool,
    /// Write a task file for each finding, in place of FINDINGS.N.md
    #[arg(long, conflicts_with = "no_write")]
    beads: bool,
    #[command(flatten)]
    hook: pre_commit::Arguments,
    #[command(flatten)]
    rules: rules::Arguments,
    #[command(flatten)]
    fix: fix::Arguments,
    #[command(flatten)]
    rounds: rounds::Arguments,
    #[command(flatten)]
    model: model::Arguments,
    #[command(flatten)]
    trial: trial::Arguments,
}

/// Reviews the change and prints the result. It reviews again for as long as `--fix-with` or a person asks for that.
pub fn run(arguments: &Arguments, environment: &Environment) -> Result<Verdict> {
    crate::process::hide_from_children();
    let repo = environment.repo()?;
    let home = environment.home();
    let selection = arguments.hook.selection(arguments.selection(), environment, &repo)?;
    let pull = arguments.trial.pull_request(&repo);
    // The reviews since a person last had a say.
    let mut unattended_runs = 0;
    let mut is_insisted_on = false;
    loop {
        // Each round has a budget of its own, and a model that failed gets another chance.
        let resources = arguments.model.resources(environment, &arguments.pass_env, Some(repo.root()))?;
        let resources = resources.with_log(arguments.log(environment));
        let run_context = RunContext { pull_request: pull.as_ref().map(Ok), ..resources.run_context() };
        let request = arguments.request(selection.clone(), environment, &repo, run_context);
        let request =
            Request { home: home.as_deref(), adversarial: arguments.rounds.options(is_insisted_on), ..request };
        if arguments.estimate {
            print_estimate(&repo, &request, arguments.format)?;
            return Ok(Verdict::Pass);
        }

        if unattended_runs == 0
            && let Some(verdict) = arguments.fix.run(&repo, &request)?
        {
            return Ok(verdict);
        }
        let reviewed = review(&repo, &request)?;
        unattended_runs += 1;
        if arguments.rounds.fix(environment, &repo, &request.selection, &reviewed, unattended_runs)? {
            continue;
        }
        let footer = footer(&repo, &reviewed);
        let finished = FinishedReview { report: &reviewed.report, ledger: &reviewed.ledger, footer: &footer };
        print(&(arguments.format.render)(&finished))?;
        if arguments.format.name != Format::TERMINAL {
            return Ok(reviewed.report.verdict);
        }
        if request.run_context.models.adversarial().is_some() && rounds::insists(&reviewed) {
            is_insisted_on = true;
        } else if !rounds::prompt(&repo, &reviewed)? {
            return Ok(reviewed.report.verdict);
        }
        unattended_runs = 0;
    }
}

/// Prints what the review would cost: as JSON if that is the format, and otherwise in words.
fn print_estimate(repo: &Repo, request: &Request<'_>, format: Format) -> Result<()> {
    let (estimate, limits) = estimate(repo, request)?;
    if format.name == Format::JSON {
        print(&json::versioned(&serde_json::json!({ "estimate": estimate })))
    } else {
        print(&self_test::estimate(&estimate, &limits))
    }
}

impl Arguments {
    /// Where the output of command checks goes. A workflow always gets it.
    fn log(&self, environment: &Environment) -> CommandLog {
        if environment.get("GITHUB_ACTIONS").as_deref() == Some("true") {
            CommandLog::JobBesideResult
        } else if self.verbose {
            CommandLog::Plain
        } else {
            CommandLog::DisabledReason
        }
    }

    /// The change that the flags ask to review.
    fn selection(&self) -> Selection {
        Selection {
            base: self.base.clone(),
            head: self.head.clone(),
            staged: self.staged,
            all: self.all,
            ..Selection::default()
        }
    }

    /// The request for one review, with no home folder or adversarial review yet.
    fn request<'a>(
        &self,
        selection: Selection,
        environment: &Environment,
        repo: &Repo,
        run_context: RunContext<'a>,
    ) -> Request<'a> {
        let own = Overrides {
            ceiling: self.tier,
            fail_on: self.fail_on,
            only: self.checks.clone(),
            groups: self.groups.clone(),
            shard: self.shard,
            jobs: self.jobs,
            ..self.model.overrides()
        };
        let overrides = self.rules.add_to(own, environment);
        let by_default =
            || overrides.issue.as_ref().map_or_else(|| repo.root().join(REVIEWS_FOLDER), |issue| issue.join("4-qa"));
        let output_folder = self.output_dir.as_ref().map_or_else(by_default, |folder| environment.path(folder));
        Request {
            selection,
            overrides,
            home: None,
            run_context: RunContext {
                fail_fast: self.fail_fast,
                works_out_fixes: self.format.name != Format::TERMINAL,
                ..run_context
            },
            adversarial: None,
            beads: self.beads,
            output_folder: (!self.no_write).then_some(output_folder),
        }
    }
}

/// The hints that follow the verdict at a terminal.
fn footer(repo: &Repo, Reviewed { report, findings_file, .. }: &Reviewed) -> Vec<String> {
    let mut footer = Vec::new();
    if report.files.is_empty() {
        footer.push("Nothing has changed. `--base REF` reviews earlier commits, and `--all` every file.".to_owned());
    }
    if report.checks.iter().any(|check| check.outcome == Outcome::Error(ErrorReason::NoModel)) {
        footer
            .push("Name a model with `--model` or TIERCEL_MODEL, or keep prose checks out of `.gate.md` files.".into());
    }
    if let Some(id) = report.blockers().find_map(|finding| finding.id) {
        footer.push(format!("To accept a finding: tiercel ledger justify {id} \"REASON\""));
    }
    if let Some(written) = findings_file {
        let shown = crate::files::with_slashes(written.strip_prefix(repo.root()).unwrap_or(written));
        footer.push(format!("Wrote {}", shown.display()));
        if written.is_dir() {
            footer.push(format!("To track them: bd import {}/{}", shown.display(), beads::IMPORT_FILE));
        }
    }
    footer
}
