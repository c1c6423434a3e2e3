//! Records a local review in the ledger of the checked-out branch.

use super::lapsed_approvals;
use crate::change::{Change, Entry, FileSource, Repo, Target};
use crate::checks::Catalog;
use crate::domain::{Evaluation, FindingId, Report, Result, Verdict};
use crate::ledger::{AbsenceMeaning, Decision, DuplicateGroup, LocalLedger, RecordContext};
use crate::verdict;

/// How a review uses the branch's ledger. That is about the branch's own change, so other reviews read it at most.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum LedgerUse {
    /// The review is of another commit, and starts from an empty ledger.
    Ignore,
    /// Its decisions apply, but nothing is saved.
    Read,
    Update,
}

impl LedgerUse {
    /// Reads the ledger without taking its lock.
    pub(super) fn read(self, repo: &Repo) -> Result<LocalLedger> {
        match self {
            Self::Ignore => Ok(LocalLedger::default()),
            Self::Read | Self::Update => LocalLedger::read(repo),
        }
    }

    /// Reads the ledger to record a review in it. One that is to be saved stays locked until it is dropped.
    pub(super) fn open(self, repo: &Repo) -> Result<LocalLedger> {
        if self == Self::Update { LocalLedger::read_for_update(repo) } else { self.read(repo) }
    }
}

/// Records an evaluation, applies people's decisions, saves the ledger if it is locked, and makes the report.
pub(super) fn record(
    stored: &mut LocalLedger,
    ledger_use: LedgerUse,
    evaluation: Evaluation,
    catalog: &Catalog,
    change: &Change<'_>,
) -> Result<Report> {
    let last_known_id = stored.ledger.last_id;
    let (ids, ended) = reconcile(stored, ledger_use, &evaluation, catalog, change)?;
    stored.ledger.apply(&stored.decisions);
    stored.save()?;

    let mut report = verdict::report(evaluation, &ids, &stored.ledger);
    let ended = if report.verdict == Verdict::Pass { &[] } else { ended.as_slice() };
    report.notices.extend(lapsed_approvals::notices(&stored.ledger, &stored.decisions, ended));
    // They are notices now, in every format.
    stored.ledger.lapses.clear();
    if last_known_id == 0
        && report.verdict == Verdict::Blocked
        && let Some(branch) = stored.branch_that_justifies(&report.blockers().collect::<Vec<_>>())
    {
        report.notices.push(format!(
            "A finding that is justified on `{branch}` is open here, since each branch has its own ledger."
        ));
    }
    if ledger_use != LedgerUse::Update {
        // An ID that is not saved would name another finding next time.
        for finding in &mut report.findings {
            finding.tracked.id.take_if(|id| id.0 > last_known_id);
        }
    }
    Ok(report)
}

/// Matches the evaluation's findings with the ledger's entries, and removes the decisions that held only for the
/// previous result. Returns the findings' IDs, and those decisions.
fn reconcile(
    stored: &mut LocalLedger,
    ledger_use: LedgerUse,
    evaluation: &Evaluation,
    catalog: &Catalog,
    change: &Change<'_>,
) -> Result<(Vec<FindingId>, Vec<Decision>)> {
    let last_known_id = stored.ledger.last_id;
    let previous_digest = stored.ledger.digest.clone();
    let absence = meaning_of_absence(change, stored, &evaluation.base);
    let head = match change.target {
        Target::Commit(commit) => FileSource::Commit(change.repo, commit),
        _ => FileSource::WorkingTree(change.repo),
    };
    let head_has = |path: &str| !matches!(head.get(path), Ok(Entry::Missing));
    // Duplicates matter only to earlier entries, in this review or in a later one.
    let is_one_off = ledger_use != LedgerUse::Update && stored.ledger.entries.is_empty();
    let compared = if is_one_off { &[] } else { evaluation.findings.as_slice() };
    let duplicates = DuplicateGroup::all(compared, change, catalog.policy.limits.source_file)?;
    let in_base = &stored.entries_merged_into(&evaluation.base, &duplicates);
    let record_context =
        RecordContext { absence, in_base, keeps_plans: true, head_has: Some(&head_has), ..RecordContext::default() };
    let ids = stored.ledger.record(evaluation, &record_context);
    stored.record_duplicates(&duplicates, &ids);
    if absence != AbsenceMeaning::Unknown {
        stored.base.clone_from(&evaluation.base);
    }

    // A working tree changes under one commit, so an override holds for one result.
    let has_new_copy = !in_base.is_empty() && stored.ledger.last_id > last_known_id;
    let is_other_result = previous_digest != stored.ledger.digest || has_new_copy;
    let has_ended = |decision: &mut Decision| {
        is_other_result && matches!(decision, Decision::Override { .. } | Decision::Accept { .. })
    };
    Ok((ids, stored.decisions.extract_if(.., has_ended).collect()))
}

/// What it means when a review from `base` lacks an earlier finding. On the default branch, a commit takes findings
/// out of the change without fixing them.
pub(super) fn meaning_of_absence(change: &Change<'_>, stored: &LocalLedger, base: &str) -> AbsenceMeaning {
    // In a rebase, the branch's later commits are still to come.
    if matches!(change.target, Target::Index) || change.repo.rebased_branch().is_some() {
        AbsenceMeaning::Unknown
    } else if stored.base != base && base_contains(change.repo, base, &stored.ledger.head) {
        AbsenceMeaning::MergedIntoBase
    } else {
        AbsenceMeaning::Fixed
    }
}

/// Whether `earlier_head` is in the history of `base`. An empty one, from before the first commit, always is.
fn base_contains(repo: &Repo, base: &str, earlier_head: &str) -> bool {
    if earlier_head.is_empty() {
        return true;
    }
    match (earlier_head.parse(), base.parse()) {
        (Ok(earlier), Ok(base)) => repo.merge_base(earlier, base).is_ok_and(|found| found == Some(earlier)),
        _ => false,
    }
}
