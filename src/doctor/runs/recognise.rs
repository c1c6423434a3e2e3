//! Tells Tiercel's steps from the others.

use std::collections::BTreeSet;
use std::path::Path;

use crate::change::{Entry, FileSource};
use crate::shell;
use crate::text::{self, static_regex};
use crate::workflow_file::{Step, Uses, Workflow};

/// The Action's inputs. A test holds them to `action.yml`.
pub const INPUTS: [&str; 20] = [
    "github-token",
    "runtime",
    "model",
    "max-requests",
    "max-tokens",
    "adversarial",
    "depth",
    "prove",
    "tier",
    "fail-on",
    "fail-job",
    "commit-findings",
    "publish",
    "pending-only",
    "install-only",
    "group",
    "shard",
    "jobs",
    "rules",
    "pass-env",
];
/// The inputs by which a copy of the Action is known under another name.
const TELLING_INPUTS: [&str; 3] = ["fail-job", "commit-findings", "pending-only"];

/// How a step starts Tiercel.
#[derive(Clone, Copy, PartialEq)]
pub enum Launch {
    Action,
    /// `tiercel github`, whose inputs are variables.
    Github,
    /// `tiercel publish`.
    Publish,
    /// Something that wraps it and cannot be looked into, such as another repository's workflow.
    Wrapped,
}

/// Knows the names under which a repository uses the Action.
pub struct Recogniser {
    actions: BTreeSet<String>,
    wrappers: BTreeSet<String>,
}

impl Recogniser {
    /// Learns the names from every step, since one with no inputs does not tell by itself.
    pub fn new(root: &Path, workflows: &[Workflow]) -> Self {
        static_regex!(OWN_NAME, r#"(?mi)^name:\s*["']?tiercel["']?\s*$"#);
        static_regex!(WRAPS, r"(?i)uses:.*/tiercel@|tiercel (?:github|publish)\b");
        let mut known = Self { actions: BTreeSet::new(), wrappers: BTreeSet::new() };
        for step in workflows.iter().flat_map(|workflow| &workflow.jobs).flat_map(|job| &job.steps) {
            let Some(uses) = &step.uses else { continue };
            let name = uses.action.to_lowercase();
            let definition = local_definition(root, uses).unwrap_or_default();
            if WRAPS.is_match(&definition) || (name.starts_with("docker://") && name.contains("/tiercel")) {
                known.wrappers.insert(name);
            } else if name.ends_with("/tiercel") || OWN_NAME.is_match(&definition) || has_own_inputs(step) {
                known.actions.insert(name);
            }
        }
        known
    }

    /// How this step starts Tiercel, if it does.
    pub fn launch(&self, step: &Step) -> Option<Launch> {
        if let Some(uses) = &step.uses {
            let name = uses.action.to_lowercase();
            let wrapped = self.wrappers.contains(&name).then_some(Launch::Wrapped);
            return self.actions.contains(&name).then_some(Launch::Action).or(wrapped);
        }
        static_regex!(CALL, r#"(?:^|[\s/"])tiercel(?:\.exe)?"?\s+(?:-C\s+\S+\s+)?(github|publish)(?:\s|$)"#);
        let script = step.run.as_deref().filter(|script| script.contains("tiercel"))?;
        let commands = shell::commands_in(script);
        let mut calls = commands.iter().filter(|command| !command.contains("--dry-run") && !command.contains("--help"));
        let call = calls.find_map(|command| CALL.captures(command))?;
        Some(if &call[1] == "github" { Launch::Github } else { Launch::Publish })
    }
}

/// Whether a step has an input that few other Actions have, and none that is far from Tiercel's.
fn has_own_inputs(step: &Step) -> bool {
    TELLING_INPUTS.iter().any(|name| step.input(name).is_some())
        && step.with.keys().all(|name| text::nearest(name, INPUTS).is_some())
}

/// The text of the `action.yml` of an Action in the same repository.
pub fn local_definition(root: &Path, uses: &Uses) -> Option<String> {
    let folder = FileSource::Folder(root.join(uses.local_folder()?));
    ["action.yml", "action.yaml"].into_iter().find_map(|name| match folder.get(name) {
        Ok(Entry::File(bytes)) => Some(text::decode(&bytes)),
        _ => None,
    })
}
