//! Ollama's own chat API, which unlike its Chat Completions can set the context's size.

use serde_json::json;

use super::web::Service;
use super::{Answer, Choice, Failure, Provider, Question, estimated_tokens};
use crate::domain::{Limits, Result};

const CONTEXT: u32 = 16_384;
const PORT: u16 = 11_434;

pub(super) struct Ollama {
    model: String,
    service: Service,
    context: usize,
}

impl Ollama {
    pub fn new(model: &str, choice: &Choice) -> Result<Self> {
        let mut choice = choice.clone();
        // Ollama's own programs take a bare host, with or without a port.
        if let Some(host) = choice.get("OLLAMA_HOST").filter(|host| !host.contains("://")) {
            let (name, port) = host
                .rsplit_once(':')
                .filter(|_| !host.ends_with(']'))
                .map_or((&*host, PORT.to_string()), |(name, port)| (name, port.into()));
            // The variable also tells the server where to listen.
            let name = if matches!(name, "" | "0.0.0.0") { "127.0.0.1" } else { name };
            choice.variables.insert(0, ("OLLAMA_HOST".into(), format!("http://{name}:{port}").into()));
        }
        Ok(Self {
            model: model.to_owned(),
            service: Service::new(&choice, ("OLLAMA_HOST", &format!("http://127.0.0.1:{PORT}")), "/api/chat", None)?,
            context: choice.number("OLLAMA_CONTEXT_LENGTH")?.unwrap_or(CONTEXT) as usize,
        })
    }
}

impl Provider for Ollama {
    fn address(&self) -> String {
        self.service.address.to_string()
    }

    /// Older servers ignore `truncate` and cut a long prompt in silence, so its length is checked before and after.
    fn ask(&self, question: &Question<'_>, limits: &Limits) -> Result<Answer, Failure> {
        let too_long = || {
            Failure::TooLong(format!("The prompt does not fit {} tokens; raise OLLAMA_CONTEXT_LENGTH.", self.context))
        };
        if estimated_tokens(question) > self.context * 3 / 4 {
            return Err(too_long());
        }
        let mut body = json!({
            "model": self.model,
            "messages": question.chat_messages(),
            "format": question.reply_schema,
            "stream": false,
            "truncate": false,
            "shift": false,
            "options": { "num_ctx": self.context, "temperature": 0 },
        });
        if let Some(tokens) = limits.reply_tokens {
            body["options"]["num_predict"] = tokens.into();
        }
        let reply = self.service.post(&[], &body, limits)?;
        let text = match () {
            () if reply["prompt_eval_count"].as_u64().is_some_and(|read| read as usize + 1 >= self.context) => {
                Err(too_long())
            }
            () if reply["done_reason"] == "length" || reply["done"] == false => Err(Failure::cut_off()),
            () => Ok(reply["message"]["content"].as_str().unwrap_or_default()),
        };
        Ok(Answer::new(text, &reply, &["prompt_eval_count"], "eval_count").sent_as(&reply))
    }
}
