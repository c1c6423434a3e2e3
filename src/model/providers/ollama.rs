//! Ollama's own chat API, which unlike its Chat Completions can set the context's size.

use serde_json::json;

use super::endpoint::{Api, Endpoint};
use super::{Created, Provider};
use crate::domain::Limits;
use crate::model::failure::Failure;
use crate::model::request::Request;
use crate::model::response::{Response, TokenCounts};
use crate::model::settings::Settings;

/// The context's size in tokens where the user sets none.
const DEFAULT_CONTEXT: u32 = 16_384;
/// The port that Ollama listens on unless it is told otherwise.
const DEFAULT_PORT: &str = "11434";

/// A model on an Ollama server.
struct Ollama {
    model: String,
    endpoint: Endpoint,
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
        let too_long = || {
            Failure::TooLong(format!("The prompt does not fit {} tokens; raise OLLAMA_CONTEXT_LENGTH.", self.context))
        };
        if request.estimated_tokens() > self.context * 3 / 4 {
            return Err(too_long());
        }
        let mut body = json!({
            "model": self.model,
            "messages": request.chat_messages(),
            "format": request.json_schema(),
            "stream": false,
            "truncate": false,
            "shift": false,
            "options": { "num_ctx": self.context, "temperature": 0 },
        });
        if let Some(tokens) = limits.reply_tokens {
            body["options"]["num_predict"] = tokens.into();
        }
        let reply = self.endpoint.post(&[], &body, limits)?;
        let text = if reply["prompt_eval_count"].as_u64().is_some_and(|read| read as usize + 1 >= self.context) {
            Err(too_long())
        } else if reply["done_reason"] == "length" || reply["done"] == false {
            Err(Failure::cut_off())
        } else {
            Ok(reply["message"]["content"].as_str().unwrap_or_default())
        };
        let tokens = TokenCounts::read(&reply, &["prompt_eval_count"], "eval_count");
        Ok(Response::new(text, tokens).with_body_on_failure(&reply))
    }
}
