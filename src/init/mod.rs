//! What `tiercel init` would write for a repository.

mod tools;

use std::path::Path;

use tools::Tool;

use crate::checks::Format;

const REVIEW: &str = include_str!("../../examples/workflows/review.yml");
const OWN_TOOLCHAIN: &str = include_str!("../../examples/workflows/own-toolchain.yml");
const COMMANDS: &str = include_str!("../../examples/workflows/commands.yml");
const SKILL: &str = include_str!("../../skills/review/SKILL.md");
const SET_UP_HERE: &str = "      # Set up the project's tools here.\n";

pub const PLACEHOLDER: &str = "OWNER/tiercel@main";

pub const WORKFLOW: &str = ".github/workflows/tiercel.yml";

/// Where `init` tells a team to write its own checks.
pub const TEAM_CHECKS: &str = ".claude/checks/team.gate.md";

pub struct Scaffold {
    /// Each file's path and text.
    pub files: Vec<(&'static str, String)>,
    pub tools: Vec<&'static str>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Done {
    Wrote,
    Kept,
    AddedTo,
}

/// How a file that git ignored was brought to its notice.
#[derive(Clone, Copy, PartialEq)]
pub enum Remedy {
    Gitignore,
    Index,
}

pub struct Initialised {
    pub files: Vec<(&'static str, Done)>,
    /// Each file that git ignored, with the rule that did it.
    pub unignored: Vec<(&'static str, String, Remedy)>,
    /// Whether a workflow that was kept would run the tools' checks where there are no tools.
    pub lacks_native: bool,
    pub tools: Vec<&'static str>,
    pub on_offer: Vec<&'static Format>,
    /// Whether the workflows still lack the Action's address.
    pub has_placeholder: bool,
}

/// `action` is where the Action is hosted, as `OWNER/NAME@REF`.
pub fn scaffold(root: &Path, action: &str, with_skill: bool) -> Scaffold {
    let tools = tools::found_in(root);
    let mut set_up: Vec<_> = tools.iter().map(|tool| tool.set_up.as_str()).collect();
    set_up.dedup();
    let review = if tools.is_empty() { REVIEW.into() } else { OWN_TOOLCHAIN.replace(SET_UP_HERE, &set_up.concat()) };
    let (repository, revision) = action.split_once('@').unwrap_or((action, "main"));
    let hosted = |workflow: &str| {
        let body = workflow.split_inclusive('\n').skip_while(|line| line.starts_with('#')).collect::<String>();
        body.replace(PLACEHOLDER, &format!("{repository}@{revision}"))
    };

    let mut files = vec![
        (".claude/skills/starter/CHECKS.gate.md", crate::checks::starter_text().into()),
        (WORKFLOW, hosted(&review)),
        (".github/workflows/tiercel-commands.yml", hosted(COMMANDS)),
        (".claude/reviews/.gitignore", "*\n".into()),
    ];
    if !tools.is_empty() {
        files.insert(
            0,
            (
                ".claude/checks/tools.gate.md",
                format!("# The project's own tools\n{}", tools.iter().map(Tool::check).collect::<String>()),
            ),
        );
    }
    files.extend(with_skill.then(|| (".claude/skills/review/SKILL.md", SKILL.into())));
    Scaffold { files, tools: tools.iter().map(|tool| tool.name).collect() }
}
