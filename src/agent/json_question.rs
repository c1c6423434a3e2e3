//! Asks a model one question, with no tools, whose answer is a JSON object.

use schemars::JsonSchema;
use serde::de::DeserializeOwned;

use crate::domain::{Limits, Transcript};
use crate::model::{Failure, Message, Model, Request, Schema, ToolOffer};
use crate::redact::Redactor;
use crate::text;

/// The model's answer. A reply that holds none is asked for once more. The error says why there is none.
pub fn ask_for_json<T: DeserializeOwned + JsonSchema>(
    model: &Model,
    instructions: &str,
    prompt: String,
    limits: &Limits,
) -> Result<T, String> {
    const UNREADABLE: &str = "The reply did not hold the JSON object that was asked for.";
    for prompt in [prompt.clone(), format!("{prompt}\n{UNREADABLE} Reply with nothing else.\n")] {
        if let Some(answer) = last_object_in(&ask::<T>(model, instructions, prompt, limits).map_err(Failure::reason)?) {
            return Ok(answer);
        }
    }
    Err(UNREADABLE.into())
}

/// The text of the model's reply to one request for a `T`, without its thinking.
pub(super) fn ask<T: JsonSchema>(
    model: &Model,
    instructions: &str,
    prompt: String,
    limits: &Limits,
) -> Result<String, Failure> {
    let request = Request {
        instructions,
        preamble: "",
        messages: vec![Message::User(prompt)],
        offer: ToolOffer::default(),
        may_call_tools: false,
        is_correction: false,
        reply_schema: Schema::of::<T>(),
    };
    let reply = model.send(&request, limits, &mut Transcript::default())?.text;
    Ok(reply.rsplit("</think>").next().unwrap_or(&reply).trim().to_owned())
}

/// The last JSON object in a reply that is a `T`.
pub(super) fn last_object_in<T: DeserializeOwned>(reply: &str) -> Option<T> {
    let object_at = |(start, _)| serde_json::Deserializer::from_str(&reply[start..]).into_iter().next()?.ok();
    reply.rmatch_indices('{').find_map(object_at)
}

/// A section of a prompt that holds material to read, masked and fenced.
pub fn data_section(title: &str, data: &str, redactor: &Redactor) -> String {
    format!("# {title}\n\n{}\n\n", text::fenced("data", redactor.mask(data).trim_end()))
}
