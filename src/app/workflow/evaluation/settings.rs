//! A review's settings: the job's own inputs, and for the rest what the base branch has under `tiercel.github`.

use std::path::PathBuf;

use tempfile::TempDir;

use crate::adversarial::Options;
use crate::app::workflow::job::Job;
use crate::checks::{Check, GithubPolicy, Origin, Overrides, RulesAddress};
use crate::domain::{FetchedRules, FindingsDestination, Problem, Result, RuleFile};
use crate::model::{ModelChoice, Models};
use crate::repo_path::RepoPath;

/// The settings that a review runs under.
pub struct Settings {
    pub overrides: Overrides,
    pub models: Models,
    /// `None` where there is to be no adversarial review.
    pub adversarial: Option<Options>,
    pub commit_findings: FindingsDestination,
    pub downloads: Vec<Download>,
}

impl Settings {
    /// An input wins over `policy`, except that the rules of both apply.
    pub fn of(job: &Job, policy: &GithubPolicy) -> Result<Self> {
        let inputs = job.inputs()?;
        let mut overrides = inputs.overrides.clone();
        let downloads = policy.rules.iter().map(|address| Download::of(job, address)).collect::<Result<Vec<_>>>()?;
        overrides.rules.extend(downloads.iter().map(|download| download.folder.clone()));
        let options =
            Options { depth: inputs.depth.unwrap_or(policy.depth), prove: inputs.prove.unwrap_or(policy.prove) };
        Ok(Self {
            overrides,
            models: models(job, policy)?,
            adversarial: inputs.adversarial.unwrap_or(policy.adversarial).then_some(options),
            commit_findings: inputs.commit_findings.unwrap_or(policy.commit_findings),
            downloads,
        })
    }
}

/// The models that the job names, or else those of `policy`.
pub fn models(job: &Job, policy: &GithubPolicy) -> Result<Models> {
    let inputs = job.inputs()?;
    match &policy.model {
        Some(names) if inputs.models.is_empty() => {
            ModelChoice { names: names.clone(), ..inputs.providers.clone() }.models()
        }
        _ => Ok(inputs.models.clone()),
    }
}

/// An organisation's rules on disk.
pub struct Download {
    pub rules: FetchedRules,
    /// Holds the checks.
    folder: PathBuf,
    /// That folder's path in its repository, which is empty or starts with `/`.
    path: String,
    _temporary: TempDir,
}

impl Download {
    /// Fetches the rules at `address`.
    pub fn of(job: &Job, address: &RulesAddress) -> Result<Self> {
        let RulesAddress { repository, folder: path, revision } = address.clone();
        let unusable = |fault: &str| {
            Problem::new(
                format!("the rules in `{address}` {fault}"),
                "check `tiercel.github.rules` in CLAUDE.md; for a private repository, set TIERCEL_RULES_TOKEN under `env:`",
            )
        };
        let (temporary, commit) = job
            .download(&repository, &revision)
            .map_err(|problem| unusable(&format!("cannot be fetched: {}", problem.message)))?;
        let folder = temporary.path().join(format!("{}{path}", RepoPath::new(&repository).file_name()));
        if !folder.is_dir() {
            return Err(unusable("are not there"));
        }
        Ok(Self { rules: FetchedRules { repository, revision, commit }, folder, path, _temporary: temporary })
    }

    /// Where a check is written, if it is one of these rules.
    pub fn file_of(&self, check: &Check) -> Option<RuleFile> {
        let Origin::Pinned(folder) = &check.origin else { return None };
        let (_, inside) = check.file.name.split_once('/').filter(|_| *folder == self.folder)?;
        Some(RuleFile {
            repository: Some(self.rules.repository.clone()),
            commit: self.rules.commit.clone(),
            path: RepoPath::new(&format!(".{}/{inside}", self.path)).resolved()?,
            line: check.line,
        })
    }
}
