//! Reviews a change in a local clone.

use std::path::{Path, PathBuf};

use crate::adversarial::{AdversarialInput, Cadence, Options};
use crate::change::{Change, Entry, FileSource, Repo, Selection, Target};
use crate::checks::{Catalog, Overrides};
use crate::domain::{Limits, Report, Result, Stage, Verdict};
use crate::evaluate::{self, Estimate, RunContext};
use crate::ledger::{Absence, Decision, Ledger, LocalLedger, Occasion, Twins, transcripts};
use crate::report::store;
use crate::source::AdversarialHistory;
use crate::verdict;

#[derive(Clone)]
pub struct Request<'a> {
    pub selection: Selection,
    pub overrides: Overrides,
    pub home: Option<&'a Path>,
    pub run_context: RunContext<'a>,
    pub adversarial: Option<Options>,
    /// Writes a file for each finding, whatever the configuration says.
    pub beads: bool,
    /// Where FINDINGS.N.md goes. With none, nothing at all is written.
    pub output_folder: Option<PathBuf>,
}

pub struct Reviewed {
    pub report: Report,
    pub ledger: Ledger,
    pub findings_file: Option<PathBuf>,
    /// Whether the ledger has been saved.
    pub is_recorded: bool,
    max_rounds: u32,
}

impl Reviewed {
    /// Whether a coding agent could help the adversarial loop on, after this many reviews.
    pub fn wants_a_fixer(&self, reviews: u32) -> bool {
        let Some(adversarial) = self.ledger.current_adversarial() else { return false };
        let has_work =
            (adversarial.stage == Stage::Reviewed && !adversarial.converged) || self.report.blockers().next().is_some();
        let is_over = adversarial.stage == Stage::Failed
            || adversarial.awaits_choice()
            || self.report.overridden.is_some()
            || reviews >= self.max_rounds;
        has_work && !is_over
    }
}

pub fn estimate(repo: &Repo, request: &Request<'_>) -> Result<(Estimate, Limits)> {
    let (catalog, change) = discover(repo, request)?;
    Ok((evaluate::estimate(&catalog, &change, &request.run_context)?, catalog.policy.limits))
}

pub(super) fn discover<'a>(repo: &'a Repo, request: &Request<'_>) -> Result<(Catalog, Change<'a>)> {
    let mut change = Change::select(repo, &request.selection)?;
    let catalog = Catalog::local(&change, request.home, &request.overrides)?;
    // The adversarial reviewer can go by the issue's other files.
    if let Some(issue) =
        request.overrides.issue.as_ref().filter(|_| !catalog.has_criteria && request.adversarial.is_none())
    {
        return Err(crate::checks::missing_criteria(issue));
    }
    if let Some(folder) = request.output_folder.as_deref().and_then(|folder| from_root(repo, folder)) {
        change.hide_reports_in(&folder);
    }
    let change = super::scoped(change, &catalog);
    Ok((catalog, change))
}

/// `None` for a folder that is outside the repository, or is not there yet.
fn from_root(repo: &Repo, folder: &Path) -> Option<PathBuf> {
    Some(folder.canonicalize().ok()?.strip_prefix(repo.root().canonicalize().ok()?).ok()?.into())
}

/// The checks' findings, with the ledger's decisions applied and nothing written.
pub(super) fn look(catalog: &Catalog, change: &Change<'_>, request: &Request<'_>) -> Result<Report> {
    let quiet = Request { output_folder: None, adversarial: None, ..request.clone() };
    Ok(conclude(catalog, change, &quiet)?.report)
}

pub fn review(repo: &Repo, request: &Request<'_>) -> Result<Reviewed> {
    let (catalog, change) = discover(repo, request)?;
    conclude(&catalog, &change, request)
}

fn conclude(catalog: &Catalog, change: &Change<'_>, request: &Request<'_>) -> Result<Reviewed> {
    let repo = change.repo;
    let target = change.target;

    // The ledger is about this branch's own change, so other reviews consult it at most.
    let on_branch = repo.commit_under(target) == repo.head();
    let keeps_record =
        on_branch && !request.selection.all && catalog.shard.is_none() && request.output_folder.is_some();
    let known = if on_branch { LocalLedger::read(repo)? } else { LocalLedger::default() };
    let brief = request.adversarial.map(|options| brief(options, request, change, &known)).transpose()?;
    let blockers = known.ledger.grave_findings();
    let run_context =
        RunContext { blockers: &blockers, is_waived: &|findings| known.ledger.waives(findings), ..request.run_context };
    let (evaluation, transcript) =
        super::sources::run_all(catalog, change, &run_context, brief.as_ref(), &known.ledger.plan_history())?;
    if let Some(transcript) = transcript.filter(|_| request.output_folder.is_some()) {
        transcripts::save(&repo.private_folder(), &LocalLedger::name(repo), &transcript)?;
    }

    let mut stored = match (on_branch, keeps_record) {
        (false, _) => LocalLedger::default(),
        (true, false) => LocalLedger::read(repo)?,
        (true, true) => LocalLedger::read_for_update(repo)?,
    };
    let (known, earlier) = (stored.ledger.last_id, stored.ledger.digest.clone());
    let absence = absence(repo, target, &stored, &evaluation.base);
    let head = if let Target::Commit(commit) = target {
        FileSource::Commit(repo, commit)
    } else {
        FileSource::WorkingTree(repo)
    };
    let head_has = |path: &str| !matches!(head.get(path), Ok(Entry::Missing));
    let twins = Twins::all(&evaluation.findings, change, catalog.policy.limits.source_file)?;
    let in_base = &stored.taken_into(&evaluation.base, &twins);
    let occasion = Occasion { absence, in_base, keeps_plans: true, head_has: Some(&head_has), ..Occasion::default() };
    let ids = stored.ledger.record(&evaluation, &occasion);
    stored.note_twins(&twins, &ids);
    if absence != Absence::Unknown {
        stored.base.clone_from(&evaluation.base);
    }
    // A working tree changes under one commit, so an override holds for one result.
    let has_new_copy = !in_base.is_empty() && stored.ledger.last_id > known;
    let is_other_result = earlier != stored.ledger.digest || has_new_copy;
    let has_ended = |decision: &mut Decision| {
        matches!(decision, Decision::Override { .. } | Decision::Accept { .. }) && is_other_result
    };
    let ended: Vec<_> = stored.decisions.extract_if(.., has_ended).collect();
    stored.ledger.apply(&stored.decisions);
    stored.save()?;

    let mut report = verdict::report(evaluation, &ids, &stored.ledger);
    let ended = if report.verdict == Verdict::Pass { &[] } else { ended.as_slice() };
    report.notices.extend(super::lapses::notices(&stored.ledger, &stored.decisions, ended));
    let is_first = known == 0 && report.verdict == Verdict::Blocked;
    let elsewhere = is_first.then(|| stored.branch_that_justifies(&report.blockers().collect::<Vec<_>>())).flatten();
    report.notices.extend(elsewhere.map(|branch| {
        format!("A finding that is justified on `{branch}` is open here, since each branch has its own ledger.")
    }));
    // They are notices now, in every format.
    stored.ledger.lapses.clear();
    for finding in &mut report.findings {
        finding.tracked.id.take_if(|id| !keeps_record && id.0 > known);
    }
    let findings_file = request
        .output_folder
        .as_ref()
        .map(|folder| store::save(&report, folder, request.beads || catalog.policy.beads))
        .transpose()?;
    let max_rounds = catalog.policy.adversarial.max_rounds;
    Ok(Reviewed { report, ledger: stored.ledger, findings_file, is_recorded: keeps_record, max_rounds })
}

fn brief(
    options: Options,
    request: &Request<'_>,
    change: &Change<'_>,
    stored: &LocalLedger,
) -> Result<AdversarialInput> {
    let repo = change.repo;
    let mut history = stored.ledger.history(&stored.decisions);
    if absence(repo, change.target, stored, &change.base.map(|base| base.to_string()).unwrap_or_default())
        == Absence::Absorbed
    {
        history = AdversarialHistory { findings: Vec::new(), remarks: Vec::new(), ..history };
    }
    Ok(AdversarialInput {
        options,
        cadence: Cadence::EachRun,
        history,
        criteria: super::criteria::read(request.overrides.issue.as_deref(), change)?,
    })
}

/// On the default branch, a commit takes findings out of the change without fixing them.
fn absence(repo: &Repo, target: Target, stored: &LocalLedger, base: &str) -> Absence {
    let holds_earlier_head = || match (stored.ledger.head.parse(), base.parse()) {
        (Ok(earlier), Ok(base)) if !stored.ledger.head.is_empty() => {
            repo.merge_base(earlier, base).is_ok_and(|found| found == Some(earlier))
        }
        _ => stored.ledger.head.is_empty(),
    };
    match target {
        Target::Index => Absence::Unknown,
        // The branch's later commits are still to come.
        _ if repo.rebased_branch().is_some() => Absence::Unknown,
        _ if stored.base != base && holds_earlier_head() => Absence::Absorbed,
        _ => Absence::Fixed,
    }
}
