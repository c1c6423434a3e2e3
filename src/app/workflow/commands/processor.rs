//! Turns each command in a conversation into decisions and an answer, with its author's permissions checked.

use std::collections::HashMap;

use super::context::{CommandContext, CommandResult};
use crate::app::workflow::job::Job;
use crate::app::workflow::state::stored::{self, LinkedThread};
use crate::change::Oid;
use crate::domain::{Remark, Result, Tag};
use crate::github::PullRequest;
use crate::github::conversation::{Comment, Conversation, Thread};
use crate::github::pulls::{self, Role};
use crate::ledger::{self, Command, Decision, Ledger};
use crate::report::replies::CommandReply;

/// What all of a conversation's commands came to.
pub struct Applied<'a> {
    /// Tiercel's threads, each with its findings.
    pub threads: Vec<LinkedThread<'a>>,
    pub decisions: Vec<Decision>,
    /// One for each comment that holds a command.
    pub results: Vec<CommandResult<'a>>,
}

/// Processes commands for one run, and asks GitHub for each person's role only once.
pub struct CommandProcessor<'a> {
    job: &'a Job,
    roles: HashMap<String, Role>,
    /// The commits that an override may name: the reviewed one, and findings commits on top of it.
    pub heads: Vec<Oid>,
    /// The blockers and errors that people have been shown for those commits, which an override then covers.
    pub override_scope: Option<Vec<Tag>>,
    /// Whether the ledger has just been given a review of those commits.
    pub has_reviewed: bool,
}

/// The stored ledger with the commands applied to it, and the decisions that those came to.
pub fn ledger_with_decisions(job: &Job, conversation: &Conversation, head: Oid) -> Result<(Ledger, Vec<Decision>)> {
    let mut ledger = stored::ledger(conversation)?.unwrap_or_default();
    let mut processor = CommandProcessor::new(job, vec![head]);
    processor.note_shown(&ledger, &conversation.pull);
    stored::restore_findings(conversation, &mut ledger)?;
    let decisions = processor.apply(conversation, &mut ledger)?.decisions;
    Ok((ledger, decisions))
}

/// Whether a command was added, edited or deleted between two reads of a conversation.
pub fn commands_differ(before: &Conversation, after: &Conversation) -> bool {
    let before = command_comments(before).map(|(comment, _)| comment);
    let after = command_comments(after).map(|(comment, _)| comment);
    before.ne(after)
}

/// People's comments that hold a command other than a request, each with its thread.
fn command_comments(conversation: &Conversation) -> impl Iterator<Item = (&Comment, Option<&Thread>)> {
    conversation.all_comments().filter(|(comment, _)| comment.commands().iter().any(|command| !command.is_request()))
}

impl<'j> CommandProcessor<'j> {
    /// `heads` are the commits that an override may name.
    pub fn new(job: &'j Job, heads: Vec<Oid>) -> Self {
        Self { job, roles: HashMap::new(), heads, override_scope: None, has_reviewed: false }
    }

    /// Notes the obstacles in `stored`, the ledger as people have last seen it, if that is about these heads.
    pub fn note_shown(&mut self, stored: &Ledger, pull: &PullRequest) {
        let is_about_heads = stored.base_branch == pull.base_branch && self.is_about_heads(stored);
        self.override_scope = if is_about_heads { stored.override_scope() } else { None };
    }

    /// Whether a ledger is about one of the heads.
    fn is_about_heads(&self, ledger: &Ledger) -> bool {
        ledger.commits().any(|commit| self.heads.iter().any(|head| head.to_string() == *commit))
    }

    /// A person's role in the repository.
    pub fn role_of(&mut self, login: &str) -> Result<Role> {
        if !self.roles.contains_key(login) {
            let role = pulls::role_of(&self.job.client, login)
                .map_err(|error| error.problem("look up a commenter's role", "metadata: read"))?;
            self.roles.insert(login.to_owned(), role);
        }
        Ok(self.roles[login])
    }

    /// Applies to the ledger every command in the conversation, and every thread that a person has resolved.
    pub fn apply<'a>(&mut self, conversation: &'a Conversation, ledger: &mut Ledger) -> Result<Applied<'a>> {
        let threads = stored::link_threads(conversation, ledger)?;
        let replies = stored::reply_marks(conversation)?;
        let mut decisions = Vec::new();
        let mut results = Vec::new();
        for (comment, thread) in command_comments(conversation) {
            let mut context =
                CommandContext::new(conversation, comment, stored::findings_of(thread, &threads), &replies);
            // The reply to an earlier text of the comment must not be left as the last word.
            let must_be_written = replies.iter().any(|(_, reply)| reply.to == context.mark.to);
            let mut replies = Vec::new();
            for command in comment.commands() {
                replies.extend(self.process(command, &mut context, ledger)?);
            }
            let has_reply = context.earlier_reply.is_some();
            decisions.extend(context.decisions);
            results.push(CommandResult { comment, thread, replies, mark: context.mark, has_reply, must_be_written });
        }
        for (id, thread) in threads.iter().flat_map(|linked| linked.ids.iter().map(|id| (id, linked.thread))) {
            if let Some(by) = &thread.resolved_by_hand
                && ledger.entry(*id).is_some_and(|entry| entry.thread != ledger::Thread::Resolved)
            {
                decisions.push(Decision::ResolveThread { id: *id, by: by.clone() });
            }
        }
        ledger.apply(&decisions);
        ledger.author.clone_from(&conversation.pull.author);
        ledger.is_from_fork = conversation.pull.from_fork;
        Ok(Applied { threads, decisions, results })
    }

    /// Answers one command, and adds what it decides to `context`.
    fn process(
        &mut self,
        command: Command,
        context: &mut CommandContext<'_>,
        ledger: &mut Ledger,
    ) -> Result<Vec<CommandReply>> {
        if let Some(refusal) = self.refusal(&command, context.comment)? {
            return Ok(vec![refusal]);
        }
        Ok(vec![match command {
            Command::Fix { .. } | Command::Explain { .. } => return Ok(Vec::new()),
            Command::Misplaced => CommandReply::Misplaced,
            Command::Help => CommandReply::Help,
            Command::Unknown(word) => CommandReply::UnknownCommand(word),
            Command::Review => CommandReply::Reviewing,
            Command::Continue => {
                context.decisions.push(Decision::Continue);
                CommandReply::Reviewing
            }
            Command::Answer { text, .. } if text.is_empty() => CommandReply::EmptyAnswer,
            Command::Answer { ids, text } => {
                let about = ids.first().copied().or(context.thread_findings.first().copied());
                let remark = Remark { about, by: context.comment.author.clone(), text };
                context.decisions.push(Decision::Answer { remark });
                CommandReply::AnswerRecorded
            }
            Command::Accept { sha } => self.accept(&sha, context, ledger),
            Command::Override { sha, reason } => self.override_gate(&sha, reason, context, ledger),
            Command::Justify { selection, reason } => {
                return Ok(context.justify(selection, &reason, ledger).unwrap_or_else(|refusal| vec![refusal]));
            }
        }])
    }

    /// The answer to a command that the comment's author may not give, or may not have written.
    fn refusal(&mut self, command: &Command, comment: &Comment) -> Result<Option<CommandReply>> {
        let (needed, refusal) = match command {
            Command::Help | Command::Unknown(_) | Command::Misplaced => return Ok(None),
            Command::Fix { .. } | Command::Explain { .. } => return Ok(None),
            Command::Override { .. } => (Role::Maintainer, CommandReply::NeedsMaintainer),
            _ => (Role::Writer, CommandReply::NeedsWriteAccess),
        };
        // Anyone with write access can edit anyone's comment, and its author stays.
        if comment.is_tampered {
            return Ok(Some(CommandReply::EditedByAnother));
        }
        let role = self.role_of(&comment.author)?;
        Ok((role < needed).then_some(refusal))
    }

    /// Processes `/tiercel accept`, which ends an adversarial review that has run out of rounds.
    fn accept(&self, sha: &str, context: &mut CommandContext<'_>, ledger: &Ledger) -> CommandReply {
        if context.is_by_author && !ledger.etiquette.self_justify {
            return CommandReply::OwnChangeToAccept;
        }
        if !ledger.current_adversarial().is_some_and(|adversarial| adversarial.awaits_choice()) {
            return CommandReply::NothingToAccept;
        }
        let Some(head) = self.head_named(sha, context, ledger) else {
            return CommandReply::WrongCommitToAccept(self.latest_head());
        };
        if !context.is_for_this_base {
            return CommandReply::OtherBase;
        }
        context.mark.head = (sha != head).then(|| head.clone());
        context.decisions.push(Decision::Accept { by: context.comment.author.clone() });
        CommandReply::Accepted(head)
    }

    /// Processes `/tiercel override`, which covers the obstacles that its author had been shown.
    fn override_gate(
        &self,
        sha: &str,
        reason: String,
        context: &mut CommandContext<'_>,
        ledger: &mut Ledger,
    ) -> CommandReply {
        let Some(head) = self.head_named(sha, context, ledger) else {
            return CommandReply::WrongCommit(self.latest_head());
        };
        if !context.is_real_reason(&reason) {
            return CommandReply::EmptyReason;
        }
        if !context.is_for_this_base {
            context.decisions.push(Decision::OtherBase { id: None, by: context.comment.author.clone() });
            return CommandReply::OtherBase;
        }
        let shown = match context.earlier_reply {
            Some(reply) => reply.overrides.clone(),
            None => self.override_scope.clone(),
        };
        context.mark.head = (sha != head).then(|| head.clone());
        context.mark.overrides.clone_from(&shown);
        let command = Tag::of(&[&context.mark.to, &head]);
        let covers = shown.or_else(|| ledger.early_override_scope(command, self.has_reviewed));
        let approval = context.approval(reason);
        context.decisions.push(Decision::Override { approval, covers });
        CommandReply::Overridden(head)
    }

    /// The full SHA of the head that a command names, if it names one.
    fn head_named(&self, sha: &str, context: &CommandContext<'_>, ledger: &Ledger) -> Option<String> {
        let current = Some(ledger).filter(|ledger| self.is_about_heads(ledger));
        let mut heads =
            self.heads.iter().map(Oid::to_string).chain(current.into_iter().flat_map(Ledger::commits).cloned());
        heads.find(|head| context.names_head(sha, head, current))
    }

    /// The SHA that a command should have named.
    fn latest_head(&self) -> String {
        self.heads.last().map(Oid::to_string).unwrap_or_default()
    }
}
