//! Reads native tool calls, which servers and small models write in more ways than the specifications allow.

use serde_json::{Value, json};

use crate::model::failure::{Failure, RETRY};
use crate::model::message::{AssistantTurn, NativeCall};
use crate::model::request::Request;

/// The calls of one reply so far.
pub(super) struct NativeCalls {
    calls: Vec<NativeCall>,
    /// The length of the conversation, which keeps the IDs that are made up apart from those of its other turns.
    position: usize,
    /// Whether there is a call that cannot be answered.
    has_stray_call: bool,
    are_tools_offered: bool,
}

impl NativeCalls {
    /// No calls yet, in the reply to `request`.
    pub fn new(request: &Request<'_>) -> Self {
        let are_tools_offered = !request.offer.tools.is_empty();
        Self { calls: Vec::new(), position: request.messages.len(), has_stray_call: false, are_tools_offered }
    }

    /// Takes in a call, and returns the ID and the arguments to send back in place of its own.
    pub fn add(&mut self, id: &Value, name: &Value, arguments: &Value) -> (String, Value) {
        let is_usable = |id: &&str| !id.is_empty() && self.calls.iter().all(|call| call.call_id != *id);
        let made_up = || format!("call_{}_{}", self.position, self.calls.len());
        let call = NativeCall {
            call_id: id.as_str().filter(is_usable).map_or_else(made_up, str::to_owned),
            tool: name.as_str().unwrap_or_default().to_owned(),
            arguments: parse_arguments(arguments),
        };
        self.has_stray_call |= call.tool.is_empty() || !self.are_tools_offered;
        let replayed = (call.call_id.clone(), call.arguments_to_replay());
        self.calls.push(call);
        replayed
    }

    /// Like `add`, for an API that has the arguments as a string of JSON. It corrects both fields in place.
    pub fn add_with_text_arguments(&mut self, id: &mut Value, function: &mut Value) {
        let (call_id, arguments) = self.add(id, &function["name"], &function["arguments"]);
        *id = call_id.into();
        // Text that parses is left as it is, for the prompt cache's sake.
        let written = function["arguments"].as_str().and_then(|text| serde_json::from_str::<Value>(text).ok());
        if let Some(function) = function.as_object_mut()
            && written.as_ref() != Some(&arguments)
        {
            function.insert("arguments".into(), arguments.to_string().into());
        }
    }

    /// The assistant's turn, which is sent back as `items`. `None` if it makes no call.
    pub fn into_turn(self, items: Vec<Value>) -> Result<Option<AssistantTurn>, Failure> {
        if self.has_stray_call {
            let reason = format!("The model's reply ends in a call of a tool that it was not given. {RETRY}");
            return Err(Failure::Request(reason));
        }
        Ok((!self.calls.is_empty()).then_some(AssistantTurn { calls: self.calls, items }))
    }
}

/// A call's arguments, whether they come as a value, as a string of JSON or not at all. Broken JSON stays a string.
fn parse_arguments(arguments: &Value) -> Value {
    match arguments {
        Value::Null => json!({}),
        Value::String(text) if text.trim().is_empty() => json!({}),
        Value::String(text) => serde_json::from_str(text).unwrap_or_else(|_| arguments.clone()),
        _ => arguments.clone(),
    }
}

/// The objects in a list. Anything else has none.
pub(super) fn objects_in(list: &Value) -> Vec<Value> {
    list.as_array().into_iter().flatten().filter(|item| item.is_object()).cloned().collect()
}
