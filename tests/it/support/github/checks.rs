//! Commit statuses and check runs.

use serde_json::{Value, json};

use super::state::{CheckRun, time};
use super::{Answer, Reply, State, Token, not_found, text, validate};

pub fn create_status(state: &mut State, sha: &str, body: &Value) -> Answer {
    let description = text(&body["description"]);
    validate(state.commit_of(sha).is_some(), "No commit found for SHA")?;
    validate(
        ["pending", "success", "failure", "error"].contains(&text(&body["state"])),
        "state is not included in the list",
    )?;
    validate(description.chars().count() <= 140, "description is too long (maximum is 140 characters)")?;
    validate(
        description.chars().all(|character| character.len_utf8() < 4),
        "description doesn't accept 4-byte Unicode",
    )?;
    let id = state.tick();
    let status = json!({
        "id": id,
        "state": body["state"],
        "context": body["context"],
        "description": description,
        "target_url": body["target_url"],
        "created_at": time(id),
    });
    state.statuses.entry(sha.into()).or_default().push(status.clone());
    Ok((201, status))
}

pub fn statuses(state: &State, sha: &str) -> Vec<Value> {
    state.statuses.get(sha).into_iter().flatten().rev().cloned().collect()
}

pub fn write_run(state: &mut State, token: &Token, id: Option<u64>, body: &Value) -> Answer {
    if !token.login.ends_with("[bot]") {
        return Err(Reply::message(403, "You must authenticate via a GitHub App."));
    }
    let output = &body["output"];
    let annotations = output["annotations"].as_array().cloned().unwrap_or_default();
    validate(annotations.len() <= 50, "No more than 50 items are allowed")?;
    validate(output["title"].is_string() && output["summary"].is_string(), "\"title\", \"summary\" weren't supplied")?;
    validate(text(&output["summary"]).len() <= 65_535, "Only 65535 characters are allowed")?;
    validate(body["status"] != "completed" || body["conclusion"].is_string(), "conclusion is required")?;
    for annotation in &annotations {
        let (start, end) = (annotation["start_line"].as_u64(), annotation["end_line"].as_u64());
        validate(start >= Some(1) && start <= end, "end_line must be at least start_line")?;
        validate(start == end || annotation["start_column"].is_null(), "columns need one line")?;
        validate(text(&annotation["title"]).chars().count() <= 255, "title is too long")?;
        validate((1..=65_535).contains(&text(&annotation["message"]).len()), "message is missing or too long")?;
    }
    let status = if id.is_some() { 200 } else { 201 };
    let id = id.unwrap_or_else(|| state.tick());
    if status == 201 {
        validate(state.commit_of(text(&body["head_sha"])).is_some(), "No commit found for SHA")?;
        state.check_runs.push(CheckRun { id, ..CheckRun::default() });
    }
    let run = state.check_runs.iter_mut().find(|run| run.id == id).ok_or_else(not_found)?;
    for (name, value) in body.as_object().unwrap() {
        run.fields[name] = value.clone();
    }
    run.annotations.extend(annotations);
    Ok((status, describe(run)))
}

pub fn runs(state: &State, sha: &str) -> Value {
    let runs: Vec<_> =
        state.check_runs.iter().rev().filter(|run| run.fields["head_sha"] == sha).map(describe).collect();
    json!({ "total_count": runs.len(), "check_runs": runs })
}

fn describe(CheckRun { id, fields, annotations }: &CheckRun) -> Value {
    json!({
        "id": id,
        "name": fields["name"],
        "external_id": fields["external_id"],
        "status": fields["status"],
        "conclusion": fields["conclusion"],
        "output": { "title": fields["output"]["title"], "annotations_count": annotations.len() },
    })
}
