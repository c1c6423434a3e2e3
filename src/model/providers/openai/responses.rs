//! The requests and replies of the Responses API. Nothing is stored on the server, so each request has the whole
//! conversation, with the model's reasoning in encrypted form.

use serde_json::{Value, json};

use crate::domain::Limits;
use crate::model::failure::Failure;
use crate::model::providers::dialect::{Dialect, Quirk};
use crate::model::providers::native_calls::{NativeCalls, objects_in};
use crate::model::request::{CallStyle, Request, Turn};
use crate::model::response::{ReadReply, Response, TokenCounts};
use crate::model::tool::Tool;

/// The body of a request.
pub(super) fn body(model: &str, request: &Request<'_>, dialect: &Dialect, limits: &Limits) -> Value {
    let mut input = Vec::new();
    for turn in request.turns(dialect.style) {
        match turn {
            Turn::User(texts) => input.push(json!({ "role": "user", "content": texts.concat() })),
            Turn::Assistant(turn) => input.extend(turn.items.iter().cloned()),
            Turn::ToolResult(result) => {
                input.push(json!({ "type": "function_call_output", "call_id": result.call_id, "output": result.text }));
            }
        }
    }
    let instructions = request.system_text(dialect.style);
    let mut body = json!({ "model": model, "instructions": instructions, "input": input, "store": false });
    if dialect.style == CallStyle::Native {
        body["tools"] = request.offer.tools.iter().map(declare).collect();
        if !request.may_call_tools {
            body["tool_choice"] = "none".into();
        }
        if !dialect.has(Quirk::NoEncryptedReasoning) {
            body["include"] = json!(["reasoning.encrypted_content"]);
        }
    }
    if let Some(schema) = &dialect.schema {
        body["text"] =
            json!({ "format": { "type": "json_schema", "name": "review", "strict": true, "schema": schema } });
    }
    if let Some(tokens) = limits.reply_tokens {
        body["max_output_tokens"] = tokens.into();
    }
    body
}

/// A tool as this API takes it, with no wrapper around the function.
fn declare(tool: &Tool) -> Value {
    let mut declaration = tool.declaration("parameters");
    declaration["type"] = "function".into();
    declaration["strict"] = true.into();
    declaration
}

/// Reads a response.
pub(super) fn response(reply: &Value, request: &Request<'_>) -> Response {
    let tokens = TokenCounts::read(&reply["usage"], &["input_tokens"], "output_tokens");
    Response::from_server(reply, read_reply(reply, request), tokens)
}

/// The text and the tool calls of a response, unless it was refused or stopped early.
fn read_reply(reply: &Value, request: &Request<'_>) -> ReadReply {
    let mut items = objects_in(&reply["output"]);
    let messages: Vec<_> =
        items.iter().filter(|item| item["type"] == "message").map(|item| objects_in(&item["content"])).collect();
    if let Some(refusal) = messages.iter().flatten().find(|part| part["type"] == "refusal") {
        let said = refusal["refusal"].as_str().unwrap_or_default();
        return Err(Failure::refusal(&format!("The model refused: {said}")));
    }
    let has_thought = items.iter().any(|item| item["type"] == "reasoning");
    match reply["incomplete_details"]["reason"].as_str().or(reply["status"].as_str()) {
        None | Some("completed") => {}
        Some("max_output_tokens") if has_thought => return Err(Failure::cut_off_after_thinking()),
        Some("max_output_tokens") => return Err(Failure::cut_off()),
        Some(cause) => return Err(Failure::stopped(cause)),
    }
    if items.iter().any(|item| item["status"] == "incomplete") {
        return Err(Failure::cut_off());
    }
    let is_answer =
        |item: &Value| item["type"] == "function_call" || (item["type"] == "message" && item["phase"] != "commentary");
    if !messages.is_empty() && !items.iter().any(is_answer) {
        return Err(Failure::stopped("commentary with no answer"));
    }

    let mut calls = NativeCalls::new(request);
    for item in items.iter_mut().filter(|item| item["type"] == "function_call") {
        let mut id = item["call_id"].take();
        calls.add_with_text_arguments(&mut id, item);
        item["call_id"] = id;
    }
    // The server would look for such an item among those that it has stored.
    items.retain(|item| item["type"] != "reasoning" || item["encrypted_content"].is_string() || has_text(item));
    let text_of = |parts: &Vec<Value>| parts.iter().filter_map(|part| part["text"].as_str()).collect::<String>();
    let text = messages.iter().map(text_of).collect::<Vec<_>>().join("\n");
    Ok((text, calls.into_turn(items)?))
}

/// Whether a reasoning item has its reasoning in the clear, as open models send it.
fn has_text(item: &Value) -> bool {
    item["content"][0]["text"].is_string()
}
