//! Handles one event in a GitHub workflow.

mod basis;
mod brief;
mod checkout;
mod comment;
mod commit;
mod earlier;
mod gate_log;
mod gating;
mod history;
mod outlook;
mod overtaken;
mod publish;
mod pull_request;
mod recompute;
mod replay;
mod settle;
mod threads;

use std::cell::RefCell;
use std::path::PathBuf;
use std::sync::Arc;

use crate::change::Access;
use crate::checks::Overrides;
use crate::domain::{Problem, Report, Result, ReviewInputs, Tag, Verdict};
use crate::evaluate::Shell;
use crate::github::conversation::Conversation;
use crate::github::event::{Event, PullRequest};
use crate::github::findings_commit::{Committed, Destination};
use crate::github::gate::{self, Gate, Signal};
use crate::github::{ApiError, Client, pulls};
use crate::ledger::Ledger;
use crate::model::Models;
use pull_request::Trigger;

/// The job that Tiercel runs in.
pub struct Job {
    pub client: Arc<Client>,
    pub gate: Gate,
    /// A hash of the workflow and the job in it.
    pub workflow: Tag,
    pub workspace: PathBuf,
    pub access: Access,
    /// The repository's address, for a checkout that has no `origin`.
    pub clone_url: String,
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
    /// Results that other jobs have made.
    pub results: Vec<PathBuf>,
    pub mishaps: RefCell<Mishaps>,
}

pub struct Inputs {
    pub overrides: Overrides,
    pub models: Models,
    pub commit_findings: Destination,
    pub adversarial: Option<crate::adversarial::Options>,
}

/// What went wrong around the review itself.
#[derive(Default)]
pub struct Mishaps {
    /// Features that GitHub refused. They cost nothing but themselves.
    pub warnings: Vec<String>,
    /// A write that was lost to an outage, so that the run did not finish.
    pub outage: Option<Problem>,
}

pub enum Handled {
    /// No review was called for; the text says what was done instead.
    Noted(String),
    /// The head has the verdict of the commit under it.
    Inherited(Verdict),
    Reviewed(Box<Conclusion>),
}

impl Handled {
    pub fn unrelated(why: &str) -> Self {
        Self::Noted(format!("Nothing to review: {why}."))
    }
}

pub struct Conclusion {
    pub ledger: Ledger,
    pub report: Result<Report>,
    pub committed: Option<Committed>,
    /// Whether the annotations reached a check run.
    pub annotated: bool,
    pub on_pull_request: bool,
}

pub fn handle(job: &Job, event: Event) -> Result<Handled> {
    dispatch(job, event).inspect_err(|problem| {
        if let Some((pending, stamp)) = job.gate.release() {
            // If this fails too, the gate stays pending, which is shut.
            let _ = job.gate.set(pending, &Signal::new(Some(Verdict::Error), &problem.headline()), &stamp);
        }
    })
}

fn dispatch(job: &Job, event: Event) -> Result<Handled> {
    match event {
        Event::Unrelated(why) => Ok(Handled::unrelated(&why)),
        Event::PullRequest { pull, may_be_read_only, cause } => {
            pull_request::review(job, pull, Trigger::Event { may_be_read_only, cause })
        }
        Event::Comment { may_be_read_only: true, .. } => Ok(comment::left_to_others()),
        Event::Comment { number, comment, is_altered, .. } => comment::obey(job, number, Some(comment), is_altered),
        Event::MergeGroup { head, base, number } => commit::review_queued(job, head, base, number),
        Event::Push { head, base } => commit::review_pushed(job, head, &base),
        Event::ReadOnlyRunEnded { head, owner, branch, was_comment } => {
            // GitHub names the pull request, by the run's own head. Nothing that the run made has a say.
            let listed = pulls::open_from(&job.client, &owner, &branch).map_err(cannot_read)?;
            let mut handled = Handled::unrelated("no open pull request is at that run's commit");
            for number in listed.iter().filter(|pull| pull.is_open_at(head)).map(|pull| pull.number) {
                handled = if was_comment {
                    comment::obey(job, number, None, true)?
                } else {
                    let pull = job.conversation(number)?.pull;
                    pull_request::review(job, PullRequest { head, ..pull }, Trigger::AfterReadOnlyRun)?
                };
            }
            Ok(handled)
        }
    }
}

impl Job {
    fn inputs(&self) -> Result<&Inputs> {
        self.inputs.as_ref().map_err(Clone::clone)
    }

    /// The inputs that this job's review has, which are another job's where it publishes that one's results.
    fn review_inputs(&self, takes_results: bool) -> ReviewInputs {
        let results = (takes_results && !self.results.is_empty()).then(|| crate::app::results::merge(&self.results));
        let theirs = results.and_then(|results| Some(results.ok()?.basis?.inputs));
        theirs.or_else(|| self.inputs.as_ref().ok().map(basis::of_inputs)).unwrap_or_default()
    }

    fn commits_to_pull_request(&self) -> bool {
        self.inputs.as_ref().is_ok_and(|inputs| inputs.commit_findings == Destination::PullRequest)
    }

    fn conversation(&self, number: u64) -> Result<Conversation> {
        Conversation::read(&self.client, number).map_err(cannot_read)
    }

    /// For a write that the verdict does not depend on.
    fn optional<T>(&self, doing: &str, permission: &str, result: Result<T, ApiError>) -> Option<T> {
        let error = match result {
            Ok(value) => return Some(value),
            Err(error) => error,
        };
        let problem = error.problem(doing, permission);
        if error.is_refusal() {
            self.warn(problem.to_string());
        } else {
            self.mishaps.borrow_mut().outage.get_or_insert(problem);
        }
        None
    }

    fn warn(&self, warning: String) {
        let warnings = &mut self.mishaps.borrow_mut().warnings;
        if !warnings.contains(&warning) {
            warnings.push(warning);
        }
    }
}

fn signal_of(ledger: &Ledger) -> Signal {
    Signal::new(Some(crate::verdict::standing(ledger).verdict), &crate::report::headline(ledger))
}

fn cannot_read(error: ApiError) -> Problem {
    error.problem("read the pull request", "pull-requests: write")
}

fn cannot_set_gate(error: ApiError) -> Problem {
    error.problem("set the gate", gate::PERMISSION)
}
