//! Step 6: answers `/tiercel fix` and `/tiercel explain`. Each is done once, by its own comment's run, and neither
//! changes the ledger or the gate of the commit that it is about.

mod explain;
mod fix;

use super::commands::{CommandProcessor, ledger_with_decisions};
use super::evaluation::Fetched;
use super::job::Job;
use super::publish::{CommentEvent, CommentSource};
use super::state::{load, stored};
use crate::change::{Base, Oid};
use crate::domain::{FindingId, Result};
use crate::github::comments;
use crate::github::conversation::{Comment, Conversation, Thread};
use crate::github::pulls::Role;
use crate::ledger::marker::{Marker, ReplyMark};
use crate::ledger::{Command, Entry, Ledger, Selection};
use crate::report::replies::CommandReply;

/// The most requests of one comment that are answered.
const MAX_REQUESTS: usize = 3;

/// One comment that makes a request, and the pull request as it is now.
struct Request<'a> {
    job: &'a Job,
    conversation: &'a Conversation,
    comment: &'a Comment,
    /// The findings in whose thread it stands.
    thread_findings: Vec<FindingId>,
    /// With people's commands applied.
    ledger: &'a Ledger,
    /// That of the comment's author.
    role: Role,
}

/// Answers the requests in the event's comment that have no answer yet.
pub fn answer(job: &Job, event: &CommentEvent) -> Result<()> {
    let conversation = &load::conversation(job, event.number)?;
    let answered = stored::reply_marks(conversation)?;
    let is_of_event = |(comment, thread): &(&Comment, Option<&Thread>)| match &event.source {
        CommentSource::Comment(id) => comment.id == *id,
        CommentSource::ThreadOfFork(author) => thread.is_some() && comment.author == *author,
    };
    for (comment, thread) in conversation.all_comments().filter(is_of_event) {
        for (command, number) in requests_in(comment).into_iter().zip(1..) {
            let verb = if matches!(command, Command::Fix { .. }) { "fix" } else { "explain" };
            let mark =
                |outcome| ReplyMark::new(format!("{}/{number}/{verb}{outcome}", comment.id.route()), &comment.body);
            let has_reply = |mark: &ReplyMark| answered.iter().any(|(_, reply)| reply.answers_same(mark));
            let (done, refused, failed) = (mark(""), mark("/refused"), mark("/failed"));
            // What is done stays done, however it is edited. An edit may mend a refusal, and a re-run a failure.
            if answered.iter().any(|(_, reply)| reply.to == done.to) || has_reply(&refused) {
                continue;
            }
            let (mark, text) = match carry_out(job, conversation, comment, thread, command) {
                Ok(Ok(text)) => (done, text),
                Ok(Err(refusal)) => (refused, refusal.render()),
                Err(problem) => {
                    let text = CommandReply::Failed(problem.headline()).render();
                    job.job_problems.borrow_mut().outage.get_or_insert(problem);
                    if has_reply(&failed) {
                        continue;
                    }
                    (failed, text)
                }
            };
            let body = format!("{}\n{text}", mark.encode());
            let posted = comments::post(&job.client, event.number, thread, &body);
            job.best_effort("answer a command", comments::PERMISSION, posted);
        }
    }
    Ok(())
}

/// A comment's first few requests. Those for fixes by ID become one, since a commit leaves the rest out of date.
fn requests_in(comment: &Comment) -> Vec<Command> {
    let mut requests = Vec::new();
    for command in comment.commands().into_iter().filter(Command::is_request) {
        match (requests.last_mut(), command) {
            (Some(Command::Fix { selection: all, .. }), Command::Fix { selection, .. })
                if !all.is_empty() && !selection.is_empty() =>
            {
                all.ids.extend(selection.ids);
                all.ranges.extend(selection.ranges);
            }
            (_, command) => requests.push(command),
        }
    }
    requests.truncate(MAX_REQUESTS);
    requests
}

/// Does what one request asks for, and returns the reply. The inner `Err` is a refusal.
fn carry_out(
    job: &Job,
    conversation: &Conversation,
    comment: &Comment,
    thread: Option<&Thread>,
    command: Command,
) -> Result<Result<String, CommandReply>> {
    if comment.is_tampered {
        return Ok(Err(CommandReply::EditedByAnother));
    }
    let (mut ledger, _) = ledger_with_decisions(job, conversation, conversation.pull.head)?;
    let thread_findings = stored::findings_of(thread, &stored::link_threads(conversation, &mut ledger)?);
    let role = CommandProcessor::new(job, Vec::new()).role_of(&comment.author)?;
    let request = Request { job, conversation, comment, thread_findings, ledger: &ledger, role };
    Ok(match command {
        Command::Fix { selection, rest } => request.fix(selection, &rest)?,
        Command::Explain { selection, question } => request.explain(selection, &question),
        _ => Err(CommandReply::Help),
    })
}

impl Request<'_> {
    /// The entries that a selection names, or if it is empty those of the comment's thread. An `Err` is a refusal.
    fn entries<'s>(&'s self, selection: &'s Selection) -> Result<Vec<&'s Entry>, CommandReply> {
        let ids = if selection.is_empty() { &self.thread_findings } else { &selection.ids };
        let entry = |id: &FindingId| self.ledger.entry(*id).ok_or(CommandReply::UnknownId(*id));
        let mut entries = ids.iter().map(entry).collect::<Result<Vec<_>, _>>()?;
        entries.extend(self.ledger.in_groups(selection).filter(|entry| !ids.contains(&entry.id)));
        Ok(entries)
    }

    /// Fetches the commit `head` and the base, without checking anything out.
    fn fetch(&self, head: Oid) -> Result<Fetched> {
        let pull = &self.conversation.pull;
        let base = Base::Branch { name: &pull.base_branch, earlier: Some(pull.base) };
        Fetched::new(self.job, self.job.open_or_make_checkout()?, head, base)
    }
}
