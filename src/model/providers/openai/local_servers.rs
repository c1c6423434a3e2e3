//! Recognises the servers that accept tools and a schema together, and then let the model call no tool.

use serde_json::Value;

use crate::domain::Limits;
use crate::model::providers::dialect::Quirk;
use crate::model::providers::endpoint::{Endpoint, Headers};

/// How to offer tools to the server that has sent this completion. `None` if it is none of those servers.
pub(super) fn quirk_of(
    reply: &Value,
    model: &str,
    endpoint: &Endpoint,
    headers: &Headers,
    limits: &Limits,
) -> Option<Quirk> {
    // Ollama refuses tools outright where the model has none.
    if reply["system_fingerprint"] == "fp_ollama" {
        return Some(Quirk::SchemaPreventsCalls);
    }
    let is_llama_cpp = reply["timings"]["prompt_n"].is_number();
    if !is_llama_cpp {
        return None;
    }
    // llama.cpp drops them in silence if the chat template has no place for them. Only its properties tell.
    let mut address = endpoint.address.clone();
    let base = endpoint.address.path().trim_end_matches("/chat/completions").trim_end_matches("/v1");
    address.set_path(&format!("{base}/props"));
    address.query_pairs_mut().append_pair("model", model);
    let properties = endpoint.get(&address, headers, limits).unwrap_or_default();
    let has_tools = properties["chat_template_caps"]["supports_tool_calls"] == true;
    Some(if has_tools { Quirk::SchemaPreventsCalls } else { Quirk::NoTools })
}
