//! `tiercel replay`, and the flags that choose commits, which `learn` and `distill` share.

use indicatif::{ProgressBar, ProgressStyle};
use jiff::{Span, Timestamp, ZonedDateTime, civil};

use super::{Environment, PageFormat, model, print, rules};
use crate::change::{FirstParents, Repo, Stretch};
use crate::checks::{Catalog, Overrides};
use crate::domain::{Kind, Problem, Result, Verdict};
use crate::replay::{self, DEFAULT_COMMITS, Replayer};
use crate::report::{self, html, json, self_test};
use crate::text::code;

/// The arguments of `tiercel replay`.
#[derive(clap::Args)]
pub struct Arguments {
    /// The commits, as in `v1.0..main`, or the one to end at [default: HEAD]
    range: Option<String>,
    #[command(flatten)]
    commits: Commits,
    /// Replay only this check or namespace; may be repeated
    #[arg(long = "check", value_name = "ID", value_delimiter = ',')]
    checks: Vec<String>,
    /// Run command checks too, on each commit's code in a temporary copy
    #[arg(long)]
    commands: bool,
    /// Let command checks see this variable although it looks like a credential; may be repeated
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    pass_env: Vec<String>,
    /// Print the model requests and tokens that the replay would take, and run nothing
    #[arg(long)]
    estimate: bool,
    /// What to print
    #[arg(long, value_enum, default_value_t)]
    format: PageFormat,
    #[command(flatten)]
    rules: rules::Arguments,
    #[command(flatten)]
    model: model::Arguments,
}

/// The flags that say how far back to go.
#[derive(clap::Args)]
#[group(skip)]
#[command(about = None, long_about = None)]
pub struct Commits {
    /// Replay the last N first-parent commits [default: 50]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    last: Option<u32>,
    /// Replay those since DATE, such as 2026-01-31 or '3 months ago'
    #[arg(long, value_name = "DATE", value_parser = moment)]
    since: Option<i64>,
}

/// Replays the working tree's checks, and prints each one's record.
pub fn run(arguments: Arguments, environment: &Environment) -> Result<Verdict> {
    crate::process::hide_from_children();
    let repo = environment.repo()?;
    let history = arguments.commits.list(&repo, arguments.range.as_deref())?;
    let overrides = Overrides { only: arguments.checks, ..arguments.model.overrides() };
    let mut catalog =
        Catalog::whole(&repo, environment.home().as_deref(), &arguments.rules.add_to(overrides, environment))?;
    super::warn(&catalog.warnings);
    let resources = arguments.model.resources(environment, &arguments.pass_env, Some(repo.root()))?;
    let run_context = resources.run_context();
    replay::drop_needs(&mut catalog, |check| match check.kind() {
        Kind::Command => !arguments.commands,
        Kind::Judgment => run_context.models.for_tier(check.tier).is_none(),
        _ => false,
    });
    let progress = progress_bar();
    let replayer = Replayer {
        runs_commands: arguments.commands,
        progress: &progress,
        ..Replayer::new(&repo, &catalog, &run_context)
    };
    let shown = match (arguments.estimate, arguments.format) {
        (true, PageFormat::Json) => json::versioned(&serde_json::json!({ "estimate": replayer.estimate(&history)? })),
        (true, PageFormat::Html) => return Err(Problem::new("an estimate has no page", "leave out `--format html`")),
        (true, PageFormat::Terminal) => self_test::estimate(&replayer.estimate(&history)?, &catalog.policy.limits),
        (false, PageFormat::Terminal) => report::replay::render(&replayer.run(&history)?),
        (false, PageFormat::Json) => json::versioned(&replayer.run(&history)?),
        (false, PageFormat::Html) => html::replay(&replayer.run(&history)?, &environment.links(&repo)),
    };
    print(&shown).map(|()| Verdict::Pass)
}

impl Commits {
    /// The commits that the flags and a `range` choose. It is an error if there are none.
    pub fn list(&self, repo: &Repo, range: Option<&str>) -> Result<FirstParents> {
        let range = range.unwrap_or("HEAD");
        if range.contains("...") {
            return Err(Problem::new(format!("{} has three dots", code(range)), "write two, as in `v1.0..main`"));
        }
        let resolve = |name: &str| match (name, repo.head()) {
            ("" | "HEAD", None) => Err(Problem::new("there is no commit to replay yet", "make one, or name a range")),
            ("" | "HEAD", Some(head)) => Ok(head),
            _ => repo.resolve(name, "the range's end"),
        };
        let (after, tip) = range.split_once("..").map_or((None, range), |(after, tip)| (Some(after), tip));
        let by_default = (after.is_none() && self.since.is_none()).then_some(DEFAULT_COMMITS);
        let last = self.last.map(|last| last as usize).or(by_default);
        let stretch = Stretch { tip: resolve(tip)?, after: after.map(resolve).transpose()?, last, since: self.since };
        let history = repo.first_parents(stretch)?;
        match (history.steps.is_empty(), history.is_cut) {
            (false, _) => Ok(history),
            (true, true) => Err(Problem::new(
                "this clone is shallow, and has no commit with its parent to replay",
                "run `git fetch --unshallow`",
            )),
            (true, false) if self.since.is_some() => {
                Err(Problem::new("no commit is that recent", "give `--since` an earlier date, or use `--last N`"))
            }
            (true, false) => Err(Problem::new(
                format!("the range {} is empty: it holds no commit", code(range)),
                "put the older commit first, as in `v1.0..main`",
            )),
        }
    }
}

/// Shows how many commits are done, as a bar on stderr where that is a terminal.
pub fn progress_bar() -> impl Fn(usize, usize) {
    let style = ProgressStyle::with_template("replaying {bar:30} {pos}/{len} commits {elapsed}");
    let bar = ProgressBar::no_length().with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
    move |done, total| {
        if done == 0 {
            bar.reset();
            bar.set_length(total as u64);
        }
        if done == total { bar.finish_and_clear() } else { bar.set_position(done as u64) }
    }
}

/// Reads a date, a time or a span back from now, as seconds since 1970.
pub fn moment(written: &str) -> Result<i64, &'static str> {
    let now = ZonedDateTime::now();
    let written = if written == "yesterday" { "1 day ago" } else { written };
    let local = || written.parse::<civil::DateTime>().ok()?.to_zoned_datetime(now.time_zone().clone()).ok();
    let back = || now.checked_sub(written.replace('.', " ").parse::<Span>().ok()?.abs()).ok();
    let time = written.parse::<Timestamp>().ok().or_else(|| Some(local().or_else(back)?.timestamp()));
    time.map(Timestamp::as_second).ok_or("write a date as in 2026-01-31, or a span as in '3 months ago'")
}
