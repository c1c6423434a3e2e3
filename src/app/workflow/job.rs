//! The workflow job that Tiercel runs in: its token, its inputs and the warnings that it collects.

use std::cell::{OnceCell, RefCell};
use std::path::PathBuf;
use std::sync::Arc;

use tempfile::TempDir;

use crate::app::results::{self, Part};
use crate::change::{Repo, RepoAccess};
use crate::checks::Overrides;
use crate::domain::{Depth, FindingsDestination, Problem, Result, ReviewInputs, RunAttempt, Tag};
use crate::evaluate::Shell;
use crate::github::gate::Gate;
use crate::github::{ApiError, Client};
use crate::model::{ModelChoice, Models};
use crate::repo_path::RepoPath;
use crate::report::{Links, result_file};

/// Everything that the runner and the Action's inputs give to one run.
pub struct Job {
    pub client: Arc<Client>,
    pub gate: Gate,
    /// A hash of the workflow and the job in it.
    pub workflow: Tag,
    pub workspace: PathBuf,
    pub access: RepoAccess,
    /// How to reach the repositories of an organisation's rules.
    pub rules_access: RepoAccess,
    pub server_url: String,
    /// Holds the repository that a job without a checkout fetches into.
    pub temporary_checkout: OnceCell<TempDir>,
    /// The run that this job is part of.
    pub attempt: Option<RunAttempt>,
    /// The run that has to have made the result files.
    pub results_from: Option<RunAttempt>,
    /// The name of the workflow whose read-only review this job finishes.
    pub ended_workflow: Option<String>,
    pub shell: Shell,
    /// Is given what commands print.
    pub observer: &'static dyn crate::evaluate::Observer,
    pub secrets: Vec<String>,
    /// On every event but `pull_request`, a job keeps its secrets and permissions whoever wrote the change.
    pub has_secrets_on_forks: bool,
    /// A bad input is reported on the gate, like any other reason that a review cannot run.
    pub inputs: Result<Inputs>,
    /// Whether anything is written to GitHub.
    pub posts: bool,
    /// Result files that other jobs have made.
    pub results: Vec<PathBuf>,
    pub job_problems: RefCell<JobProblems>,
}

/// The Action's inputs that shape a review. For one that is `None`, the configuration decides.
pub struct Inputs {
    pub overrides: Overrides,
    /// Empty where the job names none.
    pub models: Models,
    /// What it takes to set up a model that the configuration names.
    pub providers: ModelChoice,
    pub commit_findings: Option<FindingsDestination>,
    pub adversarial: Option<bool>,
    /// Whether the workflow may give another group's job another `adversarial`.
    pub adversarial_may_vary: bool,
    /// Whether a label or an edit may change what the workflow gives its commands.
    pub workflow_reads_metadata: bool,
    pub depth: Option<Option<Depth>>,
    pub prove: Option<bool>,
}

/// What went wrong around the review itself.
#[derive(Default)]
pub struct JobProblems {
    /// Features that GitHub refused. They do not affect the verdict.
    pub warnings: Vec<String>,
    /// A write that was lost to an outage, so that the run did not finish.
    pub outage: Option<Problem>,
}

impl Inputs {
    /// The part of the inputs that decides how much a review can find.
    pub(super) fn review_inputs(&self) -> ReviewInputs {
        let Self { overrides, adversarial, prove, .. } = self;
        // Only the folders' names count, since each job has a workspace of its own.
        let mut folders: Vec<_> = overrides.rules.iter().filter_map(|folder| folder.file_name()?.to_str()).collect();
        folders.sort_unstable();
        ReviewInputs {
            tier: overrides.ceiling,
            fail_on: overrides.fail_on,
            rules: (!overrides.rules.is_empty()).then(|| Tag::of(&folders)),
            adversarial: *adversarial == Some(true),
            prove: *prove == Some(true) && *adversarial != Some(false),
        }
    }
}

impl Job {
    /// The inputs, or what is wrong with them.
    pub(super) fn inputs(&self) -> Result<&Inputs> {
        self.inputs.as_ref().map_err(Clone::clone)
    }

    /// The review inputs of this job itself; the defaults where they are invalid.
    pub(super) fn own_review_inputs(&self) -> ReviewInputs {
        self.inputs.as_ref().map(Inputs::review_inputs).unwrap_or_default()
    }

    /// The review inputs of the jobs whose result files this one publishes, or else its own.
    pub(super) fn published_review_inputs(&self) -> ReviewInputs {
        if !self.results.is_empty()
            && let Ok(merged) = self.result_parts().and_then(results::merge_parts)
            && let Some(basis) = merged.basis
        {
            return basis.inputs;
        }
        self.own_review_inputs()
    }

    /// Reads the result files that this job is to believe.
    pub(super) fn result_parts(&self) -> Result<Vec<Part>> {
        results::read(&self.results, self.results_from.as_ref())
    }

    /// Whether it was to be given results, and the jobs before it have left none: they broke, or were cancelled.
    pub(super) fn lacks_results(&self) -> bool {
        !self.results.is_empty() && !result_file::all_in(&self.results).iter().any(|file| file.exists())
    }

    /// Where the repository's pages are.
    pub(super) fn links(&self) -> Links {
        Links::new(&self.server_url, &self.client.repository)
    }

    /// The repository's address, for a checkout that has no `origin`.
    pub(super) fn clone_url(&self) -> String {
        format!("{}/{}.git", self.server_url, self.client.repository)
    }

    /// Checks out a revision of another repository on the server, in a folder of that repository's name under a
    /// temporary one. Returns the temporary folder and the commit.
    pub(super) fn download(&self, repository: &str, revision: &str) -> Result<(TempDir, String)> {
        // The name may come from a result file, which the change's commands could have written.
        if !RepoPath::new(repository).is_canonical() || repository.contains('\\') {
            return Err(Problem::new(format!("`{repository}` names no repository"), "write it as OWNER/NAME"));
        }
        let download = tempfile::tempdir().map_err(crate::files::no_temporary_room)?;
        let folder = download.path().join(RepoPath::new(repository).file_name());
        let url = format!("{}/{repository}.git", self.server_url);
        let commit = Repo::download(&url, revision, &folder, self.rules_access.clone())?;
        Ok((download, commit))
    }

    /// Opens the repository in the workspace, or the one that stands in for it.
    pub(super) fn open_checkout(&self) -> Result<Repo> {
        let folder = self.temporary_checkout.get().map_or(self.workspace.as_path(), TempDir::path);
        Repo::open(folder, self.access.clone())
    }

    /// Like `open_checkout`, but makes an empty repository where there is none. That will do unless commands run.
    pub(super) fn open_or_make_checkout(&self) -> Result<Repo> {
        self.open_checkout().or_else(|_| {
            let folder = tempfile::tempdir().map_err(crate::files::no_temporary_room)?;
            Repo::create(self.temporary_checkout.get_or_init(|| folder).path(), self.access.clone())
        })
    }

    /// Takes the result of a request that the run can go on without. A refusal becomes a warning, and any other
    /// error is recorded as an outage.
    pub(super) fn best_effort<T>(&self, doing: &str, permission: &str, result: Result<T, ApiError>) -> Option<T> {
        let error = match result {
            Ok(value) => return Some(value),
            Err(error) => error,
        };
        let problem = error.problem(doing, permission);
        if error.is_refusal() {
            self.warn(problem.to_string());
        } else {
            self.job_problems.borrow_mut().outage.get_or_insert(problem);
        }
        None
    }

    /// Adds a warning for the job's log, unless it is there already.
    pub(super) fn warn(&self, warning: String) {
        let warnings = &mut self.job_problems.borrow_mut().warnings;
        if !warnings.contains(&warning) {
            warnings.push(warning);
        }
    }
}

/// The error for a failed request about a pull request.
pub(super) fn cannot_read(error: ApiError) -> Problem {
    error.problem("read the pull request", "pull-requests: write")
}
