//! Finds a repository's past bugs: each fix commit, traced to its origin, the commit that brought the bug in.
//!
//! A wrong case makes a wrong score, so each step leaves out what is doubtful, and says why.

mod code;
mod fix;
mod message;
mod older;
mod origin;
mod rejection;
mod trace;

use crate::change::{LoggedCommit, Oid, Repo};
use crate::domain::{LeftOut, PastBug, PastBugs, Problem, Result};
use crate::text;
use fix::Fix;
use rejection::Rejection;

/// Reads back from the checked-out commit until it has `wanted` cases, or the history ends.
pub fn past_bugs(repo: &Repo, wanted: usize) -> Result<PastBugs> {
    let head = repo.head().ok_or_else(|| {
        Problem::new("this repository has no commits yet", "run `tiercel eval --history` in one with a history")
    })?;
    let log = repo.ancestors(head)?;
    let mut bugs = PastBugs::default();
    for (index, id) in log.iter().enumerate() {
        if bugs.cases.len() == wanted {
            break;
        }
        bugs.commits += 1;
        let commit = repo.logged(*id)?;
        bugs.merges += usize::from(commit.parents.len() > 1);
        if commit.parents.len() != 1 || !message::claims_a_fix(&commit) {
            continue;
        }
        match case(repo, &commit, &log[index + 1..], &bugs.cases) {
            Ok(case) => bugs.cases.push(case),
            Err(Rejection::LeftOut(reason)) => {
                tracing::debug!("{id} is left out: {}", reason.describe());
                *bugs.left_out.entry(reason).or_default() += 1;
            }
            Err(Rejection::Problem(problem)) => return Err(problem),
        }
    }
    if bugs.cases.len() < wanted {
        let found = text::count(bugs.cases.len(), "sound case");
        bugs.notices.push(format!("The history has {found}, of the {wanted} asked for."));
    }
    if repo.is_shallow() {
        bugs.notices.push("This clone is shallow, which hides older origins; run `git fetch --unshallow`.".into());
    }
    Ok(bugs)
}

/// Makes a case of a commit that claims a fix. `older` is the rest of the log, and `known` the cases so far.
fn case(repo: &Repo, commit: &LoggedCommit, older: &[Oid], known: &[PastBug]) -> Result<PastBug, Rejection> {
    let named = message::named_origin(repo, commit, older)?;
    if let Some(reason) = message::reason_to_doubt(commit) {
        return Err(reason.into());
    }
    let fix = Fix::read(repo, commit)?;
    let trace = trace::to_origin(repo, &fix, named)?;
    if known.iter().any(|case| case.origin == trace.origin.to_string()) {
        return Err(LeftOut::SameOrigin.into());
    }
    origin::examine(repo, commit, &fix, &trace)
}
