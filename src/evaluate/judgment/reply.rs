//! Reads a model's reply.

use serde::Deserialize;

use crate::checks::Check;
use crate::evaluate::lookup::{Lookup, NO_VERDICT};
use crate::model::structured::{self, line_number, or_default};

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

impl Claim {
    pub fn is_about(&self, check: &Check) -> bool {
        check.answers_to(self.check.trim())
    }
}

impl Reply {
    /// A model that still wants to look something up has not given its verdict.
    pub fn settled_unless(self, may_look_up: bool) -> Result<Self, String> {
        if may_look_up || self.lookups.is_empty() { Ok(self) } else { Err(NO_VERDICT.into()) }
    }

    pub fn parse(text: &str) -> Result<Self, String> {
        let reply = structured::last_object(text, &["findings"]).and_then(|object| serde_json::from_value(object).ok());
        reply.ok_or_else(|| "The model's reply is not the JSON that was asked for.".to_owned())
    }
}
