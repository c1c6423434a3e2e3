//! Processes `/tiercel justify`: which findings it meant when it was written, and whether it holds for each.

use super::context::CommandContext;
use crate::domain::{CheckId, FindingId, Impact};
use crate::ledger::marker::FindingMark;
use crate::ledger::{self, Decision, Entry, Ledger, Selection};
use crate::report::replies::CommandReply;
use crate::text::static_regex;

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
        let means_thread = selection.is_empty() && self.thread_findings.len() > 1;
        if means_thread && self.singles_out(reason, ledger) {
            return Err(CommandReply::WhichInThread(self.thread_findings.to_vec()));
        }
        let ids = self.findings_meant(&selection, ledger)?;
        let is_set_apart = |id: &FindingId| ids.contains(id) && !selection.ids.contains(id);
        if selection.has_groups()
            && let Some(id) = Selection::mentioned_in(reason).into_iter().find(is_set_apart)
        {
            return Err(CommandReply::SetApart(id));
        }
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
                let needs_mark = entry.thread == ledger::Thread::None || selection.has_groups() || means_thread;
                if needs_mark && !self.mark.findings.iter().any(|mark| mark.id == entry.id) {
                    self.mark.findings.push(FindingMark::from(entry));
                }
            }
            self.decisions.push(Decision::Justify { id: entry.id, approval: approval.clone(), at });
        }
        if !justified.is_empty() {
            replies.insert(0, CommandReply::Justified(justified));
        }
        let is_left = |id: &FindingId| {
            !ids.contains(id) && ledger.entry(*id).is_some_and(|entry| entry.is_open() && entry.raised_at <= at)
        };
        replies.extend(Selection::mentioned_in(reason).into_iter().find(is_left).map(CommandReply::OnlyInReason));
        if !selection.checks.is_empty() && ledger.unlisted.blocking > 0 {
            replies.push(CommandReply::LedgerFull(ledger.unlisted.blocking));
        }
        Ok(replies)
    }

    /// The entries that a selection stood for when the comment was written.
    fn findings_meant(&self, selection: &Selection, ledger: &mut Ledger) -> Result<Vec<FindingId>, CommandReply> {
        match self.thread_findings[..] {
            [] if selection.is_empty() => return Err(CommandReply::NoId),
            [only] if selection.is_empty() => return Ok(vec![only]),
            _ => {}
        }
        let is_in_group = |id, check: &CheckId| {
            selection.groups_hold(id, check) || (selection.is_empty() && self.thread_findings.contains(&id))
        };
        let mut ids = selection.ids.iter().map(|id| self.resolve_id(*id, ledger)).collect::<Result<Vec<_>, _>>()?;
        if let Some(reply) = self.earlier_reply {
            // The reply has recorded what the ranges, the checks or the shared thread came to.
            let recorded = reply.findings.iter().filter(|mark| is_in_group(mark.id, &mark.check));
            ids.extend(recorded.map(|mark| ledger.adopt(mark, self.comment.created_at, &[])));
        } else {
            let is_unknown = |id: &FindingId| {
                ledger.entry(*id).map_or(id.0 > ledger.last_id, |entry| entry.raised_at > self.comment.created_at)
            };
            if let Some(end) = selection.range_ends().find(is_unknown) {
                return Err(CommandReply::UnknownId(end));
            }
            let present = ledger.entries.iter().filter(|entry| !entry.is_gone() && is_in_group(entry.id, &entry.check));
            ids.extend(present.filter(|entry| self.can_have_seen(entry)).map(|entry| entry.id));
        }
        ids.sort();
        ids.dedup();
        if ids.is_empty() { Err(CommandReply::NothingOpen) } else { Ok(ids) }
    }

    /// Whether the reason seems to be about only some of a shared thread's findings: it has an ID or a line's number,
    /// or sets some apart.
    fn singles_out(&self, reason: &str, ledger: &Ledger) -> bool {
        static_regex!(
            SOME,
            r"(?ix) \blines?\ [0-9] | \bL[0-9]+\b
                | \b (?: (?:only|just)\ the\ (?:first|second|third|last|top) | the\ (?:first|second|third|last)\ (?:ones?|two|three)
                    | the\ (?:rest|others) \s* (?:$|[.,;)]|\ (?:I|we|is|are|will|needs?|should)\b)
                    | (?:except(?:\ for)?|but\ not|apart\ from)\ (?:the|one|that) ) (?:\b|$|\ )"
        );
        let first = self.thread_findings.first().and_then(|first| ledger.entry(*first));
        let file = first.and_then(|entry| entry.path()).and_then(|path| path.rsplit('/').next());
        let mut after_file = file.into_iter().flat_map(|file| reason.split(file).skip(1));
        after_file.any(|rest| rest.strip_prefix(':').is_some_and(|it| it.starts_with(char::is_numeric)))
            || Selection::mentioned_in(reason).iter().any(|id| self.thread_findings.contains(id))
            || SOME.is_match(reason)
    }

    /// Whether a finding of a group was on show when the comment was written. Its thread shows that too, unless it has
    /// gone and come back since it was raised.
    fn can_have_seen(&self, entry: &Entry) -> bool {
        let written_at = self.comment.created_at;
        let is_older = match entry.shown_after {
            Some(latest_comment) => latest_comment < written_at,
            // An earlier release took the same words in a thread for the start of a reason.
            None => !self.is_in_thread,
        };
        let has_come_back = entry.changed_in > entry.raised_in;
        (is_older && entry.raised_at <= written_at) || (self.thread_findings.contains(&entry.id) && !has_come_back)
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
