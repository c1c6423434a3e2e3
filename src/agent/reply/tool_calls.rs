//! Reads the tool calls out of a reply. Native calls join its `lookups`, so that the rest of a session knows one kind.

use serde_json::{Map, Value, json};

use super::{Claim, Form, Reply, faults, items, parse, prose};
use crate::model::{NativeCall, TOOL_CALLS_FIELD, ToolCall};
use crate::text::static_regex;

/// Stands between a reply's text and its native calls, in its `record`. It is no part of any JSON.
const CALLS_SEPARATOR: char = '\u{1f}';

/// One tool call of a reply, as the model has written it.
pub(in crate::agent) struct RequestedCall {
    /// Set for a native call.
    pub call_id: Option<String>,
    /// The tool's name and its arguments, to show the model which call is meant.
    pub written: String,
    /// `None` if it is malformed.
    pub call: Option<ToolCall>,
}

impl Reply {
    /// Whether it calls tools, and so is not the model's final answer.
    pub fn wants_lookups(&self) -> bool {
        !self.call_entries().is_empty()
    }

    /// Its calls: those in `lookups`, and then the native ones.
    pub(in crate::agent) fn tool_calls(&self) -> Vec<RequestedCall> {
        self.call_entries().into_iter().map(read_call).collect()
    }

    /// A model's text and its native calls as one text, which `parse_with_calls` reads.
    pub(in crate::agent) fn record_of(text: &str, calls: &[NativeCall]) -> String {
        let text = text.replace(CALLS_SEPARATOR, " ");
        if calls.is_empty() { text } else { format!("{text}{CALLS_SEPARATOR}{}", json!(calls)) }
    }

    /// Such a text, fit to be shown.
    pub(in crate::agent) fn readable(record: &str) -> String {
        record.replace(CALLS_SEPARATOR, "\n")
    }

    /// The calls of the last document. An earlier one may be a draft.
    fn call_entries(&self) -> Vec<&Value> {
        self.documents.last().map(|document| items(document, TOOL_CALLS_FIELD)).unwrap_or_default()
    }
}

/// Reads one text from a model, and the native calls that came with it.
pub(super) fn parse_with_calls(record: &str) -> Reply {
    let (text, calls) = record.split_once(CALLS_SEPARATOR).unwrap_or((record, ""));
    let mut calls: Vec<Value> = serde_json::from_str(calls).unwrap_or_default();
    let mut text = take_written_calls(text, &mut calls);
    if calls.is_empty() {
        return parse::reply(&text);
    }
    text.extend(calls.iter().filter_map(|call| findings_in(&call["arguments"])).map(|found| format!("\n{found}")));
    let mut reply = parse::reply(&text);
    if reply.documents.is_empty() {
        reply.claims.retain(is_more_than_a_plan);
    }
    let mut entries: Vec<_> = reply.call_entries().into_iter().cloned().collect();
    entries.extend(calls);
    let mut document = reply.documents.pop().unwrap_or_default();
    document.insert(TOOL_CALLS_FIELD.into(), entries.into());
    reply.documents.push(document);
    reply
}

/// Moves the calls that a server has left in the text, in their `<tool_call>` tags, to `calls`. Returns the rest.
fn take_written_calls(text: &str, calls: &mut Vec<Value>) -> String {
    static_regex!(TAGGED, r"(?s)<tool_call>(.*?)</tool_call>");
    let take = |found: &regex::Captures<'_>| {
        let call: Value = serde_json::from_str(&found[1]).unwrap_or_default();
        // Anything but a plain call stays in the text, where a finding in it is seen.
        let is_plain = call["arguments"].is_object() && call.as_object().is_some_and(|fields| fields.len() == 2);
        let Some(name) = call["name"].as_str().filter(|_| is_plain) else { return found[0].to_owned() };
        calls.push(json!({ "tool": name, "arguments": call["arguments"] }));
        String::new()
    };
    TAGGED.replace_all(text, take).into_owned()
}

/// The findings that a model has passed to a tool of its own invention, as a reply that lists them.
fn findings_in(arguments: &Value) -> Option<Value> {
    if arguments["findings"].as_array().is_some_and(|findings| !findings.is_empty()) {
        return Some(json!({ "findings": arguments["findings"] }));
    }
    let is_finding = ["description", "message"].iter().any(|key| arguments[key].is_string())
        && ["quote", "severity", "check"].iter().any(|key| arguments[key].is_string());
    is_finding.then(|| json!({ "findings": [arguments] }))
}

/// Whether a claim beside a tool call says that something is wrong, and not only what the model means to look for.
fn is_more_than_a_plan(claim: &Claim) -> bool {
    static_regex!(PLAN, r"(?is)\b(?:let me|let['’]s|I['’]ll|I will|I need to|I want to|I should)\b.*?(?:[.!?:]\s|$)");
    claim.form != Form::Prose
        || faults::states_fault(&claim.message)
        || !prose::claims(&PLAN.replace_all(&claim.message, "")).is_empty()
}

/// Reads an entry of `lookups`. A native call has its arguments in a field of their own.
fn read_call(entry: &Value) -> RequestedCall {
    let tool = entry["tool"].as_str();
    let mut arguments = entry.get("arguments").unwrap_or(entry).clone();
    if let Some(fields) = arguments.as_object_mut() {
        fields.shift_remove("tool");
    }
    RequestedCall {
        call_id: entry["call_id"].as_str().map(str::to_owned),
        written: format!("{} {arguments}", tool.unwrap_or_default()),
        call: tool.zip(arguments.as_object()).and_then(|(tool, fields)| tool_call(tool, fields)),
    }
}

/// The call with these arguments, unless they are of the wrong type or the model has made up their names.
fn tool_call(tool: &str, fields: &Map<String, Value>) -> Option<ToolCall> {
    if !fields.contains_key("argument") && fields.keys().any(|name| name != "path") {
        return None;
    }
    let call = json!({ "tool": tool, "argument": fields.get("argument"), "path": fields.get("path") });
    serde_json::from_value(call).ok()
}
