//! Asking for JSON: the parts of a schema.

use serde::{Deserialize, Deserializer};
use serde_json::{Map, Value, json};

use super::reply::scan::{self, Piece};

/// The schema of an object. Strict mode wants every property required and no others allowed. A model writes them in
/// this order.
pub fn object(properties: &[(&str, &Value)]) -> Value {
    let required: Vec<_> = properties.iter().map(|(name, _)| name).collect();
    let properties: Map<_, _> =
        properties.iter().map(|(name, schema)| ((*name).to_owned(), (*schema).clone())).collect();
    json!({ "type": "object", "properties": properties, "required": required, "additionalProperties": false })
}

/// The schema of a list of objects.
pub fn list_of(properties: &[(&str, &Value)]) -> Value {
    json!({ "type": "array", "items": object(properties) })
}

/// The schema of a string that is one of `words`.
pub fn one_of<T: serde::Serialize>(words: impl IntoIterator<Item = T>) -> Value {
    json!({ "type": "string", "enum": words.into_iter().collect::<Vec<_>>() })
}

/// The schema of any string.
pub fn string() -> Value {
    json!({ "type": "string" })
}

/// The schema of a boolean.
pub fn boolean() -> Value {
    json!({ "type": "boolean" })
}

/// The schema of a whole number.
pub fn integer() -> Value {
    json!({ "type": "integer" })
}

/// The last object that has one of `keys` or asks for a lookup.
pub fn last_object(text: &str, keys: &[&str]) -> Option<Value> {
    let objects = scan::pieces(text).into_iter().filter_map(|piece| match piece {
        Piece::Object(object) => Some(Value::Object(object)),
        Piece::Text(_) => None,
    });
    objects.rev().find(|value| keys.iter().any(|key| value.get(key).is_some()) || value["lookups"][0].is_object())
}

/// Reads `null` as the type's default.
pub fn or_default<'de, D: Deserializer<'de>, T: Deserialize<'de> + Default>(deserializer: D) -> Result<T, D::Error> {
    Option::deserialize(deserializer).map(Option::unwrap_or_default)
}
