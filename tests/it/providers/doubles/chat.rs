//! Chat Completions, after the types of OpenAI's SDK. Like Gemini, it wants its signature back with each turn's calls.

use super::*;
use crate::support::is_strict;

pub fn check(request: &Request) -> Result<Seen, String> {
    let body = &request.body;
    require(request.path.ends_with("/chat/completions"), "Unknown URL")?;
    require_openai_key(request)?;
    only_fields(body, "model messages tools tool_choice response_format max_completion_tokens max_tokens")?;
    require(body["tools"] != json!([]), "Invalid 'tools': empty array")?;
    require(body["tool_choice"].is_null() || body["tools"].is_array(), "'tool_choice' needs 'tools'")?;
    for tool in list(&body["tools"]) {
        require(tool["type"] == "function", "Invalid 'tools[].type'")?;
        check_function(&tool["function"]["name"], &tool["function"]["parameters"])?;
    }
    require(is_strict(&body["response_format"]["json_schema"]["schema"]), "Invalid schema")?;

    let mut seen = Seen { may_call: body["tools"].is_array() && body["tool_choice"] != "none", ..Seen::default() };
    let mut open = OpenCalls::default();
    let messages = list(&body["messages"]);
    for (index, message) in messages.iter().enumerate() {
        if message["role"] != "tool" {
            open.require_none()?;
        }
        match string(&message["role"])? {
            "system" => seen.system.push_str(string(&message["content"])?),
            "user" => seen.text.push_str(string(&message["content"])?),
            "assistant" => open = check_calls(message, &messages[..index])?,
            "tool" => {
                only_fields(message, "role tool_call_id content")?;
                open.answer(&message["tool_call_id"])?;
                seen.add_result(&message["content"])?;
            }
            _ => return Err("Invalid role".into()),
        }
    }
    open.require_none()?;
    Ok(seen)
}

fn check_calls(message: &Value, before: &[Value]) -> Result<OpenCalls, String> {
    let calls = list(&message["tool_calls"]);
    let signed = calls.first().map(|call| &call["extra_content"]["google"]["thought_signature"]);
    require(signed == Some(&json!(signature(before))), "Function call is missing a thought_signature")?;
    let mut open = OpenCalls::default();
    for call in calls {
        require(call["type"] == "function", "Invalid 'tool_calls[].type'")?;
        require(!string(&call["id"])?.is_empty() && !open.0.contains(&call["id"]), "Duplicate tool call ID")?;
        // llama.cpp parses them for its template.
        let arguments = serde_json::from_str::<Value>(string(&call["function"]["arguments"])?);
        require(arguments.is_ok(), "Failed to parse tool call arguments as JSON")?;
        open.0.push(call["id"].clone());
    }
    Ok(open)
}

pub fn reply(body: &Value, says: &Says) -> Value {
    let messages = list(&body["messages"]);
    let content = Some(&says.text).filter(|text| !text.is_empty());
    let mut message = json!({ "role": "assistant", "content": content, "refusal": null, "annotations": [] });
    let call = |(index, (name, arguments)): (usize, &(&str, Value))| {
        let function = json!({ "name": name, "arguments": as_json_text(arguments) });
        json!({ "id": format!("call_{}x{index}", messages.len()), "type": "function", "function": function })
    };
    if !says.calls.is_empty() {
        message["tool_calls"] = says.calls.iter().enumerate().map(call).collect();
        message["tool_calls"][0]["extra_content"] = json!({ "google": { "thought_signature": signature(messages) } });
    }
    let finish_reason = if says.calls.is_empty() { "stop" } else { "tool_calls" };
    json!({
        "object": "chat.completion",
        "choices": [{ "index": 0, "finish_reason": finish_reason, "message": message }],
        "usage": { "prompt_tokens": 100, "completion_tokens": 10 },
    })
}
