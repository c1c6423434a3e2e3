//! What comes back from a provider.

use serde_json::Value;

use super::failure::Failure;
use super::message::AssistantTurn;

/// The outcome of a request that reached the model, and so has to be paid for.
pub(super) struct Response {
    /// A reply that is cut off, refused or empty is a failure, and is never read as "no findings".
    pub text: Result<String, Failure>,
    /// Set if the reply makes native tool calls. Its text may then be empty.
    pub turn: Option<AssistantTurn>,
    pub tokens: TokenCounts,
    /// For the transcript: a program's events, or what was sent in place of a reply.
    pub events: String,
    pub stderr: String,
    /// The ID under which an agent can resume the conversation.
    pub conversation: Option<String>,
    /// Whether an agent says that it has no conversation of the ID that it was given.
    pub is_conversation_lost: bool,
}

/// A reply's text and, if it makes native tool calls, its turn.
pub(super) type ReadReply = Result<(String, Option<AssistantTurn>), Failure>;

/// The tokens of one request as its provider reports them, or zero where it does not.
#[derive(Clone, Copy, Default)]
pub(super) struct TokenCounts {
    pub input: usize,
    pub output: usize,
}

impl Response {
    /// A text of nothing but white space becomes `Failure::Empty`.
    pub fn new(text: Result<&str, Failure>, tokens: TokenCounts) -> Self {
        let text = match text {
            Ok(text) if text.trim().is_empty() => Err(Failure::Empty),
            text => text.map(str::to_owned),
        };
        Self {
            text,
            turn: None,
            tokens,
            events: String::new(),
            stderr: String::new(),
            conversation: None,
            is_conversation_lost: false,
        }
    }

    /// What has been read from a server's `body`. If that is a failure, the body is kept for the transcript.
    pub fn from_server(body: &Value, read: ReadReply, tokens: TokenCounts) -> Self {
        let mut response = match read {
            Ok((text, Some(turn))) => Self { text: Ok(text), turn: Some(turn), ..Self::new(Ok(""), tokens) },
            Ok((text, None)) => Self::new(Ok(&text), tokens),
            Err(failure) => Self::new(Err(failure), tokens),
        };
        if response.text.is_err() {
            response.events = format!("{body}\n");
        }
        response
    }
}

impl TokenCounts {
    /// The sum of two counts.
    pub fn plus(self, other: Self) -> Self {
        Self { input: self.input + other.input, output: self.output + other.output }
    }

    /// Reads the named fields of `usage`. Cached input may be counted apart, so `input` are added up.
    pub fn read(usage: &Value, input: &[&str], output: &str) -> Self {
        let count = |name: &str| usage[name].as_u64().unwrap_or(0).min(u32::MAX.into()) as usize;
        Self { input: input.iter().map(|name| count(name)).sum(), output: count(output) }
    }
}
