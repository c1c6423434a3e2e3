//! Anthropic's Messages API.

use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::{Value, json};

use super::dialect::{Dialect, KnownQuirks, Quirk};
use super::endpoint::{Api, Endpoint};
use super::http_error::Rejection;
use super::native_calls::{NativeCalls, objects_in};
use super::{Created, Provider};
use crate::domain::Limits;
use crate::model::failure::Failure;
use crate::model::request::{CallStyle, Request, Turn};
use crate::model::response::{ReadReply, Response, TokenCounts};
use crate::model::settings::Settings;
use crate::text::static_regex;

/// The limit on a reply's tokens where the user sets none. The API wants one, and this leaves room for thinking.
const DEFAULT_REPLY_TOKENS: usize = 32_000;
/// The limit for a server that refuses that one, and does not say what it takes.
const MODEST_REPLY_TOKENS: usize = 8_192;

/// A model behind the Messages API.
struct Anthropic {
    model: String,
    endpoint: Endpoint,
    quirks: KnownQuirks,
    /// The limit on a reply's tokens where the user sets none, lowered once the server has refused it.
    default_reply_tokens: AtomicUsize,
}

/// Sets up `anthropic/MODEL`.
pub(super) fn create(model: &str, settings: &Settings) -> Created {
    let address_variable = "ANTHROPIC_BASE_URL";
    let has_version = settings.get(address_variable).is_some_and(|url| url.trim_end_matches('/').ends_with("/v1"));
    let api = Api {
        address_variable,
        default_address: "https://api.anthropic.com",
        route: if has_version { "/messages" } else { "/v1/messages" },
        key_variable: Some("ANTHROPIC_API_KEY"),
    };
    Ok(Box::new(Anthropic {
        model: model.to_owned(),
        endpoint: Endpoint::new(&api, settings)?,
        quirks: KnownQuirks::new(&[], settings)?,
        default_reply_tokens: AtomicUsize::new(DEFAULT_REPLY_TOKENS),
    }))
}

impl Provider for Anthropic {
    fn address(&self) -> String {
        self.endpoint.address.to_string()
    }

    fn secret(&self) -> Option<&str> {
        self.endpoint.key.as_deref()
    }

    fn send(&self, request: &Request<'_>, limits: &Limits) -> Result<Response, Failure> {
        let mut headers = vec![("anthropic-version", "2023-06-01".to_owned())];
        if let Some(key) = &self.endpoint.key {
            headers.push(("x-api-key", key.clone()));
        }
        loop {
            let dialect = self.quirks.dialect_for(request);
            let max_tokens = limits.reply_tokens.unwrap_or(self.default_reply_tokens.load(Ordering::Relaxed));
            let body = self.body(request, &dialect, max_tokens);
            let error = match self.endpoint.post(&self.endpoint.address, &headers, &body, limits) {
                Ok(reply) => {
                    let tokens = token_counts(&reply["usage"]);
                    return Ok(Response::from_server(&reply, read_reply(&reply, request), tokens));
                }
                Err(error) => error,
            };
            let Some(rejection) = error.rejection() else { return Err(error.failure) };
            let lower_limit = allowed_reply_tokens(rejection).filter(|&allowed| allowed < max_tokens);
            if let (Some(allowed), None) = (lower_limit, limits.reply_tokens) {
                self.default_reply_tokens.fetch_min(allowed, Ordering::Relaxed);
                continue;
            }
            let quirk = dialect.if_named(Quirk::NoCacheControl, &["cache_control"], rejection);
            let quirk = quirk.or_else(|| dialect.quirk_behind(rejection));
            self.quirks.learn(quirk.ok_or(error.failure)?);
        }
    }
}

impl Anthropic {
    /// The body of a request.
    fn body(&self, request: &Request<'_>, dialect: &Dialect, max_tokens: usize) -> Value {
        let mut messages = messages(request, dialect.style);
        if !dialect.has(Quirk::NoCacheControl) {
            mark_for_cache(&mut messages, request);
        }
        let message = |(role, content)| json!({ "role": role, "content": content });
        let mut body = json!({
            "model": self.model,
            "max_tokens": max_tokens,
            "system": request.system_text(dialect.style),
            "messages": messages.into_iter().map(message).collect::<Value>(),
        });
        if dialect.style == CallStyle::Native {
            body["tools"] = request.offer.tools.iter().map(|tool| tool.declaration("input_schema")).collect();
            if !request.may_call_tools {
                body["tool_choice"] = json!({ "type": "none" });
            }
        }
        if let Some(schema) = &dialect.schema {
            body["output_config"] = json!({ "format": { "type": "json_schema", "schema": schema } });
        }
        body
    }
}

/// The role and the content blocks of each message. Tool results open the user's message that follows their calls.
fn messages(request: &Request<'_>, style: CallStyle) -> Vec<(&'static str, Vec<Value>)> {
    let mut messages: Vec<(_, Vec<_>)> = Vec::new();
    for turn in request.turns(style) {
        let (role, mut blocks) = match turn {
            Turn::User(texts) => ("user", texts.iter().map(|text| json!({ "type": "text", "text": text })).collect()),
            Turn::Assistant(turn) => ("assistant", turn.items.clone()),
            Turn::ToolResult(result) => {
                ("user", vec![json!({ "type": "tool_result", "tool_use_id": result.call_id, "content": result.text })])
            }
        };
        // The API refuses a blank text block, even one that it has sent itself.
        blocks.retain(|block| block["text"].as_str().is_none_or(|text| !text.trim().is_empty()));
        match messages.last_mut() {
            Some((last_role, earlier)) if *last_role == role => earlier.extend(blocks),
            _ => messages.push((role, blocks)),
        }
    }
    messages
}

/// Sets up to three of the four breakpoints that the prompt cache allows: after the preamble, at the end, and at the
/// end of the request before. The cache looks back only twenty blocks for that one, and a turn may have more.
fn mark_for_cache(messages: &mut [(&str, Vec<Value>)], request: &Request<'_>) {
    let mark = |block: Option<&mut Value>| {
        if let Some(block) = block {
            block["cache_control"] = json!({ "type": "ephemeral" });
        }
    };
    if !request.preamble.trim().is_empty() {
        mark(messages.first_mut().and_then(|(_, blocks)| blocks.first_mut()));
    }
    // Writing to the cache costs extra, which pays only where a conversation can grow.
    if !request.offer.tools.is_empty() {
        for (_, blocks) in messages.iter_mut().rev().filter(|(role, _)| *role == "user").take(2) {
            mark(blocks.last_mut());
        }
    }
}

/// The `max_tokens` to try next, if that is what the server objects to.
fn allowed_reply_tokens(rejection: &Rejection) -> Option<usize> {
    static_regex!(ALLOWED, r"max_tokens: \d+ (?:>|\\u003e) (\d+)");
    let named = ALLOWED.captures(&rejection.body).and_then(|found| found[1].parse().ok());
    named.or_else(|| rejection.has_any(&["max_tokens"]).then_some(MODEST_REPLY_TOKENS))
}

/// The text and the tool calls of a reply, unless it was refused or stopped early.
fn read_reply(reply: &Value, request: &Request<'_>) -> ReadReply {
    let mut blocks = objects_in(&reply["content"]);
    let has_thought = blocks.iter().any(|block| block["type"] == "thinking" || block["type"] == "redacted_thinking");
    match reply["stop_reason"].as_str().unwrap_or("end_turn") {
        "end_turn" | "stop_sequence" | "tool_use" => {}
        "max_tokens" if has_thought => return Err(Failure::cut_off_after_thinking()),
        "max_tokens" => return Err(Failure::cut_off()),
        "model_context_window_exceeded" => {
            return Err(Failure::TooLong("The model's context window is full; name a model with a larger one.".into()));
        }
        "refusal" => return Err(refusal(&reply["stop_details"])),
        other => return Err(Failure::stopped(other)),
    }
    let mut calls = NativeCalls::new(request);
    for block in blocks.iter_mut().filter(|block| block["type"] == "tool_use") {
        let (id, input) = calls.add(&block["id"], &block["name"], &block["input"]);
        block["id"] = id.into();
        block["input"] = input;
    }
    let texts = blocks.iter().filter(|block| block["type"] == "text").filter_map(|block| block["text"].as_str());
    let text = texts.collect();
    Ok((text, calls.into_turn(blocks)?))
}

/// The failure for a refusal with these `stop_details`, of which each may be missing.
fn refusal(details: &Value) -> Failure {
    let category = details["category"].as_str().map(|category| format!(" ({category})")).unwrap_or_default();
    let explanation = details["explanation"].as_str().unwrap_or_default();
    Failure::refusal(&format!("The model's reply is a refusal{category}: {explanation}"))
}

/// Reads Anthropic's `usage` object, which counts cached input apart.
pub(super) fn token_counts(usage: &Value) -> TokenCounts {
    let input = ["input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens"];
    TokenCounts::read(usage, &input, "output_tokens")
}
