//! OpenAI's Chat Completions, and the servers that copy it: Azure, OpenRouter, llama.cpp and others.

use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::{Value, json};

use super::web::Service;
use super::{Answer, Choice, Failure, Provider, Question};
use crate::domain::{Limits, Result};
use crate::text;

pub(super) struct ChatCompletions {
    model: String,
    service: Service,
    /// Cleared once the server has refused `response_format`.
    takes_schema: AtomicBool,
}

impl ChatCompletions {
    pub fn new(model: &str, choice: &Choice) -> Result<Self> {
        let base = ("OPENAI_BASE_URL", "https://api.openai.com/v1");
        let service = Service::new(choice, base, "/chat/completions", Some("OPENAI_API_KEY"))?;
        Ok(Self { model: model.to_owned(), service, takes_schema: AtomicBool::new(true) })
    }

    fn headers(&self) -> Vec<(&'static str, String)> {
        // Azure's deployment addresses read a bearer token as a sign-in, and want a key in a header of its own.
        let is_azure = self.service.address.query_pairs().any(|(name, _)| name == "api-version");
        let header =
            |key: &String| if is_azure { ("api-key", key.clone()) } else { ("authorization", format!("Bearer {key}")) };
        self.service.key.iter().map(header).collect()
    }
}

impl Provider for ChatCompletions {
    fn address(&self) -> String {
        self.service.address.to_string()
    }

    fn secret(&self) -> Option<&str> {
        self.service.key.as_deref()
    }

    fn ask(&self, question: &Question<'_>, limits: &Limits) -> Result<Answer, Failure> {
        // No `temperature` and no `max_tokens`: reasoning models refuse both.
        let mut body = json!({
            "model": self.model,
            "messages": question.chat_messages(),
        });
        if let Some(tokens) = limits.reply_tokens {
            body["max_completion_tokens"] = tokens.into();
        }
        let with_schema = self.takes_schema.load(Ordering::Relaxed);
        if with_schema {
            let schema = json!({ "name": "review", "strict": true, "schema": question.reply_schema });
            body["response_format"] = json!({ "type": "json_schema", "json_schema": schema });
        }
        match self.service.post(&self.headers(), &body, limits) {
            Err(Failure::Question(reason))
                if with_schema && ["response_format", "json_schema"].iter().any(|name| reason.contains(name)) =>
            {
                self.takes_schema.store(false, Ordering::Relaxed);
                self.ask(question, limits)
            }
            reply => reply.map(|reply| {
                Answer::new(content_of(&reply["choices"][0]), &reply["usage"], &["prompt_tokens"], "completion_tokens")
                    .sent_as(&reply)
            }),
        }
    }
}

fn content_of(choice: &Value) -> Result<&str, Failure> {
    match (
        choice["message"]["refusal"].as_str().filter(|refusal| !refusal.is_empty()),
        choice["finish_reason"].as_str(),
    ) {
        (Some(refusal), _) => Err(Failure::Question(format!("The model refused: {}", text::clip(refusal, 300)))),
        (_, Some("length" | "max_tokens" | "model_length")) => Err(Failure::cut_off()),
        (_, Some(reason @ ("content_filter" | "error"))) => {
            Err(Failure::Question(format!("The model's reply was stopped: {reason}.")))
        }
        _ => Ok(choice["message"]["content"].as_str().unwrap_or_default()),
    }
}
