//! One comment while its commands are processed, and what they came to.

use crate::domain::{Approval, FindingId};
use crate::github::conversation::{Comment, CommentId, Conversation, Thread};
use crate::ledger::marker::ReplyMark;
use crate::ledger::{self, Decision, Ledger};
use crate::report::replies::CommandReply;

/// The fewest characters by which a command can name a commit.
const MIN_SHA_LENGTH: usize = 7;

/// What one comment's commands came to.
pub struct CommandResult<'a> {
    pub comment: &'a Comment,
    /// The thread that the comment is in.
    pub thread: Option<&'a Thread>,
    /// One for each command.
    pub replies: Vec<CommandReply>,
    /// The reply's marker. It holds what only the ledger knows of the command's meaning, to outlive the ledger.
    pub mark: ReplyMark,
    /// Whether Tiercel has already replied to this text of the comment.
    pub has_reply: bool,
    /// Whether a reaction will not do for a reply, whatever the commands are.
    pub must_be_written: bool,
}

impl CommandResult<'_> {
    /// Whether it needs a written reply, because its meaning would otherwise be lost if the summary were.
    pub fn needs_reply(&self) -> bool {
        self.must_be_written
            || !self.mark.findings.is_empty()
            || self.mark.head.is_some()
            || self.replies.iter().any(|reply| matches!(reply, CommandReply::Overridden(_) | CommandReply::Accepted(_)))
    }
}

/// What is known about one comment, and what its commands have decided so far.
pub struct CommandContext<'a> {
    pub comment: &'a Comment,
    /// The marker of Tiercel's reply to this text of the comment, if it has replied.
    pub earlier_reply: Option<&'a ReplyMark>,
    /// False if the pull request had another base when the comment was written.
    pub is_for_this_base: bool,
    /// Whether the pull request's author wrote it.
    pub is_by_author: bool,
    /// Whether it stands in a review thread, Tiercel's or not.
    pub is_in_thread: bool,
    /// The findings in whose thread it stands.
    pub thread_findings: Vec<FindingId>,
    /// The marker for a new reply.
    pub mark: ReplyMark,
    pub decisions: Vec<Decision>,
}

impl<'a> CommandContext<'a> {
    /// `replies` are the markers of all of Tiercel's replies in the conversation.
    pub fn new(
        conversation: &Conversation,
        comment: &'a Comment,
        thread_findings: Vec<FindingId>,
        replies: &'a [(i64, ReplyMark)],
    ) -> Self {
        let mark = ReplyMark::new(comment.id.route(), &comment.body);
        let base = conversation.pull.base_branch.clone();
        let earlier_reply = replies.iter().map(|(_, reply)| reply).find(|reply| reply.answers_same(&mark));
        let is_for_this_base = conversation.retargeted_at.is_none_or(|time| time <= comment.created_at)
            && earlier_reply.and_then(|reply| reply.base.as_ref()).is_none_or(|then| *then == base);
        Self {
            comment,
            earlier_reply,
            is_for_this_base,
            is_by_author: comment.author == conversation.pull.author,
            is_in_thread: matches!(comment.id, CommentId::Review(_)),
            thread_findings,
            mark: ReplyMark { base: Some(base), ..mark },
            decisions: Vec::new(),
        }
    }

    /// Whether a reason says enough. One that was refused when it was written does not come into force later.
    pub fn is_real_reason(&self, reason: &str) -> bool {
        match self.earlier_reply {
            Some(reply) if !reply.takes_short_reasons => ledger::is_wordy_reason(reason),
            _ => ledger::is_real_reason(reason),
        }
    }

    /// An approval by the comment's author.
    pub fn approval(&self, reason: String) -> Approval {
        Approval { by: self.comment.author.clone(), reason }
    }

    /// Whether `sha` names `head`. A commit can be made to share a short SHA, so one names only a head that was known
    /// when the comment was written. `ledger` is given if it is about that head.
    pub fn names_head(&self, sha: &str, head: &str, ledger: Option<&Ledger>) -> bool {
        let was_known = match self.earlier_reply.and_then(|reply| reply.head.as_deref()) {
            Some(meant) => meant == head,
            None => ledger.is_some_and(|ledger| self.comment.created_at >= ledger.head_since),
        };
        sha == head || (sha.len() >= MIN_SHA_LENGTH && head.starts_with(sha) && was_known)
    }
}
