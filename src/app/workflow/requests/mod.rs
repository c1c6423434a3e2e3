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
            let mark = ReplyMark::new(format!("{}/{number}", comment.id.route()), &comment.body);
            if answered.iter().any(|(_, reply)| reply.answers_same(&mark)) {
                continue;
            }
            let body = match carry_out(job, conversation, comment, thread, command) {
                Ok(text) => format!("{}\n{text}", mark.encode()),
                // Under a marker of its own, so that a re-run of the job tries again.
                Err(problem) => {
                    let mark = ReplyMark { to: format!("{}/failed", mark.to), ..mark };
                    let text = CommandReply::Failed(problem.headline()).render();
                    job.job_problems.borrow_mut().outage.get_or_insert(problem);
                    if answered.iter().any(|(_, reply)| reply.answers_same(&mark)) {
                        continue;
                    }
                    format!("{}\n{text}", mark.encode())
                }
            };
            let posted = comments::post(&job.client, event.number, thread, &body);
            job.best_effort("answer a command", comments::PERMISSION, posted);
        }
    }
    Ok(())
}

/// A comment's first few requests.
fn requests_in(comment: &Comment) -> Vec<Command> {
    comment.commands().into_iter().filter(Command::is_request).take(MAX_REQUESTS).collect()
}

/// Does what one request asks for, and returns the reply.
fn carry_out(
    job: &Job,
    conversation: &Conversation,
    comment: &Comment,
    thread: Option<&Thread>,
    command: Command,
) -> Result<String> {
    if comment.is_tampered {
        return Ok(CommandReply::EditedByAnother.render());
    }
    let (mut ledger, _) = ledger_with_decisions(job, conversation, conversation.pull.head)?;
    let thread_findings = stored::findings_of(thread, &stored::link_threads(conversation, &mut ledger)?);
    let role = CommandProcessor::new(job, Vec::new()).role_of(&comment.author)?;
    let request = Request { job, conversation, comment, thread_findings, ledger: &ledger, role };
    let reply = match command {
        Command::Fix { selection, rest } => request.fix(selection, &rest)?,
        Command::Explain { selection, question } => request.explain(selection, &question),
        _ => Err(CommandReply::Help),
    };
    Ok(reply.unwrap_or_else(|refusal| refusal.render()))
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
