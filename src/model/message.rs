//! The messages of a conversation, in a form that belongs to no provider.

use std::sync::Arc;

use serde::Serialize;
use serde_json::Value;

/// One message that follows the preamble.
pub enum Message {
    User(String),
    /// Text that the user added for the next assistant turn only. It is sent wherever that turn is, since a provider
    /// may sign a model's thinking together with all that came before.
    Aside(String),
    Assistant(Arc<AssistantTurn>),
    /// The result of one call of the assistant turn before it.
    ToolResult(ToolResult),
}

/// A reply that makes native tool calls.
pub struct AssistantTurn {
    pub calls: Vec<NativeCall>,
    /// The reply in its provider's own form, thinking included, as it has to be sent back.
    pub(super) items: Vec<Value>,
}

/// A tool call that a provider has reported apart from the reply's text.
#[derive(Serialize)]
pub struct NativeCall {
    /// No other call of its turn has the same.
    pub call_id: String,
    pub tool: String,
    /// An object, unless the model has written something else.
    pub arguments: Value,
}

/// What a tool gave for a native call.
pub struct ToolResult {
    pub call_id: String,
    pub tool: String,
    pub text: String,
}

/// A model's reply to one request.
pub struct Completion {
    /// It may be empty if the reply calls tools.
    pub text: String,
    /// Set if the reply makes native tool calls.
    pub turn: Option<Arc<AssistantTurn>>,
}

impl Completion {
    /// The native tool calls that it makes.
    pub fn calls(&self) -> &[NativeCall] {
        self.turn.as_ref().map_or(&[], |turn| &turn.calls)
    }
}

impl NativeCall {
    /// The arguments as they are sent back. Servers refuse a conversation in which they are no object.
    pub(super) fn arguments_to_replay(&self) -> Value {
        if self.arguments.is_object() { self.arguments.clone() } else { Value::Object(serde_json::Map::new()) }
    }
}
