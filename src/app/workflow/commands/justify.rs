//! Processes `/tiercel justify`: which findings it meant when it was written, and whether it holds for each.

use super::context::CommandContext;
use crate::domain::{FindingId, Impact};
use crate::ledger::marker::FindingMark;
use crate::ledger::{self, Decision, Entry, Ledger, Selection};
use crate::report::replies::CommandReply;

impl CommandContext<'_> {
    /// Justifies the findings that are named, or else those of the comment's thread. An `Err` is a refusal.
    pub fn justify(
        &mut self,
        mut selection: Selection,
        words: &str,
        ledger: &mut Ledger,
    ) -> Result<Vec<CommandReply>, CommandReply> {
        let reason = selection.take_checks(words, &ledger.known_checks(), self.is_in_thread);
        if !self.is_real_reason(reason) {
            return Err(CommandReply::EmptyReason);
        }
        let ids = self.findings_meant(&selection, ledger)?;
        let entries = || ids.iter().filter_map(|id| ledger.entry(*id));
        if self.is_by_author
            && !ledger.etiquette.self_justify
            && let Some(blocker) = entries().find(|entry| ledger.impact(entry) != Impact::Advisory)
        {
            return Err(CommandReply::OwnBlocker(blocker.id));
        }
        let approval = self.approval(reason.into());
        let at = self.comment.created_at;
        let mut justified = Vec::new();
        let mut replies = Vec::new();
        for entry in entries() {
            // What has no place or name is about the change as a whole, which another base makes another change.
            if !self.is_for_this_base && entry.path().is_none() && !entry.anchor.is_name() {
                self.decisions.push(Decision::OtherBase { id: Some(entry.id), by: approval.by.clone() });
                replies.push(CommandReply::OtherBase);
                continue;
            }
            if entry.grew_at > Some(at) {
                replies.push(CommandReply::Outgrown(entry.id));
            } else {
                justified.push(entry.id);
                let needs_mark = entry.thread == ledger::Thread::None || selection.has_groups();
                if needs_mark && !self.mark.findings.iter().any(|mark| mark.id == entry.id) {
                    self.mark.findings.push(FindingMark::from(entry));
                }
            }
            self.decisions.push(Decision::Justify { id: entry.id, approval: approval.clone(), at });
        }
        if !justified.is_empty() {
            replies.insert(0, CommandReply::Justified(justified));
        }
        if !selection.checks.is_empty() && ledger.unlisted.blocking > 0 {
            replies.push(CommandReply::LedgerFull(ledger.unlisted.blocking));
        }
        Ok(replies)
    }

    /// The entries that a selection stood for when the comment was written.
    fn findings_meant(&self, selection: &Selection, ledger: &mut Ledger) -> Result<Vec<FindingId>, CommandReply> {
        if selection.is_empty() {
            return if self.thread_findings.is_empty() {
                Err(CommandReply::NoId)
            } else {
                Ok(self.thread_findings.clone())
            };
        }
        let mut ids = selection.ids.iter().map(|id| self.resolve_id(*id, ledger)).collect::<Result<Vec<_>, _>>()?;
        if let Some(reply) = self.earlier_reply {
            // The reply has recorded what the ranges and checks came to.
            let recorded = reply.findings.iter().filter(|mark| selection.groups_hold(mark.id, &mark.check));
            ids.extend(recorded.map(|mark| ledger.adopt(mark, self.comment.created_at, &[])));
        } else {
            let is_unknown = |id: &FindingId| {
                ledger.entry(*id).map_or(id.0 > ledger.last_id, |entry| entry.raised_at > self.comment.created_at)
            };
            if let Some(end) = selection.range_ends().find(is_unknown) {
                return Err(CommandReply::UnknownId(end));
            }
            ids.extend(ledger.in_groups(selection).filter(|entry| self.can_have_seen(entry)).map(|it| it.id));
        }
        ids.sort();
        ids.dedup();
        if ids.is_empty() { Err(CommandReply::NothingOpen) } else { Ok(ids) }
    }

    /// Whether a finding of a range or a check was on show when the comment was written. Its thread shows that too.
    fn can_have_seen(&self, entry: &Entry) -> bool {
        let written_at = self.comment.created_at;
        let is_older = match entry.shown_after {
            Some(latest_comment) => latest_comment < written_at,
            // An earlier release took the same words in a thread for the start of a reason.
            None => !self.is_in_thread,
        };
        (is_older && entry.raised_at <= written_at) || self.thread_findings.contains(&entry.id)
    }

    /// The entry that an ID stood for when the comment was written.
    fn resolve_id(&self, id: FindingId, ledger: &mut Ledger) -> Result<FindingId, CommandReply> {
        let written_at = self.comment.created_at;
        if let Some(mark) = self.earlier_reply.and_then(|reply| reply.findings.iter().find(|mark| mark.id == id)) {
            return Ok(ledger.adopt(mark, written_at, &[]));
        }
        match ledger.entry(id) {
            Some(entry) if entry.raised_at <= written_at => Ok(entry.id),
            _ => Err(CommandReply::UnknownId(id)),
        }
    }
}
