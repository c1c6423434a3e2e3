//! The key and the stored form of one turn's reply.

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::conversation::Conversation;
use super::question::Question;
use crate::model::{Model, ToolOffer};

/// Ends the key of the note that a conversation was too long for the model.
const TOO_LONG: &str = "too long";

/// The place in a model's cache for the reply to one turn.
pub(super) struct CacheEntry<'a> {
    model: &'a Model,
    system_text: String,
    preamble: &'a str,
    conversation: &'a Conversation,
    /// The conversation as the key has it.
    keyed: String,
}

/// A reply from the cache.
pub(super) struct CachedReply {
    /// The reply's `record`.
    pub record: String,
    /// How many lines down its code has moved since.
    pub shift: i64,
}

/// What is stored for a conversation about movable code. For any other it is the bare record.
#[derive(Serialize, Deserialize)]
struct StoredWithLine {
    reply: String,
    /// Where the code started then.
    first_line: u32,
}

impl<'a> CacheEntry<'a> {
    pub fn new(
        model: &'a Model,
        question: &Question<'a>,
        offer: ToolOffer<'_>,
        conversation: &'a Conversation,
    ) -> Self {
        let system_text = [question.instructions, &offer.describe_lookups()].concat();
        Self { model, system_text, preamble: question.preamble, conversation, keyed: conversation.keyed() }
    }

    /// The stored reply, if there is one.
    pub fn get(&self) -> Option<CachedReply> {
        let stored = self.model.cached(&self.key())?;
        let Some(code) = &self.conversation.code else { return Some(CachedReply { record: stored, shift: 0 }) };
        let StoredWithLine { reply, first_line } = serde_json::from_str(&stored).ok()?;
        Some(CachedReply { record: reply, shift: i64::from(code.first_line) - i64::from(first_line) })
    }

    /// Stores a reply's `record`.
    pub fn put(&self, record: &str) {
        let stored = match &self.conversation.code {
            Some(code) => json!(StoredWithLine { reply: record.into(), first_line: code.first_line }).to_string(),
            None => record.into(),
        };
        self.model.store(&self.key(), &stored);
    }

    /// Whether an earlier run has found the conversation too long for the model.
    pub fn was_too_long(&self) -> bool {
        self.model.cached(&[self.key(), vec![TOO_LONG]].concat()).is_some()
    }

    /// Notes that it is, so that a re-run goes straight to the shorter one.
    pub fn put_too_long(&self) {
        self.model.store(&[self.key(), vec![TOO_LONG]].concat(), TOO_LONG);
    }

    /// All that the model is shown, but for line numbers.
    fn key(&self) -> Vec<&str> {
        let mut key = vec![self.system_text.as_str(), self.preamble];
        if let Some(code) = &self.conversation.code {
            key.push(&code.keyed);
        }
        key.push(&self.keyed);
        key
    }
}
