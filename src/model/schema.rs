//! The JSON schema of a reply, derived from a type and reduced to what strict providers accept.

use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, SchemaGenerator, json_schema};
use serde_json::{Map, Value, json};

use crate::domain::Keyword;

/// The shape that a reply, or a part of one, should have. A model writes the fields in the order of the type's.
#[derive(Clone)]
pub struct Schema(Value);

impl Schema {
    /// The schema of `T`, which consists of structs, lists, strings, numbers, booleans and enums without data.
    pub fn of<T: JsonSchema>() -> Self {
        let settings = SchemaSettings::default().with(|settings| settings.inline_subschemas = true);
        Self(settings.into_generator().into_root_schema_for::<T>().to_value())
    }

    /// Adds a last field to the schema of a struct. A field that it has already keeps its place.
    pub fn with_field(mut self, name: &str, field: Self) -> Self {
        self.0["properties"][name] = field.0;
        self
    }

    /// Leaves out each field of this name, at any depth.
    pub fn without_field(mut self, name: &str) -> Self {
        remove_field(&mut self.0, name);
        self
    }

    /// Whether the schema of a struct has this field.
    pub fn has_field(&self, name: &str) -> bool {
        !self.0["properties"][name].is_null()
    }

    /// Allows only `words` in each field of this name, at any depth. For words that are known only at run time.
    pub fn with_choices(mut self, name: &str, words: &[&str]) -> Self {
        set_choices(&mut self.0, name, words);
        self
    }

    /// The schema as it is sent.
    pub(super) fn to_json(&self) -> Value {
        strict(&self.0)
    }
}

/// The schema of a field that holds one of a keyword's words, for `#[schemars(schema_with)]`.
pub fn keyword_schema<K: Keyword>(_: &mut SchemaGenerator) -> schemars::Schema {
    let words: Vec<_> = K::WORDS.iter().map(|(word, _)| word).collect();
    json_schema!({ "type": "string", "enum": words })
}

/// Sets `enum` on each property called `name` within `schema`.
fn set_choices(schema: &mut Value, name: &str, words: &[&str]) {
    if let Some(items) = schema.get_mut("items") {
        set_choices(items, name, words);
    }
    let Some(Value::Object(properties)) = schema.get_mut("properties") else { return };
    for (key, property) in properties {
        if key == name {
            property["enum"] = words.into();
        } else {
            set_choices(property, name, words);
        }
    }
}

/// Removes each property called `name` within `schema`.
fn remove_field(schema: &mut Value, name: &str) {
    if let Some(items) = schema.get_mut("items") {
        remove_field(items, name);
    }
    let Some(Value::Object(properties)) = schema.get_mut("properties") else { return };
    properties.shift_remove(name);
    for property in properties.values_mut() {
        remove_field(property, name);
    }
}

/// Keeps only a schema's structure, without titles, descriptions, formats or bounds. Strict mode wants every property
/// required, and no others allowed.
fn strict(schema: &Value) -> Value {
    let mut kept = json!({ "type": schema["type"] });
    if let Some(properties) = schema["properties"].as_object() {
        let properties: Map<_, _> = properties.iter().map(|(name, field)| (name.clone(), strict(field))).collect();
        let required: Vec<_> = properties.keys().cloned().collect();
        kept["properties"] = properties.into();
        kept["required"] = required.into();
        kept["additionalProperties"] = false.into();
    }
    if let Some(items) = schema.get("items") {
        kept["items"] = strict(items);
    }
    if let Some(words) = schema.get("enum") {
        kept["enum"] = words.clone();
    }
    kept
}
