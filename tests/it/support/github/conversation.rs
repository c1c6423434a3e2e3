//! Comments, reviews and reactions.

use serde_json::{Value, json};

use super::{Answer, Reply, State, Thread, Token, not_found, pulls, text, validate};

fn checked_body(body: &Value) -> Result<&str, Reply> {
    let body = text(&body["body"]);
    validate((1..=65_536).contains(&body.chars().count()), "Body is blank or too long (maximum is 65536 characters)")?;
    Ok(body)
}

pub fn post(state: &mut State, token: &Token, pull: u64, thread: Option<u64>, body: &Value) -> Answer {
    if !state.pulls.contains_key(&pull) || thread.is_some_and(|id| !state.threads.iter().any(|thread| thread.id == id))
    {
        return Err(not_found());
    }
    if state.is_locked {
        return Err(Reply::message(403, "Unable to create comment because issue is locked."));
    }
    let body = checked_body(body)?;
    Ok((201, json!({ "id": state.add_comment(pull, thread, &token.login, body), "body": body })))
}

pub fn edit(state: &mut State, token: &Token, in_thread: bool, id: u64, body: &Value) -> Answer {
    state
        .comments
        .iter()
        .find(|comment| comment.id == id && comment.thread.is_some() == in_thread)
        .ok_or_else(not_found)?;
    state.edit_comment(id, &token.login, checked_body(body)?);
    Ok((200, json!({ "id": id })))
}

pub fn delete(state: &mut State, in_thread: bool, id: u64) -> Answer {
    let index = state.comments.iter().position(|comment| comment.id == id && comment.thread.is_some() == in_thread);
    state.comments.remove(index.ok_or_else(not_found)?);
    state.threads.retain(|thread| thread.id != id);
    Ok((204, Value::Null))
}

pub fn react(state: &mut State, in_thread: bool, id: u64, body: &Value) -> Answer {
    let comment = state.comments.iter_mut().find(|comment| comment.id == id && comment.thread.is_some() == in_thread);
    let had = std::mem::replace(&mut comment.ok_or_else(not_found)?.approved, true);
    Ok((if had { 200 } else { 201 }, json!({ "id": id, "content": body["content"] })))
}

/// All or nothing: one comment off the diff refuses the lot.
pub fn review(state: &mut State, token: &Token, pull: u64, body: &Value) -> Answer {
    if state.is_locked {
        return Err(Reply::json(
            422,
            &json!({ "message": "Unprocessable Entity", "errors": ["lock prevents review"] }),
        ));
    }
    let commit = body["commit_id"].as_str().map_or_else(|| state.head(pull), str::to_owned);
    validate(state.commit_of(&commit).is_some(), "The commitOID is not part of the pull request")?;
    checked_body(body)?;
    let patches = pulls::patches(state, pull, &commit);
    let mut threads = Vec::new();
    for comment in body["comments"].as_array().into_iter().flatten() {
        let (path, end) = (text(&comment["path"]), comment["line"].as_u64().unwrap_or(0));
        let start = comment["start_line"].as_u64();
        validate(start.is_none_or(|start| start < end), "start_line must precede the end line")?;
        let lines = (start.unwrap_or(end), end);
        let patch = patches.get(path).cloned().flatten().unwrap_or_default();
        validate(
            comment["side"] == "RIGHT" && hunks(&patch).any(|(first, last)| first <= lines.0 && lines.1 <= last),
            "Line could not be resolved",
        )?;
        threads.push(Thread {
            id: 0,
            pull,
            path: path.into(),
            lines,
            body: checked_body(comment)?.into(),
            resolved_by: None,
        });
    }
    // Without an event the review stays pending, and nobody sees it.
    for thread in threads.into_iter().filter(|_| body["event"].is_string()) {
        let id = state.clock + 1;
        state.add_comment(pull, Some(id), &token.login, &thread.body);
        state.threads.push(Thread { id, ..thread });
    }
    state.reviews.push(body.clone());
    Ok((200, json!({ "id": state.tick(), "commit_id": commit })))
}

fn hunks(patch: &str) -> impl Iterator<Item = (u64, u64)> {
    patch.lines().filter(|line| line.starts_with("@@")).map(|header| {
        let mut numbers =
            header.split(['+', '@']).nth(3).unwrap().trim().split(',').map(|number| number.parse::<u64>().unwrap());
        let start = numbers.next().unwrap();
        (start, (start + numbers.next().unwrap_or(1)).saturating_sub(1))
    })
}
