//! Sorts every part of one reply into claims, other fields and prose, and says what is wrong with the whole.

use std::collections::HashSet;

use serde_json::{Map, Value};

use super::disapproval::{self, Certainty};
use super::scan::{self, Piece};
use super::words::{has_listed_word, words};
use super::{Claim, Flaw, Form, Reply, abstention, faults, items, prose, retraction, similarity};
use crate::domain::Severity;
use crate::text::{self, static_regex};

/// The keys of the list of findings.
const CLAIM_LISTS: [&str; 2] = ["findings", "issues"];
/// Lists that hold no claims, whatever their items look like.
const OTHER_LISTS: [&str; 6] = ["undecided", "lookups", "refuted", "withdrawn", "fixed", "questions"];
/// The most claims that are read from one reply.
const MAX_CLAIMS: usize = 300;
/// The most duplicates without a line that are kept.
const MAX_REPEATS: usize = 10;
/// Words of a verdict for the change.
const APPROVALS: &str = "approve* pass* ok okay lgtm accept* clean success* true";
/// Words of a verdict against it, which outweigh those.
const REJECTIONS: &str = "not no changes fail* reject* block* revise escalate error incomplete partial false";

/// What has been found in a reply so far.
#[derive(Default)]
struct Parts {
    claims: Vec<Claim>,
    /// Each object that is a whole reply, with its keys in lower case.
    documents: Vec<Map<String, Value>>,
    /// The text around the JSON, and that of the fields that were not asked for.
    prose: String,
    /// The text around the JSON alone.
    around_json: String,
    summary: String,
    /// Whether there is a list of findings, even an empty one.
    has_list: bool,
    /// Whether there is JSON that does not parse, or findings that are no list.
    is_broken: bool,
    approves: bool,
    rejects: bool,
    /// Whether a field that was not asked for speaks against the change.
    disapproves: bool,
    /// Whether one may be meant so, or the list of findings is only nearly an empty one.
    may_disapprove: bool,
}

/// Reads one text from a model. Its reasoning makes no claims.
pub(super) fn reply(text: &str) -> Reply {
    let (reasoning, answer) = scan::split_reasoning(text);
    let is_bare_list = super::unfenced(answer).trim() == "[]";
    let mut reply = Parts::of(if is_bare_list { r#"{"findings": null}"# } else { answer }).into_reply();
    let drafts = Parts::of(reasoning).claims.iter().filter(|claim| claim.form == Form::Json).count();
    if drafts > 0 && reply.claims.is_empty() && reply.flaw.is_none() {
        let drafts = text::count(drafts, "finding");
        reply.notes.push(format!("the model drafted {drafts} in its reasoning, and then answered that there is none"));
    }
    reply
}

impl Parts {
    /// Sorts every piece of the text.
    fn of(text: &str) -> Self {
        let mut parts = Self::default();
        for piece in scan::pieces(text) {
            match piece {
                Piece::Object(object) => parts.add_object(&object),
                Piece::Text(text) => {
                    parts.around_json.extend([text, "\n"]);
                    parts.add_text(text);
                }
            }
        }
        parts
    }

    /// Takes in text outside any whole object. If it holds broken JSON, each object that starts there is a claim.
    fn add_text(&mut self, text: &str) {
        static_regex!(REPLY_KEY, r#"(?i)["'](?:findings|issues|verdict)\\?["']\s*:|\{\s*(?:findings|issues)\s*:"#);
        static_regex!(
            CLAIM_KEY,
            r#"(?i)^\s*\\?["']?(?:id|check|path|file|line|quote|message|description|category|severity|priority)\\?["']?\s*:"#
        );
        let starts = || text.match_indices('{').map(|(at, _)| (text[..at].trim_end(), &text[at + 1..]));
        let is_quoted_claim = |rest: &str| CLAIM_KEY.is_match(rest) && rest.trim_start().starts_with(['"', '\'']);
        self.is_broken |= REPLY_KEY.is_match(text) || starts().any(|(_, rest)| is_quoted_claim(rest));
        if !self.is_broken {
            self.prose.extend([text, "\n\n"]);
            return;
        }
        self.prose.extend([text.split('{').next().unwrap_or_default(), "\n\n"]);
        for (_, rest) in starts().filter(|(before, rest)| before.ends_with(['[', ',']) || CLAIM_KEY.is_match(rest)) {
            let message = format!("{{{}", text::clip(rest.split('{').next().unwrap_or_default().trim(), 1000));
            self.claims.push(Claim { message, form: Form::Broken, ..Claim::default() });
        }
    }

    /// Takes in an object, which is a claim, a whole reply, or a set of other fields.
    fn add_object(&mut self, object: &Map<String, Value>) {
        let is_document = object.iter().any(|(key, value)| {
            let key = key.to_lowercase();
            CLAIM_LISTS.contains(&key.as_str()) || key == "verdict" || (key == "lookups" && value[0].is_object())
        });
        if Claim::has_claim_fields(object) && !holds_claim_list(object) {
            self.claims.push(Claim::of(object));
        } else if is_document {
            self.add_document(object);
        } else {
            for (key, value) in object {
                self.add_field(key, value);
            }
        }
    }

    /// Takes in a field that was not asked for, with any claims or replies inside it.
    fn add_field(&mut self, key: &str, value: &Value) {
        if disapproval::is_other_scale(key, value) {
            return;
        }
        let known = self.documents.len();
        self.add_value(value);
        // A field that wraps the reply says nothing of its own.
        if self.documents.len() == known {
            self.check_field(key, value);
        }
    }

    /// Notes whether a field that was not asked for speaks against the change, or may.
    fn check_field(&mut self, key: &str, value: &Value) {
        self.disapproves |= disapproval::in_field(key, value, Certainty::Definite);
        self.may_disapprove |= disapproval::in_field(key, value, Certainty::Possible);
    }

    /// Takes in an object that is a whole reply, unless the same one came before.
    fn add_document(&mut self, object: &Map<String, Value>) {
        let object = &retraction::move_fixed_findings(object);
        let document: Map<_, _> = object.iter().map(|(key, value)| (key.to_lowercase(), value.clone())).collect();
        if self.documents.contains(&document) {
            return;
        }
        self.documents.push(document);
        for (key, value) in object {
            self.add_document_field(key, value);
        }
    }

    /// Takes in one field of a whole reply.
    fn add_document_field(&mut self, key: &str, value: &Value) {
        let name = key.to_lowercase();
        if CLAIM_LISTS.contains(&name.as_str()) {
            return self.add_claim_list(value);
        }
        if name == "questions" {
            self.may_disapprove |= abstention::declines(&value.to_string());
        }
        if value.is_null() || OTHER_LISTS.contains(&name.as_str()) {
            return;
        }
        match (name.as_str(), value) {
            ("summary", Value::String(summary)) => self.summary.extend([summary, "\n\n"]),
            ("verdict" | "recommendation" | "approved" | "passed", _) => {
                let word = value.to_string();
                let approves = has_listed_word(&word, APPROVALS) && !has_listed_word(&word, REJECTIONS);
                self.approves |= approves;
                self.rejects |= !approves && words(&word).next().is_some();
            }
            ("status" | "result" | "decision", Value::String(word)) if !word.contains([' ', '{']) => {
                self.rejects |= has_listed_word(word, REJECTIONS) && !word.to_lowercase().starts_with("no_");
                self.check_field(key, value);
            }
            ("error", Value::String(said)) => self.rejects |= !said.trim().is_empty(),
            ("error", Value::Object(_) | Value::Bool(true)) => self.rejects = true,
            _ => self.add_field(key, value),
        }
    }

    /// Takes in the value that should be the list of findings.
    fn add_claim_list(&mut self, value: &Value) {
        match value {
            Value::Null => {
                self.has_list = true;
                self.may_disapprove = true;
            }
            Value::Array(_) => {
                self.has_list = true;
                self.add_item(value);
            }
            _ => {
                self.is_broken = true;
                self.add_value(value);
            }
        }
    }

    /// Takes in an item of the list of findings. Whatever stands there is a claim.
    fn add_item(&mut self, item: &Value) {
        match item {
            Value::Null => {}
            Value::Array(items) => {
                for item in items {
                    self.add_item(item);
                }
            }
            Value::Object(group) if holds_claim_list(group) => {
                for value in group.values() {
                    self.add_value(value);
                }
            }
            // A schema that has been filled in with nothing.
            Value::Object(object)
                if Claim::has_claim_fields(object) && object.values().all(|it| it == "" || it == 0 || it.is_null()) =>
            {
                self.may_disapprove = true;
            }
            Value::Object(object) => self.claims.push(Claim::of(object)),
            Value::String(text) => self.claims.push(prose::claim(text, "")),
            other => self.claims.push(prose::claim(&other.to_string(), "")),
        }
    }

    /// Takes in the objects and text within any value, also JSON inside a string.
    fn add_value(&mut self, value: &Value) {
        match value {
            Value::Object(object) => self.add_object(object),
            Value::Array(items) => {
                for item in items {
                    self.add_value(item);
                }
            }
            Value::String(text) => {
                for piece in scan::pieces(text) {
                    match piece {
                        Piece::Object(object) => self.add_object(&object),
                        Piece::Text(text) => self.add_text(text),
                    }
                }
            }
            Value::Null | Value::Bool(_) | Value::Number(_) => {}
        }
    }

    /// Adds the claims that the prose makes, and decides whether the whole is a verdict.
    fn into_reply(mut self) -> Reply {
        let remarks = format!("{}{}", self.prose, self.summary);
        self.rejects |= prose::rejects(&remarks);
        self.check_remarks(&remarks);
        let is_prose = self.documents.is_empty() && self.claims.is_empty() && !self.is_broken;
        if is_prose {
            self.claims = claims_of_prose_reply(&self.prose);
        } else {
            self.add_claims_beside_json();
        }
        remove_duplicates(&mut self.claims);

        let flaw = if self.claims.len() > MAX_CLAIMS {
            self.claims.sort_by_cached_key(Claim::named_severity);
            self.claims.truncate(MAX_CLAIMS);
            Some(Flaw::TooManyClaims)
        } else if is_prose {
            let approves = prose::approves(&self.prose) && !abstention::declines(&self.prose);
            Some(Flaw::Prose { approves, rejects: self.rejects })
        } else {
            self.flaw_of_json()
        };
        Reply { claims: self.claims, documents: self.documents, flaw, remarks, ..Reply::default() }
    }

    /// Notes whether the summary and the text around the JSON speak against the change, or may.
    fn check_remarks(&mut self, remarks: &str) {
        if self.retracts_any() {
            // To retract a finding, a reply has to speak of its fault.
            self.disapproves = faults::alleges_another_fault(remarks);
            self.may_disapprove = false;
            return;
        }
        // With a verdict beside it, a summary was asked for and may say anything that is no fault.
        let in_summary = if self.approves { disapproval::in_text } else { disapproval::in_unrequested_text };
        self.disapproves = self.disapproves
            || disapproval::is_definite_in(&self.summary)
            || disapproval::is_definite_in(&self.around_json);
        self.may_disapprove =
            (self.may_disapprove || in_summary(&self.summary) || disapproval::in_unrequested_text(&self.around_json))
                && self.claims.is_empty();
    }

    /// Adds each fault that the prose states and the JSON does not list. One that it only names raises a doubt.
    fn add_claims_beside_json(&mut self) {
        if self.has_items("refuted") {
            return;
        }
        let is_high = |claim: &Claim| claim.named_severity() == Some(Severity::High);
        // A summary speaks of faults in general, so it claims one only where it says where. One that approves also
        // has to call it severe.
        let is_claim = |claim: &Claim| claim.line > 0 && (!self.approves || is_high(claim));
        let mut in_prose = prose::claims(&self.prose);
        in_prose.extend(prose::claims(&self.summary).into_iter().filter(is_claim));
        in_prose
            .retain(|claim| claim.alleges_fault() && !self.claims.iter().any(|other| prose::explains(claim, other)));
        for claim in in_prose {
            if self.is_broken || faults::states_fault(&claim.message) || (claim.line > 0 && is_high(&claim)) {
                self.claims.push(claim);
            } else {
                self.may_disapprove = true;
            }
        }
    }

    /// What is wrong with a reply that has JSON, if anything.
    fn flaw_of_json(&self) -> Option<Flaw> {
        if self.is_broken || !(self.has_list || self.approves) {
            return Some(Flaw::Broken);
        }
        // A verdict against the change is not explained by minor findings, if its summary is about something else.
        let is_unexplained = self.rejects
            && !self.retracts_any()
            && self.claims.iter().all(|claim| !similarity::is_about(&self.summary, &claim.message));
        let are_at_most = |severity| self.claims.iter().all(|claim| claim.named_severity() >= Some(severity));
        let hides_a_fault = is_unexplained && are_at_most(Severity::Low) && disapproval::is_definite_in(&self.summary);
        let may_hide_a_fault = is_unexplained && are_at_most(Severity::Medium) && disapproval::in_text(&self.summary);
        let is_decided = !self.has_items("undecided");
        if hides_a_fault || (self.claims.is_empty() && (self.rejects || (self.disapproves && is_decided))) {
            Some(Flaw::Contradiction)
        } else if (self.may_disapprove || may_hide_a_fault) && is_decided {
            Some(Flaw::Doubt)
        } else {
            None
        }
    }

    /// Whether any document lists something under `key`.
    fn has_items(&self, key: &str) -> bool {
        self.documents.iter().any(|document| !items(document, key).is_empty())
    }

    /// Whether any document lists an earlier finding as refuted, withdrawn or fixed.
    fn retracts_any(&self) -> bool {
        retraction::LISTS.into_iter().any(|key| self.has_items(key))
    }
}

/// The claims of a reply that has no JSON, less the sentences that only introduce those with a line.
fn claims_of_prose_reply(text: &str) -> Vec<Claim> {
    let mut claims = prose::claims(text);
    let located: Vec<_> = claims.iter().filter(|claim| claim.line > 0).cloned().collect();
    claims.retain(|claim| claim.line > 0 || !located.iter().any(|item| prose::explains(claim, item)));
    claims
}

/// Keeps each claim once. Without a line, two that are alike may be about two copies of their quote, so some stay.
fn remove_duplicates(claims: &mut Vec<Claim>) {
    let mut seen = HashSet::new();
    let mut repeats = 0;
    claims.retain(|claim| {
        if seen.insert(claim.clone()) {
            return true;
        }
        let may_be_another_copy = claim.line == 0 && claim.has_searchable_quote();
        repeats += usize::from(may_be_another_copy);
        may_be_another_copy && repeats <= MAX_REPEATS
    });
}

/// Whether an object has claims in a list of its own, as a whole reply or a group for one file does.
fn holds_claim_list(object: &Map<String, Value>) -> bool {
    let is_claim = |item: &Value| item.as_object().is_some_and(Claim::has_claim_fields);
    object.iter().any(|(key, value)| {
        value.as_array().is_some_and(|items| CLAIM_LISTS.contains(&key.as_str()) || items.iter().any(is_claim))
    })
}
