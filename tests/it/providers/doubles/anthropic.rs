//! The Messages API, after the types of Anthropic's SDK, with a model whose thinking is bound to what came before it.

use super::*;
use crate::support::is_strict;

pub fn check(request: &Request) -> Result<Seen, String> {
    let body = &request.body;
    require(request.path == "/v1/messages" && request.header("x-api-key") == KEY, "invalid x-api-key")?;
    require(request.header("anthropic-version") == "2023-06-01", "anthropic-version: header is required")?;
    only_fields(body, "model max_tokens system messages tools tool_choice output_config")?;
    require(body["max_tokens"].is_u64(), "max_tokens: Field required")?;
    require(body["tool_choice"].is_null() || body["tool_choice"] == json!({ "type": "none" }), "Invalid tool_choice")?;
    for tool in list(&body["tools"]) {
        only_fields(tool, "name description input_schema")?;
        check_function(&tool["name"], &tool["input_schema"])?;
    }
    require(is_strict(&body["output_config"]["format"]["schema"]), "Invalid schema")?;
    let marks = body.to_string().matches(r#""cache_control":"#).count();
    require(marks <= 4, "A maximum of 4 blocks with cache_control may be provided")?;

    let may_call = body["tools"].is_array() && body["tool_choice"].is_null();
    let mut seen = Seen { system: string(&body["system"])?.into(), may_call, ..Seen::default() };
    let mut open = OpenCalls::default();
    let messages = list(&body["messages"]);
    require(messages.len() % 2 == 1, "The conversation must end with a user message")?;
    for (index, message) in messages.iter().enumerate() {
        let blocks = list(&message["content"]);
        require(message["role"] == ["user", "assistant"][index % 2], "Roles must alternate")?;
        require(!blocks.is_empty(), "All messages must have non-empty content")?;
        for block in blocks.iter().filter(|block| block["type"] == "text") {
            require(!string(&block["text"])?.trim().is_empty(), "Text content blocks must be non-empty")?;
        }
        if message["role"] == "assistant" {
            require(body["tools"].is_array(), "Requests with tool_use blocks must define tools")?;
            open = check_assistant(blocks, &messages[..index])?;
        } else {
            read_user(blocks, &mut open, &mut seen)?;
        }
    }
    Ok(seen)
}

fn check_assistant(blocks: &[Value], before: &[Value]) -> Result<OpenCalls, String> {
    require(blocks.starts_with(&thinking(before)), "Invalid `signature` in `thinking` block")?;
    let mut open = OpenCalls::default();
    for call in blocks.iter().filter(|block| block["type"] == "tool_use") {
        require(call["input"].is_object(), "tool_use.input: Input should be a valid dictionary")?;
        open.0.push(call["id"].clone());
    }
    Ok(open)
}

fn read_user(blocks: &[Value], open: &mut OpenCalls, seen: &mut Seen) -> Result<(), String> {
    for block in blocks {
        if block["type"] == "tool_result" {
            only_fields(block, "type tool_use_id content is_error cache_control")?;
            open.answer(&block["tool_use_id"])?;
            seen.add_result(&block["content"])?;
        } else {
            // Results come first.
            open.require_none()?;
            seen.text.push_str(string(&block["text"])?);
        }
    }
    open.require_none()
}

fn thinking(before: &[Value]) -> [Value; 2] {
    [
        json!({ "type": "thinking", "thinking": "", "signature": signature(before) }),
        json!({ "type": "redacted_thinking", "data": "opaque" }),
    ]
}

pub fn reply(body: &Value, says: &Says) -> Value {
    let messages = list(&body["messages"]);
    let mut content = thinking(messages).to_vec();
    content.push(json!({ "type": "text", "text": says.text }));
    for (index, (name, input)) in says.calls.iter().enumerate() {
        let id = format!("toolu_{}x{index}", messages.len());
        content.push(json!({ "type": "tool_use", "id": id, "name": name, "input": input }));
    }
    json!({
        "type": "message", "role": "assistant", "content": content, "stop_details": null,
        "stop_reason": if says.calls.is_empty() { "end_turn" } else { "tool_use" },
        "usage": { "input_tokens": 10, "cache_read_input_tokens": 90, "output_tokens": 10 },
    })
}
