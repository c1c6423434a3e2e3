//! Ollama's chat API, after its Go types. Like its older versions, it gives calls no IDs.

use super::*;

pub fn check(request: &Request) -> Result<Seen, String> {
    let body = &request.body;
    require(request.path == "/api/chat" && body["stream"] == false, "404 page not found")?;
    only_fields(body, "model messages stream format tools options truncate shift")?;
    for tool in list(&body["tools"]) {
        check_function(&tool["function"]["name"], &tool["function"]["parameters"])?;
    }
    // A format is a grammar, which has no place for a call.
    let mut seen = Seen { may_call: body["tools"].is_array() && body["format"].is_null(), ..Seen::default() };
    let mut open = OpenCalls::default();
    for message in list(&body["messages"]) {
        only_fields(message, "role content thinking tool_calls tool_name tool_call_id")?;
        let content = string(&message["content"])?;
        if message["role"] != "tool" {
            open.require_none()?;
        }
        match string(&message["role"])? {
            "system" => seen.system.push_str(content),
            "user" => seen.text.push_str(content),
            "assistant" => {
                require(message["thinking"] == "Hm.", "the thinking is lost")?;
                for call in list(&message["tool_calls"]) {
                    require(call["function"]["arguments"].is_object(), "cannot unmarshal string into arguments")?;
                    open.0.push(call["function"]["name"].clone());
                }
            }
            _ => {
                open.answer(&message["tool_name"])?;
                seen.add_result(&message["content"])?;
            }
        }
    }
    open.require_none()?;
    Ok(seen)
}

pub fn reply(_: &Value, says: &Says) -> Value {
    let mut message = json!({ "role": "assistant", "content": says.text, "thinking": "Hm." });
    if !says.calls.is_empty() {
        let call = |(name, arguments): &(&str, Value)| json!({ "function": { "name": name, "arguments": arguments } });
        message["tool_calls"] = says.calls.iter().map(call).collect();
    }
    json!({ "message": message, "done": true, "done_reason": "stop", "prompt_eval_count": 100, "eval_count": 10 })
}
