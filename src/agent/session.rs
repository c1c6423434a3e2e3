//! The loop of a model session: send a turn, answer its tool calls, and go on until there is a final reply.

use std::path::Path;

use super::cache::CacheEntry;
use super::conversation::{Conversation, NativeReply, ToolTurn};
use super::question::{CacheRule, Question};
use super::reply::{self, Attempt, Reader, Refutation, Reply};
use super::tool_turn::answer_calls;
use super::tools::{RepoTools, TOOLS};
use crate::domain::{Limits, Transcript};
use crate::model::{AgentTask, Failure, Message, Model, RETRY, Request, Schema, ToolOffer, describe_budget};
use crate::process::Variables;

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

/// How one turn has ended.
enum TurnEnd {
    /// In a reply, and the part of it that has to be sent back if it makes native tool calls.
    Reply(Box<Reply>, Option<NativeReply>),
    /// The tools' results have outgrown the model's context. This conversation has fewer of them.
    Overflow(Conversation),
}

impl<'a> Session<'a> {
    pub fn new(model: &'a Model, tools: RepoTools<'a>, limits: &'a Limits) -> Self {
        Self { model, tools, limits, transcript: Transcript::default() }
    }

    /// Asks until a reply calls no more tools. Their results stay in `conversation`, for a follow-up question.
    pub fn ask(&mut self, question: &Question<'_>, conversation: &mut Conversation) -> Result<Reply, Failure> {
        let mut turns_left = if conversation.is_full { 0 } else { self.limits.lookup_rounds };
        if conversation.has_used_tools() {
            // A follow-up question has a budget of its own.
            conversation.push(budget_note(turns_left));
        }
        let mut reply = Reply::with_claims(question.standing_claims.to_vec());
        loop {
            let reader = Reader { may_look_up: turns_left > 0, ..question.reader(&reply, self.tools.redactor) };
            let (next, native) = match self.take_turn(question, conversation, &reader)? {
                TurnEnd::Reply(next, native) => (*next, native),
                TurnEnd::Overflow(shorter) => {
                    *conversation = shorter;
                    if turns_left > 0 {
                        conversation.push(budget_note(0));
                    }
                    turns_left = 0;
                    continue;
                }
            };
            reply = next;
            if !reply.wants_lookups() || turns_left == 0 {
                break;
            }
            let answered = answer_calls(&reply, &self.tools, conversation, &mut self.transcript)?;
            turns_left = if answered.has_news { turns_left - 1 } else { 0 };
            conversation.push_tool_turn(ToolTurn { native, results: answered.results, note: budget_note(turns_left) });
        }
        for text in reply.texts() {
            self.transcript.reply.extend([Reply::readable(text).trim_end(), "\n"]);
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
            let request = &request(question, &conversation, ToolOffer::default(), attempt);
            let resume = workspace.conversation.take();
            let task = AgentTask {
                request,
                folder: workspace.folder,
                variables: workspace.variables,
                resume: resume.as_deref(),
            };
            let reply = self.model.run_agent(task, self.limits, &mut self.transcript)?;
            workspace.conversation = reply.conversation.filter(|id| is_safe_id(id));
            Ok(Reply::record_of(&reply.text, &[]))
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
    ) -> Result<TurnEnd, Failure> {
        let reminder = self.tools.redactor.mask(&reply::reminder(&reader.earlier.claims)).into_owned();
        let mut reminded = conversation.clone();
        reminded.push(reminder.clone());
        let offer = offered_tools(self.limits);
        let is_cacheable = |reply: &Reply| match question.cache_rule {
            CacheRule::Verdict(is_verdict) if !reply.wants_lookups() => is_verdict(reply),
            CacheRule::Verdict(_) | CacheRule::Clear => reader.is_clear(reply),
        };
        let cache = CacheEntry::new(self.model, question, offer, &reminded);
        if let Some(reply) = cache.get().map(|cached| reader.read(&cached.record, cached.shift)).filter(is_cacheable) {
            return Ok(TurnEnd::Reply(Box::new(reply), None));
        }
        if conversation.has_used_tools()
            && cache.was_too_long()
            && let Some(shorter) = conversation.shortened()
        {
            return Ok(TurnEnd::Overflow(shorter));
        }

        let mut native = None;
        let result = reader.ask(|attempt| {
            let request = request(question, &reminded, offer, attempt);
            let completion = self.model.send(&request, self.limits, &mut self.transcript)?;
            let record = Reply::record_of(&completion.text, completion.calls());
            if let (Some(observe), None) = (question.on_first_reply, attempt.correction) {
                observe(&reader.read(&record, 0));
            }
            let aside = [&reminder, attempt.correction.unwrap_or_default()].concat();
            native = completion.turn.map(|turn| NativeReply { aside, turn });
            Ok(record)
        });
        if let Err(Failure::TooLong(_)) = result
            && let Some(shorter) = conversation.shortened()
        {
            cache.put_too_long();
            return Ok(TurnEnd::Overflow(shorter));
        }
        let reply = result?;
        if is_cacheable(&reply) {
            cache.put(&reply.record);
        }
        Ok(TurnEnd::Reply(Box::new(reply), native))
    }
}

/// The input tokens of the first request for a question that has no standing claims. `None` if its reply is cached.
pub fn estimate_tokens(
    model: Option<&Model>,
    question: &Question<'_>,
    conversation: &Conversation,
    limits: &Limits,
) -> Option<usize> {
    let offer = offered_tools(limits);
    if model.is_some_and(|model| CacheEntry::new(model, question, offer, conversation).get().is_some()) {
        return None;
    }
    let attempt = Attempt { correction: None, may_refute: false, may_look_up: offer.turns > 0 };
    Some(request(question, conversation, offer, attempt).estimated_tokens())
}

/// Whether an ID from an agent or a stored ledger can safely go into a command line or a path.
pub fn is_safe_id(id: &str) -> bool {
    id.starts_with(char::is_alphanumeric)
        && id.chars().all(|character| character.is_ascii_alphanumeric() || "-_".contains(character))
}

/// The tools that a plain model is told of: all, unless the user allows no lookups.
fn offered_tools(limits: &Limits) -> ToolOffer<'static> {
    ToolOffer { tools: if limits.lookup_rounds > 0 { &TOOLS } else { &[] }, turns: limits.lookup_rounds }
}

/// What the model is told when it has this many turns of tool calls left.
fn budget_note(turns_left: usize) -> String {
    if turns_left == 0 { NO_MORE_LOOKUPS.into() } else { format!("\n# Your budget\n\n{}", describe_budget(turns_left)) }
}

/// The request for one attempt at a turn.
fn request<'r>(
    question: &Question<'r>,
    conversation: &Conversation,
    offer: ToolOffer<'r>,
    attempt: Attempt<'_>,
) -> Request<'r> {
    let mut messages = conversation.messages();
    messages.extend(attempt.correction.map(|correction| Message::User(correction.into())));
    let mut reply_schema = question.reply_schema.clone();
    if attempt.may_refute {
        reply_schema = reply_schema.with_field("refuted", Schema::of::<Vec<Refutation>>());
    }
    Request {
        instructions: question.instructions,
        preamble: question.preamble,
        messages,
        offer,
        may_call_tools: attempt.may_look_up,
        is_correction: attempt.correction.is_some(),
        reply_schema,
    }
}
