//! Sorts every part of one reply into claims, other fields and prose, and says what is wrong with the whole.

use serde_json::{Map, Value};

use super::scan::{self, Piece};
use super::{Claim, Flaw, Form, Reply, allegation, dissent, items, prose, retraction, wording};
use crate::domain::Severity;
use crate::text::{self, static_regex};

const CLAIM_LISTS: [&str; 2] = ["findings", "issues"];
/// Lists that hold no claims, whatever their items look like.
const OTHER_LISTS: [&str; 6] = ["undecided", "lookups", "refuted", "withdrawn", "fixed", "questions"];
const MOST_CLAIMS: usize = 300;
const MOST_REPEATS: usize = 10;
const APPROVALS: &str = "approve* pass* ok okay lgtm accept* clean success* true";
const REJECTIONS: &str = "not no changes fail* reject* block* revise escalate error incomplete partial false";

#[derive(Default)]
struct Parts {
    claims: Vec<Claim>,
    documents: Vec<Map<String, Value>>,
    /// The text around the JSON, and that of the fields that were not asked for.
    prose: String,
    /// The text around the JSON alone.
    aside: String,
    summary: String,
    has_list: bool,
    is_broken: bool,
    approves: bool,
    rejects: bool,
    /// Whether a field that was not asked for speaks against the change.
    dissents: bool,
    /// Whether one may be meant so, or the list of findings is only nearly an empty one.
    doubts: bool,
}

pub(super) fn reply(text: &str) -> Reply {
    let (reasoning, answer) = scan::split_reasoning(text);
    let mut reply = match super::unfenced(answer).trim() {
        "[]" => Parts::of(r#"{"findings": null}"#),
        _ => Parts::of(answer),
    }
    .into_reply();
    let drafts = Parts::of(reasoning).claims.iter().filter(|claim| claim.form == Form::Json).count();
    if drafts > 0 && reply.claims.is_empty() && reply.flaw.is_none() {
        let drafts = text::count(drafts, "finding");
        reply.notes.push(format!("the model drafted {drafts} in its reasoning, and then answered that there is none"));
    }
    reply
}

impl Parts {
    fn of(text: &str) -> Self {
        let mut parts = Self::default();
        for piece in scan::pieces(text) {
            match piece {
                Piece::Object(object) => parts.add_object(&object),
                Piece::Text(text) => {
                    parts.aside.extend([text, "\n"]);
                    parts.add_text(text);
                }
            }
        }
        parts
    }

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

    fn add_object(&mut self, object: &Map<String, Value>) {
        let is_document = object.iter().any(|(key, value)| {
            let key = key.to_lowercase();
            CLAIM_LISTS.contains(&key.as_str()) || key == "verdict" || (key == "lookups" && value[0].is_object())
        });
        if Claim::is_one(object) && !holds_claim_list(object) {
            self.claims.push(Claim::of(object));
        } else if is_document {
            self.add_document(object);
        } else {
            object.iter().for_each(|(key, value)| self.add_field(key, value));
        }
    }

    fn add_field(&mut self, key: &str, value: &Value) {
        if dissent::is_other_scale(key, value) {
            return;
        }
        let known = self.documents.len();
        self.add_value(value);
        // A field that wraps the reply says nothing of its own.
        if self.documents.len() == known {
            self.weigh_field(key, value);
        }
    }

    fn weigh_field(&mut self, key: &str, value: &Value) {
        self.dissents |= dissent::in_field(key, value, true);
        self.doubts |= dissent::in_field(key, value, false);
    }

    fn add_document(&mut self, object: &Map<String, Value>) {
        let object = &retraction::with_fixed_apart(object);
        let document: Map<_, _> = object.iter().map(|(key, value)| (key.to_lowercase(), value.clone())).collect();
        if self.documents.contains(&document) {
            return;
        }
        self.documents.push(document);
        for (key, value) in object {
            match (key.to_lowercase().as_str(), value) {
                (key, Value::Null) if CLAIM_LISTS.contains(&key) => (self.has_list, self.doubts) = (true, true),
                (_, Value::Null) => {}
                (key, Value::Array(items)) if CLAIM_LISTS.contains(&key) => {
                    self.has_list = true;
                    items.iter().for_each(|item| self.add_item(item));
                }
                (key, _) if CLAIM_LISTS.contains(&key) => {
                    self.is_broken = true;
                    self.add_value(value);
                }
                (key, _) if OTHER_LISTS.contains(&key) => {}
                ("summary", Value::String(summary)) => self.summary.extend([summary, "\n\n"]),
                ("verdict" | "recommendation" | "approved" | "passed", _) => {
                    let word = value.to_string();
                    let approves = says(&word, APPROVALS) && !says(&word, REJECTIONS);
                    self.approves |= approves;
                    self.rejects |= !approves && wording::words(&word).next().is_some();
                }
                ("status" | "result" | "decision", Value::String(word)) if !word.contains([' ', '{']) => {
                    self.rejects |= says(word, REJECTIONS) && !word.to_lowercase().starts_with("no_");
                    self.weigh_field(key, value);
                }
                ("error", Value::String(said)) => self.rejects |= !said.trim().is_empty(),
                ("error", Value::Object(_) | Value::Bool(true)) => self.rejects = true,
                _ => self.add_field(key, value),
            }
        }
    }

    /// Whatever stands in the list of findings is a claim.
    fn add_item(&mut self, item: &Value) {
        match item {
            Value::Null => {}
            Value::Array(items) => items.iter().for_each(|item| self.add_item(item)),
            Value::Object(group) if holds_claim_list(group) => group.values().for_each(|value| self.add_value(value)),
            // A schema that has been filled in with nothing.
            Value::Object(object)
                if Claim::is_one(object) && object.values().all(|it| it == "" || it == 0 || it.is_null()) =>
            {
                self.doubts = true;
            }
            Value::Object(object) => self.claims.push(Claim::of(object)),
            Value::String(text) => self.claims.push(prose::claim(text, "")),
            other => self.claims.push(prose::claim(&other.to_string(), "")),
        }
    }

    fn add_value(&mut self, value: &Value) {
        match value {
            Value::Object(object) => self.add_object(object),
            Value::Array(items) => items.iter().for_each(|item| self.add_value(item)),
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

    fn into_reply(self) -> Reply {
        let Self { mut claims, documents, .. } = self;
        let mut in_prose = prose::claims(&self.prose);
        let remarks = format!("{}{}", self.prose, self.summary);
        let has_any = |key: &str| documents.iter().any(|document| !items(document, key).is_empty());
        // To let go of a finding, a reply has to speak of its fault.
        let (dissents, mut doubts) = match retraction::LISTS.into_iter().any(has_any) {
            true => (allegation::alleges_another_fault(&remarks), false),
            false => {
                // With a verdict beside it, a summary was asked for and may say anything that is no fault.
                let in_summary = if self.approves { dissent::in_text } else { dissent::in_aside };
                (
                    self.dissents || dissent::outright(&self.summary) || dissent::outright(&self.aside),
                    self.doubts || in_summary(&self.summary) || dissent::in_aside(&self.aside),
                )
            }
        };
        doubts &= claims.is_empty();
        let rejects = self.rejects || prose::rejects(&remarks);
        let is_prose = documents.is_empty() && claims.is_empty() && !self.is_broken;
        if is_prose {
            let placed: Vec<_> = in_prose.iter().filter(|claim| claim.line > 0).cloned().collect();
            let introduces = |claim: &Claim| placed.iter().any(|item| prose::explains(claim, item));
            in_prose.retain(|claim| claim.line > 0 || !introduces(claim));
        } else {
            // A summary speaks of faults in general, so it claims one only where it says where. One that approves
            // also has to call it grave.
            let is_claim =
                |claim: &Claim| claim.line > 0 && (!self.approves || claim.named_severity() == Some(Severity::High));
            in_prose.extend(prose::claims(&self.summary).into_iter().filter(is_claim));
            in_prose.retain(|claim| !has_any("refuted") && claim.alleges_fault());
            in_prose.retain(|claim| !claims.iter().any(|other| prose::explains(claim, other)));
            let named = in_prose.len();
            in_prose.retain(|claim| {
                self.is_broken
                    || allegation::states_fault(&claim.message)
                    || (claim.line > 0 && claim.named_severity() == Some(Severity::High))
            });
            doubts |= in_prose.len() < named;
        }
        claims.extend(in_prose);
        let mut seen = std::collections::HashSet::new();
        // Without a line, two that are alike may be about two copies of their quote.
        let mut repeats = 0..MOST_REPEATS;
        claims.retain(|claim| {
            seen.insert(claim.clone()) || (claim.line == 0 && claim.has_telling_quote() && repeats.next().is_some())
        });
        // A verdict against the change is not explained by trifles, if its summary is about something else.
        let are_all_from = |severity| claims.iter().all(|claim| claim.named_severity() >= Some(severity));
        let is_unexplained = rejects
            && !retraction::LISTS.into_iter().any(has_any)
            && claims.iter().all(|claim| !wording::is_about(&self.summary, &claim.message));
        let hides_a_fault = is_unexplained && are_all_from(Severity::Low) && dissent::outright(&self.summary);
        doubts |= is_unexplained && are_all_from(Severity::Medium) && dissent::in_text(&self.summary);

        let flaw = if claims.len() > MOST_CLAIMS {
            claims.sort_by_cached_key(Claim::named_severity);
            claims.truncate(MOST_CLAIMS);
            Some(Flaw::Endless)
        } else if is_prose {
            Some(Flaw::Prose { approves: prose::approves(&self.prose) && !dissent::declines(&self.prose), rejects })
        } else if self.is_broken || !(self.has_list || self.approves) {
            Some(Flaw::Broken)
        } else if hides_a_fault || (claims.is_empty() && (rejects || (dissents && !has_any("undecided")))) {
            Some(Flaw::Contradiction)
        } else if doubts && !has_any("undecided") {
            Some(Flaw::Doubt)
        } else {
            None
        };
        Reply { claims, documents, flaw, remarks, ..Reply::default() }
    }
}

/// Whether an object has claims in a list of its own, as a whole reply or a group for one file does.
fn holds_claim_list(object: &Map<String, Value>) -> bool {
    let is_claim = |item: &Value| item.as_object().is_some_and(Claim::is_one);
    object.iter().any(|(key, value)| {
        value.as_array().is_some_and(|items| CLAIM_LISTS.contains(&key.as_str()) || items.iter().any(is_claim))
    })
}

fn says(text: &str, list: &str) -> bool {
    wording::words(text).any(|word| wording::is_among(&word, list))
}
