//! The tools that a request offers. They are described in the prompt and called through the reply's `lookups` field,
//! which works with any provider.

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer};

use super::schema::Schema;

/// The field of a reply that holds its tool calls.
pub const TOOL_CALLS_FIELD: &str = "lookups";
/// What the prompt says before it lists the tools.
const INTRODUCTION: &str = "\n`lookups` stays empty unless your answer depends on code that is not shown. It holds \
    objects with a\n`tool` and an `argument`, and you are asked again with their results:\n";

/// A tool that takes one text argument.
pub struct Tool {
    pub name: &'static str,
    /// The rest of a sentence that starts with its name.
    pub description: &'static str,
    /// Whether a call may also give a `path`.
    pub takes_path: bool,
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

/// The text that follows the instructions to describe `tools`. Empty if there are none.
pub fn describe_tools(tools: &[Tool]) -> String {
    if tools.is_empty() {
        return String::new();
    }
    let items: Vec<_> = tools.iter().map(|tool| format!("- `{}` {}\n", tool.name, tool.description)).collect();
    format!("{INTRODUCTION}{}", items.concat())
}

/// The schema of a list of calls to `tools`.
pub(super) fn calls_schema(tools: &[Tool]) -> Schema {
    let names: Vec<_> = tools.iter().map(|tool| tool.name).collect();
    Schema::of::<Vec<ToolCall>>().with_choices("tool", &names)
}

/// Reads a string, and `null` as an empty one.
fn null_as_empty<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    Option::deserialize(deserializer).map(Option::unwrap_or_default)
}
