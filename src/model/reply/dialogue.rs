//! Asks once more where a reply is unclear, and keeps the claims of one reply through the next.

use serde_json::{Value, json};

use super::prose::explains;
use super::wording::{ALIKE, category_in, shared_words};
use super::{Claim, Flaw, Form, Reply, Sameness, compare, parse};
use crate::domain::{Category, Severity};
use crate::model::Failure;
use crate::model::structured::{boolean, list_of, string};
use crate::text;

/// Stands between the replies of a record. It is no part of any JSON.
pub(super) const SEPARATOR: char = '\u{1e}';
const LONGEST_ECHO: usize = 6000;
const MOST_REMINDED: usize = 100;

/// Reads the replies to one question.
pub struct Reader<'a> {
    /// The reply in which the model asked for the latest lookups, or an empty one.
    pub earlier: &'a Reply,
    pub may_look_up: bool,
    /// Why a claim cannot be used as it is. It also gets all the claims of the reply.
    pub objection: &'a dyn Fn(&Claim, &[Claim]) -> Option<String>,
}

impl Reader<'_> {
    /// `send` gets text to add to the question, which is empty at first, and whether there are claims to refute.
    /// If the second request fails, the first reply is the result, with all that is wrong with it.
    pub fn ask(&self, mut send: impl FnMut(&str, bool) -> Result<String, Failure>) -> Result<Reply, Failure> {
        let first = self.recall(&send("", !self.earlier.claims.is_empty())?.replace(SEPARATOR, " "), 0);
        if self.is_clear(&first) {
            return Ok(first);
        }
        Ok(match send(&self.complaint(&first), !first.claims.is_empty()) {
            Ok(second) => self.recall(&format!("{}{SEPARATOR}{}", first.record, second.replace(SEPARATOR, " ")), 0),
            Err(failure) => {
                let note = format!("the model could not be asked again: {}", failure.reason());
                Reply { notes: [first.notes, vec![note]].concat(), ..first }
            }
        })
    }

    /// Reads a reply's `record`, whose lines have since moved by `shift`.
    pub fn recall(&self, record: &str, shift: i64) -> Reply {
        let mut reply =
            Reply { claims: self.earlier.claims.clone(), notes: self.earlier.notes.clone(), ..Reply::default() };
        for (asking, text) in record.split(SEPARATOR).enumerate() {
            let mut next = parse::reply(text);
            if next.flaw.take_if(|flaw| asking > 0 && *flaw == Flaw::Doubt).is_some() {
                let remarks = text::squeeze(&next.remarks.replace("```json", "").replace('`', ""));
                let note = format!("the model stood by its verdict, and added: {}", text::clip(&remarks, 200));
                next.notes.extend((!remarks.is_empty()).then_some(note));
            }
            for claim in next.claims.iter_mut().filter(|claim| claim.line > 0) {
                claim.line = u32::try_from(i64::from(claim.line) + shift).unwrap_or(0);
            }
            if next.wants_lookups() {
                next.flaw = (!self.may_look_up).then_some(Flaw::Unfinished);
            }
            reply = self.follow(reply, next);
        }
        Reply { record: record.into(), ..reply }
    }

    /// Whether there is nothing to ask again about.
    pub fn is_clear(&self, reply: &Reply) -> bool {
        let is_usable = |claim| self.objection_to(claim, &reply.claims).is_none();
        reply.flaw.is_none() && (reply.wants_lookups() || reply.claims.iter().all(is_usable))
    }

    fn objection_to(&self, claim: &Claim, all: &[Claim]) -> Option<String> {
        match claim.form {
            Form::Json => (self.objection)(claim, all),
            Form::Prose | Form::Broken => Some("it is not in the JSON that was asked for".into()),
        }
    }

    fn complaint(&self, reply: &Reply) -> String {
        let fault = match reply.flaw {
            Some(Flaw::Prose { .. } | Flaw::Broken) => "It is not the JSON that was asked for.",
            Some(Flaw::Contradiction) => "It does not plainly approve, but lists no finding. List each one that holds.",
            Some(Flaw::Doubt) => "It says more than its lists do. If any of that is a fault, list it as a finding.",
            Some(Flaw::Unfinished) => "It asks for lookups, and there are no more.",
            Some(Flaw::Endless) => "It has too many findings. List the gravest.",
            None => "Some of its findings cannot be used. Copy each path and quote letter for letter.",
        };
        let echo = match reply.flaw {
            Some(_) => format!(" It was:\n\n{}", text::fenced("data", &text::clip(reply.text(), LONGEST_ECHO))),
            None => String::new(),
        };
        let listed = listing(&reply.claims, |claim| self.objection_to(claim, &reply.claims));
        format!(
            "\n# Your last reply could not be used\n\n{fault}{echo}\n\nReply with one JSON object and nothing else.\n{listed}"
        )
    }

    /// `later`, with each claim of `earlier` that it neither repeats nor refutes.
    fn follow(&self, earlier: Reply, mut later: Reply) -> Reply {
        let mut left: Vec<_> =
            earlier.claims.iter().map(|claim| (claim, self.objection_to(claim, &earlier.claims).is_none())).collect();
        let mut notes = earlier.notes.clone();
        for (id, reason) in later.retracted("refuted") {
            while let Some(index) = left.iter().position(|(claim, _)| claim.name().eq_ignore_ascii_case(&id)) {
                let reason = text::clip(&text::squeeze(&reason), 200).into_owned();
                notes.push(format!("the model took back its finding {}: {reason}", left.remove(index).0.gist()));
            }
        }

        if earlier.flaw == Some(Flaw::Contradiction) && later.flaw.is_none() && later.claims.is_empty() {
            notes.push("the model at first did not approve, and had no finding when it was asked for one".into());
        }

        // Prose may take several sentences to say what is one claim.
        left.retain(|(claim, _)| claim.form != Form::Prose || !later.claims.iter().any(|next| explains(claim, next)));
        // Otherwise each later claim stands in for one earlier claim at most, the surest pairs first.
        let mut free: Vec<_> = later.claims.iter().collect();
        for stands_in in [is_repeated, is_reworded, is_mended, is_replaced] {
            left.retain(|(claim, was_usable)| {
                let successor =
                    free.iter().position(|next| !is_milder(next, claim) && stands_in(claim, *was_usable, next));
                successor.map(|index| free.remove(index)).is_none()
            });
        }

        let is_remark = |claim: &&Claim| claim.form == Form::Prose && !claim.alleges_fault();
        let (remarks, kept): (Vec<_>, Vec<_>) = left.into_iter().map(|(claim, _)| claim).partition(is_remark);
        notes.extend(remarks.iter().map(|claim| format!("the model did not repeat its remark {}", claim.gist())));
        later.claims.extend(kept.into_iter().map(|claim| Claim { is_carried: true, ..claim.clone() }));
        later.notes = [notes, later.notes].concat();
        later
    }
}

/// The text that tells a model of the claims that it has made so far, if there are any.
pub fn reminder(claims: &[Claim]) -> String {
    listing(claims, |_| None)
}

/// Of the field `refuted`, in which a model takes claims back.
pub fn refuted_schema() -> Value {
    list_of(&[("id", &string()), ("reason", &string()), ("stands", &boolean())])
}

/// It has no line numbers, so that it can be part of a cache's key.
fn listing(claims: &[Claim], objection: impl Fn(&Claim) -> Option<String>) -> String {
    if claims.is_empty() {
        return String::new();
    }
    let describe = |claim: &Claim| {
        let (quote, message) = (text::clip(&claim.quote, 500), text::clip(&claim.message, 1000));
        let mut entry = json!({ "id": claim.name(), "path": claim.path, "quote": quote, "message": message });
        if let Some(objection) = objection(claim) {
            entry["unusable_because"] = objection.into();
        }
        entry.to_string()
    };
    format!(
        "\n# What you have reported so far\n\nEach of these counts against the change. Report it again if it holds. If \
         it does not, add a list `refuted` to your reply, with an object that has its `id` and a `reason`.\n\n{}\n",
        text::fenced("data", &text::first_lines(claims.iter().map(describe).collect(), MOST_REMINDED))
    )
}

/// Asking again must not wear a claim down. In JSON, a word that is missing or unknown was the gravest.
fn is_milder(later: &Claim, earlier: &Claim) -> bool {
    let was_json = earlier.form == Form::Json;
    let severity = earlier.named_severity().or(was_json.then_some(Severity::High));
    let category = category_in(&earlier.category).or(was_json.then_some(Category::Security));
    (was_json && later.form != Form::Json)
        || later.named_severity().zip(severity).is_some_and(|(later, earlier)| later > earlier)
        || category_in(&later.category).zip(category).is_some_and(|(later, earlier)| later > earlier)
}

fn is_alike(earlier: &Claim, later: &Claim) -> bool {
    later.id == earlier.name() || shared_words(&earlier.message, &later.message, "") >= ALIKE
}

fn is_same_place(earlier: &Claim, later: &Claim) -> bool {
    let is_same_quote = !earlier.quote.is_empty() && earlier.quote == later.quote;
    is_same_quote || (earlier.quote.is_empty() && earlier.is_near(later))
}

fn is_repeated(earlier: &Claim, was_usable: bool, later: &Claim) -> bool {
    is_reworded(earlier, was_usable, later) && is_alike(earlier, later)
}

fn is_reworded(earlier: &Claim, was_usable: bool, later: &Claim) -> bool {
    let is_same_kind =
        (&earlier.check, &earlier.category, &earlier.path) == (&later.check, &later.category, &later.path);
    is_same_place(earlier, later)
        && (is_same_kind || !was_usable)
        && compare(&earlier.message, &later.message, &earlier.quote, false) != Sameness::Different
}

fn is_mended(earlier: &Claim, was_usable: bool, later: &Claim) -> bool {
    !was_usable && (is_alike(earlier, later) || earlier.is_near(later))
}

/// What could not be placed or read cannot be recognised either. Any new claim that is not mild may be it.
fn is_replaced(earlier: &Claim, was_usable: bool, later: &Claim) -> bool {
    let is_mild = later.named_severity().is_some_and(|severity| severity > Severity::High);
    let may_be_it = earlier.form == Form::Broken || (earlier.form == Form::Json && earlier.check == later.check);
    !was_usable && may_be_it && (!is_mild || earlier.named_severity() == later.named_severity())
}
