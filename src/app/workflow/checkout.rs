//! Evaluates a commit from the workflow's checkout, under the base's rules.

use super::earlier::{Borrower, Earlier};
use super::{Job, basis, outlook};
use crate::adversarial::{AdversarialInput, Cadence};
use crate::change::{Base, Change, Entry, FileSource, Oid, Remote, Repo, Target};
use crate::checks::Catalog;
use crate::domain::{Basis, Evaluation, Kind, Outcome, Problem, PullRequestInfo, Result};
use crate::evaluate::{ReuseKind, ReusedResults, RunContext};
use crate::ledger::{Ledger, transcripts};

const MODEL_WITHHELD: &str =
    "A model reads an outsider's change only after someone with write access comments `/tiercel review`.";

pub(super) struct Subject<'a> {
    pub head: Oid,
    pub base: Base<'a>,
    pub earlier: Earlier,
    /// The kinds of check whose results are taken from `earlier`, where they still hold.
    pub borrows: Vec<ReuseKind>,
    /// What a fork's own run says of its commands.
    pub forks_word: Option<Evaluation>,
    /// The pull request's ledger, with its justifications.
    pub ledger: Ledger,
    /// The pull request as it is now, or why it could not be read.
    pub pull_request: Option<Result<PullRequestInfo, &'static str>>,
    /// Why no command may run.
    pub forbidden: Option<String>,
    /// Nobody has asked for a model to be spent on this outsider's change.
    pub unasked_outsider: bool,
    /// The pull request head that this commit merges.
    pub stands_for: Option<Oid>,
    pub brief: Option<AdversarialInput>,
    /// The job was not meant to review, so the commits may have to be fetched into a temporary repository.
    pub may_lack_checkout: bool,
}

impl<'a> Subject<'a> {
    pub fn new(head: Oid, base: Base<'a>) -> Self {
        Self {
            head,
            base,
            earlier: Earlier::Nothing,
            borrows: Vec::new(),
            forks_word: None,
            ledger: Ledger::default(),
            pull_request: None,
            forbidden: None,
            unasked_outsider: false,
            stands_for: None,
            brief: None,
            may_lack_checkout: false,
        }
    }
}

pub(super) fn evaluate(job: &Job, mut subject: Subject<'_>) -> Result<Evaluation> {
    let inputs = job.inputs()?;
    let scratch;
    let repo = match Repo::open(&job.workspace, job.access.clone()) {
        Err(_) if subject.may_lack_checkout => {
            scratch = tempfile::tempdir()
                .map_err(|error| Problem::new(format!("no temporary folder: {error}"), "set TMPDIR to one"))?;
            Repo::create(scratch.path(), job.access.clone())?
        }
        opened => opened?,
    };
    let ancestry = Remote::of(&repo, job.clone_url.clone()).fetch(subject.head, subject.base)?;
    let change = Change::between(&repo, ancestry.merge_base, Target::Commit(subject.head))?;
    let fork = ancestry.merge_base.unwrap_or(subject.head);
    let catalog = Catalog::for_pull_request(&change, ancestry.base_tip, fork, subject.head, &inputs.overrides)?;

    let mut shell = job.shell.clone();
    (shell.in_workflow, shell.forbidden, shell.stands_for) = (true, subject.forbidden, subject.stands_for);
    let withheld = (subject.unasked_outsider && !catalog.policy.judge_forks).then_some(MODEL_WITHHELD);
    let pull_request = subject.pull_request.as_ref().map(|read| read.as_ref().map_err(|why| *why));
    let change = crate::app::scoped(change, &catalog);
    let merged_with = match &subject.forks_word {
        Some(theirs) => theirs.basis.as_ref().and_then(|basis| basis.merged_with.clone()),
        None => base_side(&repo, subject.head).filter(|_| shell.forbidden.is_none()).map(|base| base.to_string()),
    };
    let submission = pull_request.and_then(Result::ok);
    let mut basis = Basis { merged_with, ..basis::of(&catalog, &change, inputs, submission) };
    if let Some(theirs) = subject.forks_word.as_ref().and_then(|theirs| theirs.basis.as_ref()) {
        basis.began = basis.began.min(theirs.began);
    }
    let merge_base = ancestry.merge_base.map(|commit| commit.to_string()).filter(|_| subject.stands_for.is_none());
    let borrower = Borrower { basis: &basis, merge_base: merge_base.as_deref() };
    let lent = subject.borrows.iter().map(|kind| subject.earlier.lend(*kind, &borrower));
    let loans: Vec<_> = subject
        .forks_word
        .map(|theirs| ReusedResults::of(ReuseKind::Commands, theirs))
        .into_iter()
        .chain(lent)
        .collect();
    let keeps_verdicts =
        subject.borrows.iter().any(|kind| matches!(kind, ReuseKind::Judgments | ReuseKind::SettledJudgments));
    if let Some(brief) =
        subject.brief.as_mut().filter(|_| keeps_verdicts && subject.earlier.vouches_for_adversary(&borrower))
    {
        brief.cadence = Cadence::Vouched;
    }

    let run_context = RunContext {
        withheld,
        loans: &loans,
        pull_request,
        observer: job.observer,
        blockers: &subject.ledger.grave_findings(),
        is_waived: &|findings| subject.ledger.waives(findings),
        ..RunContext::new(&shell, &inputs.models, &job.secrets)
    };
    let (mut evaluation, transcript) = crate::app::sources::run_all(
        &catalog,
        &change,
        &run_context,
        subject.brief.as_ref(),
        &subject.ledger.plan_history(),
    )?;
    outlook::excuse_repairs(&mut evaluation, &catalog);
    // A fork's own run has no secrets, and the job of another group may have a model.
    let is_own_and_whole = submission.is_some_and(|pull| !pull.from_fork) && catalog.groups.is_empty();
    if is_own_and_whole && subject.borrows.iter().all(|kind| *kind == ReuseKind::SettledJudgments) {
        outlook::require_models(&mut evaluation, &catalog, &inputs.models)?;
    }
    evaluation.notices.extend(notice_of_old_merge(&evaluation, &basis, ancestry.base_tip));
    evaluation.basis = Some(basis);
    if let Some(Err(problem)) =
        transcript.map(|transcript| transcripts::save(&repo.private_folder(), &repo.branch(), &transcript))
    {
        job.warn(problem.to_string());
    }
    Ok(evaluation)
}

fn notice_of_old_merge(evaluation: &Evaluation, basis: &Basis, tip: Oid) -> Option<String> {
    let base = basis.merged_with.as_ref().filter(|base| **base != tip.to_string())?;
    evaluation.checks.iter().find(|check| check.kind == Kind::Command && check.outcome == Outcome::Fail)?;
    Some(format!(
        "Commands ran on a merge with {}, and the base branch has moved on. A re-run uses the same merge: \
         if the base has mended their failure, update the branch.",
        crate::text::short_sha(base)
    ))
}

/// The commit that `head` is merged with in the checkout.
pub(super) fn merged_with(job: &Job, head: Oid) -> Option<Oid> {
    base_side(&Repo::open(&job.workspace, job.access.clone()).ok()?, head)
}

fn base_side(repo: &Repo, head: Oid) -> Option<Oid> {
    match repo.parents(repo.head()?).ok()?.as_slice() {
        [base, merged] if *merged == head => Some(*base),
        _ => None,
    }
}

/// Whether commands would find `head` on disk, by itself or merged.
pub(super) fn has(job: &Job, head: Oid) -> bool {
    let Ok(repo) = Repo::open(&job.workspace, job.access.clone()) else { return false };
    repo.head()
        .is_some_and(|commit| commit == head || repo.parents(commit).is_ok_and(|parents| parents.contains(&head)))
}

/// Whether a review of the commits from `base` to `head` would leave out every file as a report of Tiercel's.
pub(super) fn has_only_reports(job: &Job, base: Oid, head: Oid) -> Result<bool> {
    let repo = Repo::open(&job.workspace, job.access.clone())?;
    Remote::of(&repo, job.clone_url.clone()).fetch(head, Base::Commit(base))?;
    let change = Change::between(&repo, Some(base), Target::Commit(head))?;
    Ok(crate::app::scoped(change, &Catalog::starter()?).files.is_empty())
}

/// Tells whether `head` has a file. None where the checkout does not hold that commit.
pub(super) fn files_of(job: &Job, head: Oid) -> Option<impl Fn(&str) -> bool> {
    let repo = Repo::open(&job.workspace, job.access.clone()).ok().filter(|repo| repo.parents(head).is_ok())?;
    Some(move |path: &str| !matches!(FileSource::Commit(&repo, head).get(path), Ok(Entry::Missing)))
}

/// The results that other jobs made, which have to be of `head`.
pub(super) fn results(job: &Job, head: Oid) -> Result<Evaluation> {
    let mut evaluation = crate::app::results::merge(&job.results)?;
    if evaluation.head != head.to_string() {
        let message = format!("the results are of commit {}, not of {head}", crate::text::clip(&evaluation.head, 40));
        return Err(Problem::new(message, "make them with `publish: false` on the same event"));
    }
    if evaluation.rules_from.is_none() {
        evaluation
            .notices
            .push("These results were made with the checked-out rules, which the change itself can edit.".into());
    }
    Ok(evaluation)
}
