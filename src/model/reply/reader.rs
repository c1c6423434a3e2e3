//! Reads the reply to one question, and asks once more if it is unclear.

use super::merge::merge;
use super::reminder::reminder_with_problems;
use super::{Claim, Flaw, Form, Reply, SEPARATOR, parse};
use crate::model::Failure;
use crate::text;

/// The characters of an unusable reply that are shown back to the model.
const MAX_ECHO: usize = 6000;

/// Reads the replies to one question.
pub struct Reader<'a> {
    /// The reply in which the model asked for the latest lookups, or an empty one.
    pub earlier: &'a Reply,
    pub may_look_up: bool,
    /// Why a claim cannot be used as it is. It also gets all the claims of the reply.
    pub objection: &'a dyn Fn(&Claim, &[Claim]) -> Option<String>,
}

impl Reader<'_> {
    /// Sends the question, and once more if the reply is unclear. `send` gets text to add to the question, which is
    /// empty at first, and whether there are claims to refute. If the second request fails, the first reply is the
    /// result, with all that is wrong with it.
    pub fn ask(&self, mut send: impl FnMut(&str, bool) -> Result<String, Failure>) -> Result<Reply, Failure> {
        let first = self.recall(&send("", !self.earlier.claims.is_empty())?.replace(SEPARATOR, " "), 0);
        if self.is_clear(&first) {
            return Ok(first);
        }
        Ok(match send(&self.correction_request(&first), !first.claims.is_empty()) {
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
        for (attempt, text) in record.split(SEPARATOR).enumerate() {
            let mut next = parse::reply(text);
            if attempt > 0 && next.flaw == Some(Flaw::Doubt) {
                accept_repeated_doubt(&mut next);
            }
            for claim in next.claims.iter_mut().filter(|claim| claim.line > 0) {
                claim.line = u32::try_from(i64::from(claim.line) + shift).unwrap_or(0);
            }
            if next.wants_lookups() {
                next.flaw = (!self.may_look_up).then_some(Flaw::Unfinished);
            }
            reply = merge(&reply, next, |claim| self.objection_to(claim, &reply.claims).is_none());
        }
        Reply { record: record.into(), ..reply }
    }

    /// Whether there is nothing to ask again about.
    pub fn is_clear(&self, reply: &Reply) -> bool {
        let is_usable = |claim| self.objection_to(claim, &reply.claims).is_none();
        reply.flaw.is_none() && (reply.wants_lookups() || reply.claims.iter().all(is_usable))
    }

    /// Why a claim cannot be used, if it cannot. `all` are the claims of its reply.
    fn objection_to(&self, claim: &Claim, all: &[Claim]) -> Option<String> {
        match claim.form {
            Form::Json => (self.objection)(claim, all),
            Form::Prose | Form::Broken => Some("it is not in the JSON that was asked for".into()),
        }
    }

    /// The text that tells the model why its reply could not be used.
    fn correction_request(&self, reply: &Reply) -> String {
        let fault = match reply.flaw {
            Some(Flaw::Prose { .. } | Flaw::Broken) => "It is not the JSON that was asked for.",
            Some(Flaw::Contradiction) => "It does not plainly approve, but lists no finding. List each one that holds.",
            Some(Flaw::Doubt) => "It says more than its lists do. If any of that is a fault, list it as a finding.",
            Some(Flaw::Unfinished) => "It asks for lookups, and there are no more.",
            Some(Flaw::TooManyClaims) => "It has too many findings. List the gravest.",
            None => "Some of its findings cannot be used. Copy each path and quote letter for letter.",
        };
        let echo = match reply.flaw {
            Some(_) => format!(" It was:\n\n{}", text::fenced("data", &text::clip(reply.text(), MAX_ECHO))),
            None => String::new(),
        };
        let listed = reminder_with_problems(&reply.claims, |claim| self.objection_to(claim, &reply.claims));
        format!(
            "\n# Your last reply could not be used\n\n{fault}{echo}\n\nReply with one JSON object and nothing else.\n{listed}"
        )
    }
}

/// Accepts a verdict that raises a doubt for the second time, with a note of what the model added to it.
fn accept_repeated_doubt(reply: &mut Reply) {
    reply.flaw = None;
    let remarks = text::squeeze(&reply.remarks.replace("```json", "").replace('`', ""));
    if !remarks.is_empty() {
        reply.notes.push(format!("the model stood by its verdict, and added: {}", text::clip(&remarks, 200)));
    }
}
