//! Commits `FINDINGS.N.md`, once for each result, and beside it the records that `tiercel stats` reads.

use serde_json::Value;

use super::client::{ApiResult, Client};
use super::commits::{self, File, has_branch_moved, move_branch, tip_of};
use super::pull_request::PullRequest;
use super::pulls;
use crate::change::Oid;
use crate::domain::{CheckResult, FindingsDestination, Outcome, REVIEWS_FOLDER, Report, SkipReason, Verdict};
use crate::ledger::Ledger;
use crate::repo_path::RepoPath;
use crate::report::{Links, findings_file, json, store};
use crate::stats::{self, BRANCH, Record};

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
    ledger: &Ledger,
    links: &Links,
) -> ApiResult<Option<Committed>> {
    if destination == FindingsDestination::Off || only_repeats_a_pass(report) {
        return Ok(None);
    }
    // Nothing can be pushed to a fork.
    let onto_pull = destination == FindingsDestination::PullRequest && !pull.from_fork;
    let branch = if onto_pull { pull.head_branch.as_str() } else { BRANCH };
    let folder = if onto_pull { REVIEWS_FOLDER.to_owned() } else { stats::folder_of(pull.number) };
    let trailer = format!("Tiercel-Result: {}", report.digest());
    let path_of = |number| format!("{folder}/{}", store::name(number));
    let committed = |number, tip: &str| {
        let new_head = if onto_pull { tip.parse().ok() } else { None };
        Some(Committed { path: path_of(number), number, new_head })
    };
    on_a_moving_branch(|| {
        let tip = tip_of(client, branch)?;
        if onto_pull && !is_reviewed_head(client, tip.as_deref(), report)? {
            return Ok(None);
        }
        let folder = Folder::read(client, branch, tip, &folder)?;
        if let Some((number, tip)) = folder.number_with(&trailer).zip(folder.tip.as_deref()) {
            if !onto_pull {
                folder.update_record(ledger)?;
            }
            return Ok(committed(number, tip));
        }
        let number = store::next_number(folder.names.clone());
        let path = path_of(number);
        let message = format!("Add {path}\n\nReviewed: {}\n{trailer}", report.head);
        let text = findings_file::render(report, number, links);
        let record = (!onto_pull).then(|| Record::of(ledger, Some(report)));
        let commit = folder.commit(Some(File { path: &path, text: &text, is_executable: false }), record, message)?;
        Ok(committed(number, &commit))
    })
}

/// Commits a record if people's decisions have changed since the last. A pull request that has no findings on the
/// branch gets none.
pub fn update_record(client: &Client, number: u64, ledger: &Ledger) -> ApiResult<()> {
    let folder = stats::folder_of(number);
    on_a_moving_branch(|| Folder::read(client, BRANCH, tip_of(client, BRANCH)?, &folder)?.update_record(ledger))
}

/// Repeats an attempt at a commit for as long as others move the branch first.
fn on_a_moving_branch<T>(attempt: impl Fn() -> ApiResult<T>) -> ApiResult<T> {
    for _ in 1..MAX_ATTEMPTS {
        match attempt() {
            Err(error) if has_branch_moved(&error) => {}
            done => return done,
        }
    }
    attempt()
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

/// The folder of one pull request's findings, at a branch's tip.
struct Folder<'a> {
    client: &'a Client,
    branch: &'a str,
    tip: Option<String>,
    path: &'a str,
    names: Vec<String>,
    /// The messages of the latest commits to it, the newest first.
    messages: Vec<String>,
}

impl<'a> Folder<'a> {
    /// Lists it and its commits. It is empty if it is not there.
    fn read(client: &'a Client, branch: &'a str, tip: Option<String>, path: &'a str) -> ApiResult<Self> {
        let each = |list: Option<Value>, field: &str| -> Vec<String> {
            let items = list.iter().filter_map(Value::as_array).flatten();
            items.filter_map(|item| item.pointer(field)?.as_str().map(str::to_owned)).collect()
        };
        let mut folder = Self { client, branch, tip, path, names: Vec::new(), messages: Vec::new() };
        let Some(tip) = &folder.tip else { return Ok(folder) };
        folder.names = each(client.get_optional(&format!("contents/{path}?ref={tip}"))?, "/name");
        if !folder.names.is_empty() {
            let history = client.get(&format!("commits?sha={tip}&path={path}&per_page=100"))?;
            folder.messages = each(Some(history), "/commit/message");
        }
        Ok(folder)
    }

    /// The number of the file that already holds a result, found by its commit's trailer.
    fn number_with(&self, trailer: &str) -> Option<u64> {
        let message = self.messages.iter().find(|message| message.lines().any(|line| line == trailer))?;
        store::number_of(RepoPath::new(message.lines().next()?).file_name())
    }

    /// Commits the ledger's record, unless the latest says the same or there is nothing to say.
    fn update_record(&self, ledger: &Ledger) -> ApiResult<()> {
        let record = Record::of(ledger, None);
        let Some(latest) = self.messages.first().filter(|_| !record.findings.is_empty()) else { return Ok(()) };
        if latest.lines().any(|line| line == record_trailer(&record)) {
            return Ok(());
        }
        self.commit(None, Some(record), format!("Record decisions in {}\n", self.path)).map(drop)
    }

    /// Commits a FINDINGS file, a record or both, and returns the commit.
    fn commit(&self, findings: Option<File<'_>>, record: Option<Record>, mut message: String) -> ApiResult<String> {
        let path = format!("{}/{}", self.path, Record::next_name(&self.names));
        let text = record.as_ref().map(json::render);
        message.extend(record.map(|record| format!("\n{}", record_trailer(&record))));
        let record = text.as_ref().map(|text| File { path: &path, text, is_executable: false });
        let files: Vec<_> = findings.into_iter().chain(record).collect();
        let commit = commits::create(self.client, self.tip.as_deref(), &files, &message)?;
        move_branch(self.client, self.branch, self.tip.as_deref(), &commit).map(|()| commit)
    }
}

/// The line by which a commit says what its record holds.
fn record_trailer(record: &Record) -> String {
    format!("Tiercel-Record: {}", record.tag().0)
}
