//! OpenAI's Chat Completions, and the servers that copy it.

use std::sync::atomic::{AtomicBool, Ordering};

use reqwest::{Client, Response, StatusCode, Url};
use serde_json::{Value, json};

use super::{Answer, Choice, Failure, Question};
use crate::domain::{Problem, Result};
use crate::http::{self, Connection, Failed, Retry};
use crate::text;

const OPENAI: &str = "https://api.openai.com/v1";

pub(super) struct ChatCompletions {
    model: String,
    address: Url,
    key: Option<String>,
    needs_key: bool,
    /// Cleared once the server has refused `response_format`.
    takes_schema: AtomicBool,
}

impl ChatCompletions {
    pub fn new(model: &str, choice: &Choice) -> Result<Self> {
        let base = choice.openai_base_url.as_deref().unwrap_or(OPENAI);
        let mut address =
            Url::parse(base).ok().filter(|address| matches!(address.scheme(), "http" | "https")).ok_or_else(|| {
                Problem::new(
                    "OPENAI_BASE_URL is not an http or https address",
                    "write it like `http://127.0.0.1:8080/v1`",
                )
            })?;
        address.set_path(&format!("{}/chat/completions", address.path().trim_end_matches('/')));
        Ok(Self {
            model: model.to_owned(),
            address,
            key: choice.openai_api_key.clone(),
            needs_key: choice.openai_base_url.is_none(),
            takes_schema: AtomicBool::new(true),
        })
    }

    pub fn ask(&self, connection: &Connection, question: &Question, reply_limit: usize) -> Result<Answer, Failure> {
        if self.needs_key && self.key.is_none() {
            return Err(Failure::Outage(
                "OPENAI_API_KEY is not set; set it, or name another server in OPENAI_BASE_URL.".into(),
            ));
        }
        let reply =
            http::persist(|| connection.runtime.block_on(self.attempt(&connection.client, question, reply_limit)))?;
        let tokens = |name: &str| reply["usage"][name].as_u64().unwrap_or(0) as usize;
        Ok(Answer {
            text: content_of(&reply),
            input_tokens: tokens("prompt_tokens"),
            output_tokens: tokens("completion_tokens"),
        })
    }

    async fn attempt(
        &self,
        client: &Client,
        question: &Question,
        reply_limit: usize,
    ) -> Result<Value, Failed<Failure>> {
        // No `temperature` and no `max_tokens`: reasoning models refuse both.
        let mut body = json!({
            "model": self.model,
            "messages": [
                { "role": "system", "content": question.instructions },
                { "role": "user", "content": question.content },
            ],
        });
        let with_schema = self.takes_schema.load(Ordering::Relaxed);
        if with_schema {
            let schema = json!({ "name": "review", "strict": true, "schema": question.reply_schema });
            body["response_format"] = json!({ "type": "json_schema", "json_schema": schema });
        }
        let mut request = client.post(self.address.clone()).json(&body);
        if let Some(key) = &self.key {
            request = request.bearer_auth(key);
        }
        let response = request.send().await.map_err(unreachable)?;
        let (status, asked_wait) = (response.status(), Retry::asked_by(response.headers()));
        let bytes = read_up_to(response, reply_limit).await?;
        let reply = serde_json::from_slice::<Value>(&bytes);
        if status.is_success() {
            let garbled = "The model's server did not answer in JSON; check OPENAI_BASE_URL.";
            return reply.map_err(|_| Failed(Failure::Outage(garbled.into()), Retry::Never));
        }

        let whole = String::from_utf8_lossy(&bytes);
        let reply = reply.unwrap_or_default();
        let mut said = text::squeeze(reply["error"]["message"].as_str().unwrap_or(&whole));
        if let Some(key) = &self.key {
            said = said.replace(key, "***");
        }
        let reason = format!("The model's server answered {}: {}", status.as_u16(), text::clip(&said, 300));
        let refuses_schema = with_schema && ["response_format", "json_schema"].iter().any(|name| whole.contains(name));
        Err(match status {
            StatusCode::BAD_REQUEST | StatusCode::UNPROCESSABLE_ENTITY if refuses_schema => {
                self.takes_schema.store(false, Ordering::Relaxed);
                Failed(Failure::Question(reason), Retry::Soon)
            }
            StatusCode::BAD_REQUEST | StatusCode::PAYLOAD_TOO_LARGE | StatusCode::UNPROCESSABLE_ENTITY => {
                Failed(Failure::Question(reason), Retry::Never)
            }
            StatusCode::TOO_MANY_REQUESTS if whole.contains("insufficient_quota") => {
                Failed(Failure::Outage(reason), Retry::Never)
            }
            _ if status.is_server_error() || matches!(status.as_u16(), 408 | 429) => {
                Failed(Failure::Outage(reason), asked_wait.unwrap_or(Retry::Soon))
            }
            _ => Failed(Failure::Outage(reason), Retry::Never),
        })
    }
}

fn unreachable(error: reqwest::Error) -> Failed<Failure> {
    let retry = if error.is_timeout() || error.is_builder() { Retry::Never } else { Retry::Soon };
    let reason = format!("The model could not be reached: {}.", text::root_cause(&error.without_url()));
    Failed(Failure::Outage(reason), retry)
}

async fn read_up_to(mut response: Response, limit: usize) -> Result<Vec<u8>, Failed<Failure>> {
    let mut bytes = Vec::new();
    while let Some(chunk) = response.chunk().await.map_err(unreachable)? {
        bytes.extend_from_slice(&chunk);
        if bytes.len() > limit {
            let reason =
                format!("The model's reply is larger than {}; raise `tiercel.limits.model-reply`.", text::size(limit));
            return Err(Failed(Failure::Question(reason), Retry::Never));
        }
    }
    Ok(bytes)
}

/// A reply that is cut off, refused or empty is never read as "no findings".
fn content_of(reply: &Value) -> Result<String, String> {
    let choice = &reply["choices"][0];
    if let Some(refusal) = choice["message"]["refusal"].as_str().filter(|refusal| !refusal.is_empty()) {
        return Err(format!("The model refused: {}", text::clip(refusal, 300)));
    }
    match (choice["finish_reason"].as_str(), choice["message"]["content"].as_str()) {
        (Some("length"), _) => Err("The model's reply was cut off at its length limit.".into()),
        (Some("content_filter"), _) => Err("The model's reply was stopped by a content filter.".into()),
        (_, Some(content)) if !content.trim().is_empty() => Ok(content.to_owned()),
        _ => Err("The model's reply was empty.".into()),
    }
}
