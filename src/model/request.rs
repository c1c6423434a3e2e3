//! What is sent to a provider.

use std::path::Path;

use serde_json::Value;

use super::message::{AssistantTurn, Message, ToolResult};
use super::schema::Schema;
use super::tool::{TOOL_CALLS_FIELD, ToolOffer};
use crate::process::Variables;

/// One request to a model. What changes least comes first, so that a provider's prompt cache hits on it.
pub struct Request<'a> {
    pub instructions: &'a str,
    /// The start of the user's first turn, which many requests share.
    pub preamble: &'a str,
    pub messages: Vec<Message>,
    pub offer: ToolOffer<'a>,
    /// False in a session's last turn. The tools are still offered then, so that the prompt starts as before.
    pub may_call_tools: bool,
    /// Whether the model is asked again, after a reply that could not be used.
    pub is_correction: bool,
    /// The shape of the reply, tool calls aside.
    pub reply_schema: Schema,
}

/// How a model calls tools.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum CallStyle {
    /// Through the provider's API, in turns of their own.
    Native,
    /// Through the reply's `lookups` field. The whole conversation is then one turn of the user's.
    Lookups,
}

/// The messages of a request, as a provider's API takes them.
pub(super) enum Turn<'a> {
    /// Texts that follow each other.
    User(Vec<&'a str>),
    Assistant(&'a AssistantTurn),
    ToolResult(&'a ToolResult),
}

/// A request for an agent, and the place where it works.
#[derive(Clone, Copy)]
pub struct AgentTask<'a> {
    pub request: &'a Request<'a>,
    /// A throwaway folder that it may write to.
    pub folder: &'a Path,
    /// An environment without credentials. The agent's own are added.
    pub variables: &'a Variables,
    /// The conversation to go on with, if it still exists.
    pub resume: Option<&'a str>,
}

impl Request<'_> {
    /// Roughly how many input tokens it takes. Code comes to three or four bytes a token.
    pub fn estimated_tokens(&self) -> usize {
        (self.system_text(CallStyle::Lookups).len() + self.user_text().len()) * 2 / 7
    }

    /// The reply's JSON schema, with a field for tool calls if they are allowed.
    pub(super) fn json_schema(&self) -> Value {
        if self.may_call_tools { self.json_schema_with_lookups() } else { self.reply_schema.to_json() }
    }

    /// The reply's JSON schema, with a field for tool calls.
    pub(super) fn json_schema_with_lookups(&self) -> Value {
        self.reply_schema.clone().with_field(TOOL_CALLS_FIELD, self.offer.calls_schema()).to_json()
    }

    /// The instructions, and then what the model is told of the tools.
    pub(super) fn system_text(&self, style: CallStyle) -> String {
        let about_tools = match style {
            CallStyle::Native => self.offer.describe_native_calls(),
            CallStyle::Lookups => self.offer.describe_lookups(),
        };
        [self.instructions, &about_tools].concat()
    }

    /// The preamble and the messages. The first turn is the user's.
    pub(super) fn turns(&self, style: CallStyle) -> Vec<Turn<'_>> {
        let mut turns = vec![Turn::User(vec![self.preamble])];
        for message in &self.messages {
            let turn = match (message, style) {
                (Message::User(text), _) | (Message::Aside(text), CallStyle::Native) => Turn::User(vec![text]),
                (Message::Assistant(turn), CallStyle::Native) => Turn::Assistant(turn),
                (Message::ToolResult(result), CallStyle::Native) => Turn::ToolResult(result),
                (Message::ToolResult(result), CallStyle::Lookups) => Turn::User(vec![&result.text]),
                (Message::Aside(_) | Message::Assistant(_), CallStyle::Lookups) => continue,
            };
            match (turns.last_mut(), turn) {
                (_, Turn::User(texts)) if texts.iter().all(|text| text.is_empty()) => {}
                (Some(Turn::User(earlier)), Turn::User(texts)) => earlier.extend(texts),
                (_, turn) => turns.push(turn),
            }
        }
        turns
    }

    /// Whether the model has made a native tool call earlier in the conversation.
    pub(super) fn has_assistant_turn(&self) -> bool {
        self.messages.iter().any(|message| matches!(message, Message::Assistant(_)))
    }

    /// The preamble, the user's messages and the tools' results, joined.
    pub(super) fn user_text(&self) -> String {
        let texts = self.turns(CallStyle::Lookups).into_iter().flat_map(|turn| match turn {
            Turn::User(texts) => texts,
            Turn::Assistant(_) | Turn::ToolResult(_) => Vec::new(),
        });
        texts.collect()
    }

    /// All of it as one prompt, for a provider that has no roles.
    pub(super) fn single_text(&self) -> String {
        format!("{}\n{}", self.system_text(CallStyle::Lookups), self.user_text())
    }
}
