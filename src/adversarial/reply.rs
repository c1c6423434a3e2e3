//! Reads the reviewer's reply. Only `findings` is needed; what is spelt oddly is taken, with a warning.

use serde::Deserialize;
use serde_json::Value;

use super::prose;
use crate::domain::{Category, FindingId, Keyword, Severity};
use crate::markdown::{self, Block, BlockKind};
use crate::model::structured::{self, line_number, or_default};
use crate::text;

const NOT_THE_JSON: &str = "The reviewer's reply is not the JSON that was asked for.";

#[derive(Default)]
pub(super) struct Reply {
    pub claims: Vec<Claim>,
    pub withdrawn: Vec<(FindingId, String)>,
    pub fixed: Vec<FindingId>,
    pub questions: Vec<String>,
    pub summary: String,
    pub warnings: Vec<String>,
}

/// A finding as the reviewer gave it, before any of it is believed.
#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub(super) struct Claim {
    pub id: Value,
    #[serde(deserialize_with = "or_default", alias = "path")]
    pub file: String,
    #[serde(deserialize_with = "line_number")]
    pub line: u32,
    #[serde(deserialize_with = "or_default")]
    pub quote: String,
    #[serde(deserialize_with = "or_default", alias = "message")]
    pub description: String,
    #[serde(deserialize_with = "or_default")]
    pub category: String,
    #[serde(deserialize_with = "or_default")]
    pub severity: String,
    #[serde(deserialize_with = "or_default")]
    pub suggestion: String,
    pub repro: Value,
}

impl Reply {
    pub fn parse(text: &str) -> Result<Self, String> {
        let Some(object) = structured::last_object(text, &["findings", "verdict"]) else {
            // JSON that is cut short must not be read as prose that finds nothing.
            let is_broken_json = text.contains("\"findings\"") || text.contains("\"verdict\"");
            return if is_broken_json { Err(NOT_THE_JSON.into()) } else { prose::parse(text) };
        };
        let approves =
            object["verdict"].as_str().is_some_and(|verdict| verdict.trim().eq_ignore_ascii_case("approved"));
        let claims: Vec<Claim> = match &object["findings"] {
            Value::Null if approves => Vec::new(),
            findings => Vec::deserialize(findings).map_err(|_| NOT_THE_JSON)?,
        };

        let items = |key: &str| object[key].as_array().into_iter().flatten();
        let words =
            |item: &Value, key: &str| item.as_str().or(item[key].as_str()).unwrap_or_default().trim().to_owned();
        let id = |item: &Value| words(item, "id").parse().ok();
        let mut warnings: Vec<_> = claims.iter().flat_map(Claim::oddities).collect();
        if claims.is_empty() && object["verdict"].is_string() && !approves {
            warnings.push("the reviewer did not approve, but gave no finding".into());
        }
        Ok(Self {
            claims,
            withdrawn: items("withdrawn").filter_map(|item| Some((id(item)?, words(&item["reason"], "")))).collect(),
            fixed: items("fixed").filter_map(id).collect(),
            questions: items("questions").map(|item| words(item, "question")).filter(|text| !text.is_empty()).collect(),
            summary: words(&object["summary"], ""),
            warnings,
        })
    }

    /// Adds the reply on another part of the change.
    pub fn absorb(&mut self, other: Self) {
        self.claims.extend(other.claims);
        self.withdrawn.extend(other.withdrawn);
        self.fixed.extend(other.fixed);
        self.questions.extend(other.questions);
        self.summary = format!("{} {}", self.summary, other.summary).trim().to_owned();
        self.warnings.extend(other.warnings);
    }
}

impl Claim {
    pub fn named_id(&self) -> Option<FindingId> {
        self.id.as_str()?.trim().parse().ok()
    }

    pub fn category(&self) -> Category {
        prose::category_in(&self.category).unwrap_or(Category::Correctness)
    }

    pub fn severity(&self) -> Severity {
        prose::severity_in(&self.severity).unwrap_or(Severity::Medium)
    }

    /// Without the fence that a model may put round it.
    pub fn script(&self) -> Option<String> {
        let script = self.repro.as_str().or(self.repro["script"].as_str())?.trim();
        let unfenced = match &markdown::blocks(script, 0)[..] {
            [Block { kind: BlockKind::Fence(fence), .. }] => fence.text.trim().trim_end_matches("```").to_owned(),
            _ => script.to_owned(),
        };
        Some(unfenced).filter(|script| !script.is_empty())
    }

    fn oddities(&self) -> impl Iterator<Item = String> {
        let odd = |what: &str, given: &str, taken: &str| {
            let warning = format!("the reviewer's {what} {} is taken as `{taken}`", text::code(&text::clip(given, 40)));
            (!given.trim().eq_ignore_ascii_case(taken)).then_some(warning)
        };
        odd("category", &self.category, self.category().word()).into_iter().chain(odd(
            "severity",
            &self.severity,
            self.severity().word(),
        ))
    }
}
