//! Commits `FINDINGS.N.md` through the Git Data API, which leaves the checkout alone.

use http::Method;
use serde::Deserialize;
use serde_json::{Value, json};

use super::client::{ApiError, ApiResult, Client, encoded};
use super::event::PullRequest;
use super::pulls;
use crate::change::Oid;
use crate::domain::{Keyword, REVIEWS_FOLDER, Report};
use crate::report::{findings_file, store};

pub const BRANCH: &str = "tiercel/findings";
pub const PERMISSION: &str = "contents: write";
const ATTEMPTS: usize = 6;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Destination {
    #[default]
    Branch,
    PullRequest,
    Off,
}

impl Keyword for Destination {
    const WORDS: &'static [(&'static str, Self)] =
        &[("branch", Self::Branch), ("pr", Self::PullRequest), ("off", Self::Off)];
}

pub struct Committed {
    pub path: String,
    pub number: u64,
    /// The pull request's head, where the commit went onto it.
    pub new_head: Option<Oid>,
}

#[derive(Deserialize)]
struct Object {
    sha: String,
}

/// `None` where nothing is to be committed, or the pull request has moved on.
pub fn commit(
    client: &Client,
    pull: &PullRequest,
    destination: Destination,
    report: &Report,
) -> ApiResult<Option<Committed>> {
    // Nothing can be pushed to a fork.
    let onto_pull = destination == Destination::PullRequest && !pull.from_fork;
    let (branch, folder) = match destination {
        Destination::Off => return Ok(None),
        _ if onto_pull => (pull.head_branch.as_str(), REVIEWS_FOLDER.to_owned()),
        _ => (BRANCH, format!("{REVIEWS_FOLDER}/pr-{}", pull.number)),
    };
    let stamp = format!("Tiercel-Result: {}", report.digest());
    let done = |number, tip: &str| {
        let new_head = tip.parse().ok().filter(|_| onto_pull);
        Ok(Some(Committed { path: format!("{folder}/{}", store::name(number)), number, new_head }))
    };

    let mut refusal = ApiError::refused(409, "the branch kept moving");
    for _ in 0..ATTEMPTS {
        let reference: Option<Value> = client.get_if_there(&format!("git/ref/heads/{}", encoded(branch)))?;
        let tip = reference.as_ref().and_then(|reference| reference["object"]["sha"].as_str());
        let still_reviewed = |tip: Oid| pulls::is_same_change(client, &report.head, tip);
        if onto_pull && !tip.and_then(|tip| tip.parse().ok()).map_or(Ok(false), still_reviewed)? {
            return Ok(None);
        }
        let names = tip.map_or(Ok(Vec::new()), |tip| names_in(client, tip, &folder))?;
        if let Some(tip) = tip.filter(|_| !names.is_empty())
            && let Some(number) = committed_as(client, tip, &folder, &stamp)?
        {
            return done(number, tip);
        }
        let number = store::next_number(names);
        let path = format!("{folder}/{}", store::name(number));
        let message = format!("Add {path}\n\nReviewed: {}\n{stamp}", report.head);
        let commit = make_commit(client, tip, &path, &findings_file::render(report, number), &message)?;
        // Never forced: a ref that moved meanwhile refuses, and the next attempt builds on where it is.
        let moved: ApiResult<Value> = match tip {
            Some(_) => client.write(
                Method::PATCH,
                &format!("git/refs/heads/{}", encoded(branch)),
                &json!({ "sha": commit, "force": false }),
            ),
            None => {
                client.write(Method::POST, "git/refs", &json!({ "ref": format!("refs/heads/{branch}"), "sha": commit }))
            }
        };
        match moved {
            Ok(_) => return done(number, &commit),
            Err(error)
                if error.message.contains("fast forward")
                    || error.message.contains("already exists")
                    || error.status == Some(409) =>
            {
                refusal = error
            }
            Err(error) => return Err(error),
        }
    }
    Err(refusal)
}

fn names_in(client: &Client, tip: &str, folder: &str) -> ApiResult<Vec<String>> {
    let listing: Value = client.get_if_there(&format!("contents/{folder}?ref={tip}"))?.unwrap_or_default();
    Ok(listing.as_array().into_iter().flatten().filter_map(|entry| entry["name"].as_str().map(str::to_owned)).collect())
}

/// The number of the file that already holds this result.
fn committed_as(client: &Client, tip: &str, folder: &str, stamp: &str) -> ApiResult<Option<u64>> {
    let history: Vec<Value> = client.get(&format!("commits?sha={tip}&path={folder}&per_page=100"))?;
    let mut messages = history.iter().filter_map(|commit| commit["commit"]["message"].as_str());
    let subject =
        messages.find(|message| message.lines().any(|line| line == stamp)).and_then(|message| message.lines().next());
    Ok(subject.and_then(|subject| store::number_of(subject.rsplit('/').next()?)))
}

fn make_commit(client: &Client, parent: Option<&str>, path: &str, content: &str, message: &str) -> ApiResult<String> {
    let mut tree = json!({ "tree": [{ "path": path, "mode": "100644", "type": "blob", "content": content }] });
    if let Some(parent) = parent {
        tree["base_tree"] = client.get::<Value>(&format!("git/commits/{parent}"))?["tree"]["sha"].take();
    }
    let tree: Object = client.write(Method::POST, "git/trees", &tree)?;
    let commit = json!({ "message": message, "tree": tree.sha, "parents": Vec::from_iter(parent) });
    Ok(client.write::<Object>(Method::POST, "git/commits", &commit)?.sha)
}
