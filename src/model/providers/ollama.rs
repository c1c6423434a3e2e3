//! Ollama's own chat API, which unlike its Chat Completions can set the context's size.

use serde_json::{Value, json};

use super::dialect::{Dialect, KnownQuirks, Quirk};
use super::endpoint::{Api, Endpoint};
use super::native_calls::{NativeCalls, objects_in};
use super::{Created, Provider};
use crate::domain::Limits;
use crate::model::failure::Failure;
use crate::model::request::{CallStyle, Request, Turn};
use crate::model::response::{ReadReply, Response, TokenCounts};
use crate::model::settings::Settings;
use crate::model::tool::Tool;

/// The context's size in tokens where the user sets none.
const DEFAULT_CONTEXT: u32 = 16_384;
/// The port that Ollama listens on unless it is told otherwise.
const DEFAULT_PORT: &str = "11434";

/// A model on an Ollama server.
struct Ollama {
    model: String,
    endpoint: Endpoint,
    quirks: KnownQuirks,
    /// The context's size in tokens.
    context: usize,
}

/// Sets up `ollama/MODEL`.
pub(super) fn create(model: &str, settings: &Settings) -> Created {
    let mut settings = settings.clone();
    if let Some(host) = settings.get("OLLAMA_HOST").filter(|host| !host.contains("://")) {
        settings.variables.insert(0, ("OLLAMA_HOST".into(), url_of_host(&host).into()));
    }
    let default_address = &format!("http://127.0.0.1:{DEFAULT_PORT}");
    let api = Api { address_variable: "OLLAMA_HOST", default_address, route: "/api/chat", key_variable: None };
    Ok(Box::new(Ollama {
        model: model.to_owned(),
        endpoint: Endpoint::new(&api, &settings)?,
        quirks: KnownQuirks::new(&[Quirk::SchemaPreventsCalls], &settings)?,
        context: settings.number("OLLAMA_CONTEXT_LENGTH")?.unwrap_or(DEFAULT_CONTEXT) as usize,
    }))
}

/// The address of a bare host, with or without a port, which Ollama's own programs take.
fn url_of_host(host: &str) -> String {
    let (name, port) = match host.rsplit_once(':') {
        Some(name_and_port) if !host.ends_with(']') => name_and_port,
        _ => (host, DEFAULT_PORT),
    };
    // The variable also tells the server where to listen.
    let name = if matches!(name, "" | "0.0.0.0") { "127.0.0.1" } else { name };
    format!("http://{name}:{port}")
}

impl Provider for Ollama {
    fn address(&self) -> String {
        self.endpoint.address.to_string()
    }

    /// Older servers ignore `truncate` and cut a long prompt in silence, so its length is checked before and after.
    fn send(&self, request: &Request<'_>, limits: &Limits) -> Result<Response, Failure> {
        if request.estimated_tokens() > self.context * 3 / 4 {
            return Err(self.too_long());
        }
        let reply = loop {
            let dialect = self.quirks.dialect_for(request);
            match self.endpoint.post(&self.endpoint.address, &[], &self.body(request, &dialect, limits), limits) {
                Ok(reply) => break reply,
                Err(error) => {
                    let quirk = error.rejection().and_then(|rejection| dialect.quirk_behind(rejection));
                    self.quirks.learn(quirk.ok_or(error.failure)?);
                }
            }
        };
        let tokens = TokenCounts::read(&reply, &["prompt_eval_count"], "eval_count");
        let read = if tokens.input + 1 >= self.context { Err(self.too_long()) } else { read_reply(&reply, request) };
        Ok(Response::from_server(&reply, read, tokens))
    }
}

impl Ollama {
    /// The failure for a prompt that does not fit the context.
    fn too_long(&self) -> Failure {
        Failure::TooLong(format!("The prompt does not fit {} tokens; raise OLLAMA_CONTEXT_LENGTH.", self.context))
    }

    /// The body of a request. The API has no way to forbid a tool call, but a `format` prevents one.
    fn body(&self, request: &Request<'_>, dialect: &Dialect, limits: &Limits) -> Value {
        let mut messages = vec![json!({ "role": "system", "content": request.system_text(dialect.style) })];
        for turn in request.turns(dialect.style) {
            match turn {
                Turn::User(texts) => messages.push(json!({ "role": "user", "content": texts.concat() })),
                Turn::Assistant(turn) => messages.extend(turn.items.iter().cloned()),
                Turn::ToolResult(result) => messages.push(json!({
                    "role": "tool", "tool_name": result.tool, "tool_call_id": result.call_id, "content": result.text,
                })),
            }
        }
        let mut body = json!({
            "model": self.model,
            "messages": messages,
            "stream": false,
            "truncate": false,
            "shift": false,
            "options": { "num_ctx": self.context, "temperature": 0 },
        });
        if dialect.style == CallStyle::Native {
            let declare = |tool: &Tool| json!({ "type": "function", "function": tool.declaration("parameters") });
            body["tools"] = request.offer.tools.iter().map(declare).collect();
        }
        if let Some(schema) = &dialect.schema {
            body["format"] = schema.clone();
        }
        if let Some(tokens) = limits.reply_tokens {
            body["options"]["num_predict"] = tokens.into();
        }
        body
    }
}

/// The text and the tool calls of a reply, unless it was cut off.
fn read_reply(reply: &Value, request: &Request<'_>) -> ReadReply {
    let message = &reply["message"];
    let thinking = message["thinking"].as_str().unwrap_or_default();
    if reply["done_reason"] == "length" || reply["done"] == false {
        return Err(if thinking.is_empty() { Failure::cut_off() } else { Failure::cut_off_after_thinking() });
    }
    if let Some(cause) = reply["done_reason"].as_str().filter(|cause| !matches!(*cause, "" | "stop" | "tool_calls")) {
        return Err(Failure::stopped(cause));
    }
    let mut calls = NativeCalls::new(request);
    let replay = |call: &Value| {
        let name = &call["function"]["name"];
        let (id, arguments) = calls.add(&call["id"], name, &call["function"]["arguments"]);
        json!({ "id": id, "function": { "name": name, "arguments": arguments } })
    };
    let tool_calls: Vec<_> = objects_in(&message["tool_calls"]).iter().map(replay).collect();
    let text = message["content"].as_str().unwrap_or_default();
    let item = json!({ "role": "assistant", "content": text, "thinking": thinking, "tool_calls": tool_calls });
    Ok((text.to_owned(), calls.into_turn(vec![item])?))
}
