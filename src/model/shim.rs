//! The earlier interface, for callers that do not build a `Request` yet.
// SHIM

use std::path::Path;

use serde_json::Value;

use super::{AgentTask, Failure, Message, Model, Request};
use crate::domain::{Limits, Transcript};
use crate::process::Variables;

/// A `Request` of three messages.
pub struct Question<'a> {
    pub instructions: &'a str,
    pub preamble: &'a str,
    pub content: String,
    pub reply_schema: Value,
}

/// An `AgentTask`.
pub struct Errand<'a> {
    pub question: &'a Question<'a>,
    pub folder: &'a Path,
    pub variables: &'a Variables,
    pub resume: Option<&'a str>,
}

/// The same as a `Request`.
fn request<'a>(question: &'a Question<'_>) -> Request<'a> {
    let Question { instructions, preamble, content, reply_schema } = question;
    let messages = vec![Message::System(instructions), Message::Preamble(preamble), Message::User(content.clone())];
    Request { messages, reply_schema: reply_schema.clone() }
}

/// `Request::estimated_tokens`.
pub fn estimated_tokens(question: &Question<'_>) -> usize {
    request(question).estimated_tokens()
}

impl Model {
    /// `send`, without a transcript.
    pub fn ask(&self, question: &Question<'_>, limits: &Limits) -> Result<String, Failure> {
        self.consult(question, limits, &mut Transcript::default())
    }

    /// `send`.
    pub fn consult(&self, question: &Question<'_>, limits: &Limits, log: &mut Transcript) -> Result<String, Failure> {
        self.send(&request(question), limits, log)
    }

    /// `run_agent`.
    pub fn explore(
        &self,
        Errand { question, folder, variables, resume }: Errand<'_>,
        limits: &Limits,
        transcript: &mut Transcript,
    ) -> Result<(String, Option<String>), Failure> {
        let task = AgentTask { request: &request(question), folder, variables, resume };
        self.run_agent(task, limits, transcript).map(|reply| (reply.text, reply.conversation))
    }

    /// `cached`.
    pub fn recall(&self, key: &[&str]) -> Option<String> {
        self.cached(key)
    }

    /// `store`.
    pub fn remember(&self, key: &[&str], value: &str) {
        self.store(key, value);
    }
}
