//! The one reader of a model's replies. Whatever alleges a fault becomes a claim, however it is written, and what is
//! left unclear becomes a flaw. A claim then goes only by being repeated, or refuted by name.

mod allegation;
mod claim;
mod dialogue;
mod dissent;
mod parse;
mod prose;
mod retraction;
mod sameness;
pub(super) mod scan;
mod wording;

use serde_json::{Map, Value};

pub use claim::{Claim, Form, unfenced};
pub use dialogue::{Reader, refuted_schema, reminder};
pub use sameness::{Sameness, compare};
pub use wording::{ALIKE, category_in, plays_down, shared_words};

/// How a review that ends in an unusable reply can go on.
pub const RETRY: &str = "Run the review again, or name another model.";

#[derive(Default)]
pub struct Reply {
    pub claims: Vec<Claim>,
    /// Why the reply as a whole is no verdict. Its claims count all the same.
    pub flaw: Option<Flaw>,
    /// What has been dropped, and why.
    pub notes: Vec<String>,
    /// The texts that it was read from, for a cache.
    pub record: String,
    /// Each JSON object that is a whole reply, with its keys in lower case.
    documents: Vec<Map<String, Value>>,
    /// What it says outside its lists: its summary, other fields, and the text around the JSON.
    remarks: String,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Flaw {
    /// It has no JSON.
    Prose { approves: bool, rejects: bool },
    /// Its JSON does not parse, or has no list of findings.
    Broken,
    /// It speaks against the change or declines to review it, and gives no finding.
    Contradiction,
    /// Its JSON is a verdict, and only the words around it raise a doubt. Given twice, that is believed.
    Doubt,
    /// It asks for lookups when there are no more.
    Unfinished,
    /// It has more claims than are read.
    Endless,
}

impl Flaw {
    pub fn reason(self) -> String {
        let reason = match self {
            Self::Prose { .. } | Self::Broken | Self::Unfinished => {
                "The model's reply is not the JSON that was asked for."
            }
            Self::Contradiction | Self::Doubt => "The model did not approve, but gave no finding.",
            Self::Endless => "The model gave more findings than can be read.",
        };
        format!("{reason} {RETRY}")
    }
}

impl Reply {
    /// As if a model had just made these claims.
    pub fn claiming(claims: Vec<Claim>) -> Self {
        Self { claims, ..Self::default() }
    }

    /// What any of its documents lists under `key`.
    pub fn all(&self, key: &str) -> Vec<&Value> {
        self.documents.iter().flat_map(|document| items(document, key)).collect()
    }

    /// What all of its documents list under `key`. For what speaks for the change: one may be a draft or a quotation.
    fn agreed(&self, key: &str) -> Vec<&Value> {
        let Some((last, others)) = self.documents.split_last().filter(|_| self.flaw.is_none()) else {
            return Vec::new();
        };
        items(last, key)
            .into_iter()
            .filter(|item| others.iter().all(|other| items(other, key).contains(item)))
            .collect()
    }

    /// Whether it is one document, given at the first asking, with no fields but these and no remark that could be
    /// meant against the change.
    pub fn has_only(&self, keys: &[&str]) -> bool {
        let is_plain = |document: &Map<_, _>| document.keys().all(|key: &String| keys.contains(&key.as_str()));
        self.texts().count() == 1
            && matches!(&self.documents[..], [document] if is_plain(document))
            && !dissent::in_aside(&self.remarks)
    }

    pub fn wants_lookups(&self) -> bool {
        self.documents.last().is_some_and(|document| !items(document, "lookups").is_empty())
    }

    /// What the model sent: its reply, and then the one that it gave when it was asked again.
    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.record.split(dialogue::SEPARATOR)
    }

    /// The latest of those.
    pub fn text(&self) -> &str {
        self.texts().last().unwrap_or_default()
    }
}

/// A value that should have been a list is its one item. One that says nothing is left out.
fn items<'a>(document: &'a Map<String, Value>, key: &str) -> Vec<&'a Value> {
    let all = match document.get(key) {
        Some(Value::Array(items)) => items.iter().collect(),
        other => Vec::from_iter(other),
    };
    all.into_iter().filter(|item| !dissent::is_blank(item)).collect()
}
