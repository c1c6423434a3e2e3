//! Sends requests to models, within a budget. It knows nothing of checks.

mod budget;
mod choice;
mod failure;
mod message;
mod providers;
mod request;
mod response;
mod schema;
mod settings;
mod tool;

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

pub use choice::{ModelChoice, validate_names};
pub use failure::{Failure, RETRY};
pub use message::{AssistantTurn, Completion, Message, NativeCall, ToolResult};
pub use providers::{credential_variables, provider_names};
pub use request::{AgentTask, Request};
pub use schema::{Schema, keyword_schema};
pub use tool::{MAX_CALLS_PER_TURN, TOOL_CALLS_FIELD, Tool, ToolCall, ToolOffer, describe_budget};

use crate::domain::{Limits, Tier, Transcript, Usage};
use crate::sealed::SealedCache;
use budget::Budget;
use providers::Provider;
use response::Response;

/// A model counts as down once this many requests in a row have failed, and twice as many as are sent at once.
const MIN_FAILURES_FOR_OUTAGE: usize = 4;

/// The model of each tier, and the adversarial reviewer's. They share one budget and one cache.
#[derive(Clone, Default)]
pub struct Models {
    by_tier: [Option<Arc<Model>>; 3],
    adversarial: Option<Arc<Model>>,
    budget: Arc<Budget>,
}

/// One model: its provider, behind the run's budget, a cache of replies and a circuit breaker.
pub struct Model {
    /// The name as the user wrote it.
    pub name: String,
    provider: Box<dyn Provider>,
    budget: Arc<Budget>,
    cache: Option<SealedCache>,
    /// Why the model cannot be used. Once that is known, further requests fail at once.
    outage: OnceLock<String>,
    /// The transient failures since the last response.
    failures_in_a_row: AtomicUsize,
}

/// What an agent replied.
pub struct AgentReply {
    pub text: String,
    /// The ID under which the conversation can be resumed.
    pub conversation: Option<String>,
}

impl Models {
    /// The model for the checks of a tier, if one is set.
    pub fn for_tier(&self, tier: Tier) -> Option<&Model> {
        self.by_tier[tier as usize].as_deref()
    }

    /// The adversarial reviewer's model: its own, or else the gate's.
    pub fn adversarial(&self) -> Option<&Model> {
        self.adversarial.as_deref().or(self.for_tier(Tier::Gate))
    }

    /// Whether no model is set for any purpose.
    pub fn is_empty(&self) -> bool {
        self.by_tier.iter().chain([&self.adversarial]).all(Option::is_none)
    }

    /// What all the models have spent so far.
    pub fn usage(&self) -> Usage {
        self.budget.usage()
    }
}

impl Model {
    /// Sends a request and returns the reply. What a program printed beside it is added to `transcript`.
    pub fn send(
        &self,
        request: &Request<'_>,
        limits: &Limits,
        transcript: &mut Transcript,
    ) -> Result<Completion, Failure> {
        if let Some(outage) = self.outage.get() {
            return Err(Failure::Outage(outage.clone()));
        }
        let response = self.within_budget(request, limits, transcript, || self.provider.send(request, limits));
        let completion =
            response.and_then(|response| Ok(Completion { text: response.text?, turn: response.turn.map(Arc::new) }));
        self.track_outage(completion.as_ref().err(), limits);
        completion
    }

    /// Whether the provider can explore a folder by itself.
    pub fn is_agent(&self) -> bool {
        self.provider.agent().is_some()
    }

    /// Has the agent work on a task. If the conversation to resume no longer exists, it starts a new one.
    pub fn run_agent(
        &self,
        task: AgentTask<'_>,
        limits: &Limits,
        transcript: &mut Transcript,
    ) -> Result<AgentReply, Failure> {
        let agent = self.provider.agent().ok_or_else(|| Failure::Request(format!("`{}` is no agent.", self.name)))?;
        let response = self.within_budget(task.request, limits, transcript, || agent.run(&task, limits))?;
        if response.text.is_err() && task.resume.is_some() && response.is_conversation_lost {
            return self.run_agent(AgentTask { resume: None, ..task }, limits, transcript);
        }
        Ok(AgentReply { text: response.text?, conversation: response.conversation })
    }

    /// What this model's cache holds under `key`. A hit is counted in the run's usage.
    pub fn cached(&self, key: &[&str]) -> Option<String> {
        let value = self.cache.as_ref()?.get(key)?;
        self.budget.count_cache_hit();
        Some(value)
    }

    /// Stores `value` in this model's cache, if it has one. A failure to write is only logged.
    pub fn store(&self, key: &[&str], value: &str) {
        if let Some(cache) = &self.cache
            && let Err(error) = cache.put(key, value)
        {
            tracing::debug!("a verdict could not be cached: {error}");
        }
    }

    /// Calls `send` if the budget allows the request, and records what it cost and printed.
    fn within_budget(
        &self,
        request: &Request<'_>,
        limits: &Limits,
        transcript: &mut Transcript,
        send: impl FnOnce() -> Result<Response, Failure>,
    ) -> Result<Response, Failure> {
        let reserved = request.estimated_tokens();
        self.budget.reserve(reserved, limits).map_err(Failure::Request)?;
        let response = send()?;
        self.budget.record_usage(reserved, response.tokens);
        transcript.events.push_str(&response.events);
        transcript.stderr.push_str(&response.stderr);
        Ok(response)
    }

    /// Marks the model as down after a failure that says so, or after many transient ones in a row.
    fn track_outage(&self, failure: Option<&Failure>, limits: &Limits) {
        match failure {
            Some(Failure::Outage(reason)) => _ = self.outage.set(reason.clone()),
            Some(Failure::Transient(reason)) => {
                let failures = self.failures_in_a_row.fetch_add(1, Ordering::Relaxed) + 1;
                if failures >= MIN_FAILURES_FOR_OUTAGE.max(limits.model_concurrency.saturating_mul(2)) {
                    _ = self.outage.set(reason.clone());
                }
            }
            _ => self.failures_in_a_row.store(0, Ordering::Relaxed),
        }
    }
}
