//! Asks models for structured replies, within a budget. It knows nothing of checks.

mod anthropic;
mod cache;
mod chat_completions;
mod choice;
mod claude;
mod codex;
mod command;
mod meter;
mod ollama;
mod program;
mod web;

use std::sync::{Arc, OnceLock};

pub use choice::Choice;
pub use meter::estimated_tokens;
use serde_json::{Value, json};

use crate::domain::{Limits, Tier, Usage};
use cache::Cache;
use meter::Meter;

/// The model of each tier. They share one budget and one cache.
#[derive(Default)]
pub struct Models {
    by_tier: [Option<Arc<Model>>; 3],
    meter: Arc<Meter>,
}

pub struct Model {
    /// As the user wrote it.
    pub name: String,
    provider: Box<dyn Provider>,
    meter: Arc<Meter>,
    cache: Option<Cache>,
    /// Why the model cannot be used. Once it is known, no more questions wait for the same answer.
    outage: OnceLock<String>,
}

/// In the order that a provider sees it, so that its prompt cache hits on what stays the same.
pub struct Question<'a> {
    pub instructions: &'static str,
    /// Shared by the questions about many files.
    pub preamble: &'a str,
    pub content: String,
    pub reply_schema: Value,
}

trait Provider: Send + Sync {
    /// Where questions go, which tells two models of one name apart.
    fn address(&self) -> String;
    /// A secret that the reviewed code's commands do not have.
    fn secret(&self) -> Option<&str> {
        None
    }
    fn ask(&self, question: &Question<'_>, limits: &Limits) -> Result<Answer, Failure>;
}

struct Answer {
    /// A reply that is cut off, refused or empty is still paid for, and is never read as "no findings".
    text: Result<String, Failure>,
    input_tokens: usize,
    output_tokens: usize,
}

#[derive(Clone, Debug)]
pub enum Failure {
    /// Another question may fare better.
    Question(String),
    /// A shorter question may.
    TooLong(String),
    Outage(String),
}

impl Failure {
    pub fn reason(self) -> String {
        let (Self::Question(reason) | Self::TooLong(reason) | Self::Outage(reason)) = self;
        reason
    }

    fn cut_off() -> Self {
        Self::Question("The model's reply was cut off at its length limit.".into())
    }

    fn timed_out() -> Self {
        Self::Outage("The model did not answer in time; raise TIERCEL_MODEL_TIMEOUT.".into())
    }

    fn too_large(limits: &Limits) -> Self {
        let size = crate::text::size(limits.model_reply);
        Self::Question(format!("The model's reply is larger than {size}; raise `tiercel.limits.model-reply`."))
    }
}

impl Answer {
    /// `usage` holds the counts under the names given. Cached input may be counted apart, under more names.
    fn new(text: Result<&str, Failure>, usage: &Value, input: &[&str], output: &str) -> Self {
        let count = |name: &str| usage[name].as_u64().unwrap_or(0).min(u32::MAX.into()) as usize;
        let empty = || Failure::Question("The model's reply was empty.".into());
        Self {
            text: text.and_then(|text| Some(text.to_owned()).filter(|text| !text.trim().is_empty()).ok_or_else(empty)),
            input_tokens: input.iter().map(|name| count(name)).sum(),
            output_tokens: count(output),
        }
    }
}

impl Question<'_> {
    fn user_message(&self) -> String {
        [self.preamble, &self.content].concat()
    }

    /// For a provider that takes chat messages with a system role.
    fn chat_messages(&self) -> Value {
        json!([{ "role": "system", "content": self.instructions }, { "role": "user", "content": self.user_message() }])
    }

    /// For a provider that takes a single text.
    fn whole(&self) -> String {
        format!("{}\n{}", self.instructions, self.user_message())
    }
}

impl Models {
    pub fn for_tier(&self, tier: Tier) -> Option<&Model> {
        self.by_tier[tier as usize].as_deref()
    }

    pub fn is_empty(&self) -> bool {
        self.by_tier.iter().all(Option::is_none)
    }

    pub fn usage(&self) -> Usage {
        self.meter.usage()
    }
}

impl Model {
    pub fn ask(&self, question: &Question<'_>, limits: &Limits) -> Result<String, Failure> {
        if let Some(outage) = self.outage.get() {
            return Err(Failure::Outage(outage.clone()));
        }
        let reserved = self.meter.reserve(question, limits).map_err(Failure::Question)?;
        let answer = self.provider.ask(question, limits).inspect_err(|failure| {
            if let Failure::Outage(reason) = failure {
                self.outage.get_or_init(|| reason.clone());
            }
        })?;
        self.meter.settle(reserved, &answer);
        answer.text
    }

    /// What was stored for this model under `key`.
    pub fn recall(&self, key: &[&str]) -> Option<String> {
        self.cache.as_ref()?.get(key).inspect(|_| self.meter.count_cached())
    }

    pub fn remember(&self, key: &[&str], value: &str) {
        if let Some(Err(error)) = self.cache.as_ref().map(|cache| cache.put(key, value)) {
            tracing::debug!("a verdict could not be cached: {error}");
        }
    }
}
