//! The Responses API, after the types of OpenAI's SDK, with a reasoning model and an account that may store nothing.

use super::*;
use crate::support::is_strict;

pub fn check(request: &Request) -> Result<Seen, String> {
    let body = &request.body;
    require(["/v1/responses", "/openai/responses"].contains(&&*request.path), "Unknown URL")?;
    require_openai_key(request)?;
    only_fields(body, "model instructions input store include tools tool_choice text max_output_tokens")?;
    require(body["store"] == false, "Store must be set to false")?;
    for tool in list(&body["tools"]) {
        only_fields(tool, "type name description parameters strict")?;
        check_function(&tool["name"], &tool["parameters"])?;
        require(tool["type"] == "function" && tool["strict"].is_boolean(), "Missing required parameter in 'tools'")?;
        require(is_strict(&tool["parameters"]), "Invalid schema for function")?;
    }
    if let Some(text) = body.get("text") {
        only_fields(&text["format"], "type name strict schema")?;
        string(&text["format"]["name"])?;
        require(is_strict(&text["format"]["schema"]), "Invalid schema")?;
    }

    let may_call = body["tools"].is_array() && body["tool_choice"] != "none";
    let mut seen = Seen { system: string(&body["instructions"])?.into(), may_call, ..Seen::default() };
    let mut open = OpenCalls::default();
    let mut has_reasoning = false;
    let input = list(&body["input"]);
    for (index, item) in input.iter().enumerate() {
        match item["type"].as_str().unwrap_or("message") {
            "message" if item["role"] == "user" => seen.text.push_str(string(&item["content"])?),
            "message" => require(has_reasoning && item["phase"].is_string(), "A message lacks its reasoning or phase")?,
            "reasoning" => {
                require(item["encrypted_content"] == signature(&input[..index]), "Items are not persisted")?;
                require(item["summary"].is_array(), "Missing required parameter: 'summary'")?;
                has_reasoning = true;
            }
            "function_call" => {
                require(has_reasoning, "A 'function_call' was provided without its required 'reasoning' item")?;
                string(&item["arguments"])?;
                open.0.push(item["call_id"].clone());
            }
            "function_call_output" => {
                open.answer(&item["call_id"])?;
                seen.add_result(&item["output"])?;
                has_reasoning = false;
            }
            _ => return Err("Invalid item type".into()),
        }
    }
    open.require_none()?;
    Ok(seen)
}

pub fn reply(body: &Value, says: &Says) -> Value {
    let input = list(&body["input"]);
    let encrypted = list(&body["include"]).contains(&json!("reasoning.encrypted_content")).then(|| signature(input));
    let mut output = vec![json!({ "type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": encrypted })];
    if !says.text.is_empty() {
        output.push(json!({
            "type": "message", "id": "msg_1", "role": "assistant", "status": "completed",
            "phase": if says.calls.is_empty() { "final_answer" } else { "commentary" },
            "content": [{ "type": "output_text", "text": says.text, "annotations": [] }],
        }));
    }
    for (index, (name, arguments)) in says.calls.iter().enumerate() {
        let id = format!("{}x{index}", input.len());
        output.push(json!({
            "type": "function_call", "id": format!("fc_{id}"), "call_id": format!("call_{id}"), "status": "completed",
            "name": name, "arguments": as_json_text(arguments),
        }));
    }
    json!({
        "object": "response", "status": "completed", "error": null, "incomplete_details": null, "output": output,
        "usage": { "input_tokens": 100, "output_tokens": 10 },
    })
}
