//! Reads the Action's inputs.

use std::path::{Path, PathBuf};

use super::Environment;
use crate::app::workflow::Inputs;
use crate::checks::Overrides;
use crate::domain::{Keyword, Problem, Result};
use crate::model::ModelChoice;
use crate::workflow_file;

/// Reads and validates the inputs that shape the review.
pub(super) fn read(environment: &Environment, workspace: &Path) -> Result<Inputs> {
    // It is used only at the end, when a wrong value can no longer be reported.
    input::<bool>(environment, "fail-job")?;
    let shard = environment.input("shard").map(|text| text.parse()).transpose();
    let shard = shard.map_err(|help| Problem::new("the `shard` input names no shard", help))?;
    if shard.is_some() && environment.input("group").is_some() {
        return Err(Problem::new("`shard` and `group` cannot be used together", "remove one of the two inputs"));
    }
    let jobs = environment.input("jobs").map(|value| value.parse()).transpose();
    let jobs =
        jobs.map_err(|_| Problem::new("the `jobs` input is not a whole number above 0", "write one, such as `4`"))?;
    let number = |name: &str| {
        let invalid = |_| Problem::new(format!("the `{name}` input is not a whole number"), "write one, such as `200`");
        environment.input(name).map(|value| value.parse().map_err(invalid)).transpose()
    };
    Ok(Inputs {
        overrides: Overrides {
            ceiling: input(environment, "tier")?,
            fail_on: input(environment, "fail-on")?,
            max_requests: number("max-requests")?,
            max_tokens: number("max-tokens")?,
            shard,
            jobs,
            groups: list_input(environment, "group"),
            rules: rule_folders(environment, workspace),
            ..Overrides::default()
        },
        models: environment.models(environment.input("model"), Some(workspace))?,
        providers: ModelChoice {
            names: String::new(),
            variables: environment.for_agents(),
            cache_folder: environment.cache_folder_outside(workspace),
        },
        adversarial: input(environment, "adversarial")?,
        adversarial_may_vary: environment.input("group").is_some() && asks_only_some_groups(environment, workspace),
        workflow_reads_metadata: reads_metadata(environment, workspace),
        depth: input(environment, "depth")?,
        prove: input(environment, "prove")?,
        commit_findings: input(environment, "commit-findings")?,
    })
}

/// Whether the workflow's file gives `adversarial` to some of its groups' steps, and not plainly to them all.
fn asks_only_some_groups(environment: &Environment, workspace: &Path) -> bool {
    let jobs = own_workflows(environment, workspace).flat_map(|workflow| workflow.jobs);
    let steps: Vec<_> = jobs.flat_map(|job| job.steps).filter(|step| step.input("group").is_some()).collect();
    let given: Vec<_> = steps.iter().map(|step| step.input("adversarial").map(bool::from_word)).collect();
    given.iter().any(Option::is_some) && given.iter().any(|value| *value != Some(Some(true)))
}

/// Whether the workflow's file mentions a part of the pull request that can be edited, or the event's action.
fn reads_metadata(environment: &Environment, workspace: &Path) -> bool {
    crate::text::static_regex!(
        METADATA,
        r"(?i-u)\.(?:title|body|labels?|assignees?|milestone)\b|event\.(?:action|changes)\b|\(github(?:\.event(?:\.pull_request)?)?\)"
    );
    own_workflows(environment, workspace).any(|workflow| METADATA.is_match(&workflow.file.text))
}

/// The file of the workflow that this job is part of, if the checkout has it.
fn own_workflows(environment: &Environment, workspace: &Path) -> impl Iterator<Item = workflow_file::Workflow> {
    let own = environment.workflow_file().unwrap_or_default();
    workflow_file::read_all(workspace).into_iter().flatten().filter(move |workflow| own.ends_with(&workflow.file.name))
}

/// The folders in the `rules` input, which commas or line breaks separate.
fn rule_folders(environment: &Environment, workspace: &Path) -> Vec<PathBuf> {
    let input = environment.input("rules").unwrap_or_default();
    let folders = input.split([',', '\n']).map(str::trim).filter(|folder| !folder.is_empty());
    folders.map(|folder| workspace.join(folder)).collect()
}

/// The items of an input that commas or spaces separate.
pub(super) fn list_input(environment: &Environment, name: &str) -> Vec<String> {
    environment.input(name).unwrap_or_default().replace(',', " ").split_whitespace().map(str::to_owned).collect()
}

/// An input whose value is one of a keyword's words. `None` where it is not set.
pub(super) fn input<K: Keyword>(environment: &Environment, name: &str) -> Result<Option<K>> {
    let parse = |word: String| {
        K::from_word(&word).ok_or_else(|| Problem::new(format!("the `{name}` input cannot be `{word}`"), K::choices()))
    };
    environment.input(name).map(parse).transpose()
}
