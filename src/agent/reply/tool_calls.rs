//! Reads the tool calls out of a reply.

use serde_json::Value;

use super::scan::{self, Piece};
use super::{Reply, items};
use crate::model::{TOOL_CALLS_FIELD, ToolCall};

impl Reply {
    /// Whether it calls tools, and so is not the model's final answer.
    pub fn wants_lookups(&self) -> bool {
        self.documents.last().is_some_and(|document| !items(document, TOOL_CALLS_FIELD).is_empty())
    }

    /// The calls in the last object that has any, or a list of findings. None if one of them is malformed.
    pub(in crate::agent) fn tool_calls(&self) -> Vec<ToolCall> {
        let objects = scan::pieces(self.text()).into_iter().filter_map(|piece| match piece {
            Piece::Object(object) => Some(Value::Object(object)),
            Piece::Text(_) => None,
        });
        let is_reply = |object: &Value| {
            object.get("findings").is_some()
                || object.get("issues").is_some()
                || object[TOOL_CALLS_FIELD][0].is_object()
        };
        let Some(mut reply) = objects.rev().find(is_reply) else { return Vec::new() };
        serde_json::from_value(reply[TOOL_CALLS_FIELD].take()).unwrap_or_default()
    }
}
