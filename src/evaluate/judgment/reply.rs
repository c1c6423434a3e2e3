//! Reads a model's reply, which may be fenced or have reasoning before it.

use serde::Deserialize;
use serde_json::Value;

#[derive(Deserialize)]
pub(super) struct Reply {
    pub findings: Vec<Claim>,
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
    line: Value,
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

impl Claim {
    pub fn line(&self) -> u32 {
        self.line.to_string().trim_matches('"').parse().unwrap_or(0)
    }
}

impl Reply {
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
                    last = Some(value).filter(|value| value.get("findings").is_some()).or(last);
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
