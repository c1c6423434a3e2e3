//! Writes to a pull request's conversation.

use http::Method;
use serde::Deserialize;
use serde_json::{Value, json};

use super::client::{ApiResult, Client};
use super::conversation::{CommentId, Conversation, Thread};

pub const PERMISSION: &str = "pull-requests: write";

#[derive(Deserialize)]
struct Created {
    id: u64,
}

/// Posts to the conversation, or replies in `thread`. `body` starts with a marker, by which it is known again.
pub fn post(client: &Client, number: u64, thread: Option<&Thread>, body: &str) -> ApiResult<CommentId> {
    let (route, id): (_, fn(u64) -> CommentId) = match thread.and_then(|thread| thread.comments.first()) {
        Some(first) => (format!("pulls/{number}/comments/{}/replies", first.id.number()), CommentId::Review),
        None => (format!("issues/{number}/comments"), CommentId::Issue),
    };
    let find = || Ok(find_own(client, number, body)?.map(|id| Created { id: id.number() }));
    Ok(id(client.write_once(Method::POST, &route, &json!({ "body": body }), find)?.id))
}

pub(super) fn find_own(client: &Client, number: u64, body: &str) -> ApiResult<Option<CommentId>> {
    let conversation = Conversation::read(client, number)?;
    let mut own = conversation.all_comments().map(|(comment, _)| comment).filter(|comment| comment.own);
    Ok(own.find(|comment| comment.body.lines().next() == body.lines().next()).map(|comment| comment.id))
}

pub fn edit(client: &Client, comment: CommentId, body: &str) -> ApiResult<()> {
    client.write::<Value>(Method::PATCH, &comment.route(), &json!({ "body": body })).map(drop)
}

pub fn delete(client: &Client, comment: CommentId) -> ApiResult<()> {
    client.delete(&comment.route())
}

pub fn approve_of(client: &Client, comment: CommentId) -> ApiResult<()> {
    client
        .write::<Value>(Method::POST, &format!("{}/reactions", comment.route()), &json!({ "content": "+1" }))
        .map(drop)
}

pub fn set_resolved(client: &Client, thread: &Thread, resolved: bool) -> ApiResult<()> {
    let verb = if resolved { "resolveReviewThread" } else { "unresolveReviewThread" };
    let mutation =
        format!("mutation Settle($thread: ID!) {{ {verb}(input: {{ threadId: $thread }}) {{ thread {{ id }} }} }}");
    client.graphql::<Value>(&mutation, &json!({ "thread": thread.node })).map(drop)
}
