//! Commits `FINDINGS.N.md`, once for each result.

use serde_json::Value;

use super::client::{ApiError, ApiResult, Client};
use super::commits::{self, File, has_branch_moved, move_branch, tip_of};
use super::pull_request::PullRequest;
use super::pulls;
use crate::change::Oid;
use crate::domain::{CheckResult, FindingsDestination, Outcome, REVIEWS_FOLDER, Report, SkipReason, Verdict};
use crate::repo_path::RepoPath;
use crate::report::{Links, findings_file, store};

/// The branch that holds the FINDINGS files by default.
pub const BRANCH: &str = "tiercel/findings";
/// How often a commit is tried on a branch that others keep moving.
const MAX_ATTEMPTS: usize = 6;

/// The committed file that holds a review's findings.
pub struct Committed {
    pub path: String,
    /// The N of `FINDINGS.N.md`.
    pub number: u64,
    /// The pull request's head, where the commit went onto it.
    pub new_head: Option<Oid>,
}

/// Commits the report, unless the same result is there already. `None` where nothing is to be committed, or the pull
/// request has moved on.
pub fn commit(
    client: &Client,
    pull: &PullRequest,
    destination: FindingsDestination,
    report: &Report,
    links: &Links,
) -> ApiResult<Option<Committed>> {
    if destination == FindingsDestination::Off || only_repeats_a_pass(report) {
        return Ok(None);
    }
    // Nothing can be pushed to a fork.
    let onto_pull = destination == FindingsDestination::PullRequest && !pull.from_fork;
    let branch = if onto_pull { pull.head_branch.as_str() } else { BRANCH };
    let folder = if onto_pull { REVIEWS_FOLDER.to_owned() } else { format!("{REVIEWS_FOLDER}/pr-{}", pull.number) };
    let trailer = format!("Tiercel-Result: {}", report.digest());
    let path_of = |number| format!("{folder}/{}", store::name(number));
    let committed = |number, tip: &str| {
        let new_head = if onto_pull { tip.parse().ok() } else { None };
        Committed { path: path_of(number), number, new_head }
    };

    let mut last_error = ApiError::with_status(409, "the branch kept moving");
    for _ in 0..MAX_ATTEMPTS {
        let tip = tip_of(client, branch)?;
        let tip = tip.as_deref();
        if onto_pull && !is_reviewed_head(client, tip, report)? {
            return Ok(None);
        }
        let names = tip.map_or(Ok(Vec::new()), |tip| names_in(client, tip, &folder))?;
        if let Some(tip) = tip
            && !names.is_empty()
            && let Some(number) = committed_number(client, tip, &folder, &trailer)?
        {
            return Ok(Some(committed(number, tip)));
        }
        let number = store::next_number(names);
        let path = path_of(number);
        let message = format!("Add {path}\n\nReviewed: {}\n{trailer}", report.head);
        let file = File { path: &path, text: &findings_file::render(report, number, links), is_executable: false };
        let commit = commits::create(client, tip, &[file], &message)?;
        match move_branch(client, branch, tip, &commit) {
            Ok(()) => return Ok(Some(committed(number, &commit))),
            Err(error) if has_branch_moved(&error) => last_error = error,
            Err(error) => return Err(error),
        }
    }
    Err(last_error)
}

/// Whether a report finds nothing, and takes an earlier clean review's word for some of its checks.
fn only_repeats_a_pass(report: &Report) -> bool {
    let is_reused = |check: &CheckResult| check.outcome == Outcome::Skipped(SkipReason::AlreadyPassed);
    report.verdict == Verdict::Pass && report.findings.is_empty() && report.checks.iter().any(is_reused)
}

/// Whether `tip` is the commit that the report is about, FINDINGS commits aside.
fn is_reviewed_head(client: &Client, tip: Option<&str>, report: &Report) -> ApiResult<bool> {
    match tip.and_then(|tip| tip.parse().ok()) {
        Some(tip) => pulls::is_same_change(client, &report.head, tip),
        None => Ok(false),
    }
}

/// The names in a folder of a commit; none if it has no such folder.
fn names_in(client: &Client, tip: &str, folder: &str) -> ApiResult<Vec<String>> {
    let listing: Value = client.get_optional(&format!("contents/{folder}?ref={tip}"))?.unwrap_or_default();
    Ok(listing.as_array().into_iter().flatten().filter_map(|entry| entry["name"].as_str().map(str::to_owned)).collect())
}

/// The number of the file that already holds this result, found by its commit's trailer.
fn committed_number(client: &Client, tip: &str, folder: &str, trailer: &str) -> ApiResult<Option<u64>> {
    let history: Vec<Value> = client.get(&format!("commits?sha={tip}&path={folder}&per_page=100"))?;
    let mut messages = history.iter().filter_map(|commit| commit["commit"]["message"].as_str());
    let subject =
        messages.find(|message| message.lines().any(|line| line == trailer)).and_then(|message| message.lines().next());
    Ok(subject.and_then(|subject| store::number_of(RepoPath::new(subject).file_name())))
}
