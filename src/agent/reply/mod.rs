//! The one reader of a model's replies. Whatever alleges a fault becomes a claim, however it is written, and what is
//! left unclear becomes a flaw. A claim then goes only by being repeated, or refuted by name.

mod abstention;
mod claim;
mod disapproval;
mod faults;
mod flaw;
mod grounds;
mod labels;
mod location;
mod merge;
mod negation;
mod parse;
mod prose;
mod reader;
mod reminder;
mod retraction;
mod scan;
mod similarity;
mod tool_calls;
mod words;

use serde_json::{Map, Value};

pub use claim::{Claim, Form, unfenced};
pub use faults::plays_down;
pub use flaw::Flaw;
pub use grounds::{has_not_checked, is_bare_verdict};
pub use labels::category_in;
pub use reader::ClaimProblem;
pub(super) use reader::{Attempt, Reader};
pub use reminder::Refutation;
pub(super) use reminder::reminder;
pub use similarity::{MIN_SIMILARITY, Sameness, compare, compare_under_same_id, shared_words};

/// Stands between the texts in a reply's `record`. It is no part of any JSON.
const SEPARATOR: char = '\u{1e}';

/// What a model has answered to one question, sorted into claims and the rest.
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

impl Reply {
    /// A reply that makes these claims and says nothing else.
    pub fn with_claims(claims: Vec<Claim>) -> Self {
        Self { claims, ..Self::default() }
    }

    /// What any of its documents lists under `key`.
    pub fn listed(&self, key: &str) -> Vec<&Value> {
        self.documents.iter().flat_map(|document| items(document, key)).collect()
    }

    /// What every one of its documents lists under `key`. Whatever speaks for the change needs that, since one document
    /// may be a draft or a quotation.
    fn listed_by_all(&self, key: &str) -> Vec<&Value> {
        if self.flaw.is_some() {
            return Vec::new();
        }
        let Some((last, others)) = self.documents.split_last() else { return Vec::new() };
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
            && !disapproval::in_unrequested_text(&self.remarks)
    }

    /// What the model sent: its reply, and then the one that it gave when it was asked again.
    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.record.split(SEPARATOR)
    }

    /// The last text that the model sent.
    pub fn text(&self) -> &str {
        self.texts().last().unwrap_or_default()
    }
}

/// The items under `key`, less those that say nothing. A value that should have been a list is its one item.
fn items<'a>(document: &'a Map<String, Value>, key: &str) -> Vec<&'a Value> {
    let all = match document.get(key) {
        Some(Value::Array(items)) => items.iter().collect(),
        other => Vec::from_iter(other),
    };
    all.into_iter().filter(|item| !disapproval::is_blank(item)).collect()
}
