//! The requests and replies of Chat Completions.

use serde_json::{Value, json};

use crate::domain::Limits;
use crate::model::failure::Failure;
use crate::model::providers::dialect::{Dialect, Quirk};
use crate::model::providers::native_calls::{NativeCalls, objects_in};
use crate::model::request::{CallStyle, Request, Turn};
use crate::model::response::{ReadReply, Response, TokenCounts};
use crate::model::tool::Tool;

/// The fields of a message in which DeepSeek, llama.cpp, OpenRouter and Gemini want the model's reasoning back.
const REASONING_FIELDS: [&str; 3] = ["reasoning_content", "reasoning_details", "extra_content"];
/// The words in which servers say that a model has come to its own end.
const FINISHED: &str = "stop stop_sequence stopped end end_turn eos eos_token complete completed finished done normal";

/// The body of a request. It has no `temperature`, which reasoning models refuse.
pub(super) fn body(model: &str, request: &Request<'_>, dialect: &Dialect, limits: &Limits) -> Value {
    let mut messages = vec![json!({ "role": "system", "content": request.system_text(dialect.style) })];
    for turn in request.turns(dialect.style) {
        match turn {
            Turn::User(texts) => messages.push(json!({ "role": "user", "content": texts.concat() })),
            Turn::Assistant(turn) => messages.extend(turn.items.iter().cloned()),
            Turn::ToolResult(result) => {
                messages.push(json!({ "role": "tool", "tool_call_id": result.call_id, "content": result.text }));
            }
        }
    }
    let mut body = json!({ "model": model, "messages": messages });
    if dialect.style == CallStyle::Native {
        let declare = |tool: &Tool| json!({ "type": "function", "function": tool.declaration("parameters") });
        body["tools"] = request.offer.tools.iter().map(declare).collect();
        if !request.may_call_tools {
            body["tool_choice"] = "none".into();
        }
    }
    if let Some(schema) = &dialect.schema {
        let format = json!({ "name": "review", "strict": true, "schema": schema });
        body["response_format"] = json!({ "type": "json_schema", "json_schema": format });
    }
    if let Some(tokens) = limits.reply_tokens {
        let field = if dialect.has(Quirk::OldTokenLimit) { "max_tokens" } else { "max_completion_tokens" };
        body[field] = tokens.into();
    }
    body
}

/// Reads a completion.
pub(super) fn response(reply: &Value, request: &Request<'_>) -> Response {
    let tokens = TokenCounts::read(&reply["usage"], &["prompt_tokens"], "completion_tokens");
    Response::from_server(reply, read_reply(reply, request), tokens)
}

/// The text and the tool calls of a completion, unless it was refused or stopped early.
fn read_reply(reply: &Value, request: &Request<'_>) -> ReadReply {
    let choice = &reply["choices"][0];
    let message = &choice["message"];
    let parts = objects_in(&message["content"]);
    let mut refusals = parts.iter().chain([message]).filter_map(|part| part["refusal"].as_str());
    if let Some(refusal) = refusals.find(|refusal| !refusal.is_empty()) {
        return Err(Failure::refusal(&format!("The model refused: {refusal}")));
    }
    let has_thought = reply["usage"]["completion_tokens_details"]["reasoning_tokens"].as_u64() > Some(0);
    let mut tool_calls = objects_in(&message["tool_calls"]);
    if tool_calls.is_empty() && message["function_call"]["name"].is_string() {
        tool_calls.push(json!({ "function": message["function_call"] }));
    }
    match choice["finish_reason"].as_str().unwrap_or_default().to_lowercase().as_str() {
        "length" | "max_tokens" | "model_length" => {
            return Err(if has_thought { Failure::cut_off_after_thinking() } else { Failure::cut_off() });
        }
        "tool_calls" | "tool_call" | "tool_use" | "function_call" if !tool_calls.is_empty() => {}
        cause if cause.is_empty() || FINISHED.split(' ').any(|word| word == cause) => {}
        cause => return Err(Failure::stopped(cause)),
    }

    let mut calls = NativeCalls::new(request);
    for call in &mut tool_calls {
        let mut id = call["id"].take();
        calls.add_with_text_arguments(&mut id, &mut call["function"]);
        call["id"] = id;
        call["type"] = "function".into();
    }
    let mut item = json!({ "role": "assistant", "content": message["content"], "tool_calls": tool_calls });
    for field in REASONING_FIELDS.into_iter().filter(|field| !message[field].is_null()) {
        item[field] = message[field].clone();
    }
    Ok((text_of(&message["content"]), calls.into_turn(vec![item])?))
}

/// The text of a message's content, which is a string or a list of parts. A part that holds thinking is no answer.
fn text_of(content: &Value) -> String {
    match content {
        Value::String(text) => text.clone(),
        Value::Array(parts) => parts.iter().map(text_of).collect(),
        part if matches!(part["type"].as_str(), Some("thinking" | "reasoning" | "reasoning_text")) => String::new(),
        part => part["text"].as_str().unwrap_or_default().to_owned(),
    }
}
