//! What the readers of report formats return, and what they share.

use serde_json::Value;

use crate::tool_output::{Diagnostic, Incomplete};

/// What one report holds.
#[derive(Default)]
pub struct Document {
    pub diagnostics: Vec<Diagnostic>,
    /// What the report itself says of the run having gone wrong, with a message for people.
    pub incomplete: Option<(Incomplete, String)>,
}

/// A JSON value as a line, a column or an index.
pub(super) fn number(value: &Value) -> Option<u32> {
    value.as_u64()?.try_into().ok()
}
