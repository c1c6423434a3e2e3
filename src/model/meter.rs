//! Counts what a run spends, and holds it to its budget.

use std::sync::Mutex;

use super::{Answer, Question};
use crate::domain::{Limits, Usage};
use crate::process::lock;
use crate::text;

#[derive(Default)]
pub(super) struct Meter(Mutex<Spent>);

#[derive(Default)]
struct Spent {
    /// As the providers report it.
    usage: Usage,
    /// The same tokens, with an estimate for each request that is under way or reported none.
    tokens: usize,
}

/// Code comes to three or four bytes a token.
pub fn estimated_tokens(question: &Question<'_>) -> usize {
    (question.instructions.len() + question.preamble.len() + question.content.len()) * 2 / 7
}

impl Meter {
    /// Takes a request and its input from the budget, before it is sent. Returns the tokens taken.
    pub fn reserve(&self, question: &Question<'_>, limits: &Limits) -> Result<usize, String> {
        let (mut spent, tokens) = (lock(&self.0), estimated_tokens(question));
        let refusal = |budget: String, name| Err(format!("The budget of {budget} is spent; raise `max-{name}`."));
        if spent.usage.model_requests >= limits.model_requests {
            return refusal(text::count(limits.model_requests, "model request"), "requests");
        }
        if spent.tokens + tokens > limits.model_tokens {
            return refusal(text::count(limits.model_tokens, "token"), "tokens");
        }
        spent.usage.model_requests += 1;
        spent.tokens += tokens;
        Ok(tokens)
    }

    pub fn settle(&self, reserved: usize, answer: &Answer) {
        let mut spent = lock(&self.0);
        let Answer { input_tokens, output_tokens, .. } = *answer;
        spent.usage.add(Usage { input_tokens, output_tokens, ..Usage::default() });
        if input_tokens > 0 {
            spent.tokens = spent.tokens - reserved + input_tokens + output_tokens;
        }
    }

    pub fn count_cached(&self) {
        lock(&self.0).usage.cached += 1;
    }

    pub fn usage(&self) -> Usage {
        lock(&self.0).usage
    }
}
