//! What `tiercel init` would write for a repository. It reads the repository's files, and runs none of them.
//!
//! `ci/`, `hooks.rs` and `conventions/` each find commands, and `resolve.rs` follows those through `tasks/` to
//! `tools/`. `select.rs` keeps one check for each piece of work, and `setup/` works out the steps that install them.

mod check;
mod check_file;
mod ci;
mod command;
mod conventions;
mod forks;
mod hook_files;
mod hooks;
mod locks;
mod outcome;
mod package;
mod products;
mod project;
mod python;
mod resolve;
mod script;
mod select;
mod setup;
mod survey;
mod tasks;
mod tools;
mod work;

pub use forks::misfits;
pub use outcome::{FileAction, Findings, InitOutcome, LeftOut, UnignoreMethod};

use crate::change::Repo;
use crate::domain::Result;
use outcome::Found;
use project::Project;
use setup::Step;
use survey::Survey;

/// The review workflow for a project with no tools to install.
const REVIEW_WORKFLOW: &str = include_str!("../../examples/workflows/review.yml");
/// The review workflow that runs with the project's own tools.
const OWN_TOOLCHAIN_WORKFLOW: &str = include_str!("../../examples/workflows/own-toolchain.yml");
/// The workflow that answers commands in comments.
const COMMANDS_WORKFLOW: &str = include_str!("../../examples/workflows/commands.yml");
/// The workflow that finishes the review of a fork.
const FORKS_WORKFLOW: &str = include_str!("../../examples/workflows/forks.yml");
/// The workflow that builds the Action for the others.
const BUILD_CACHE_WORKFLOW: &str = include_str!("../../examples/workflows/build-cache.yml");
/// The skill that lets a coding agent run a review.
const SKILL: &str = include_str!("../../skills/review/SKILL.md");
/// The line of [`OWN_TOOLCHAIN_WORKFLOW`] that the setup steps replace. The checkout's inputs end before it.
const SETUP_MARKER: &str = "      # Set up the project's tools here.\n";

/// The input of that workflow's review after which [`JOBS_INPUT`] goes.
const RUNTIME_INPUT: &str = "          runtime: native\n";
const JOBS_INPUT: &str = "          jobs: 4 # commands at once; those with the same `lock:` take turns\n";

/// What the example workflows have for the Action's address.
pub const PLACEHOLDER: &str = "OWNER/tiercel@main";

/// Where the review workflow is written.
pub const WORKFLOW: &str = ".github/workflows/tiercel.yml";

/// Where the workflow for comment commands is written.
const COMMANDS: &str = ".github/workflows/tiercel-commands.yml";

/// Where the workflow for forks is written.
const FORKS: &str = ".github/workflows/tiercel-forks.yml";

/// Where the checks for the project's tools are written.
pub const TOOL_CHECKS: &str = ".claude/checks/tools.gate.md";

/// Where `init` tells a team to write its own checks.
pub const TEAM_CHECKS: &str = ".claude/checks/team.gate.md";

/// The files that set a repository up.
pub struct Scaffold {
    /// Each file's path and text.
    pub files: Vec<(&'static str, String)>,
    pub findings: Findings,
    /// Whether a check runs Prettier.
    pub has_prettier: bool,
}

/// Works out the files for `repo`. `action` is where the Action is hosted, as `OWNER/NAME@REF`.
pub fn scaffold(repo: &Repo, action: &str, with_skill: bool) -> Result<Scaffold> {
    let project = Project::of(repo)?;
    let packages = package::find_all(&project);
    let mut survey = Survey::default();
    let ci = ci::read(&project, repo.root(), &mut survey);
    hooks::read(&project, &mut survey);
    conventions::read(&project, &packages, &mut survey);
    let mut checks = select::choose(&mut survey);
    setup::name_toolchains(&ci, &mut checks);
    let steps = setup::steps(&project, &packages, &ci, &checks);
    let checkout = setup::checkout_inputs(&ci, &checks);

    let mut files = Vec::new();
    let mut review = with_action(REVIEW_WORKFLOW, action);
    if !checks.is_empty() {
        files.push((TOOL_CHECKS, check_file::render(&project, &checks)));
        let inputs: String = checkout.iter().map(|input| format!("          {input}\n")).collect();
        let steps: String = steps.iter().map(Step::to_yaml).collect();
        review = with_action(OWN_TOOLCHAIN_WORKFLOW, action).replace(SETUP_MARKER, &(inputs + &steps));
        review = review.replace(RUNTIME_INPUT, &format!("{RUNTIME_INPUT}{JOBS_INPUT}"));
    }
    files.extend([
        (".claude/skills/starter/CHECKS.gate.md", crate::checks::starter_text().into()),
        (WORKFLOW, review),
        (COMMANDS, with_action(COMMANDS_WORKFLOW, action)),
        (FORKS, with_action(FORKS_WORKFLOW, action)),
        (".claude/reviews/.gitignore", "*\n".into()),
    ]);
    crate::text::static_regex!(RELEASE, r"@v[0-9]+\.[0-9]+\.[0-9]+");
    if !RELEASE.is_match(action) {
        files.push((".github/workflows/tiercel-build-cache.yml", with_action(BUILD_CACHE_WORKFLOW, action)));
    }
    if with_skill {
        files.push((".claude/skills/review/SKILL.md", SKILL.into()));
    }
    let has_prettier = checks.iter().flat_map(|check| &check.runs).any(|run| run.tool == "prettier");
    let found = |check: check::Check| Found {
        command: check.command.words.join(" "),
        folder: check.command.folder,
        name: check.name,
        evidence: check.evidence,
    };
    let checkout = (!checkout.is_empty()).then(|| format!("actions/checkout, {}", checkout.join(", ")));
    let findings = Findings {
        checks: checks.into_iter().map(found).collect(),
        setup: checkout.into_iter().chain(steps.iter().map(Step::summary)).collect(),
        left_out: survey.left_out,
        unreadable: project.into_problems(),
    };
    Ok(Scaffold { files, findings, has_prettier })
}

/// An example workflow without its opening comment, and with the Action's real address.
fn with_action(workflow: &str, action: &str) -> String {
    let (repository, revision) = action.split_once('@').unwrap_or((action, "main"));
    let body: String = workflow.split_inclusive('\n').skip_while(|line| line.starts_with('#')).collect();
    body.replace(PLACEHOLDER, &format!("{repository}@{revision}"))
}
