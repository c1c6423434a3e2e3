//! Runs checks on a change. It prints nothing, and knows of earlier runs only what `RunContext` tells it.

mod change_rules;
mod check_output;
mod command;
mod conditions;
mod dispatch;
mod exceptions;
mod extent;
mod findings;
mod fixes;
mod ignore;
mod judgment;
mod pattern;
mod queue;
mod reuse;
mod schedule;
mod secrets;
mod shard;
mod statement;
mod task;

use std::collections::{HashMap, HashSet};

pub use command::{Shell, is_runner_variable};
pub use conditions::applies_to;
pub use judgment::Estimate;
pub use pattern::{FileMatcher, hits, matched_lines, unvalidated_hits};
pub use reuse::{ReuseKind, ReusedResults};
pub use schedule::Division;
pub use secrets::redactor_before_checks;

use crate::change::Change;
use crate::checks::{Catalog, Check, Origin};
use crate::domain::{CheckResult, Finding, Kind, PullRequestInfo, Report, Result, RuleFile, RuleText, TrackedFinding};
use crate::model::Models;
use crate::redact::Redactor;
use crate::source::{Meter, SourceResult};
use check_output::{CheckOutput, Place, RawFinding};
use dispatch::Dispatcher;
use findings::FindingCollector;
use fixes::FixAttacher;
use ignore::mistakes::MistakeFinder;
use schedule::Schedule;
use task::Task;

/// What checks may use besides the change.
#[derive(Clone, Copy)]
pub struct RunContext<'a> {
    pub shell: &'a Shell,
    pub models: &'a Models,
    /// Why no model may be asked, although there is one.
    pub withheld: Option<&'a str>,
    /// Results of other runs, which stand in for running those checks.
    pub reused_results: &'a [ReusedResults],
    /// The pull request under review, or why it could not be read.
    pub pull_request: Option<Result<&'a PullRequestInfo, &'a str>>,
    /// Where the change is several pull requests that have each passed, the `unless:` of any counts.
    pub merged_pull_requests: &'a [PullRequestInfo],
    /// A later job asks the model what this one cannot, so that a check need not wait here for such a judgment.
    pub is_finished_later: bool,
    /// Values that must not appear in any output.
    pub secrets: &'a [String],
    /// Stops after the first check that blocks.
    pub fail_fast: bool,
    /// Whether formatters run in a copy, so that their edits can be suggested.
    pub works_out_fixes: bool,
    pub observer: &'a dyn Observer,
    /// The last review's blockers, justified or not. A model's goes only if its code changes or it is refuted.
    pub blockers: &'a [TrackedFinding],
    /// Whether people have justified all of a check's findings, so that the checks which need it may run.
    pub is_waived: &'a (dyn Fn(&[Finding]) -> bool + Sync),
}

impl<'a> RunContext<'a> {
    pub fn new(shell: &'a Shell, models: &'a Models, secrets: &'a [String]) -> Self {
        Self {
            shell,
            models,
            withheld: None,
            reused_results: &[],
            pull_request: None,
            merged_pull_requests: &[],
            is_finished_later: false,
            secrets,
            fail_fast: false,
            works_out_fixes: false,
            observer: &(),
            blockers: &[],
            is_waived: &|_| false,
        }
    }
}

/// Is told how the questions to a model are going, and what commands print.
pub trait Observer: Sync {
    /// Says that `done` of `total` requests to a model have been answered.
    fn progress(&self, _done: usize, _total: usize) {}
    /// The line and quote of each finding in a first reply, before any is verified.
    fn first_reply(&self, _claims: &[(u32, &str)]) {}
    /// All that a command has printed, masked, in pieces that end with a line. They are read only if they are asked
    /// for.
    fn command_output(&self, _title: &str, _pieces: &mut dyn Iterator<Item = String>) {}
}

impl Observer for () {}

/// Runs the written checks. The state says how the work is divided; the redactor knows the secrets that they came
/// across.
pub fn evaluate(
    catalog: &Catalog,
    change: &Change<'_>,
    run_context: &RunContext<'_>,
) -> Result<(SourceResult<Division>, Redactor)> {
    let policy = &catalog.policy;
    let mut schedule = Schedule::new(catalog, change, run_context)?;
    // All patterns run up front, so that each file is parsed once.
    let meter = Meter::start(run_context.models);
    let mistakes = MistakeFinder::new(catalog);
    let matched = pattern::run_all(schedule.waiting(), change, &policy.limits, &|text| mistakes.look_through(text))?;
    let search_cost = meter.share(matched.len());
    let redactor = secrets::redactor(catalog, &matched, run_context.secrets);
    let mut collector = FindingCollector::new(&redactor, change, policy.limits.source_file);
    let commands = command::Runner::new(run_context, change, &policy.limits, &redactor);
    let dispatcher =
        Dispatcher { catalog, change, run_context, redactor: &redactor, commands: &commands, matched, search_cost };
    let formatters = dispatcher.run(&mut schedule, &mut collector)?;
    collector.warnings.extend(mistakes.finish(change));
    let mut attacher = FixAttacher { catalog, change, redactor: &redactor, findings: &mut collector.findings };
    attacher.add_replacements();
    collector.warnings.extend(formatters.iter().filter_map(|task| attacher.add_formatters(&commands, task)));
    attacher.bridge(&mut collector.hunks);
    let number = run_context.pull_request.and_then(Result::ok).map(|pull| pull.number).filter(|number| *number > 0);
    Ok((assemble(catalog, change, &schedule, collector, &redactor, number), redactor))
}

/// The checks that have both a fix command and an open finding.
pub fn fixable<'a>(catalog: &'a Catalog, report: &Report) -> impl Iterator<Item = &'a Check> {
    catalog
        .checks
        .iter()
        .filter(|check| check.fix_script.is_some() && report.open_findings().any(|finding| finding.check == check.id))
}

/// Runs the fix commands of the `fixable` checks. Returns a warning for each that could not run.
pub fn run_fixes(
    catalog: &Catalog,
    change: &Change<'_>,
    run_context: &RunContext<'_>,
    report: &Report,
) -> Result<Vec<String>> {
    let schedule = Schedule::new(catalog, change, run_context)?;
    let redactor = redactor_before_checks(catalog, run_context.secrets);
    let mut warnings = Vec::new();
    for task in schedule.waiting().iter().filter(|task| fixable(catalog, report).any(|check| check.id == task.check.id))
    {
        let runner = command::Runner::new(run_context, change, &catalog.policy.limits, &redactor);
        if let Some(fault) = runner.fix(task)? {
            warnings.push(format!("the fix of `{}` did not run: {fault}", task.check.id));
        }
    }
    Ok(warnings)
}

/// What the judgments would cost if every check that they need passed. Nothing is run, and no model is asked.
pub fn estimate(catalog: &Catalog, change: &Change<'_>, run_context: &RunContext<'_>) -> Result<Estimate> {
    let mut schedule = Schedule::new(catalog, change, run_context)?;
    let matched = pattern::run_all(schedule.waiting(), change, &catalog.policy.limits, &|_| {})?;
    let redactor = secrets::redactor(catalog, &matched, run_context.secrets);
    let judgments = judgment::Runner::new(change, &catalog.policy, &redactor, run_context.observer);
    let mut estimate = Estimate::default();
    for batch in schedule.take_batches(!run_context.fail_fast).iter().filter(|batch| batch.kind == Kind::Judgment) {
        judgments.estimate(&batch.tasks, run_context, &mut estimate)?;
    }
    Ok(estimate)
}

/// Puts the checks' results and findings in the order of the catalogue.
fn assemble(
    catalog: &Catalog,
    change: &Change<'_>,
    schedule: &Schedule<'_>,
    collector: FindingCollector<'_>,
    redactor: &Redactor,
    number: Option<u64>,
) -> SourceResult<Division> {
    let with_findings: HashSet<_> = collector.findings.iter().map(|finding| finding.check.clone()).collect();
    let result = |check: &Check| {
        let (outcome, coverage) = schedule.result_of(check);
        let description = redactor.clip(&check.description, 500);
        CheckResult {
            id: check.id.clone(),
            tier: check.tier,
            kind: check.kind(),
            outcome,
            coverage,
            description,
            source: check.source(),
            cost: schedule.costs.get(&check.id).copied().unwrap_or_default(),
            definition: Some(catalog.definition_of(check)),
            left_to: schedule.left_to.get(&check.id).cloned(),
            rule: with_findings.contains(&check.id).then(|| rule_text(check, catalog, change, redactor, number)),
        }
    };
    let mut seen = HashSet::new();
    let warnings = catalog.warnings.iter().chain(&collector.warnings).filter(|warning| seen.insert(*warning));
    let warnings = warnings.cloned().collect();
    let mut findings = collector.findings;
    let positions: HashMap<_, _> = catalog.checks.iter().map(|check| &check.id).zip(0..).collect();
    findings.sort_by_cached_key(|finding| positions.get(&finding.check).copied());
    SourceResult {
        checks: catalog.checks.iter().map(result).collect(),
        findings,
        hunks: collector.hunks,
        warnings,
        notices: [catalog.notices.as_slice(), &schedule.exemptions].concat(),
        state: schedule.division.clone(),
    }
}

/// A check's words, masked and with the pull request's `number`, with where they are written and whether the change may have written them.
fn rule_text(
    check: &Check,
    catalog: &Catalog,
    change: &Change<'_>,
    redactor: &Redactor,
    number: Option<u64>,
) -> RuleText {
    let path = &check.file.name;
    let is_in_repository = matches!(check.origin, Origin::Team | Origin::Foreign(_));
    let is_edited = || change.unfiltered().iter().any(|file| file.path == *path);
    let base = catalog.commit.filter(|_| !check.proposed);
    let commit = base.or_else(|| change.repo.commit_under(change.target)).map(|commit| commit.to_string());
    let file = RuleFile { repository: None, commit: commit.unwrap_or_default(), path: path.clone(), line: check.line };
    let numbered = |text: &str| number.map_or_else(|| text.into(), |number| crate::checks::with_number(text, number));
    RuleText {
        from_change: check.proposed || (base.is_none() && is_edited()) || check.origin == Origin::Criteria,
        file: is_in_repository.then_some(file),
        ..check.rule_text(|text| numbered(&redactor.mask(text)))
    }
}

/// The reason for a gap, where a file could not be parsed.
fn unparsed(path: &str, cause: &str) -> String {
    format!("`{path}` could not be parsed: {cause}.")
}
