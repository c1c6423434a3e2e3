//! One question to a model that may look things up in the reviewed tree before it answers.

use serde_json::{Value, json};

use super::lookup::{self, Library, Lookup};
use crate::domain::{Limits, Transcript};
use crate::model::{Failure, Model, Question, structured};

pub struct Research<'a, 'run> {
    pub library: &'a Library<'run>,
    pub model: &'a Model,
    pub limits: &'a Limits,
    pub instructions: &'a str,
    /// The fields of the reply, lookups aside.
    pub fields: &'a [(&'a str, &'a Value)],
}

impl Research<'_, '_> {
    /// Returns what `read` makes of the reply. Only a reply that it takes is cached.
    pub fn ask<T>(
        &self,
        preamble: &str,
        mut content: String,
        transcript: &mut Transcript,
        read: impl Fn(&str) -> Result<T, String>,
    ) -> Result<T, Failure> {
        let mut rounds_left = self.limits.lookup_rounds;
        let instructions = &[self.instructions, if rounds_left > 0 { lookup::INSTRUCTIONS } else { "" }].concat();
        let lookups = lookup::schema();
        loop {
            let fields: Vec<_> =
                self.fields.iter().copied().chain((rounds_left > 0).then_some(("lookups", &lookups))).collect();
            let question = Question {
                instructions,
                preamble,
                content: content.clone(),
                reply_schema: structured::object(&fields),
            };
            let key = [instructions, preamble, &question.content];
            let reply =
                self.model.recall(&key).map_or_else(|| self.model.consult(&question, self.limits, transcript), Ok)?;

            let wanted = Lookup::all_in(&reply);
            if wanted.is_empty() {
                transcript.reply.extend([reply.trim_end(), "\n"]);
                return read(&reply).map_err(Failure::Question).inspect(|_| self.model.remember(&key, &reply));
            }
            if rounds_left == 0 {
                transcript.reply.extend([reply.trim_end(), "\n"]);
                return Err(Failure::Question(lookup::NO_VERDICT.into()));
            }
            self.model.remember(&key, &reply);
            rounds_left -= 1;
            let known = content.len();
            for lookup in wanted.iter().take(lookup::AT_ONCE) {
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
        }
    }
}
