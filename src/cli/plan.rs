//! `tiercel plan`.

use std::io::Read;
use std::path::PathBuf;

use serde::Deserialize;

use super::{Environment, Format, keyword, model, print};
use crate::app::plan::{Request, criticise};
use crate::change::Repo;
use crate::domain::{Problem, Recommendation, Result, Strictness, Verdict};
use crate::plan::{Criticism, Format as PlanFormat};
use crate::report::plan;

/// The arguments of `tiercel plan`.
#[derive(clap::Args)]
pub struct Arguments {
    /// The plan; `-` reads {"plan_path", "skeleton_path"} from stdin, and prints JSON
    #[arg(value_name = "PATH")]
    plan: PathBuf,
    /// The team's template [default: .tugtool/tugplan-skeleton.md, or else the built-in rules]
    #[arg(long, value_name = "PATH")]
    skeleton: Option<PathBuf>,
    /// The plan's format [default: recognised from its path and content]
    #[arg(long, value_name = "NAME", value_parser = keyword::<PlanFormat>())]
    plan_format: Option<PlanFormat>,
    /// How much the skeleton gate reports [default: strict]
    #[arg(long, value_parser = keyword::<Strictness>())]
    level: Option<Strictness>,
    /// Check the skeleton and nothing else
    #[arg(long)]
    validate_only: bool,
    /// What to print [default: terminal]
    #[arg(long, value_enum)]
    format: Option<Format>,
    /// Leave the ledger as it is
    #[arg(long)]
    no_write: bool,
    #[command(flatten)]
    model: model::Arguments,
}

/// The files to read, as they are given on stdin.
#[derive(Deserialize)]
struct Paths {
    plan_path: PathBuf,
    skeleton_path: Option<PathBuf>,
}

/// Criticises the plan and prints the result. As JSON there is a result even where the plan cannot be read.
pub fn run(arguments: &Arguments, environment: &Environment) -> Result<Verdict> {
    let as_json = arguments.format.map_or(arguments.reads_stdin(), |format| format == Format::Json);
    let criticism = arguments.criticise(environment);
    if as_json && let Err(problem) = &criticism {
        print(&plan::json(&Criticism::of_unreadable(problem.to_string())))?;
    }
    let criticism = criticism?;
    print(&if as_json { plan::json(&criticism) } else { plan::terminal(&criticism) })?;
    Ok(if criticism.recommendation() == Recommendation::Approve { Verdict::Pass } else { Verdict::Blocked })
}

impl Arguments {
    /// Whether the plan is given as `-`.
    fn reads_stdin(&self) -> bool {
        self.plan.as_os_str() == "-"
    }

    /// Finds the plan and its repository, and runs the critic. Outside git the working folder serves as the source.
    fn criticise(&self, environment: &Environment) -> Result<Criticism> {
        let paths = if self.reads_stdin() {
            from_stdin()?
        } else {
            Paths { plan_path: self.plan.clone(), skeleton_path: None }
        };
        let skeleton = paths.skeleton_path.filter(|path| !path.as_os_str().is_empty()).or(self.skeleton.clone());
        let plan = environment.path(paths.plan_path);
        let beside_plan = || {
            Environment { variables: environment.variables.clone(), folder: plan.parent().map(PathBuf::from) }.repo()
        };
        let scratch = crate::files::temporary_folder()?;
        let (repo, is_git) = match environment.repo().or_else(|problem| beside_plan().map_err(|_| problem)) {
            Ok(repo) => (Some(repo), true),
            Err(_) if self.validate_only => (None, false),
            Err(_) if Repo::is_missing(&environment.working_folder()) => {
                (Some(Repo::over_folder(&environment.path("."), scratch.path())?), false)
            }
            Err(problem) => return Err(problem),
        };
        let root = repo.as_ref().map_or_else(|| environment.path("."), |repo| repo.root().into());
        let home = environment.home();
        let resources = self.model.resources(environment, &[], Some(&root))?;
        let request = Request {
            plan,
            skeleton: skeleton.map(|path| environment.path(path)),
            format: self.plan_format,
            level: self.level,
            validate_only: self.validate_only,
            keeps_record: is_git && !self.no_write,
            root,
            home: home.as_deref(),
            overrides: self.model.overrides(),
            run_context: resources.run_context(),
        };
        criticise(repo.as_ref(), &request)
    }
}

/// Reads the paths from the JSON on stdin.
fn from_stdin() -> Result<Paths> {
    let unusable = |cause: String| {
        Problem::new(format!("stdin does not name a plan: {cause}"), r#"send {"plan_path": "…", "skeleton_path": "…"}"#)
    };
    let mut bytes = Vec::new();
    std::io::stdin().take(1 << 20).read_to_end(&mut bytes).map_err(|error| unusable(error.to_string()))?;
    serde_json::from_str(&crate::text::decode(&bytes)).map_err(|error| unusable(error.to_string()))
}
