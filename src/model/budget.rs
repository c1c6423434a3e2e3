//! Counts the requests and tokens that a run spends, and holds it to its limits.

use std::sync::Mutex;

use super::response::TokenCounts;
use crate::domain::{Limits, Usage};
use crate::process::lock;
use crate::text;

/// The count that all of a run's models and threads share.
#[derive(Default)]
pub(super) struct Budget(Mutex<Spent>);

/// What has been spent so far.
#[derive(Default)]
struct Spent {
    /// As the providers report it.
    usage: Usage,
    /// The same tokens, with an estimate for each request that is under way or reported none.
    tokens: usize,
}

impl Budget {
    /// Takes a request and its estimated input from the budget before it is sent, or says which limit forbids it.
    pub fn reserve(&self, tokens: usize, limits: &Limits) -> Result<(), String> {
        let mut spent = lock(&self.0);
        let refusal = |budget: String, name| Err(format!("The budget of {budget} is spent; raise `max-{name}`."));
        if spent.usage.model_requests >= limits.model_requests {
            return refusal(text::count(limits.model_requests, "model request"), "requests");
        }
        if spent.tokens + tokens > limits.model_tokens {
            return refusal(text::count(limits.model_tokens, "token"), "tokens");
        }
        spent.usage.model_requests += 1;
        spent.tokens += tokens;
        Ok(())
    }

    /// Replaces the `reserved` estimate with the provider's own counts, if it gave any.
    pub fn record_usage(&self, reserved: usize, tokens: TokenCounts) {
        let mut spent = lock(&self.0);
        spent.usage.add(Usage { input_tokens: tokens.input, output_tokens: tokens.output, ..Usage::default() });
        if tokens.input > 0 {
            spent.tokens = spent.tokens - reserved + tokens.input + tokens.output;
        }
    }

    /// Counts a reply that came from the cache, and so cost nothing.
    pub fn count_cache_hit(&self) {
        lock(&self.0).usage.cached += 1;
    }

    /// The totals so far, as the providers report them.
    pub fn usage(&self) -> Usage {
        lock(&self.0).usage
    }
}
