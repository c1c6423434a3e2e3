//! What `tiercel init` would write for a repository.

mod outcome;
mod tools;

use std::path::Path;

pub use outcome::{FileAction, InitOutcome, UnignoreMethod};
use tools::Tool;

/// The review workflow for a project with no tools to install.
const REVIEW_WORKFLOW: &str = include_str!("../../examples/workflows/review.yml");
/// The review workflow that runs with the project's own tools.
const OWN_TOOLCHAIN_WORKFLOW: &str = include_str!("../../examples/workflows/own-toolchain.yml");
/// The workflow that answers commands in comments.
const COMMANDS_WORKFLOW: &str = include_str!("../../examples/workflows/commands.yml");
/// The skill that lets a coding agent run a review.
const SKILL: &str = include_str!("../../skills/review/SKILL.md");
/// The line of [`OWN_TOOLCHAIN_WORKFLOW`] that the setup steps replace.
const SETUP_MARKER: &str = "      # Set up the project's tools here.\n";

/// What the example workflows have for the Action's address.
pub const PLACEHOLDER: &str = "OWNER/tiercel@main";

/// Where the review workflow is written.
pub const WORKFLOW: &str = ".github/workflows/tiercel.yml";

/// Where `init` tells a team to write its own checks.
pub const TEAM_CHECKS: &str = ".claude/checks/team.gate.md";

/// The files that set a repository up.
pub struct Scaffold {
    /// Each file's path and text.
    pub files: Vec<(&'static str, String)>,
    /// The names of the tools that got a check.
    pub tools: Vec<&'static str>,
}

/// Works out the files for the repository at `root`. `action` is where the Action is hosted, as `OWNER/NAME@REF`.
pub fn scaffold(root: &Path, action: &str, with_skill: bool) -> Scaffold {
    let tools = tools::detect(root);
    let mut files = Vec::new();
    if !tools.is_empty() {
        let checks: String = tools.iter().map(Tool::to_markdown).collect();
        files.push((".claude/checks/tools.gate.md", format!("# The project's own tools\n{checks}")));
    }
    files.extend([
        (".claude/skills/starter/CHECKS.gate.md", crate::checks::starter_text().into()),
        (WORKFLOW, with_action(&review_workflow(&tools), action)),
        (".github/workflows/tiercel-commands.yml", with_action(COMMANDS_WORKFLOW, action)),
        (".claude/reviews/.gitignore", "*\n".into()),
    ]);
    if with_skill {
        files.push((".claude/skills/review/SKILL.md", SKILL.into()));
    }
    Scaffold { files, tools: tools.iter().map(|tool| tool.name).collect() }
}

/// The review workflow, with the steps that install `tools` if there are any.
fn review_workflow(tools: &[Tool]) -> String {
    if tools.is_empty() {
        return REVIEW_WORKFLOW.into();
    }
    let mut steps: Vec<_> = tools.iter().map(|tool| tool.setup_step.as_str()).collect();
    steps.dedup();
    OWN_TOOLCHAIN_WORKFLOW.replace(SETUP_MARKER, &steps.concat())
}

/// An example workflow without its opening comment, and with the Action's real address.
fn with_action(workflow: &str, action: &str) -> String {
    let (repository, revision) = action.split_once('@').unwrap_or((action, "main"));
    let body: String = workflow.split_inclusive('\n').skip_while(|line| line.starts_with('#')).collect();
    body.replace(PLACEHOLDER, &format!("{repository}@{revision}"))
}
