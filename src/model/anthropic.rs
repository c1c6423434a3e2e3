//! Anthropic's Messages API.

use serde_json::json;

use super::web::Service;
use super::{Answer, Choice, Failure, Provider, Question};
use crate::domain::{Limits, Result};
use crate::text;

/// The API wants a limit. This one leaves room for thinking.
const REPLY_TOKENS: usize = 16_000;
/// Cached input is counted apart.
pub(super) const INPUT_COUNTS: [&str; 3] = ["input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens"];

pub(super) struct Anthropic {
    model: String,
    service: Service,
}

impl Anthropic {
    pub fn new(model: &str, choice: &Choice) -> Result<Self> {
        let base = ("ANTHROPIC_BASE_URL", "https://api.anthropic.com");
        let has_version = choice.get(base.0).is_some_and(|address| address.trim_end_matches('/').ends_with("/v1"));
        let route = if has_version { "/messages" } else { "/v1/messages" };
        Ok(Self { model: model.to_owned(), service: Service::new(choice, base, route, Some("ANTHROPIC_API_KEY"))? })
    }
}

impl Provider for Anthropic {
    fn address(&self) -> String {
        self.service.address.to_string()
    }

    fn secret(&self) -> Option<&str> {
        self.service.key.as_deref()
    }

    fn ask(&self, question: &Question<'_>, limits: &Limits) -> Result<Answer, Failure> {
        let body = json!({
            "model": self.model,
            "max_tokens": limits.reply_tokens.unwrap_or(REPLY_TOKENS),
            "system": question.instructions,
            "messages": [{ "role": "user", "content": [
                { "type": "text", "text": question.preamble, "cache_control": { "type": "ephemeral" } },
                { "type": "text", "text": question.content },
            ] }],
            "output_config": { "format": { "type": "json_schema", "schema": question.reply_schema } },
        });
        let mut headers = vec![("anthropic-version", "2023-06-01".to_owned())];
        headers.extend(self.service.key.clone().map(|key| ("x-api-key", key)));
        let reply = self.service.post(&headers, &body, limits)?;

        let blocks = reply["content"].as_array().into_iter().flatten().filter(|block| block["type"] == "text");
        let content: String = blocks.filter_map(|block| block["text"].as_str()).collect();
        let text = match reply["stop_reason"].as_str().unwrap_or("end_turn") {
            "end_turn" | "stop_sequence" => Ok(content.as_str()),
            "max_tokens" => Err(Failure::cut_off()),
            "model_context_window_exceeded" => Err(Failure::TooLong("The model's context window is full.".into())),
            other => Err(Failure::Question(format!("The model's reply was stopped: {}.", text::clip(other, 100)))),
        };
        Ok(Answer::new(text, &reply["usage"], &INPUT_COUNTS, "output_tokens").sent_as(&reply))
    }
}
