//! The loop of a model session: send a turn, answer its tool calls, and go on until there is a final reply.

use std::path::Path;

use serde_json::json;

use super::cache::CacheEntry;
use super::conversation::Conversation;
use super::question::{CacheRule, Question};
use super::reply::{self, Attempt, Reader, Refutation, Reply};
use super::tools::{RepoTools, TOOLS};
use crate::domain::{Limits, Transcript};
use crate::model::{AgentTask, Failure, Message, Model, RETRY, Request, Schema, Tool};
use crate::process::Variables;

/// The tool calls of one reply that are answered. Any more are ignored.
const MAX_CALLS_PER_TURN: usize = 4;
/// What the model is told before its last turn.
const NO_MORE_LOOKUPS: &str = "\n# No more lookups\n\nDecide from what is shown.\n";

/// Asks one model, within the run's budget, and keeps a transcript.
pub struct Session<'a> {
    model: &'a Model,
    tools: RepoTools<'a>,
    limits: &'a Limits,
    /// The tool calls, final replies and programs' output so far. Secrets are not yet masked in it.
    pub transcript: Transcript,
}

/// Where an agent works.
pub struct AgentWorkspace<'a> {
    /// A throwaway folder that it may write to.
    pub folder: &'a Path,
    /// An environment without credentials.
    pub variables: &'a Variables,
    /// The ID of the agent's own conversation to resume, and afterwards that of the one which it has held.
    pub conversation: Option<String>,
}

impl<'a> Session<'a> {
    pub fn new(model: &'a Model, tools: RepoTools<'a>, limits: &'a Limits) -> Self {
        Self { model, tools, limits, transcript: Transcript::default() }
    }

    /// Asks until a reply calls no more tools. Their results stay in `conversation`, for a follow-up question.
    pub fn ask(&mut self, question: &Question<'_>, conversation: &mut Conversation) -> Result<Reply, Failure> {
        let mut rounds_left = self.limits.lookup_rounds;
        let mut reply = Reply::with_claims(question.standing_claims.to_vec());
        loop {
            let reader = Reader { may_look_up: rounds_left > 0, ..question.reader(&reply, self.tools.redactor) };
            reply = self.take_turn(question, conversation, &reader)?;
            if !reply.wants_lookups() || rounds_left == 0 {
                break;
            }
            let has_new_result = self.run_tools(&reply, conversation)?;
            rounds_left = if has_new_result { rounds_left - 1 } else { 0 };
            if rounds_left == 0 {
                conversation.push_once(NO_MORE_LOOKUPS);
            }
        }
        for text in reply.texts() {
            self.transcript.reply.extend([text.trim_end(), "\n"]);
        }
        if reply.wants_lookups() {
            return Err(Failure::Request(format!("The model kept asking for lookups, and gave no verdict. {RETRY}")));
        }
        Ok(reply)
    }

    /// Asks an agent, which explores `workspace` with tools of its own. Its reply is never cached.
    pub fn ask_agent(
        &mut self,
        question: &Question<'_>,
        task: &str,
        workspace: &mut AgentWorkspace<'_>,
    ) -> Result<Reply, Failure> {
        let conversation = Conversation::new(task.into());
        let no_claims = Reply::default();
        let reader = question.reader(&no_claims, self.tools.redactor);
        let reply = reader.ask(|attempt| {
            let request = &request(question, &conversation, &[], attempt);
            let resume = workspace.conversation.take();
            let task = AgentTask {
                request,
                folder: workspace.folder,
                variables: workspace.variables,
                resume: resume.as_deref(),
            };
            let reply = self.model.run_agent(task, self.limits, &mut self.transcript)?;
            workspace.conversation = reply.conversation.filter(|id| is_safe_id(id));
            Ok(reply.text)
        })?;
        self.transcript.reply = reply.texts().collect::<Vec<_>>().join("\n");
        Ok(reply)
    }

    /// Gets one reply, from the cache or from the model, which is first reminded of its claims so far.
    fn take_turn(
        &mut self,
        question: &Question<'_>,
        conversation: &Conversation,
        reader: &Reader<'_>,
    ) -> Result<Reply, Failure> {
        let mut conversation = conversation.clone();
        conversation.push_once(&self.tools.redactor.mask(&reply::reminder(&reader.earlier.claims)));
        let tools = offered_tools(self.limits);
        let is_cacheable = |reply: &Reply| match question.cache_rule {
            CacheRule::Verdict(is_verdict) if !reply.wants_lookups() => is_verdict(reply),
            CacheRule::Verdict(_) | CacheRule::Clear => reader.is_clear(reply),
        };
        let cache = CacheEntry::new(self.model, question, tools, &conversation);
        if let Some(reply) = cache.get().map(|cached| reader.read(&cached.record, cached.shift)).filter(is_cacheable) {
            return Ok(reply);
        }

        let reply = reader.ask(|attempt| {
            let request = request(question, &conversation, tools, attempt);
            let text = self.model.send(&request, self.limits, &mut self.transcript)?;
            if let (Some(observe), None) = (question.on_first_reply, attempt.correction) {
                observe(&reader.read(&text, 0));
            }
            Ok(text)
        })?;
        if is_cacheable(&reply) {
            cache.put(&reply.record);
        }
        Ok(reply)
    }

    /// Adds the results of a reply's tool calls to the conversation, and returns whether any is new to it.
    fn run_tools(&mut self, reply: &Reply, conversation: &mut Conversation) -> Result<bool, Failure> {
        conversation.has_used_tools = true;
        let mut has_new_result = false;
        for call in reply.tool_calls().iter().take(MAX_CALLS_PER_TURN) {
            let result = self.tools.run(call)?;
            let event = json!({ "type": "lookup", "tool": call.tool, "argument": call.argument, "result": result });
            self.transcript.events.push_str(&format!("{event}\n"));
            has_new_result |= conversation.push_once(&result);
        }
        Ok(has_new_result)
    }
}

/// The input tokens of the first request for a question that has no standing claims. `None` if its reply is cached.
pub fn estimate_tokens(
    model: Option<&Model>,
    question: &Question<'_>,
    conversation: &Conversation,
    limits: &Limits,
) -> Option<usize> {
    let tools = offered_tools(limits);
    if model.is_some_and(|model| CacheEntry::new(model, question, tools, conversation).get().is_some()) {
        return None;
    }
    let attempt = Attempt { correction: None, may_refute: false, may_look_up: !tools.is_empty() };
    Some(request(question, conversation, tools, attempt).estimated_tokens())
}

/// Whether an ID from an agent or a stored ledger can safely go into a command line or a path.
pub fn is_safe_id(id: &str) -> bool {
    id.starts_with(char::is_alphanumeric)
        && id.chars().all(|character| character.is_ascii_alphanumeric() || "-_".contains(character))
}

/// The tools that a plain model is told of: all, unless the user allows no lookups.
fn offered_tools(limits: &Limits) -> &'static [Tool] {
    if limits.lookup_rounds > 0 { &TOOLS } else { &[] }
}

/// The request for one attempt at a turn.
fn request<'r>(
    question: &Question<'r>,
    conversation: &Conversation,
    tools: &'r [Tool],
    attempt: Attempt<'_>,
) -> Request<'r> {
    let text = conversation.text() + attempt.correction.unwrap_or_default();
    let mut reply_schema = question.reply_schema.clone();
    if attempt.may_refute {
        reply_schema = reply_schema.with_field("refuted", Schema::of::<Vec<Refutation>>());
    }
    Request {
        messages: vec![
            Message::System(question.instructions),
            Message::Preamble(question.preamble),
            Message::User(text),
        ],
        tools,
        may_call_tools: attempt.may_look_up,
        reply_schema,
    }
}
