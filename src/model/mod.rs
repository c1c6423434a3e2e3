//! Asks a model for structured replies, within a budget.

mod chat_completions;

use std::sync::{Mutex, OnceLock};

use rayon::prelude::*;
use serde_json::Value;

use crate::domain::{Limits, Problem, Result, Usage};
use crate::http::Connection;
use crate::process::lock;
use crate::text;
use chat_completions::ChatCompletions;

const AT_ONCE: usize = 4;

/// The model's name, address and key. None of them ever comes from the repository.
#[derive(Clone, Default)]
pub struct Choice {
    pub name: Option<String>,
    pub openai_base_url: Option<String>,
    pub openai_api_key: Option<String>,
}

pub struct Question {
    pub instructions: &'static str,
    pub content: String,
    pub reply_schema: Value,
}

pub struct Model {
    provider: ChatCompletions,
    /// Built for the first question: a run without one needs neither.
    connection: OnceLock<Result<Connection, String>>,
    usage: Mutex<Usage>,
    /// Why the model cannot be used. Once it is known, no more questions wait for the same answer.
    outage: OnceLock<String>,
}

struct Answer {
    text: Result<String, String>,
    input_tokens: usize,
    output_tokens: usize,
}

enum Failure {
    /// Another question may fare better.
    Question(String),
    Outage(String),
}

impl Model {
    /// `None` where no model is named.
    pub fn choose(choice: &Choice) -> Result<Option<Self>> {
        let Some(name) = &choice.name else { return Ok(None) };
        let Some(model) = name.strip_prefix("openai/").filter(|model| !model.is_empty()) else {
            let help = "write `openai/NAME`, and set OPENAI_BASE_URL to use any Chat Completions server";
            return Err(Problem::new(format!("`{name}` is not a model that this version can use"), help));
        };
        Ok(Some(Self {
            provider: ChatCompletions::new(model, choice)?,
            connection: OnceLock::new(),
            usage: Mutex::default(),
            outage: OnceLock::new(),
        }))
    }

    pub fn usage(&self) -> Usage {
        *lock(&self.usage)
    }

    /// For each question in order, the reply's text or the reason that there is none.
    pub fn ask_all(&self, questions: &[&Question], limits: &Limits) -> Vec<Result<String, String>> {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(AT_ONCE).build().map_err(|error| error.to_string());
        match (self.connection.get_or_init(connect), &pool) {
            (Ok(connection), Ok(pool)) => pool.install(|| {
                questions.par_iter().with_max_len(1).map(|question| self.ask(connection, question, limits)).collect()
            }),
            (Err(cause), _) | (_, Err(cause)) => vec![Err(cause.clone()); questions.len()],
        }
    }

    fn ask(&self, connection: &Connection, question: &Question, limits: &Limits) -> Result<String, String> {
        if let Some(outage) = self.outage.get() {
            return Err(outage.clone());
        }
        self.spend_request(limits)?;
        match self.provider.ask(connection, question, limits.model_reply) {
            Ok(answer) => {
                lock(&self.usage).add(Usage {
                    input_tokens: answer.input_tokens,
                    output_tokens: answer.output_tokens,
                    ..Usage::default()
                });
                answer.text
            }
            Err(Failure::Question(reason)) => Err(reason),
            Err(Failure::Outage(reason)) => Err(self.outage.get_or_init(|| reason).clone()),
        }
    }

    fn spend_request(&self, limits: &Limits) -> Result<(), String> {
        let mut usage = lock(&self.usage);
        let spent =
            |budget: String, key| Err(format!("The budget of {budget} is spent; raise `tiercel.limits.{key}`."));
        if usage.model_requests >= limits.model_requests {
            return spent(text::count(limits.model_requests, "model request"), "model-requests");
        }
        if usage.input_tokens.saturating_add(usage.output_tokens) >= limits.model_tokens {
            return spent(text::count(limits.model_tokens, "token"), "model-tokens");
        }
        usage.model_requests += 1;
        Ok(())
    }
}

fn connect() -> Result<Connection, String> {
    crate::http::connect(std::time::Duration::from_secs(10 * 60)).map_err(|problem| format!("{problem}."))
}
