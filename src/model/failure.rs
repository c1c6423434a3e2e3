//! Why a request gave no reply, sorted by what is worth trying next.

use crate::domain::Problem;
use crate::text;

/// The advice that ends a message about an unusable reply.
pub const RETRY: &str = "Run the review again, or name another model.";

/// Why a request gave no reply. The text is for the user.
#[derive(Clone, Debug)]
pub enum Failure {
    /// This request failed; another may succeed.
    Request(String),
    /// The prompt does not fit the model's context; a shorter one may.
    TooLong(String),
    /// A time-out or a server's error, which says nothing of the next request.
    Transient(String),
    /// No request can succeed, as with a wrong key.
    Outage(String),
    /// The reply has no text.
    Empty,
}

/// An error of the repository, met while a request was being prepared, fails that request alone.
impl From<Problem> for Failure {
    fn from(problem: Problem) -> Self {
        Self::Request(format!("{problem}."))
    }
}

impl Failure {
    /// The message for the user.
    pub fn reason(self) -> String {
        match self {
            Self::Request(reason) | Self::TooLong(reason) | Self::Transient(reason) | Self::Outage(reason) => reason,
            Self::Empty => format!("The model's reply was empty. {RETRY}"),
        }
    }

    /// The reply ended at the limit on its tokens.
    pub(super) fn cut_off() -> Self {
        Self::Request("The model's reply was cut off at its length limit; raise `max-reply-tokens`.".into())
    }

    /// The reply ended at the limit on its tokens, after the model had spent some of them on thinking.
    pub(super) fn cut_off_after_thinking() -> Self {
        Self::Request(format!("{} Its thinking counts against that limit.", Self::cut_off().reason()))
    }

    /// The model, or a filter before it, has declined the request. `reason` says so in a sentence.
    pub(super) fn refusal(reason: &str) -> Self {
        let reason = text::collapse_whitespace(reason);
        let reason = text::clip(&reason, 400);
        let remedy = "Name another model, or leave out the file that it objects to with `exclude`.";
        Self::Request(format!("{}. {remedy}", reason.trim_end_matches(['.', ':'])))
    }

    /// The reply has ended early, for a cause that the provider has this word for.
    pub(super) fn stopped(cause: &str) -> Self {
        let reason = format!("The model's reply was stopped: {}.", text::clip(cause, 100));
        if cause == "content_filter" { Self::refusal(&reason) } else { Self::Request(format!("{reason} {RETRY}")) }
    }

    /// No reply came within the time-out.
    pub(super) fn timed_out() -> Self {
        Self::Transient("The model did not answer in time; raise TIERCEL_MODEL_TIMEOUT.".into())
    }

    /// The reply has more than `limit` bytes.
    pub(super) fn too_large(limit: usize) -> Self {
        let size = text::size(limit);
        Self::Request(format!("The model's reply is larger than {size}; raise `tiercel.limits.model-reply`."))
    }
}
