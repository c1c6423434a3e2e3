//! Reads the reply to one turn, and asks once more if it is unclear.

use super::merge::merge;
use super::reminder::reminder_with_problems;
use super::{Claim, Flaw, Form, Reply, SEPARATOR, tool_calls};
use crate::model::Failure;
use crate::redact::Redactor;
use crate::text;

/// The characters of an unusable reply that are shown back to the model.
const MAX_ECHO: usize = 6000;

/// Says why a claim cannot be used as it is, if it cannot. It also gets all the claims of the reply.
pub type ClaimProblem<'a> = &'a dyn Fn(&Claim, &[Claim]) -> Option<String>;

/// Reads what a model sends in one turn.
pub struct Reader<'a> {
    /// The reply of the turn before, whose claims stand unless this one refutes them.
    pub earlier: &'a Reply,
    pub may_look_up: bool,
    /// Whether the caller reads the list `undecided`. If not, an entry there must not pass for approval.
    pub may_be_undecided: bool,
    pub claim_problem: ClaimProblem<'a>,
    /// Masks the model's own words before they are shown back to it.
    pub redactor: &'a Redactor,
}

/// What one request of a turn has to ask for.
#[derive(Clone, Copy)]
pub struct Attempt<'a> {
    /// In the second, the text that says why the first reply could not be used.
    pub correction: Option<&'a str>,
    /// Whether there are earlier claims to refute.
    pub may_refute: bool,
    pub may_look_up: bool,
}

impl Reader<'_> {
    /// Gets a reply from `send`, and a second if the first is unclear. If the second request fails, the first reply is
    /// the result, with all that is wrong with it.
    pub fn ask(&self, mut send: impl FnMut(Attempt<'_>) -> Result<String, Failure>) -> Result<Reply, Failure> {
        let may_look_up = self.may_look_up;
        let text = send(Attempt { correction: None, may_refute: !self.earlier.claims.is_empty(), may_look_up })?;
        let mut first = self.read(&text.replace(SEPARATOR, " "), 0);
        if self.is_clear(&first) {
            return Ok(first);
        }
        let correction = self.redactor.mask(&self.correction_request(&first)).into_owned();
        match send(Attempt { correction: Some(&correction), may_refute: !first.claims.is_empty(), may_look_up }) {
            Ok(text) => Ok(self.read(&format!("{}{SEPARATOR}{}", first.record, text.replace(SEPARATOR, " ")), 0)),
            Err(failure) => {
                first.notes.push(format!("the model could not be asked again: {}", failure.reason()));
                Ok(first)
            }
        }
    }

    /// Reads a reply's `record`, whose lines have since moved by `shift`.
    pub fn read(&self, record: &str, shift: i64) -> Reply {
        let mut reply =
            Reply { claims: self.earlier.claims.clone(), notes: self.earlier.notes.clone(), ..Reply::default() };
        for (attempt, text) in record.split(SEPARATOR).enumerate() {
            let mut next = tool_calls::parse_with_calls(text);
            if attempt > 0 && next.flaw == Some(Flaw::Doubt) {
                accept_repeated_doubt(&mut next);
            }
            for claim in next.claims.iter_mut().filter(|claim| claim.line > 0) {
                claim.line = u32::try_from(i64::from(claim.line) + shift).unwrap_or(0);
            }
            if !self.may_be_undecided && !next.listed("undecided").is_empty() {
                next.flaw.get_or_insert(Flaw::Undecided);
            }
            if next.wants_lookups() {
                next.flaw = if self.may_look_up { None } else { Some(Flaw::Unfinished) };
            }
            reply = merge(&reply, next, |claim| self.problem_with(claim, &reply.claims).is_none());
        }
        Reply { record: record.into(), ..reply }
    }

    /// Whether there is nothing to ask again about.
    pub fn is_clear(&self, reply: &Reply) -> bool {
        let is_usable = |claim| self.problem_with(claim, &reply.claims).is_none();
        reply.flaw.is_none() && (reply.wants_lookups() || reply.claims.iter().all(is_usable))
    }

    /// Why a claim cannot be used, if it cannot. `all` are the claims of its reply.
    fn problem_with(&self, claim: &Claim, all: &[Claim]) -> Option<String> {
        match claim.form {
            Form::Json => (self.claim_problem)(claim, all),
            Form::Prose | Form::Broken => Some("it is not in the JSON that was asked for".into()),
        }
    }

    /// The text that tells the model why its reply could not be used.
    fn correction_request(&self, reply: &Reply) -> String {
        let fault = match reply.flaw {
            Some(Flaw::Prose { .. } | Flaw::Broken) => "It is not the JSON that was asked for.",
            Some(Flaw::Contradiction) => "It does not plainly approve, but lists no finding. List each one that holds.",
            Some(Flaw::Doubt) => "It says more than its lists do. If any of that is a fault, list it as a finding.",
            Some(Flaw::Undecided) => "It leaves something undecided. Decide it, and list each finding that holds.",
            Some(Flaw::Unfinished) => "It asks for lookups, and there are no more.",
            Some(Flaw::TooManyClaims) => "It has too many findings. List the gravest.",
            None => "Some of its findings cannot be used. Copy each path and quote letter for letter.",
        };
        let echo = match reply.flaw {
            Some(_) => {
                format!(" It was:\n\n{}", text::fenced("data", &text::clip(&Reply::readable(reply.text()), MAX_ECHO)))
            }
            None => String::new(),
        };
        let listed = reminder_with_problems(&reply.claims, |claim| self.problem_with(claim, &reply.claims));
        format!(
            "\n# Your last reply could not be used\n\n{fault}{echo}\n\nReply with one JSON object and nothing else.\n{listed}"
        )
    }
}

/// Accepts a verdict that raises a doubt for the second time, with a note of what the model added to it.
fn accept_repeated_doubt(reply: &mut Reply) {
    reply.flaw = None;
    let remarks = text::collapse_whitespace(&reply.remarks.replace("```json", "").replace('`', ""));
    if !remarks.is_empty() {
        reply.notes.push(format!("the model stood by its verdict, and added: {}", text::clip(&remarks, 200)));
    }
}
