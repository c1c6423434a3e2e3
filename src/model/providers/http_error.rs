//! What a failed HTTP request to a model means, for that request and for the next.

use std::time::Duration;

use serde_json::Value;

use crate::http::{Failed, Retry};
use crate::model::failure::Failure;
use crate::text;

/// The words in which servers say that a prompt does not fit.
const TOO_LONG: [&str; 11] = [
    "context_length",
    "context length",
    "context size",
    "context window",
    "context limit",
    "prompt is too long",
    "input is too long",
    "maximum prompt length",
    "maximum model length",
    "exceeds the maximum number of tokens",
    // More than an account's tokens for a minute, which no waiting mends.
    "request too large",
];
/// The codes with which servers refuse a prompt for what it says.
const FILTERED: [&str; 4] = ["content_filter", "content_policy", "cyber_policy", "invalid_prompt"];

/// Why a request failed.
pub(super) struct PostError {
    pub failure: Failure,
    pub cause: Cause,
}

/// What a caller can do about a failure.
pub(super) enum Cause {
    /// Write the request in another way.
    Rejected(Rejection),
    /// Wait, for as long as the server has said if it has.
    RateLimited(Option<Duration>),
    Other,
}

/// A server's answer to a request that it may have failed to understand.
pub(super) struct Rejection {
    pub status: u16,
    /// In lower case.
    pub body: String,
}

impl Rejection {
    /// Whether the server uses any of these words, which are in lower case.
    pub fn has_any(&self, words: &[&str]) -> bool {
        words.iter().any(|word| self.body.contains(word))
    }

    /// Whether the status puts the fault in the request's body.
    pub fn is_bad_request(&self) -> bool {
        matches!(self.status, 400 | 422)
    }
}

impl PostError {
    /// The server's answer, if another way to write the request may help.
    pub fn rejection(&self) -> Option<&Rejection> {
        match &self.cause {
            Cause::Rejected(rejection) => Some(rejection),
            Cause::RateLimited(_) | Cause::Other => None,
        }
    }
}

impl From<Failure> for PostError {
    fn from(failure: Failure) -> Self {
        Self { failure, cause: Cause::Other }
    }
}

/// The error object in a reply, or `Null`. Gemini wraps it in a list.
pub(super) fn error_in(reply: &Value) -> &Value {
    if reply.is_array() { &reply[0]["error"] } else { &reply["error"] }
}

/// The status that fits an error which came with status 200, as from OpenRouter or the Responses API.
pub(super) fn status_of(error: &Value) -> u16 {
    match &error["code"] {
        Value::String(code) if code == "rate_limit_exceeded" => 429,
        code => code.as_u64().and_then(|code| code.try_into().ok()).unwrap_or(502),
    }
}

/// What an error status means. `message` is the part of `body` that is fit to show.
pub(super) fn status_error(status: u16, body: &str, message: &str, asked_wait: Option<Retry>) -> Failed<PostError> {
    let reason = format!("The model's server answered {status}: {message}");
    let rejection = Rejection { status, body: body.to_lowercase() };
    if status == 413 || rejection.has_any(&TOO_LONG) {
        return Failed(Failure::TooLong(reason).into(), Retry::Never);
    }
    if rejection.has_any(&FILTERED) {
        return Failed(Failure::refusal(&reason).into(), Retry::Never);
    }
    let retry = asked_wait.unwrap_or(Retry::Soon);
    let (failure, cause, retry) = match (status, asked_wait) {
        (400 | 422, _) => (Failure::Request(reason), Cause::Rejected(rejection), Retry::Never),
        // A gateway's filter refuses single requests in this way.
        (403, _) => (Failure::Transient(reason), Cause::Other, Retry::Never),
        // So OpenRouter refuses tools, and OpenAI a model that needs another API.
        (404, _) => (Failure::Outage(reason), Cause::Rejected(rejection), Retry::Never),
        (429, _) if rejection.has_any(&["insufficient_quota"]) => (Failure::Outage(reason), Cause::Other, Retry::Never),
        (429, None) => (Failure::Transient(reason), Cause::RateLimited(None), Retry::Never),
        (429, Some(Retry::After(wait))) => (Failure::Transient(reason), Cause::RateLimited(Some(wait)), retry),
        // So llama.cpp refuses tools.
        (500 | 501, _) => (Failure::Transient(reason), Cause::Rejected(rejection), retry),
        (408 | 429 | 502.., _) => (Failure::Transient(reason), Cause::Other, retry),
        _ => (Failure::Outage(reason), Cause::Other, Retry::Never),
    };
    Failed(PostError { failure, cause }, retry)
}

/// What it means that a request could not be sent, or its response not read.
pub(super) fn transport_error(error: reqwest::Error) -> Failed<PostError> {
    if error.is_timeout() && !error.is_connect() {
        // The server may well have charged for it, and would take as long again.
        return Failed(Failure::timed_out().into(), Retry::Never);
    }
    let retry = if error.is_builder() { Retry::Never } else { Retry::Soon };
    let cause = text::root_cause(&error.without_url());
    Failed(Failure::Transient(format!("The model could not be reached: {cause}.")).into(), retry)
}
