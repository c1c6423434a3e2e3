//! What is sent to a provider.

use std::path::Path;

use serde_json::{Value, json};

use super::schema::Schema;
use super::tool::{self, TOOL_CALLS_FIELD, Tool};
use crate::process::Variables;

/// One request to a model.
pub struct Request<'a> {
    /// What changes least comes first, so that a provider's prompt cache hits on it.
    pub messages: Vec<Message<'a>>,
    pub tools: &'a [Tool],
    /// False in a session's last turn. The tools are still described then, so that the prompt starts as before.
    pub may_call_tools: bool,
    /// The shape of the reply, tool calls aside.
    pub reply_schema: Schema,
}

/// One message of a request.
pub enum Message<'a> {
    /// The model's instructions.
    System(&'a str),
    /// The start of the user's turn, which many requests share and a provider may cache.
    Preamble(&'a str),
    /// The user's text that belongs to this request alone.
    User(String),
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
        (self.system_text().len() + self.user_text().len()) * 2 / 7
    }

    /// The JSON schema to send: the reply's, with a field for tool calls if they are allowed.
    pub(super) fn json_schema(&self) -> Value {
        let mut schema = self.reply_schema.clone();
        if self.may_call_tools {
            schema = schema.with_field(TOOL_CALLS_FIELD, tool::calls_schema(self.tools));
        }
        schema.to_json()
    }

    /// The system messages, and then the description of the tools.
    pub(super) fn system_text(&self) -> String {
        let texts = self.messages.iter().filter_map(|message| match message {
            Message::System(text) => Some(*text),
            Message::Preamble(_) | Message::User(_) => None,
        });
        texts.collect::<String>() + &tool::describe_tools(self.tools)
    }

    /// The preamble and the user's messages, joined.
    pub(super) fn user_text(&self) -> String {
        let texts = self.messages.iter().filter_map(|message| match message {
            Message::System(_) => None,
            Message::Preamble(text) => Some(*text),
            Message::User(text) => Some(text.as_str()),
        });
        texts.collect()
    }

    /// The messages in the form of OpenAI's Chat Completions, which others have copied.
    pub(super) fn chat_messages(&self) -> Value {
        json!([{ "role": "system", "content": self.system_text() }, { "role": "user", "content": self.user_text() }])
    }

    /// All the messages as one prompt, for a provider that has no roles.
    pub(super) fn single_text(&self) -> String {
        format!("{}\n{}", self.system_text(), self.user_text())
    }
}
