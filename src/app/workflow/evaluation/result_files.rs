//! Reads the result files of other jobs, and refuses those that do not hold for this review.

use crate::app::workflow::job::Job;
use crate::app::workflow::state::drift::{self, Drift};
use crate::change::Oid;
use crate::domain::{Basis, Evaluation, Problem, PullRequestInfo, Result, ReviewInputs};

/// Merges the job's result files, which have to be of `head`.
pub fn read(job: &Job, head: Oid) -> Result<Evaluation> {
    let mut evaluation = crate::app::results::merge(&job.results)?;
    if evaluation.head != head.to_string() {
        let message = format!("the results are of commit {}, not of {head}", crate::text::clip(&evaluation.head, 40));
        return Err(Problem::new(message, "make them with `publish: false` on the same event"));
    }
    if evaluation.rules_from.is_none() {
        let notice = "These results were made with the checked-out rules, which the change itself can edit.";
        evaluation.notices.push(notice.into());
    }
    Ok(evaluation)
}

/// Refuses results if the base branch, the pull request or the rules are no longer as their job saw them.
pub fn require_current(job: &Job, results: &Evaluation, pull: &PullRequestInfo) -> Result<()> {
    require_same_base(results, pull)?;
    if let Some(volatile_basis) = results.volatile_basis()
        && let Drift::In(part) = drift::since(job, &volatile_basis, pull)?
    {
        return Err(outdated(part));
    }
    Ok(())
}

/// Refuses results that were made for another base branch.
pub fn require_same_base(results: &Evaluation, pull: &PullRequestInfo) -> Result<()> {
    match results.basis.as_ref().and_then(|basis| basis.base_branch.as_ref()) {
        Some(then) if *then != pull.base_branch => Err(outdated("the pull request's base branch")),
        _ => Ok(()),
    }
}

/// Refuses to finish a fork's review with fewer rules, or a weaker `fail-on`, than the fork's own run had.
pub fn require_same_inputs(results: &Evaluation, own: &ReviewInputs) -> Result<()> {
    let Some(Basis { inputs: theirs, .. }) = &results.basis else { return Ok(()) };
    let lacking = if !own.include(&ReviewInputs { rules: theirs.rules.clone(), ..own.clone() }) {
        "rules"
    } else if !own.include(&ReviewInputs { fail_on: theirs.fail_on.or(own.fail_on), ..own.clone() }) {
        "fail-on"
    } else {
        return Ok(());
    };
    Err(Problem::new(
        format!("the pull request's own run has the input `{lacking}`, and the job that finishes it has less"),
        "give both the same, then re-run the pull request's run",
    ))
}

/// The error for results that were made before `part` changed.
fn outdated(part: &str) -> Problem {
    Problem::new(format!("the results were made before a change to {part}"), "re-run all of the workflow's jobs")
}
