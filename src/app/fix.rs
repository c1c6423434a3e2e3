//! Applies the checks' rewrites and fix commands (`--fix`), or shows the rewrites (`--diff`).

use std::collections::BTreeSet;

use super::review::{self, Request};
use crate::change::{Change, Repo};
use crate::checks::{Catalog, Check, Overrides};
use crate::domain::{Report, Result};
use crate::evaluate::{self, RunContext};
use crate::fix::{ContentSnapshot, Diff, Fixer};
use crate::model::Models;

/// The most rounds of fixing. A rewrite may call for the formatter, and the formatter for a rewrite.
const MAX_ROUNDS: usize = 3;

/// What was fixed, or would be.
#[derive(Default)]
pub struct Fixed {
    pub edits: usize,
    pub files: BTreeSet<String>,
    /// The checks whose fix commands have run, or would.
    pub commands: BTreeSet<String>,
    pub warnings: Vec<String>,
}

/// Returns the diff of the rewrites and the review that they come from, and changes nothing.
pub fn preview(repo: &Repo, request: &Request<'_>, with_suggestions: bool) -> Result<(Diff, Fixed, Report)> {
    let (catalog, change) = review::discover(repo, request)?;
    let report = review::dry_run(&catalog, &change, &for_fixing(request))?;
    let mut fixed = Fixed::default();
    if let Some(warning) = unfinished_operation_warning(repo) {
        fixed.warnings.push(warning);
        return Ok((Diff::default(), fixed, report));
    }
    let patches = Fixer { catalog: &catalog, change: &change, report: &report, with_suggestions }
        .patches(&BTreeSet::new(), &mut fixed.warnings)?;
    fixed.commands = evaluate::fixable(&catalog, &report).map(|check| check.id.to_string()).collect();
    let mut diff = Diff::default();
    for patch in &patches {
        patch.add_to(&mut diff)?;
    }
    Ok((diff, fixed, report))
}

/// Fixes the working tree in rounds, until one changes nothing.
pub fn apply(repo: &Repo, request: &Request<'_>, with_suggestions: bool) -> Result<Fixed> {
    let mut fixed = Fixed::default();
    if let Some(warning) = unfinished_operation_warning(repo) {
        fixed.warnings.push(warning);
        return Ok(fixed);
    }
    let only = checks_that_can_fix(&review::discover(repo, request)?.0);
    if only.is_empty() {
        return Ok(fixed);
    }
    let request = Request { overrides: Overrides { only, ..request.overrides.clone() }, ..for_fixing(request) };
    let no_models = Models::default();
    let without_models =
        Request { run_context: RunContext { models: &no_models, ..request.run_context }, ..request.clone() };
    let (catalog, change) = review::discover(repo, &request)?;
    let mut session = FixSession { repo, catalog, change, left_alone: BTreeSet::new(), fixed, with_suggestions };
    for _ in 0..MAX_ROUNDS {
        // A model is asked only where its suggestions are wanted, and only about the code as it first was.
        let has_changed = session.run_round(if session.with_suggestions { &request } else { &without_models })?;
        session.with_suggestions = false;
        if !has_changed {
            break;
        }
    }
    let mut fixed = session.fixed;
    fixed.warnings.sort();
    fixed.warnings.dedup();
    Ok(fixed)
}

/// The IDs of the checks worth running for their fixes. A test suite has none, and waits for the last review.
fn checks_that_can_fix(catalog: &Catalog) -> Vec<String> {
    let can_fix = |check: &&Check| check.off.is_none() && (check.script().is_none() || check.fix_script.is_some());
    catalog.checks.iter().filter(can_fix).map(|check| check.id.to_string()).collect()
}

/// What the rounds of one `--fix` share.
struct FixSession<'a> {
    repo: &'a Repo,
    catalog: Catalog,
    /// The change as it is on disk now.
    change: Change<'a>,
    /// The files that a check's command has edited, so that findings no longer fit them.
    left_alone: BTreeSet<String>,
    fixed: Fixed,
    /// Whether the next round takes a model's suggestions.
    with_suggestions: bool,
}

impl FixSession<'_> {
    /// Reviews, applies the rewrites and runs the fix commands. Returns whether that changed a file.
    fn run_round(&mut self, request: &Request<'_>) -> Result<bool> {
        let Self { repo, catalog, change, left_alone, fixed, with_suggestions } = self;
        let before_review = ContentSnapshot::of(change)?;
        let report = review::dry_run(catalog, change, request)?;
        *change = review::discover(repo, request)?.1;
        left_alone.extend(before_review.changed_since(change)?);

        let before_fixes = ContentSnapshot::of(change)?;
        let fixer = Fixer { catalog, change, report: &report, with_suggestions: *with_suggestions };
        for patch in fixer.patches(left_alone, &mut fixed.warnings)? {
            match patch.apply() {
                Ok(()) => fixed.edits += patch.edits,
                Err(warning) => fixed.warnings.push(warning),
            }
        }
        fixed.commands.extend(evaluate::fixable(catalog, &report).map(|check| check.id.to_string()));
        fixed.warnings.extend(evaluate::run_fixes(catalog, change, &request.run_context, &report)?);

        *change = review::discover(repo, request)?.1;
        let changed = before_fixes.changed_since(change)?;
        let has_changed = !changed.is_empty();
        fixed.files.extend(changed);
        Ok(has_changed)
    }
}

/// The warning that nothing is fixed half-way through a merge or the like, when other people's lines look like part of
/// the change.
fn unfinished_operation_warning(repo: &Repo) -> Option<String> {
    let operation = repo.unfinished_operation()?;
    Some(format!("nothing is fixed, since a {operation} is in progress; finish or abort it, then run `--fix` again"))
}

/// The request without what is for the last review: suggestions, and `--fail-fast`, which here would hide what a later
/// check can mend.
fn for_fixing<'a>(request: &Request<'a>) -> Request<'a> {
    Request {
        run_context: RunContext { fail_fast: false, works_out_fixes: false, ..request.run_context },
        ..request.clone()
    }
}
