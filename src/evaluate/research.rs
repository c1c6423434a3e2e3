//! One question to a model that may look things up in the reviewed tree before it answers.

use serde_json::{Value, json};

use super::Redactor;
use super::lookup::{self, RepoTools, ToolCall};
use crate::domain::{Limits, Transcript};
use crate::model::reply::{self, Claim, Reader, Reply};
use crate::model::{Failure, Model, Question, structured};

pub struct Research<'a, 'run> {
    pub library: &'a RepoTools<'run>,
    pub model: &'a Model,
    pub redactor: &'a Redactor,
    pub limits: &'a Limits,
    pub instructions: &'a str,
    /// The fields of the reply, lookups aside.
    pub fields: &'a [(&'a str, &'a Value)],
    /// Claims of an earlier run, which stand unless the model refutes them by name.
    pub standing: &'a [Claim],
    /// Why a claim is worth asking about again.
    pub objection: &'a dyn Fn(&Claim, &[Claim]) -> Option<String>,
}

impl Research<'_, '_> {
    /// Only a reply that `is_verdict` takes is cached, so that a re-run asks again after any other.
    pub fn ask(
        &self,
        preamble: &str,
        mut content: String,
        transcript: &mut Transcript,
        is_verdict: impl Fn(&Reply) -> bool,
    ) -> Result<Reply, Failure> {
        let mut rounds_left = self.limits.lookup_rounds;
        let instructions = &[self.instructions, if rounds_left > 0 { lookup::INSTRUCTIONS } else { "" }].concat();
        let mut earlier = Reply::claiming(self.standing.to_vec());
        loop {
            let reader = Reader { earlier: &earlier, may_look_up: rounds_left > 0, objection: self.objection };
            let asked = format!("{content}{}", self.redactor.mask(&reply::reminder(&earlier.claims)));
            let key = [instructions, preamble, &asked];
            let is_usable =
                |reply: &Reply| if reply.wants_lookups() { reply.flaw.is_none() } else { is_verdict(reply) };
            let send = |addition: &str, may_refute: bool| {
                let question = Question {
                    instructions,
                    preamble,
                    content: format!("{asked}{}", self.redactor.mask(addition)),
                    reply_schema: self.schema(rounds_left > 0, may_refute),
                };
                self.model.consult(&question, self.limits, transcript)
            };
            let reply = match self.model.recall(&key).map(|record| reader.recall(&record, 0)).filter(is_usable) {
                Some(reply) => reply,
                None => reader.ask(send)?,
            };
            if is_usable(&reply) {
                self.model.remember(&key, &reply.record);
            }
            if !reply.wants_lookups() || rounds_left == 0 {
                reply.texts().for_each(|text| transcript.reply.extend([text.trim_end(), "\n"]));
                let no_verdict = || Failure::Question(format!("{} {}", lookup::NO_VERDICT, reply::RETRY));
                return if reply.wants_lookups() { Err(no_verdict()) } else { Ok(reply) };
            }

            rounds_left -= 1;
            let known = content.len();
            for lookup in ToolCall::all_in(reply.text()).iter().take(lookup::AT_ONCE) {
                let result = self.library.answer(lookup).map_err(Failure::Question)?;
                let event =
                    json!({ "type": "lookup", "tool": lookup.tool, "argument": lookup.argument, "result": result });
                transcript.events.push_str(&format!("{event}\n"));
                if !content.contains(&result) {
                    content.push_str(&result);
                }
            }
            if rounds_left == 0 || content.len() == known {
                rounds_left = 0;
                content.push_str(lookup::NO_MORE);
            }
            earlier = reply;
        }
    }

    fn schema(&self, may_look_up: bool, may_refute: bool) -> Value {
        let (lookups, refuted) = (lookup::schema(), reply::refuted_schema());
        let mut fields = self.fields.to_vec();
        fields.extend(may_refute.then_some(("refuted", &refuted)));
        fields.extend(may_look_up.then_some(("lookups", &lookups)));
        structured::object(&fields)
    }
}
