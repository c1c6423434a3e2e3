//! Anthropic's Messages API.

use serde_json::{Value, json};

use super::endpoint::{Api, Endpoint};
use super::{Created, Provider};
use crate::domain::Limits;
use crate::model::failure::Failure;
use crate::model::request::{Message, Request};
use crate::model::response::{Response, TokenCounts};
use crate::model::settings::Settings;
use crate::text;

/// The limit on a reply's tokens where the user sets none. The API wants one, and this leaves room for thinking.
const DEFAULT_REPLY_TOKENS: usize = 16_000;

/// A model behind the Messages API.
struct Anthropic {
    model: String,
    endpoint: Endpoint,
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
    Ok(Box::new(Anthropic { model: model.to_owned(), endpoint: Endpoint::new(&api, settings)? }))
}

impl Provider for Anthropic {
    fn address(&self) -> String {
        self.endpoint.address.to_string()
    }

    fn secret(&self) -> Option<&str> {
        self.endpoint.key.as_deref()
    }

    fn send(&self, request: &Request<'_>, limits: &Limits) -> Result<Response, Failure> {
        let user_blocks: Vec<_> = request.messages.iter().filter_map(user_block).collect();
        let body = json!({
            "model": self.model,
            "max_tokens": limits.reply_tokens.unwrap_or(DEFAULT_REPLY_TOKENS),
            "system": request.system_text(),
            "messages": [{ "role": "user", "content": user_blocks }],
            "output_config": { "format": { "type": "json_schema", "schema": request.json_schema() } },
        });
        let mut headers = vec![("anthropic-version", "2023-06-01".to_owned())];
        if let Some(key) = &self.endpoint.key {
            headers.push(("x-api-key", key.clone()));
        }
        let reply = self.endpoint.post(&headers, &body, limits)?;

        let blocks = reply["content"].as_array().into_iter().flatten().filter(|block| block["type"] == "text");
        let content: String = blocks.filter_map(|block| block["text"].as_str()).collect();
        let text = match reply["stop_reason"].as_str().unwrap_or("end_turn") {
            "end_turn" | "stop_sequence" => Ok(content.as_str()),
            "max_tokens" => Err(Failure::cut_off()),
            "model_context_window_exceeded" => Err(Failure::TooLong("The model's context window is full.".into())),
            other => Err(Failure::Request(format!("The model's reply was stopped: {}.", text::clip(other, 100)))),
        };
        Ok(Response::new(text, token_counts(&reply["usage"])).with_body_on_failure(&reply))
    }
}

/// A message as a content block of the user's turn. The prompt cache ends after the preamble.
fn user_block(message: &Message<'_>) -> Option<Value> {
    match message {
        Message::System(_) => None,
        Message::Preamble(text) => {
            Some(json!({ "type": "text", "text": text, "cache_control": { "type": "ephemeral" } }))
        }
        Message::User(text) => Some(json!({ "type": "text", "text": text })),
    }
}

/// Reads Anthropic's `usage` object, which counts cached input apart.
pub(super) fn token_counts(usage: &Value) -> TokenCounts {
    let input = ["input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens"];
    TokenCounts::read(usage, &input, "output_tokens")
}
