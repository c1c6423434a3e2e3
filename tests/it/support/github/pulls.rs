//! Pull requests, their diffs, and people's roles.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::{Answer, Request, State, not_found};
use crate::support::git;

pub fn permission(state: &State, login: &str) -> Answer {
    let role = *state.roles.get(login).ok_or_else(not_found)?;
    let (permission, maintains) = match role {
        "admin" => ("admin", true),
        "maintain" | "custom-maintain" => ("write", true),
        "write" => ("write", false),
        _ => ("read", false),
    };
    Ok((
        200,
        json!({ "permission": permission, "role_name": role, "user": { "login": login, "permissions": { "maintain": maintains } } }),
    ))
}

pub fn by_head(state: &State, request: &Request) -> Vec<Value> {
    let label =
        |pull: &super::PullState| format!("{}:{}", if pull.from_fork { &pull.author } else { "acme" }, pull.branch);
    let matching = state.pulls.iter().filter(|(_, pull)| {
        let wants_closed = request.query.get("state").is_some_and(|state| state == "closed");
        pull.merged_as.is_some() == wants_closed && request.query.get("head").is_none_or(|head| *head == label(pull))
    });
    matching.map(|(number, _)| describe(state, *number)).collect()
}

/// The repository's review comments, the newest first.
pub fn review_comments(state: &State) -> Vec<Value> {
    let describe = |comment: &super::Comment| {
        let thread = state.threads.iter().find(|thread| Some(thread.id) == comment.thread)?;
        let mut described = json!({
            "user": { "login": comment.author },
            "body": comment.body,
            "path": thread.path,
            "diff_hunk": patches(state, comment.pull, &state.head(comment.pull))[&thread.path],
            "html_url": format!("https://github.com/{}/pull/{}#discussion_r{}", super::REPOSITORY, comment.pull, comment.id),
            "pull_request_url": format!("https://api.github.com/repos/{}/pulls/{}", super::REPOSITORY, comment.pull),
        });
        if comment.id != thread.id {
            described["in_reply_to_id"] = thread.id.into();
        }
        Some(described)
    };
    state.comments.iter().rev().filter_map(describe).collect()
}

pub fn holding(state: &State, sha: &str) -> Vec<Value> {
    let matching = state
        .pulls
        .iter()
        .filter(|(number, pull)| state.head(**number) == sha || pull.merged_as.as_deref() == Some(sha));
    matching.map(|(number, _)| describe(state, *number)).collect()
}

fn describe(state: &State, number: u64) -> Value {
    let merged = &state.pulls[&number].merged_as;
    json!({
        "number": number,
        "state": if merged.is_some() { "closed" } else { "open" },
        "user": { "login": state.pulls[&number].author },
        "head": { "sha": state.head(number) },
        "merged_at": merged.as_ref().map(|_| super::state::time(0)),
        "merge_commit_sha": merged,
    })
}

pub fn files(state: &State, number: u64) -> Vec<Value> {
    let file = |(path, patch)| match patch {
        Some(patch) => json!({ "filename": path, "patch": patch }),
        None => json!({ "filename": path }),
    };
    patches(state, number, &state.head(number)).into_iter().take(3000).map(file).collect()
}

/// The `git` program's diff from the merge base, which owes nothing to the product's.
pub fn patches(state: &State, number: u64, commit: &str) -> BTreeMap<String, Option<String>> {
    let range = format!("{}...{commit}", state.base(number));
    let names = git(&state.bare, &["diff", "-M", "--name-only", "-z", &range]);
    let diff = format!("\n{}", git(&state.bare, &["diff", "-M", "-U3", &range]));
    let patch = |(path, section): (&str, &str)| {
        let hunks = section.find("\n@@").map(|start| section[start + 1..].to_owned());
        (path.to_owned(), hunks.filter(|_| !state.patchless.iter().any(|omitted| omitted == path)))
    };
    names.split('\0').zip(diff.split("\ndiff --git ").skip(1)).map(patch).collect()
}
