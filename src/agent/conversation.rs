//! What a session has shown its model. It only grows, so that a provider's prompt cache hits on all that came before.

use std::cmp::Reverse;
use std::sync::Arc;

use super::diff_chunk::Numbering;
use crate::model::{AssistantTurn, Message, ToolResult};
use crate::text;

/// The result of a native call that has none of its own. Providers refuse a call without one.
const NOT_ANSWERED: &str = "Not answered.";

/// What follows the preamble: the user's texts, and the model's tool calls with their results.
///
/// It is part of the cache key. The key has it without line numbers, so that code which only moves is not asked about
/// again, and without the model's own turns, so that it is the same however the tools were called.
#[derive(Clone, Default)]
pub struct Conversation {
    /// The code that it opens with, if its cached replies are to move with that code's lines.
    pub(super) code: Option<MovableCode>,
    entries: Vec<Entry>,
    /// Whether results have been left out, since they outgrew the model's context.
    pub(super) is_full: bool,
}

/// Code with line numbers.
#[derive(Clone)]
pub(super) struct MovableCode {
    shown: String,
    /// Without the numbers.
    pub keyed: String,
    pub first_line: u32,
}

/// One addition to a conversation.
#[derive(Clone)]
enum Entry {
    /// The user's text as the model sees it, and as the cache key has it.
    Text {
        shown: String,
        keyed: String,
    },
    ToolTurn(ToolTurn),
}

/// The results of one reply's tool calls.
#[derive(Clone)]
pub(super) struct ToolTurn {
    /// The reply, if it made native calls. One from the cache counts as having used `lookups`.
    pub native: Option<NativeReply>,
    pub results: Vec<CallResult>,
    /// What the model is told of its budget after them.
    pub note: String,
}

/// A reply with native tool calls.
#[derive(Clone)]
pub(super) struct NativeReply {
    /// What its request had after the conversation: a reminder of claims, and a correction.
    pub aside: String,
    pub turn: Arc<AssistantTurn>,
}

/// What the model is told in answer to one call.
#[derive(Clone)]
pub(super) struct CallResult {
    /// Set for a native call.
    pub call_id: Option<String>,
    /// The call in short, with secrets masked.
    pub written: String,
    pub text: String,
}

impl Conversation {
    /// Opens with `text`. A cached reply is used only for the very same text.
    pub fn new(text: String) -> Self {
        let mut conversation = Self::default();
        conversation.push(text);
        conversation
    }

    /// Opens with code that starts at `first_line`. A cached reply is also used once that code has moved, and its line
    /// numbers then move with it.
    pub fn about_code(first_line: u32, render: impl Fn(Numbering) -> String) -> Self {
        let code = MovableCode { shown: render(Numbering::Real), keyed: render(Numbering::Zeroed), first_line };
        Self { code: Some(code), ..Self::default() }
    }

    /// Appends text that has line numbers, such as a follow-up question.
    pub fn push_numbered(&mut self, render: impl Fn(Numbering) -> String) {
        self.entries.push(Entry::Text { shown: render(Numbering::Real), keyed: render(Numbering::Zeroed) });
    }

    /// Whether the model has asked for anything beyond what it was shown at first.
    pub fn has_used_tools(&self) -> bool {
        self.entries.iter().any(|entry| matches!(entry, Entry::ToolTurn(_)))
    }

    /// Appends the user's text.
    pub(super) fn push(&mut self, text: String) {
        self.entries.push(Entry::Text { shown: text.clone(), keyed: text });
    }

    /// Appends a reply's tool calls and their results.
    pub(super) fn push_tool_turn(&mut self, turn: ToolTurn) {
        self.entries.push(Entry::ToolTurn(turn));
    }

    /// Whether the model has been given this very result.
    pub(super) fn has_result(&self, text: &str) -> bool {
        self.entries.iter().any(|entry| match entry {
            Entry::ToolTurn(turn) => turn.results.iter().any(|result| result.text == text),
            Entry::Text { .. } => false,
        })
    }

    /// The conversation with at least half of its results' bytes left out, the largest first, and without the model's
    /// own turns. `None` if it cannot get shorter.
    pub(super) fn shortened(&self) -> Option<Self> {
        let mut shorter = Self { is_full: true, ..self.clone() };
        let mut is_shorter = false;
        let mut results = Vec::new();
        for entry in &mut shorter.entries {
            if let Entry::ToolTurn(turn) = entry {
                is_shorter |= turn.native.take().is_some();
                results.extend(&mut turn.results);
            }
        }
        results.retain(|result| result.text.len() > result.stand_in().len());
        results.sort_by_key(|result| Reverse(result.text.len()));
        let mut excess = results.iter().map(|result| result.text.len()).sum::<usize>() / 2;
        for result in results {
            if excess == 0 {
                break;
            }
            excess = excess.saturating_sub(result.text.len());
            result.text = result.stand_in();
            is_shorter = true;
        }
        is_shorter.then_some(shorter)
    }

    /// All that follows the opening code, as the cache key has it.
    pub(super) fn keyed(&self) -> String {
        let mut key = String::new();
        for entry in &self.entries {
            match entry {
                Entry::Text { keyed, .. } => key.push_str(keyed),
                Entry::ToolTurn(turn) => {
                    key.extend(turn.results.iter().map(|result| result.text.as_str()));
                    key.push_str(&turn.note);
                }
            }
        }
        key
    }

    /// All of it, as the model sees it.
    pub(super) fn messages(&self) -> Vec<Message> {
        let mut messages = Vec::from_iter(self.code.as_ref().map(|code| Message::User(code.shown.clone())));
        for entry in &self.entries {
            match entry {
                Entry::Text { shown, .. } => messages.push(Message::User(shown.clone())),
                Entry::ToolTurn(turn) => messages.extend(turn.messages()),
            }
        }
        messages
    }
}

impl CallResult {
    /// The text that takes its place when it is left out.
    fn stand_in(&self) -> String {
        format!(
            "\n# Not answered\n\nThe result does not fit your context.\n\n{}\n",
            text::fenced("data", &self.written)
        )
    }
}

impl ToolTurn {
    /// The model's turn and a result for each of its native calls. Those of `lookups` are the user's text.
    fn messages(&self) -> Vec<Message> {
        let mut messages = Vec::new();
        let mut others: Vec<_> = self.results.iter().collect();
        if let Some(NativeReply { aside, turn }) = &self.native {
            messages.extend([Message::Aside(aside.clone()), Message::Assistant(Arc::clone(turn))]);
            for call in &turn.calls {
                let own = others.iter().rposition(|result| result.call_id.as_ref() == Some(&call.call_id));
                let text = own.map(|index| others.remove(index).text.as_str()).filter(|text| !text.is_empty());
                let text = text.unwrap_or(NOT_ANSWERED).to_owned();
                messages.push(Message::ToolResult(ToolResult {
                    call_id: call.call_id.clone(),
                    tool: call.tool.clone(),
                    text,
                }));
            }
        }
        let text: String = others.iter().map(|result| result.text.as_str()).collect();
        match messages.last_mut() {
            // After a new message of the user's, providers drop the reasoning that led to the calls.
            Some(Message::ToolResult(last)) if text.is_empty() => last.text.push_str(&self.note),
            _ => messages.push(Message::User(text + &self.note)),
        }
        messages
    }
}
