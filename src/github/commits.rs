//! Makes commits and moves branches through the Git Data API, which leaves the checkout alone.

use http::Method;
use serde::Deserialize;
use serde_json::{Value, json};

use super::client::{ApiError, ApiResult, Client, percent_encoded};

/// What a workflow has to grant for a commit.
pub const PERMISSION: &str = "contents: write";

/// A text file as a commit is to have it.
pub struct File<'a> {
    pub path: &'a str,
    pub text: &'a str,
    pub is_executable: bool,
}

/// The reply to a new tree or commit.
#[derive(Deserialize)]
struct Object {
    sha: String,
}

/// The commit that a branch is at. `None` if there is no such branch.
pub fn tip_of(client: &Client, branch: &str) -> ApiResult<Option<String>> {
    let reference: Option<Value> = client.get_optional(&format!("git/ref/heads/{}", percent_encoded(branch)))?;
    Ok(reference.and_then(|reference| reference["object"]["sha"].as_str().map(str::to_owned)))
}

/// Moves a branch from `tip` to `commit`, or creates it. It is never forced: a branch that has moved meanwhile refuses.
pub fn move_branch(client: &Client, branch: &str, tip: Option<&str>, commit: &str) -> ApiResult<()> {
    let moved: ApiResult<Value> = if tip.is_some() {
        let route = format!("git/refs/heads/{}", percent_encoded(branch));
        client.write(Method::PATCH, &route, &json!({ "sha": commit, "force": false }))
    } else {
        client.write(Method::POST, "git/refs", &json!({ "ref": format!("refs/heads/{branch}"), "sha": commit }))
    };
    moved.map(drop)
}

/// Whether GitHub refused because someone else moved or created the branch first.
pub fn has_branch_moved(error: &ApiError) -> bool {
    error.message.contains("fast forward") || error.message.contains("already exists") || error.status == Some(409)
}

/// Creates a commit that writes `files` over `parent`, and returns its SHA. No branch is moved.
pub fn create(client: &Client, parent: Option<&str>, files: &[File<'_>], message: &str) -> ApiResult<String> {
    let entry = |file: &File<'_>| {
        let mode = if file.is_executable { "100755" } else { "100644" };
        json!({ "path": file.path, "mode": mode, "type": "blob", "content": file.text })
    };
    let mut tree = json!({ "tree": files.iter().map(entry).collect::<Vec<_>>() });
    if let Some(parent) = parent {
        tree["base_tree"] = client.get::<Value>(&format!("git/commits/{parent}"))?["tree"]["sha"].take();
    }
    let tree: Object = client.write(Method::POST, "git/trees", &tree)?;
    let commit = json!({ "message": message, "tree": tree.sha, "parents": Vec::from_iter(parent) });
    Ok(client.write::<Object>(Method::POST, "git/commits", &commit)?.sha)
}
