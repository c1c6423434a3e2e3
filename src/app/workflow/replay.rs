//! Reads people's commands again, permissions checked. Every run does, so that none can be lost.

use std::collections::HashMap;

use super::Job;
use crate::change::Oid;
use crate::domain::{Approval, FindingId, Fingerprint, Impact, Remark, Result, Tag};
use crate::github::conversation::{Comment, Conversation, Thread};
use crate::github::event::PullRequest;
use crate::github::pulls::{self, Role};
use crate::ledger::marker::{FindingMark, Marker, ReplyMark};
use crate::ledger::{self, Command, Decision, Ledger, says_something};
use crate::report::replies::Answer;

const SHORTEST_SHA: usize = 7;

/// What one comment's commands came to.
pub(super) struct Ruling<'a> {
    pub comment: &'a Comment,
    pub thread: Option<&'a Thread>,
    pub answers: Vec<Answer>,
    /// Holds what only the ledger knows of the command's meaning, so that it outlives the ledger.
    pub mark: ReplyMark,
    pub answered: bool,
}

#[derive(Default)]
pub(super) struct Replay<'a> {
    pub decisions: Vec<Decision>,
    pub rulings: Vec<Ruling<'a>>,
}

pub(super) struct Judge<'a> {
    job: &'a Job,
    roles: HashMap<String, Role>,
    /// The commits that an override may name: the reviewed one, and findings commits on top of it.
    pub heads: Vec<Oid>,
    /// The blockers and errors that the summary shows for them, if it is about them.
    pub shown: Option<Vec<Tag>>,
    /// Whether the ledger has just been given a review of them.
    pub has_reviewed: bool,
}

pub(super) fn commands(conversation: &Conversation) -> impl Iterator<Item = (&Comment, Option<&Thread>)> {
    conversation
        .all_comments()
        .filter(|(comment, _)| !comment.author.ends_with("[bot]") && !Command::all_in(&comment.body).is_empty())
}

/// The markers of Tiercel's answers, and when it gave them.
pub(super) fn receipts(conversation: &Conversation) -> Result<Vec<(i64, ReplyMark)>> {
    let own = conversation.all_comments().filter(|(comment, _)| comment.own && !comment.tampered);
    own.filter_map(|(comment, _)| {
        Some(ReplyMark::decode(&comment.body).transpose()?.map(|mark| (comment.created_at, mark)))
    })
    .collect()
}

impl<'j> Judge<'j> {
    pub fn new(job: &'j Job, heads: Vec<Oid>) -> Self {
        Self { job, roles: HashMap::new(), heads, shown: None, has_reviewed: false }
    }

    /// `stored` is the ledger as people have last seen it.
    pub fn note_shown(&mut self, stored: &Ledger, pull: &PullRequest) {
        let is_about_them =
            stored.base_branch == pull.base_branch && self.heads.iter().any(|head| head.to_string() == stored.head);
        self.shown = stored.shown_obstacles().filter(|_| is_about_them);
    }

    pub fn role_of(&mut self, login: &str) -> Result<Role> {
        if !self.roles.contains_key(login) {
            let role = pulls::role_of(&self.job.client, login)
                .map_err(|error| error.problem("look up a commenter's role", "metadata: read"))?;
            self.roles.insert(login.to_owned(), role);
        }
        Ok(self.roles[login])
    }

    pub fn replay<'a>(
        &mut self,
        conversation: &'a Conversation,
        threads: &[(FindingId, &Thread)],
        ledger: &mut Ledger,
    ) -> Result<Replay<'a>> {
        let receipts = receipts(conversation)?;
        let mut replay = Replay::default();
        for (comment, thread) in commands(conversation) {
            let (to, text) = (comment.id.route(), Fingerprint::of(&[&comment.body]));
            let receipt =
                receipts.iter().map(|(_, receipt)| receipt).find(|receipt| receipt.to == to && receipt.text == text);
            let is_here = |(_, linked): &&(FindingId, &Thread)| {
                thread.is_some_and(|thread| thread.node == linked.node && !thread.comments[0].tampered)
            };
            let base = conversation.pull.base_branch.clone();
            let is_for_this_base = conversation.retargeted_at.is_none_or(|time| time <= comment.created_at)
                && receipt.and_then(|receipt| receipt.base.as_ref()).is_none_or(|then| *then == base);
            let mut hearing = Hearing {
                comment,
                receipt,
                is_for_this_base,
                is_author: comment.author == conversation.pull.author,
                thread_finding: threads.iter().find(is_here).map(|(id, _)| *id),
                mark: ReplyMark { to, text, findings: Vec::new(), head: None, base: Some(base), overrides: None },
                decisions: &mut replay.decisions,
            };
            let mut answers = Vec::new();
            for command in Command::all_in(&comment.body) {
                answers.push(self.rule(command, &mut hearing, ledger)?);
            }
            replay.rulings.push(Ruling { comment, thread, answers, mark: hearing.mark, answered: receipt.is_some() });
        }
        for (id, thread) in threads
            .iter()
            .filter(|(id, _)| ledger.entry(*id).is_some_and(|entry| entry.thread != ledger::Thread::Resolved))
        {
            replay.decisions.extend(thread.resolved_by_hand.clone().map(|by| Decision::Quiet { id: *id, by }));
        }
        Ok(replay)
    }

    fn head_named(&self, sha: &str, hearing: &Hearing<'_>, ledger: &Ledger) -> Option<String> {
        self.heads.iter().map(Oid::to_string).find(|head| hearing.names(sha, head, ledger))
    }

    fn latest_head(&self) -> String {
        self.heads.last().map(Oid::to_string).unwrap_or_default()
    }

    fn rule(&mut self, command: Command, hearing: &mut Hearing<'_>, ledger: &mut Ledger) -> Result<Answer> {
        let comment = hearing.comment;
        let approval = |reason: String| Approval { by: comment.author.clone(), reason };
        Ok(match command {
            Command::Help => Answer::Help,
            Command::Unknown(word) => Answer::UnknownCommand(word),
            // Anyone with write access can edit anyone's comment, and its author stays.
            _ if comment.tampered => Answer::EditedByAnother,
            Command::Override { .. } if self.role_of(&comment.author)? < Role::Maintainer => Answer::NeedsMaintainer,
            _ if self.role_of(&comment.author)? < Role::Writer => Answer::NeedsWriteAccess,
            Command::Review => Answer::Reviewing,
            Command::Continue => {
                hearing.decisions.push(Decision::Continue);
                Answer::Reviewing
            }
            Command::Answer { text, .. } if text.is_empty() => Answer::NothingSaid,
            Command::Answer { ids, text } => {
                let remark =
                    Remark { about: ids.first().copied().or(hearing.thread_finding), by: comment.author.clone(), text };
                hearing.decisions.push(Decision::Answer { remark });
                Answer::Heard
            }
            Command::Accept { .. } if hearing.is_author && !ledger.etiquette.self_justify => Answer::OwnChangeToAccept,
            Command::Accept { .. }
                if !ledger.current_adversarial().is_some_and(|adversarial| adversarial.awaits_choice()) =>
            {
                Answer::NothingToAccept
            }
            Command::Accept { sha } => match self.head_named(&sha, hearing, ledger) {
                None => Answer::WrongCommitToAccept(self.latest_head()),
                Some(_) if !hearing.is_for_this_base => Answer::OtherBase,
                Some(head) => {
                    hearing.mark.head = (sha != head).then(|| head.clone());
                    hearing.decisions.push(Decision::Accept { by: comment.author.clone() });
                    Answer::Accepted(head)
                }
            },
            Command::Override { sha, reason } => match self.head_named(&sha, hearing, ledger) {
                None => Answer::WrongCommit(self.latest_head()),
                Some(_) if !says_something(&reason) => Answer::EmptyReason,
                Some(_) if !hearing.is_for_this_base => {
                    hearing.decisions.push(Decision::OtherBase { id: None, by: comment.author.clone() });
                    Answer::OtherBase
                }
                Some(head) => {
                    let covers =
                        hearing.receipt.map_or_else(|| self.shown.clone(), |receipt| receipt.overrides.clone());
                    (hearing.mark.head, hearing.mark.overrides) = ((sha != head).then(|| head.clone()), covers.clone());
                    let command = Tag::of(&[&hearing.mark.to, &head]);
                    let covers = covers.or_else(|| ledger.first_met_by(command, self.has_reviewed));
                    hearing.decisions.push(Decision::Override { approval: approval(reason), covers });
                    Answer::Overridden(head)
                }
            },
            Command::Justify { reason, .. } if !says_something(&reason) => Answer::EmptyReason,
            Command::Justify { ids, reason } => {
                hearing.justify(&ids, &approval(reason), ledger).unwrap_or_else(|refusal| refusal)
            }
        })
    }
}

/// One comment, while its commands are ruled on.
struct Hearing<'a> {
    comment: &'a Comment,
    receipt: Option<&'a ReplyMark>,
    is_for_this_base: bool,
    is_author: bool,
    thread_finding: Option<FindingId>,
    mark: ReplyMark,
    decisions: &'a mut Vec<Decision>,
}

impl Hearing<'_> {
    /// A commit can be made to share a short SHA, so one names only a head that was known when it was written.
    fn names(&self, sha: &str, head: &str, ledger: &Ledger) -> bool {
        let was_known = match self.receipt.and_then(|receipt| receipt.head.as_deref()) {
            Some(meant) => meant == head,
            None => ledger.head == head && self.comment.created_at >= ledger.head_since,
        };
        sha == head || (sha.len() >= SHORTEST_SHA && head.starts_with(sha) && was_known)
    }

    fn justify(&mut self, named: &[FindingId], approval: &Approval, ledger: &mut Ledger) -> Result<Answer, Answer> {
        let mut ids = named.iter().map(|id| self.meant_by(*id, ledger)).collect::<Result<Vec<_>, _>>()?;
        if named.is_empty() {
            ids.push(self.thread_finding.ok_or(Answer::NoId)?);
        }
        let entries = || ids.iter().filter_map(|id| ledger.entry(*id));
        if let Some(blocker) = entries()
            .find(|entry| self.is_author && !ledger.etiquette.self_justify && ledger.impact(entry) != Impact::Advisory)
        {
            return Err(Answer::OwnBlocker(blocker.id));
        }
        let at = self.comment.created_at;
        let mut answer = Answer::Justified(ids.clone());
        for entry in entries() {
            // What has no place or name is about the change as a whole, which another base makes another change.
            if !self.is_for_this_base && entry.path().is_none() && !entry.anchor.is_name() {
                self.decisions.push(Decision::OtherBase { id: Some(entry.id), by: approval.by.clone() });
                answer = Answer::OtherBase;
                continue;
            }
            if entry.grew_at > Some(at) {
                answer = Answer::Outgrown(entry.id);
            } else if entry.thread == ledger::Thread::None {
                self.mark.findings.push(FindingMark::from(entry));
            }
            self.decisions.push(Decision::Justify { id: entry.id, approval: approval.clone(), at });
        }
        Ok(answer)
    }

    fn meant_by(&self, id: FindingId, ledger: &mut Ledger) -> Result<FindingId, Answer> {
        let written_at = self.comment.created_at;
        match self.receipt.and_then(|receipt| receipt.findings.iter().find(|mark| mark.id == id)) {
            Some(mark) => Ok(ledger.adopt(mark, written_at, &[])),
            None => ledger
                .entry(id)
                .filter(|entry| entry.raised_at <= written_at)
                .map(|entry| entry.id)
                .ok_or(Answer::UnknownId(id)),
        }
    }
}
