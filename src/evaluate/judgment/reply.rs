//! Reads a model's reply, which may be fenced or have reasoning before it.

use serde::Deserialize;
use serde_json::Value;

use crate::checks::Check;

#[derive(Deserialize)]
pub(super) struct Reply {
    #[serde(default)]
    pub findings: Vec<Claim>,
    #[serde(default, deserialize_with = "or_default")]
    pub lookups: Vec<Lookup>,
    #[serde(default, deserialize_with = "or_default")]
    pub undecided: Vec<Undecided>,
}

/// A finding as the model gave it, before any of it is believed.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Claim {
    #[serde(deserialize_with = "or_default")]
    pub check: String,
    #[serde(deserialize_with = "or_default")]
    pub path: String,
    #[serde(deserialize_with = "line_number")]
    pub line: u32,
    #[serde(deserialize_with = "or_default")]
    pub quote: String,
    #[serde(deserialize_with = "or_default")]
    pub message: String,
    pub suggestion: Option<String>,
}

#[derive(Deserialize)]
pub(super) struct Undecided {
    pub check: String,
    #[serde(default, deserialize_with = "or_default")]
    pub reason: String,
}

#[derive(Deserialize)]
pub(super) struct Lookup {
    pub tool: String,
    #[serde(default, deserialize_with = "or_default")]
    pub argument: String,
}

impl Claim {
    pub fn is_about(&self, check: &Check) -> bool {
        check.answers_to(self.check.trim())
    }
}

impl Reply {
    /// A model that still wants to look something up has not given its verdict.
    pub fn settled_unless(self, may_look_up: bool) -> Result<Self, String> {
        if may_look_up || self.lookups.is_empty() {
            Ok(self)
        } else {
            Err("The model kept asking for lookups, and gave no verdict.".into())
        }
    }

    /// Takes the last object that has `findings`: reasoning may hold drafts of it.
    pub fn parse(text: &str) -> Result<Self, String> {
        let unusable = || "The model's reply is not the JSON that was asked for.".to_owned();
        let mut last = None;
        let mut rest = text;
        while let Some(start) = rest.find('{') {
            rest = &rest[start..];
            let mut values = serde_json::Deserializer::from_str(rest).into_iter::<Value>();
            let length = match values.next() {
                Some(Ok(value)) => {
                    last = Some(value)
                        .filter(|value| value.get("findings").is_some() || value["lookups"][0].is_object())
                        .or(last);
                    values.byte_offset()
                }
                // An earlier draft must not stand in for a final answer that is broken.
                _ if rest[1..].trim_start().starts_with("\"findings\"") => {
                    last = None;
                    1
                }
                _ => 1,
            };
            rest = &rest[length..];
        }
        serde_json::from_value(last.ok_or_else(unusable)?).map_err(|_| unusable())
    }
}

fn or_default<'de, D: serde::Deserializer<'de>, T: Deserialize<'de> + Default>(deserializer: D) -> Result<T, D::Error> {
    Option::deserialize(deserializer).map(Option::unwrap_or_default)
}

/// The line is only a hint, so one that is no number spoils nothing.
fn line_number<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<u32, D::Error> {
    Ok(Value::deserialize(deserializer)?.to_string().trim_matches('"').parse().unwrap_or(0))
}
