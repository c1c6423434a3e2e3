//! Writes to a pull request's conversation.

use http::Method;
use serde::Deserialize;
use serde_json::{Value, json};

use super::client::{ApiResult, Client};
use super::conversation::{CommentId, Conversation, Thread};

/// What a workflow has to grant for comments to be written.
pub const PERMISSION: &str = "pull-requests: write";
/// The most bytes that are put in a comment. GitHub takes 65,536 characters.
pub const MAX_SIZE: usize = 65_000;

/// The reply to a new comment.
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

/// Finds Tiercel's comment that has the same first line as `body`, and so the same marker.
pub(super) fn find_own(client: &Client, number: u64, body: &str) -> ApiResult<Option<CommentId>> {
    let conversation = Conversation::read(client, number)?;
    let mut own = conversation.all_comments().map(|(comment, _)| comment).filter(|comment| comment.is_own);
    Ok(own.find(|comment| comment.body.lines().next() == body.lines().next()).map(|comment| comment.id))
}

/// Replaces a comment's text.
pub fn edit(client: &Client, comment: CommentId, body: &str) -> ApiResult<()> {
    client.write::<Value>(Method::PATCH, &comment.route(), &json!({ "body": body })).map(drop)
}

/// Deletes a comment, if it is still there.
pub fn delete(client: &Client, comment: CommentId) -> ApiResult<()> {
    client.delete(&comment.route())
}

/// Reacts to a comment with +1.
pub fn add_thumbs_up(client: &Client, comment: CommentId) -> ApiResult<()> {
    client
        .write::<Value>(Method::POST, &format!("{}/reactions", comment.route()), &json!({ "content": "+1" }))
        .map(drop)
}

/// Marks a thread as resolved.
pub fn resolve(client: &Client, thread: &Thread) -> ApiResult<()> {
    mutate_thread(client, thread, "resolveReviewThread")
}

/// Marks a thread as not resolved.
pub fn reopen(client: &Client, thread: &Thread) -> ApiResult<()> {
    mutate_thread(client, thread, "unresolveReviewThread")
}

/// Sends the GraphQL mutation `verb` for a thread.
fn mutate_thread(client: &Client, thread: &Thread, verb: &str) -> ApiResult<()> {
    let mutation =
        format!("mutation Settle($thread: ID!) {{ {verb}(input: {{ threadId: $thread }}) {{ thread {{ id }} }} }}");
    client.graphql::<Value>(&mutation, &json!({ "thread": thread.node })).map(drop)
}
