//! Reads what reviewers with write access have said on the lines of merged pull requests.

use std::collections::HashMap;

use serde_json::Value;

use super::client::{ApiResult, Client};
use super::pulls::{self, Role};

/// How many pages of the latest closed pull requests are read, and of the latest comments.
const PAGES: usize = 3;
/// The most comments that are kept.
const MAX_COMMENTS: usize = 150;

/// A comment that starts a review thread.
pub struct ReviewComment {
    pub pull: u64,
    pub address: String,
    pub path: String,
    /// The line of the diff that it is on.
    pub code: String,
    pub body: String,
}

/// The latest such comments, but those of bots and of a pull request's own author.
pub fn of_writers(client: &Client) -> ApiResult<Vec<ReviewComment>> {
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    let mut authors = HashMap::new();
    for pull in first_pages(client, "pulls?state=closed&sort=updated&direction=desc")? {
        if let Some(number) = pull["number"].as_u64().filter(|_| pull["merged_at"].is_string()) {
            authors.insert(number, text(&pull["user"]["login"]));
        }
    }
    let mut roles = HashMap::new();
    let mut kept = Vec::new();
    for comment in first_pages(client, "pulls/comments?sort=created&direction=desc")? {
        let (login, body) = (text(&comment["user"]["login"]), text(&comment["body"]));
        let pull = text(&comment["pull_request_url"]).rsplit('/').next().and_then(|number| number.parse().ok());
        let Some(pull) = pull.filter(|pull| authors.get(pull).is_some_and(|author| *author != login)) else { continue };
        let is_persons = !login.is_empty() && !login.ends_with("[bot]") && !body.starts_with("<!-- tiercel:");
        if !is_persons || !comment["in_reply_to_id"].is_null() || kept.len() == MAX_COMMENTS {
            continue;
        }
        if !roles.contains_key(&login) {
            roles.insert(login.clone(), pulls::role_of(client, &login)?);
        }
        if roles[&login] >= Role::Writer {
            let code = text(&comment["diff_hunk"]).lines().last().unwrap_or_default().to_owned();
            kept.push(ReviewComment {
                pull,
                address: text(&comment["html_url"]),
                path: text(&comment["path"]),
                code,
                body,
            });
        }
    }
    Ok(kept)
}

/// The items on the first pages of a list.
fn first_pages(client: &Client, route: &str) -> ApiResult<Vec<Value>> {
    let mut items = Vec::new();
    for page in 1..=PAGES {
        items.extend(client.get::<Vec<Value>>(&format!("{route}&per_page=100&page={page}"))?);
        if items.len() < page * 100 {
            break;
        }
    }
    Ok(items)
}
