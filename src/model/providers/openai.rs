//! OpenAI's Chat Completions, and the servers that copy it: Azure, OpenRouter, llama.cpp and others.

use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::{Value, json};

use super::endpoint::{Api, Endpoint, PostError};
use super::{Created, Provider};
use crate::domain::Limits;
use crate::model::failure::Failure;
use crate::model::request::Request;
use crate::model::response::{Response, TokenCounts};
use crate::model::settings::Settings;
use crate::text;

/// A model behind a Chat Completions API.
struct ChatCompletions {
    model: String,
    endpoint: Endpoint,
    /// Cleared once the server has refused `response_format`.
    takes_schema: AtomicBool,
}

/// Sets up `openai/MODEL`.
pub(super) fn create(model: &str, settings: &Settings) -> Created {
    let api = Api {
        address_variable: "OPENAI_BASE_URL",
        default_address: "https://api.openai.com/v1",
        route: "/chat/completions",
        key_variable: Some("OPENAI_API_KEY"),
    };
    let endpoint = Endpoint::new(&api, settings)?;
    Ok(Box::new(ChatCompletions { model: model.to_owned(), endpoint, takes_schema: AtomicBool::new(true) }))
}

impl ChatCompletions {
    /// The header that holds the key, if there is a key.
    fn headers(&self) -> Vec<(&'static str, String)> {
        // Azure's deployment addresses read a bearer token as a sign-in, and want a key in a header of its own.
        let is_azure = self.endpoint.address.query_pairs().any(|(name, _)| name == "api-version");
        match &self.endpoint.key {
            None => Vec::new(),
            Some(key) if is_azure => vec![("api-key", key.clone())],
            Some(key) => vec![("authorization", format!("Bearer {key}"))],
        }
    }
}

impl Provider for ChatCompletions {
    fn address(&self) -> String {
        self.endpoint.address.to_string()
    }

    fn secret(&self) -> Option<&str> {
        self.endpoint.key.as_deref()
    }

    fn send(&self, request: &Request<'_>, limits: &Limits) -> Result<Response, Failure> {
        // No `temperature` and no `max_tokens`: reasoning models refuse both.
        let mut body = json!({ "model": self.model, "messages": request.chat_messages() });
        if let Some(tokens) = limits.reply_tokens {
            body["max_completion_tokens"] = tokens.into();
        }
        let with_schema = self.takes_schema.load(Ordering::Relaxed);
        if with_schema {
            let schema = json!({ "name": "review", "strict": true, "schema": request.json_schema() });
            body["response_format"] = json!({ "type": "json_schema", "json_schema": schema });
        }
        let reply = match self.endpoint.post(&self.headers(), &body, limits) {
            Err(error) if with_schema && refuses_schema(&error) => {
                self.takes_schema.store(false, Ordering::Relaxed);
                return self.send(request, limits);
            }
            reply => reply?,
        };
        let tokens = TokenCounts::read(&reply["usage"], &["prompt_tokens"], "completion_tokens");
        Ok(Response::new(content_of(&reply["choices"][0]), tokens).with_body_on_failure(&reply))
    }
}

/// Whether the server says that it does not support structured output.
fn refuses_schema(error: &PostError) -> bool {
    error.bad_request.as_ref().is_some_and(|said| said.contains("response_format") || said.contains("json_schema"))
}

/// The text of a completion, unless it was refused or stopped early.
fn content_of(choice: &Value) -> Result<&str, Failure> {
    if let Some(refusal) = choice["message"]["refusal"].as_str().filter(|refusal| !refusal.is_empty()) {
        return Err(Failure::Request(format!("The model refused: {}", text::clip(refusal, 300))));
    }
    if choice["message"]["tool_calls"][0].is_object() {
        return Err(Failure::Request("The model's reply ends in a call of a tool that it was not given.".into()));
    }
    match choice["finish_reason"].as_str() {
        Some("length" | "max_tokens" | "model_length") => Err(Failure::cut_off()),
        Some(reason @ ("content_filter" | "error")) => {
            Err(Failure::Request(format!("The model's reply was stopped: {reason}.")))
        }
        _ => Ok(choice["message"]["content"].as_str().unwrap_or_default()),
    }
}
