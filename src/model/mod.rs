//! Asks models for structured replies, within a budget. It knows nothing of checks.

mod anthropic;
mod chat_completions;
mod choice;
mod claude;
mod codex;
mod command;
mod meter;
mod ollama;
mod program;
pub mod reply;
pub mod structured;
mod web;

use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

pub use choice::Choice;
pub use meter::estimated_tokens;
use serde_json::{Value, json};

use crate::domain::{Limits, Tier, Transcript, Usage};
use crate::process::Variables;
use crate::sealed::SealedCache;
use meter::Meter;

pub const NO_MODEL: &str = "No model is set.";
/// After so many requests in a row have failed, and twice as many as are sent at once, the model counts as down.
const FEWEST_FAILURES_FOR_AN_OUTAGE: usize = 4;

/// The model of each tier, and the adversarial reviewer. They share one budget and one cache.
#[derive(Default)]
pub struct Models {
    by_tier: [Option<Arc<Model>>; 3],
    adversarial: Option<Arc<Model>>,
    meter: Arc<Meter>,
}

pub struct Model {
    /// As the user wrote it.
    pub name: String,
    provider: Box<dyn Provider>,
    meter: Arc<Meter>,
    cache: Option<SealedCache>,
    /// Why the model cannot be used. Once it is known, no more questions wait for the same answer.
    outage: OnceLock<String>,
    /// The transient failures since the last answer.
    failures_in_a_row: AtomicUsize,
}

/// In the order that a provider sees it, so that its prompt cache hits on what stays the same.
pub struct Question<'a> {
    pub instructions: &'a str,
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

    fn agent(&self) -> Option<&dyn Agent> {
        None
    }
}

/// A program that can explore a folder by itself, in a sandbox of its own.
trait Agent {
    fn explore(&self, errand: &Errand<'_>, limits: &Limits) -> Result<Answer, Failure>;
}

#[derive(Clone, Copy)]
pub struct Errand<'a> {
    pub question: &'a Question<'a>,
    /// A throwaway folder that it may write to.
    pub folder: &'a Path,
    /// An environment without credentials. The agent's own are added.
    pub variables: &'a Variables,
    /// The conversation to go on with, if it still exists.
    pub resume: Option<&'a str>,
}

struct Answer {
    /// A reply that is cut off, refused or empty is still paid for, and is never read as "no findings".
    text: Result<String, Failure>,
    input_tokens: usize,
    output_tokens: usize,
    events: String,
    stderr: String,
    conversation: Option<String>,
}

#[derive(Clone, Debug)]
pub enum Failure {
    /// Another question may fare better.
    Question(String),
    /// A shorter question may.
    TooLong(String),
    /// A time-out or a server's error, which says nothing of the next request.
    Transient(String),
    /// No request can succeed, as with a wrong key.
    Outage(String),
    Empty,
}

impl Failure {
    pub fn reason(self) -> String {
        match self {
            Self::Question(reason) | Self::TooLong(reason) | Self::Transient(reason) | Self::Outage(reason) => reason,
            Self::Empty => format!("The model's reply was empty. {}", reply::RETRY),
        }
    }

    fn cut_off() -> Self {
        Self::Question("The model's reply was cut off at its length limit; raise `max-reply-tokens`.".into())
    }

    fn timed_out() -> Self {
        Self::Transient("The model did not answer in time; raise TIERCEL_MODEL_TIMEOUT.".into())
    }

    fn too_large(limit: usize) -> Self {
        let size = crate::text::size(limit);
        Self::Question(format!("The model's reply is larger than {size}; raise `tiercel.limits.model-reply`."))
    }
}

impl Answer {
    /// `usage` holds the counts under the names given. Cached input may be counted apart, under more names.
    fn new(text: Result<&str, Failure>, usage: &Value, input: &[&str], output: &str) -> Self {
        let count = |name: &str| usage[name].as_u64().unwrap_or(0).min(u32::MAX.into()) as usize;
        Self {
            text: text
                .and_then(|text| Some(text.to_owned()).filter(|text| !text.trim().is_empty()).ok_or(Failure::Empty)),
            input_tokens: input.iter().map(|name| count(name)).sum(),
            output_tokens: count(output),
            events: String::new(),
            stderr: String::new(),
            conversation: None,
        }
    }

    /// Keeps what a server sent, where no reply could be taken from it.
    fn sent_as(self, response: &Value) -> Self {
        if self.text.is_ok() { self } else { Self { events: format!("{response}\n"), ..self } }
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

    /// The gate's, unless it has one of its own.
    pub fn adversarial(&self) -> Option<&Model> {
        self.adversarial.as_deref().or(self.for_tier(Tier::Gate))
    }

    pub fn is_empty(&self) -> bool {
        self.by_tier.iter().chain([&self.adversarial]).all(Option::is_none)
    }

    pub fn usage(&self) -> Usage {
        self.meter.usage()
    }
}

impl Model {
    pub fn ask(&self, question: &Question<'_>, limits: &Limits) -> Result<String, Failure> {
        self.consult(question, limits, &mut Transcript::default())
    }

    /// Also adds what a program printed beside its reply to `transcript`.
    pub fn consult(
        &self,
        question: &Question<'_>,
        limits: &Limits,
        transcript: &mut Transcript,
    ) -> Result<String, Failure> {
        if let Some(outage) = self.outage.get() {
            return Err(Failure::Outage(outage.clone()));
        }
        let answer = self.spend(question, limits, transcript, || self.provider.ask(question, limits));
        let text = answer.and_then(|answer| answer.text);
        match &text {
            Err(Failure::Outage(reason)) => _ = self.outage.set(reason.clone()),
            Err(Failure::Transient(reason)) => {
                let failures = self.failures_in_a_row.fetch_add(1, Ordering::Relaxed) + 1;
                if failures >= FEWEST_FAILURES_FOR_AN_OUTAGE.max(limits.model_concurrency.saturating_mul(2)) {
                    _ = self.outage.set(reason.clone());
                }
            }
            _ => self.failures_in_a_row.store(0, Ordering::Relaxed),
        }
        text
    }

    pub fn is_agent(&self) -> bool {
        self.provider.agent().is_some()
    }

    /// Returns the reply, and the conversation's ID.
    pub fn explore(
        &self,
        errand: Errand<'_>,
        limits: &Limits,
        transcript: &mut Transcript,
    ) -> Result<(String, Option<String>), Failure> {
        let agent = self.provider.agent().ok_or_else(|| Failure::Question(format!("`{}` is no agent.", self.name)))?;
        let answer = self.spend(errand.question, limits, transcript, || agent.explore(&errand, limits))?;
        match answer.text {
            Err(failure) if errand.resume.is_some() && is_forgotten(&(failure.clone().reason() + &answer.stderr)) => {
                self.explore(Errand { resume: None, ..errand }, limits, transcript)
            }
            text => Ok((text?, answer.conversation)),
        }
    }

    fn spend(
        &self,
        question: &Question<'_>,
        limits: &Limits,
        transcript: &mut Transcript,
        send: impl FnOnce() -> Result<Answer, Failure>,
    ) -> Result<Answer, Failure> {
        let reserved = self.meter.reserve(question, limits).map_err(Failure::Question)?;
        let answer = send()?;
        self.meter.settle(reserved, &answer);
        transcript.events.push_str(&answer.events);
        transcript.stderr.push_str(&answer.stderr);
        Ok(answer)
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

/// Whether an agent says that it has no such conversation.
fn is_forgotten(complaint: &str) -> bool {
    let says = |line: &str, words: &[&str]| words.iter().any(|word| line.contains(word));
    complaint.to_lowercase().lines().any(|line| {
        says(line, &["conversation", "session", "thread", "rollout"])
            && says(line, &["found", "no such", "unknown", "not exist"])
    })
}
