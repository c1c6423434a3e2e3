//! The tools that a request offers. A provider that has native tool calls declares them as functions. For any other
//! they are described in the prompt, and called through the reply's `lookups` field.

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer};
use serde_json::{Value, json};

use super::schema::Schema;
use crate::text;

/// The field of a reply that holds its tool calls.
pub const TOOL_CALLS_FIELD: &str = "lookups";
/// The tool calls of one reply that are answered.
pub const MAX_CALLS_PER_TURN: usize = 16;
/// What the prompt says before it lists the tools.
const INTRODUCTION: &str = "\n`lookups` stays empty unless your answer depends on code that is not shown. It holds \
    objects with a\n`tool` and an `argument`, and you are asked again with their results:\n";
/// What the prompt says of tools that are declared as functions.
const NATIVE_INTRODUCTION: &str = "\nIf your answer depends on code that is not shown, call the tools before you \
    reply.\n";

/// A tool that takes one text argument.
pub struct Tool {
    pub name: &'static str,
    /// The rest of a sentence that starts with its name.
    pub description: &'static str,
    /// Whether a call may also give a `path`.
    pub takes_path: bool,
}

/// The tools of a session, and how often they may be called.
#[derive(Clone, Copy, Default)]
pub struct ToolOffer<'a> {
    pub tools: &'a [Tool],
    /// The number of replies that may call them.
    pub turns: usize,
}

/// A model's call of a tool, which may name one that does not exist.
#[derive(Deserialize, JsonSchema)]
pub struct ToolCall {
    pub tool: String,
    #[serde(default, deserialize_with = "null_as_empty")]
    pub argument: String,
    /// A folder or glob that narrows the call, or nothing.
    #[serde(default, deserialize_with = "null_as_empty")]
    pub path: String,
}

impl Tool {
    /// The tool as a function, with the JSON schema of its arguments in the field `schema_field`.
    pub(super) fn declaration(&self, schema_field: &str) -> Value {
        let mut properties = json!({ "argument": { "type": "string" } });
        let mut required = vec!["argument"];
        if self.takes_path {
            let description = "A folder or glob that narrows the call, or \"\".";
            properties["path"] = json!({ "type": "string", "description": description });
            required.push("path");
        }
        json!({
            "name": self.name,
            "description": format!("`{}` {}", self.name, self.description),
            schema_field: {
                "type": "object", "properties": properties, "required": required, "additionalProperties": false,
            },
        })
    }
}

impl ToolOffer<'_> {
    /// The text that follows the instructions where tools are called through `lookups`. Empty if there are no tools.
    pub fn describe_lookups(&self) -> String {
        if self.tools.is_empty() {
            return String::new();
        }
        let items: String = self.tools.iter().map(|tool| format!("- `{}` {}\n", tool.name, tool.description)).collect();
        let narrowed: Vec<_> = self.tools.iter().filter(|tool| tool.takes_path).map(|tool| tool.name).collect();
        format!(
            "{INTRODUCTION}{items}A folder or glob as `path` narrows `{}`.\n{}",
            narrowed.join("`, `"),
            describe_budget(self.turns)
        )
    }

    /// The text that follows the instructions where tools are declared as functions.
    pub(super) fn describe_native_calls(&self) -> String {
        format!("{NATIVE_INTRODUCTION}{}", describe_budget(self.turns))
    }

    /// The schema of a list of calls.
    pub(super) fn calls_schema(&self) -> Schema {
        let names: Vec<_> = self.tools.iter().map(|tool| tool.name).collect();
        Schema::of::<Vec<ToolCall>>().with_choices("tool", &names)
    }
}

/// The sentence that tells a model how many more tool calls it may make.
pub fn describe_budget(turns: usize) -> String {
    format!(
        "You have {} of tool calls left, with up to {MAX_CALLS_PER_TURN} calls in each. Ask for all that you need at \
         once.\n",
        text::count(turns, "turn")
    )
}

/// Reads a string, and `null` as an empty one.
fn null_as_empty<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    Option::deserialize(deserializer).map(Option::unwrap_or_default)
}
