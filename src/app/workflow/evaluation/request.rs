//! Evaluates a commit from the workflow's checkout, under the base's rules.

use tempfile::TempDir;

use super::reuse::{CurrentReview, EarlierResults};
use super::{basis, rule_changes};
use crate::adversarial::{AdversarialInput, RoundTrigger};
use crate::app::workflow::job::Job;
use crate::app::workflow::state::checkout;
use crate::app::{apply_exclusions, sources};
use crate::change::{Base, Change, Oid, Remote, Repo, Target};
use crate::checks::Catalog;
use crate::domain::{Basis, Evaluation, Kind, Outcome, Problem, PullRequestInfo, Result, Transcript};
use crate::evaluate::{ReuseKind, ReusedResults, RunContext};
use crate::ledger::{Ledger, transcripts};

/// Why judgments are skipped on an outsider's change.
const MODEL_WITHHELD: &str =
    "A model reads an outsider's change only after someone with write access comments `/tiercel review`.";

/// A commit to evaluate, and on what terms.
pub struct EvaluationRequest<'a> {
    pub head: Oid,
    pub base: Base<'a>,
    pub earlier: EarlierResults,
    /// The kinds of check whose results are taken from `earlier`, where they still hold.
    pub reuse: Vec<ReuseKind>,
    /// What a fork's own run says of its commands.
    pub fork_results: Option<Evaluation>,
    /// The pull request's ledger, with its justifications.
    pub ledger: Ledger,
    /// The pull request as it is now, or why it could not be read.
    pub pull_request: Option<Result<PullRequestInfo, &'static str>>,
    /// Why no command may run.
    pub command_ban: Option<String>,
    /// Nobody has asked for a model to be spent on this outsider's change.
    pub is_unapproved_outsider: bool,
    /// The pull request head that this commit merges.
    pub merged_head: Option<Oid>,
    /// `None` where there is to be no adversarial review.
    pub adversarial: Option<AdversarialInput>,
    /// The job was not meant to review, so the commits may have to be fetched into a temporary repository.
    pub may_lack_checkout: bool,
}

impl<'a> EvaluationRequest<'a> {
    /// A request with no history and no restrictions.
    pub fn new(head: Oid, base: Base<'a>) -> Self {
        Self {
            head,
            base,
            earlier: EarlierResults::Nothing,
            reuse: Vec::new(),
            fork_results: None,
            ledger: Ledger::default(),
            pull_request: None,
            command_ban: None,
            is_unapproved_outsider: false,
            merged_head: None,
            adversarial: None,
            may_lack_checkout: false,
        }
    }

    /// Fetches the commits, loads the base's rules and runs every source of findings.
    pub fn evaluate(mut self, job: &Job) -> Result<Evaluation> {
        let inputs = job.inputs()?;
        let (_temporary_folder, repo) = self.open_repo(job)?;
        let ancestry = Remote::of(&repo, job.clone_url.clone()).fetch(self.head, self.base)?;
        let change = Change::between(&repo, ancestry.merge_base, Target::Commit(self.head))?;
        let fork_point = ancestry.merge_base.unwrap_or(self.head);
        let catalog = Catalog::for_pull_request(&change, ancestry.base_tip, fork_point, self.head, &inputs.overrides)?;
        let change = apply_exclusions(change, &catalog);

        let mut basis = basis::of(&catalog, &change, inputs.review_inputs(), self.pull_info());
        self.note_where_commands_ran(&mut basis, &repo);
        let reused = self.take_reused_results(&basis, ancestry.merge_base);
        let (mut evaluation, transcript) = self.run_sources(job, &catalog, &change, &reused)?;

        rule_changes::excuse_replaced_checks(&mut evaluation, &catalog);
        if self.has_the_workflows_models(&catalog) {
            rule_changes::require_models(&mut evaluation, &catalog, &inputs.models)?;
        }
        if let Some(notice) = old_merge_notice(&evaluation, &basis, ancestry.base_tip) {
            evaluation.notices.push(notice);
        }
        evaluation.basis = Some(basis);
        if let Some(transcript) = transcript
            && let Err(problem) = transcripts::save(&repo.private_folder(), &repo.branch(), &transcript)
        {
            job.warn(problem.to_string());
        }
        Ok(evaluation)
    }

    /// Opens the checkout, or where that may be missing makes an empty repository in a temporary folder.
    fn open_repo(&self, job: &Job) -> Result<(Option<TempDir>, Repo)> {
        match job.open_checkout() {
            Err(_) if self.may_lack_checkout => {
                let folder = tempfile::tempdir()
                    .map_err(|error| Problem::new(format!("no temporary folder: {error}"), "set TMPDIR to one"))?;
                let repo = Repo::create(folder.path(), job.access.clone())?;
                Ok((Some(folder), repo))
            }
            opened => Ok((None, opened?)),
        }
    }

    /// The pull request, if there is one and it could be read.
    fn pull_info(&self) -> Option<&PullRequestInfo> {
        self.pull_request.as_ref()?.as_ref().ok()
    }

    /// Notes in `basis` the merge that the commands run on. For a fork's results that is its own run's, as is the time.
    fn note_where_commands_ran(&self, basis: &mut Basis, repo: &Repo) {
        if let Some(fork_results) = &self.fork_results {
            if let Some(theirs) = &fork_results.basis {
                basis.merged_with.clone_from(&theirs.merged_with);
                basis.began = basis.began.min(theirs.began);
            }
        } else if self.command_ban.is_none() {
            basis.merged_with = checkout::merged_with(repo, self.head).map(|base| base.to_string());
        }
    }

    /// Collects the results that stand in for running checks, a fork's first. An adversarial review whose pass still
    /// holds is marked as not to be run again.
    fn take_reused_results(&mut self, basis: &Basis, merge_base: Option<Oid>) -> Vec<ReusedResults> {
        let merge_base = if self.merged_head.is_some() { None } else { merge_base };
        let current = CurrentReview { basis, merge_base: merge_base.map(|commit| commit.to_string()) };
        let mut reused = Vec::new();
        if let Some(fork_results) = self.fork_results.take() {
            reused.push(ReusedResults::of(ReuseKind::Commands, fork_results));
        }
        reused.extend(self.reuse.iter().map(|kind| self.earlier.reusable(*kind, &current)));

        let reuses_judgments =
            self.reuse.iter().any(|kind| matches!(kind, ReuseKind::Judgments | ReuseKind::DecidedJudgments));
        if let Some(adversarial) = &mut self.adversarial
            && reuses_judgments
            && self.earlier.has_adversarial_pass(&current)
        {
            adversarial.round_trigger = RoundTrigger::AlreadyPassed;
        }
        reused
    }

    /// Runs the checks, the plan critic and the adversarial reviewer, within this request's restrictions.
    fn run_sources(
        &self,
        job: &Job,
        catalog: &Catalog,
        change: &Change<'_>,
        reused: &[ReusedResults],
    ) -> Result<(Evaluation, Option<Transcript>)> {
        let mut shell = job.shell.clone();
        shell.in_workflow = true;
        shell.forbidden = self.command_ban.clone();
        shell.pull_request_head = self.merged_head;
        let run_context = RunContext {
            withheld: (self.is_unapproved_outsider && !catalog.policy.judge_forks).then_some(MODEL_WITHHELD),
            reused_results: reused,
            pull_request: self.pull_request.as_ref().map(|read| read.as_ref().map_err(|why| *why)),
            observer: job.observer,
            blockers: &self.ledger.potential_blockers(),
            is_waived: &|findings| self.ledger.has_justified_all(findings),
            ..RunContext::new(&shell, &job.inputs()?.models, &job.secrets)
        };
        sources::run_all(catalog, change, &run_context, self.adversarial.as_ref(), &self.ledger.plan_history())
    }

    /// Whether a model that this job lacks is one that the workflow lacks. A fork's own run has no secrets, and the
    /// job of another group, or the one whose results are reused, may have a model.
    fn has_the_workflows_models(&self, catalog: &Catalog) -> bool {
        self.pull_info().is_some_and(|pull| !pull.from_fork)
            && catalog.groups.is_empty()
            && self.reuse.iter().all(|kind| *kind == ReuseKind::DecidedJudgments)
    }
}

/// A notice for commands that failed on a merge with a commit that is no longer the base's tip.
fn old_merge_notice(evaluation: &Evaluation, basis: &Basis, base_tip: Oid) -> Option<String> {
    let base = basis.merged_with.as_ref().filter(|base| **base != base_tip.to_string())?;
    let has_failed_command =
        evaluation.checks.iter().any(|check| check.kind == Kind::Command && check.outcome == Outcome::Fail);
    has_failed_command.then(|| {
        format!(
            "Commands ran on a merge with {}, and the base branch has moved on. A re-run uses the same merge: \
             if the base has mended their failure, update the branch.",
            crate::text::short_sha(base)
        )
    })
}
