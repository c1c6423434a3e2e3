//! Questions about pull requests and people.

use serde::Deserialize;
use serde_json::Value;

use super::client::{ApiResult, Client, encoded};
use crate::change::Oid;
use crate::domain::REVIEWS_FOLDER;
use crate::report::store;

/// GitHub lists no more files of a comparison or a commit.
const MOST_FILES: usize = 300;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    Reader,
    Writer,
    Maintainer,
}

/// Asked of the API, since a comment's `author_association` is no permission.
pub fn role_of(client: &Client, login: &str) -> ApiResult<Role> {
    let answer: Value =
        client.get_if_there(&format!("collaborators/{}/permission", encoded(login)))?.unwrap_or_default();
    // A custom role has a name of its own, and says what it is built on under `permissions`.
    let maintains = answer["role_name"] == "maintain" || answer["user"]["permissions"]["maintain"] == true;
    Ok(match answer["permission"].as_str() {
        Some("admin") => Role::Maintainer,
        Some("write") if maintains => Role::Maintainer,
        Some("write") => Role::Writer,
        _ => Role::Reader,
    })
}

#[derive(Deserialize)]
pub struct Listed {
    pub number: u64,
    state: String,
    head: Commit,
    merged_at: Option<String>,
    merge_commit_sha: Option<String>,
}

impl Listed {
    pub fn is_open_at(&self, commit: Oid) -> bool {
        self.state == "open" && self.head.sha == commit.to_string()
    }

    pub fn was_merged_as(&self, commit: Oid) -> bool {
        self.merged_at.is_some() && self.merge_commit_sha == Some(commit.to_string())
    }
}

pub fn open_from(client: &Client, owner: &str, branch: &str) -> ApiResult<Vec<Listed>> {
    client.list(&format!("pulls?state=open&head={}", encoded(&format!("{owner}:{branch}"))))
}

pub fn holding(client: &Client, commit: Oid) -> ApiResult<Vec<Listed>> {
    client.list(&format!("commits/{commit}/pulls"))
}

#[derive(Deserialize)]
pub struct Issue {
    pub title: String,
    pub body: String,
}

/// The issues that a pull request closes.
pub fn linked_issues(client: &Client, number: u64) -> ApiResult<Vec<Issue>> {
    const QUERY: &str =
        "query Issues($owner: String!, $name: String!, $number: Int!) { repository(owner: $owner, name: $name) {
        pullRequest(number: $number) { closingIssuesReferences(first: 5) { nodes { title body } } } } }";
    let (owner, name) = client.repository.split_once('/').unwrap_or_default();
    let data: Value = client.graphql(QUERY, &serde_json::json!({ "owner": owner, "name": name, "number": number }))?;
    let nodes = data["repository"]["pullRequest"]["closingIssuesReferences"]["nodes"].as_array();
    Ok(nodes.into_iter().flatten().filter_map(|node| Issue::deserialize(node).ok()).collect())
}

#[derive(Deserialize)]
struct Commit {
    sha: String,
}

#[derive(Deserialize)]
struct Difference {
    status: Option<String>,
    #[serde(default)]
    parents: Vec<Commit>,
    #[serde(default)]
    files: Vec<File>,
}

#[derive(Deserialize)]
struct File {
    filename: String,
    status: String,
    previous_filename: Option<String>,
}

impl Difference {
    fn is_ahead(&self) -> bool {
        self.status.as_deref() == Some("ahead")
    }

    fn only_adds_findings(&self) -> bool {
        let is_findings = |file: &File| {
            let name = file.filename.strip_prefix(REVIEWS_FOLDER).and_then(|rest| rest.strip_prefix('/'));
            file.status == "added" && name.and_then(store::number_of).is_some()
        };
        (1..MOST_FILES).contains(&self.files.len()) && self.files.iter().all(is_findings)
    }
}

/// Whether `later` is `reviewed`, or `reviewed` with nothing but FINDINGS files on top.
pub fn is_same_change(client: &Client, reviewed: &str, later: Oid) -> ApiResult<bool> {
    if reviewed.is_empty() || reviewed == later.to_string() {
        return Ok(!reviewed.is_empty());
    }
    let difference = compare(client, reviewed, &later.to_string())?;
    Ok(difference.is_some_and(|difference| difference.is_ahead() && difference.only_adds_findings()))
}

pub fn descends_from(client: &Client, commit: Oid, ancestor: Oid) -> ApiResult<bool> {
    Ok(compare(client, &ancestor.to_string(), &commit.to_string())?.is_some_and(|difference| difference.is_ahead()))
}

/// The files that a branch has changed since one of its commits.
pub struct Changed {
    pub paths: Vec<String>,
    /// False where there are more than GitHub lists, or the branch no longer has that commit.
    pub is_whole: bool,
}

pub fn changed_since(client: &Client, commit: &str, branch: &str) -> ApiResult<Changed> {
    let Some(Difference { status, files, .. }) = compare(client, commit, branch)? else {
        // GitHub keeps a commit that was pushed over, so it is the branch that has gone, and nothing merges into it.
        return Ok(Changed { paths: Vec::new(), is_whole: true });
    };
    let is_whole = matches!(status.as_deref(), Some("ahead" | "identical")) && files.len() < MOST_FILES;
    let paths = files.into_iter().flat_map(|file| file.previous_filename.into_iter().chain([file.filename]));
    Ok(Changed { paths: paths.collect(), is_whole })
}

fn compare(client: &Client, earlier: &str, later: &str) -> ApiResult<Option<Difference>> {
    client.get_if_there(&format!("compare/{}...{}", encoded(earlier), encoded(later)))
}

/// The parent of a commit that only adds FINDINGS files.
pub fn parent_of_findings(client: &Client, commit: Oid) -> ApiResult<Option<Oid>> {
    let difference: Difference = client.get(&format!("commits/{commit}"))?;
    Ok(match difference.parents.as_slice() {
        [parent] if difference.only_adds_findings() => parent.sha.parse().ok(),
        _ => None,
    })
}
