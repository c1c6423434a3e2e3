//! Asking for JSON, and finding it in a reply that may be fenced or have reasoning before it.

use serde::{Deserialize, Deserializer};
use serde_json::{Map, Value, json};

/// Strict mode wants every property required and no others allowed. A model writes them in this order.
pub fn object(properties: &[(&str, &Value)]) -> Value {
    let required: Vec<_> = properties.iter().map(|(name, _)| name).collect();
    let properties: Map<_, _> =
        properties.iter().map(|(name, schema)| ((*name).to_owned(), (*schema).clone())).collect();
    json!({ "type": "object", "properties": properties, "required": required, "additionalProperties": false })
}

pub fn list_of(properties: &[(&str, &Value)]) -> Value {
    json!({ "type": "array", "items": object(properties) })
}

pub fn one_of<T: serde::Serialize>(words: impl IntoIterator<Item = T>) -> Value {
    json!({ "type": "string", "enum": words.into_iter().collect::<Vec<_>>() })
}

pub fn string() -> Value {
    json!({ "type": "string" })
}

pub fn integer() -> Value {
    json!({ "type": "integer" })
}

/// The last object that has one of `keys` or asks for a lookup: reasoning may hold drafts of it.
pub fn last_object(text: &str, keys: &[&str]) -> Option<Value> {
    let is_reply = |value: &Value| keys.iter().any(|key| value.get(key).is_some()) || value["lookups"][0].is_object();
    let mut last = None;
    let mut rest = text;
    while let Some(start) = rest.find('{') {
        rest = &rest[start..];
        let mut values = serde_json::Deserializer::from_str(rest).into_iter::<Value>();
        let length = match values.next() {
            Some(Ok(value)) => {
                last = Some(value).filter(is_reply).or(last);
                values.byte_offset()
            }
            // An earlier draft must not stand in for a final answer that is broken.
            _ if keys.iter().any(|key| rest[1..].trim_start().starts_with(&format!("\"{key}\""))) => {
                last = None;
                1
            }
            _ => 1,
        };
        rest = &rest[length..];
    }
    last
}

pub fn or_default<'de, D: Deserializer<'de>, T: Deserialize<'de> + Default>(deserializer: D) -> Result<T, D::Error> {
    Option::deserialize(deserializer).map(Option::unwrap_or_default)
}

/// The number that a value starts with, as in `12` or `"12-14"`; otherwise 0, which is no line.
pub fn line_number<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u32, D::Error> {
    let written = Value::deserialize(deserializer)?.to_string();
    let digits = written.trim_matches('"').split(|character: char| !character.is_ascii_digit()).next();
    Ok(digits.and_then(|digits| digits.parse().ok()).unwrap_or(0))
}
