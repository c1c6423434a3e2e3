//! `--fix` and `--diff`.

use std::collections::BTreeSet;

use super::review::{self, Request};
use crate::change::Repo;
use crate::checks::{Check, Overrides};
use crate::domain::{Report, Result};
use crate::evaluate::{self, RunContext};
use crate::fix::{Before, Diff, Mender};
use crate::model::Models;

/// A rewrite may call for the formatter, and the formatter for a rewrite.
const MOST_ROUNDS: usize = 3;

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
    let (mut fixed, report) = (Fixed::default(), review::look(&catalog, &change, &to_the_end(request))?);
    if let Some(warning) = refusal(repo) {
        fixed.warnings.push(warning);
        return Ok((Diff::default(), fixed, report));
    }
    let patches = Mender { catalog: &catalog, change: &change, report: &report, with_suggestions }
        .patches(&BTreeSet::new(), &mut fixed.warnings)?;
    fixed.commands = evaluate::fixable(&catalog, &report).map(|check| check.id.to_string()).collect();
    let mut diff = Diff::default();
    patches.iter().try_for_each(|patch| patch.add_to(&mut diff))?;
    Ok((diff, fixed, report))
}

pub fn apply(repo: &Repo, request: &Request<'_>, with_suggestions: bool) -> Result<Fixed> {
    let (mut fixed, mut left_alone, no_models) = (Fixed::default(), BTreeSet::new(), Models::default());
    if let Some(warning) = refusal(repo) {
        fixed.warnings.push(warning);
        return Ok(fixed);
    }
    // A test suite has nothing to mend, and waits for the last review.
    let can_mend = |check: &&Check| check.off.is_none() && (check.script().is_none() || check.fix_script.is_some());
    let (catalog, _) = review::discover(repo, request)?;
    let only: Vec<_> = catalog.checks.iter().filter(can_mend).map(|check| check.id.to_string()).collect();
    if only.is_empty() {
        return Ok(fixed);
    }
    let request = &Request { overrides: Overrides { only, ..request.overrides.clone() }, ..to_the_end(request) };
    let (catalog, mut change) = review::discover(repo, request)?;
    for round in 0..MOST_ROUNDS {
        // A model is asked only where its suggestions are wanted, and only about the code as it first was.
        let with_suggestions = with_suggestions && round == 0;
        let run_context = if with_suggestions {
            request.run_context
        } else {
            RunContext { models: &no_models, ..request.run_context }
        };
        let before = Before::of(&change)?;
        let report = review::look(&catalog, &change, &Request { run_context, ..request.clone() })?;
        // A check's command may have edited a file under the findings.
        change = review::discover(repo, request)?.1;
        left_alone.extend(before.changed_since(&change)?);

        let before = Before::of(&change)?;
        for patch in (Mender { catalog: &catalog, change: &change, report: &report, with_suggestions })
            .patches(&left_alone, &mut fixed.warnings)?
        {
            match patch.apply() {
                Ok(()) => fixed.edits += patch.edits,
                Err(warning) => fixed.warnings.push(warning),
            }
        }
        fixed.commands.extend(evaluate::fixable(&catalog, &report).map(|check| check.id.to_string()));
        fixed.warnings.extend(evaluate::run_fixes(&catalog, &change, &run_context, &report)?);

        change = review::discover(repo, request)?.1;
        let changed = before.changed_since(&change)?;
        if changed.is_empty() {
            break;
        }
        fixed.files.extend(changed);
    }
    fixed.warnings.sort();
    fixed.warnings.dedup();
    Ok(fixed)
}

/// Half-way through a merge or the like, other people's lines look like part of the change.
fn refusal(repo: &Repo) -> Option<String> {
    let operation = repo.unfinished_operation()?;
    Some(format!("nothing is fixed, since a {operation} is in progress; finish or abort it, then run `--fix` again"))
}

/// `--fail-fast` is for the last review. Here it would hide what a later check can mend.
fn to_the_end<'a>(request: &Request<'a>) -> Request<'a> {
    Request { run_context: RunContext { fail_fast: false, ..request.run_context }, ..request.clone() }
}
