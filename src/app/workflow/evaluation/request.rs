//! Evaluates a commit from the workflow's checkout, under the base's rules.

use super::fetched::Fetched;
use super::merged_pulls::MergedPulls;
use super::reuse::{CurrentReview, EarlierResults};
use super::{basis, rule_changes, settings, track_records};
use crate::adversarial::{AdversarialInput, RoundTrigger};
use crate::app::workflow::job::Job;
use crate::app::workflow::state::checkout;
use crate::app::{apply_exclusions, sources};
use crate::change::{Change, Oid, Target};
use crate::checks::{Catalog, Check, DEFAULT_SKELETON, Exemption};
use crate::domain::{
    Basis, Evaluation, FindingsDestination, Kind, ModelUse, Outcome, PullRequestInfo, Result, Tag, Transcript,
};
use crate::evaluate::{ReuseKind, ReusedResults, RunContext};
use crate::github::pulls::{self, Role};
use crate::github::stamp;
use crate::ledger::{Ledger, transcripts};

/// Why judgments are skipped on an outsider's change.
const MODEL_WITHHELD: &str =
    "A model reads an outsider's change only after someone with write access comments `/tiercel review`.";

/// A commit to evaluate, and on what terms.
pub struct EvaluationRequest<'a> {
    fetched: &'a Fetched,
    /// What the commit is reviewed as.
    subject: Tag,
    /// The earlier reviews of a pull request's head.
    pub earlier: EarlierResults,
    /// What the stamps of those reviews say of their marked commands, if they agree.
    pub earlier_commands: Option<Tag>,
    /// The kinds of check whose results are taken from `earlier` or `merged`, where they still hold.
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
    /// A later job asks the model what this one cannot.
    pub is_finished_later: bool,
    /// What a queued or pushed commit brings in.
    pub merged: Option<&'a MergedPulls>,
    /// `None` where there is to be no adversarial review.
    pub adversarial: Option<AdversarialInput>,
}

impl<'a> EvaluationRequest<'a> {
    /// A request with no history and no restrictions.
    pub fn new(fetched: &'a Fetched, subject: Tag) -> Self {
        Self {
            fetched,
            subject,
            earlier: EarlierResults::Nothing,
            earlier_commands: None,
            reuse: Vec::new(),
            fork_results: None,
            ledger: Ledger::default(),
            pull_request: None,
            command_ban: None,
            is_unapproved_outsider: false,
            is_finished_later: false,
            merged: None,
            adversarial: None,
        }
    }

    /// Loads the base's rules and runs every source of findings.
    pub fn evaluate(mut self, job: &Job) -> Result<Evaluation> {
        let &Fetched { ref repo, base_tip, ref settings, .. } = self.fetched;
        let (catalog, mut change) = self.fetched.discover()?;
        change.branches = self.merged.and_then(MergedPulls::branches);

        if let Some(Ok(pull)) = &mut self.pull_request {
            note_access(job, &catalog, pull);
        }

        let basis = self.basis(job, &catalog, &change)?;
        let fork_checks = self.fork_results.as_ref().map(|results| results.checks.clone()).unwrap_or_default();
        let mut reused = self.take_reused_results(&basis, &catalog);
        let kept_notice = reused.iter().find_map(kept_commands_notice);
        reused.extend(self.results_of_merged_pulls(&catalog)?);
        if let Some(adversarial) = &mut self.adversarial {
            adversarial.is_asked_of_every_group = !job.inputs()?.adversarial_may_vary;
        }
        let (mut evaluation, transcript) = self.run_sources(job, &catalog, &change, &reused)?;
        evaluation.head = self.fetched.reviewed.to_string();

        let is_first_job = self.merged.is_none() && catalog.shard.is_none_or(|shard| shard.index == 1);
        if let Some(revised) = catalog.merge_effects.revised.as_ref().filter(|_| is_first_job) {
            evaluation.track_records = track_records::of(job, self.fetched, revised);
        }
        for result in &mut evaluation.checks {
            if let Some(theirs) = fork_checks.iter().find(|it| it.id == result.id && result.kind == Kind::Command) {
                result.cost = theirs.cost;
            }
            if let Some(rule) = result.rule.as_mut().filter(|rule| rule.file.is_none()) {
                let check = catalog.checks.iter().find(|check| check.id == result.id);
                rule.file = settings.downloads.iter().find_map(|download| download.file_of(check?));
            }
        }
        rule_changes::excuse_replaced_checks(&mut evaluation, &catalog);
        if self.has_the_workflows_models(&catalog) {
            let (before, after) = &self.fetched.policies;
            let models = settings::models(job, after)?;
            rule_changes::require_models(&mut evaluation, &catalog, &models)?;
            rule_changes::require_adversarial_model(before, after, &models)?;
        }
        evaluation.notices.extend(old_merge_notice(&evaluation, &basis, base_tip).into_iter().chain(kept_notice));
        let skeleton = catalog.policy.plans.skeleton.clone().unwrap_or_else(|| DEFAULT_SKELETON.into());
        evaluation.basis = Some(Basis { skeleton: (!evaluation.plans.is_empty()).then_some(skeleton), ..basis });
        if let Some(transcript) = transcript
            && let Err(problem) = transcripts::save(&repo.private_folder(), &repo.branch(), &transcript)
        {
            job.warn(problem.to_string());
        }
        Ok(evaluation)
    }

    /// The pull request, if there is one and it could be read.
    fn pull_info(&self) -> Option<&PullRequestInfo> {
        self.pull_request.as_ref()?.as_ref().ok()
    }

    /// What this review is made under. A fork's commands ran on its own run's merge, and at its time.
    fn basis(&self, job: &Job, catalog: &Catalog, change: &Change<'_>) -> Result<Basis> {
        let Fetched { repo, head, settings, findings_commits, .. } = self.fetched;
        let mut basis = Basis {
            inputs: job.inputs()?.review_inputs(),
            model_use: ModelUse {
                has_model: !settings.models.is_empty(),
                depth: self.adversarial.as_ref().and_then(|input| input.options.depth),
            },
            subject: Some(self.subject.clone()),
            fetched_rules: settings.downloads.iter().map(|download| download.rules.clone()).collect(),
            made_in: job.attempt.clone(),
            commit_findings: settings.commit_findings,
            findings_commits: findings_commits.iter().map(Oid::to_string).collect(),
            merged_pulls: self.merged.iter().flat_map(|merged| &merged.pulls).map(|pull| pull.info.number).collect(),
            has_unreviewed_commits: self.merged.is_some_and(|merged| merged.ranges.is_empty()),
            ..basis::of(catalog, change, self.pull_info())
        };
        if let Some(fork_results) = &self.fork_results {
            if let Some(theirs) = &fork_results.basis {
                basis.merged_with.clone_from(&theirs.merged_with);
                basis.marked_commands.clone_from(&theirs.marked_commands);
                basis.began = basis.began.min(theirs.began);
            }
        } else if self.command_ban.is_none() {
            basis.merged_with = checkout::merged_with(repo, *head).map(|base| base.to_string());
            basis.marked_commands = basis::marked_commands(job, catalog, &basis)?;
        }
        Ok(basis)
    }

    /// What the merged pull requests' own reviews say of the checks, each as far as its part of the change goes.
    fn results_of_merged_pulls(&self, catalog: &Catalog) -> Result<Vec<ReusedResults>> {
        let Some(merged @ MergedPulls { pulls, ranges, .. }) = self.merged else { return Ok(Vec::new()) };
        let branches = merged.branches().unwrap_or_default();
        let of_kind = |kind: &ReuseKind| {
            // A rule about a pull request is about all of it, also what its base has meanwhile got from elsewhere.
            let ranges = if *kind == ReuseKind::PullRequestRules && !ranges.is_empty() { &branches } else { ranges };
            let mut parts = Vec::new();
            for (pull, (before, after)) in pulls.iter().zip(ranges) {
                let part = Change::between(&self.fetched.repo, Some(*before), Target::Commit(*after))?;
                let basis = basis::of(catalog, &apply_exclusions(part, catalog), Some(&pull.info));
                let results = pull.earlier.reusable(*kind, &CurrentReview { basis: &basis, merge_base: None });
                parts.push((results, basis.checks));
            }
            Ok(ReusedResults::join(*kind, parts, &catalog.checks))
        };
        self.reuse.iter().map(of_kind).collect()
    }

    /// Collects the results of the same head that stand in for running checks, a fork's first. An adversarial review
    /// whose pass still holds is marked as not to be run again.
    fn take_reused_results(&mut self, basis: &Basis, catalog: &Catalog) -> Vec<ReusedResults> {
        let merge_base = self.fetched.merge_base.map(|commit| commit.to_string());
        let current = CurrentReview { basis, merge_base };
        let mut reused = Vec::new();
        if let Some(mut fork_results) = self.fork_results.take() {
            if let Some(theirs) = &fork_results.basis {
                fork_results.checks.retain(|check| theirs.checks.get(&check.id) == basis.checks.get(&check.id));
            }
            reused.push(ReusedResults::of(ReuseKind::Commands, fork_results));
        }
        for kind in &self.reuse {
            let mut results = self.earlier.reusable(*kind, &current);
            if *kind == ReuseKind::MarkedCommands {
                if self.earlier_commands.is_none() || self.earlier_commands != stamp::marked_commands(basis) {
                    continue;
                }
                let has_work = |check: &&Check| check.kind() == Kind::Command && basis.checks.contains_key(&check.id);
                results.keep_for(&catalog.checks.iter().filter(has_work).collect::<Vec<_>>(), &catalog.checks);
            }
            reused.push(results);
        }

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
        let last_merged = self.merged.and_then(|merged| merged.pulls.last());
        shell.pull_request_head = Some(last_merged.map_or(self.fetched.reviewed, |pull| pull.head));
        let mut merged: Vec<_> =
            self.merged.iter().flat_map(|merged| merged.speaking_for_all()).map(|pull| pull.info.clone()).collect();
        merged.iter_mut().for_each(|pull| note_access(job, catalog, pull));
        let commits_reports = self.fetched.settings.commit_findings == FindingsDestination::PullRequest;
        let _blanked = (commits_reports && self.command_ban.is_none()).then(|| change.blank_reports()).transpose()?;
        let run_context = RunContext {
            merged_pull_requests: &merged,
            is_finished_later: self.is_finished_later,
            withheld: (self.is_unapproved_outsider && !catalog.policy.judge_forks).then_some(MODEL_WITHHELD),
            reused_results: reused,
            pull_request: self.pull_request.as_ref().map(|read| read.as_ref().map_err(|why| *why)),
            works_out_fixes: true,
            observer: job.observer,
            blockers: &self.ledger.potential_blockers(),
            is_waived: &|findings| self.ledger.has_justified_all(findings),
            ..RunContext::new(&shell, &self.fetched.settings.models, &job.secrets)
        };
        sources::run_all(catalog, change, &run_context, self.adversarial.as_ref(), &self.ledger.plan_history())
    }

    /// Whether a model that this job lacks is one that the workflow lacks. A fork's own run has no secrets, and the
    /// job of another group, or the one whose results are reused, may have a model.
    fn has_the_workflows_models(&self, catalog: &Catalog) -> bool {
        self.pull_info().is_some_and(|pull| !pull.from_fork)
            && catalog.groups.is_empty()
            && self.reuse.iter().all(|kind| kind.is_optional())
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

/// A notice for the commands whose failure is taken from an earlier review, since that may have been a fluke.
fn kept_commands_notice(reused: &ReusedResults) -> Option<String> {
    let failed = reused.outcomes.iter().filter(|(_, (outcome, _))| *outcome == Outcome::Fail);
    let mut ids: Vec<_> = failed.map(|(id, _)| id.as_str()).collect();
    ids.sort_unstable();
    (reused.kind == ReuseKind::MarkedCommands && !ids.is_empty()).then(|| {
        format!(
            "The code is as it was, so {} did not run again. A re-run of the job runs all.",
            crate::text::list_some(&ids)
        )
    })
}

/// Looks up whether the author has write access, if a check has `for:`. Where GitHub does not say, those checks apply.
fn note_access(job: &Job, catalog: &Catalog, pull: &mut PullRequestInfo) {
    let mut exemptions = catalog.checks.iter().flat_map(|check| &check.settings.unless);
    if !exemptions.any(Exemption::is_by_access) {
        return;
    }
    // An app has no role, and one that can push a branch here is no outsider.
    pull.is_by_outsider = if pull.author.ends_with("[bot]") {
        Some(pull.from_fork)
    } else {
        let role = pulls::role_of(&job.client, &pull.author);
        job.best_effort("look up the author's role", "metadata: read", role).map(|role| role < Role::Writer)
    };
}
