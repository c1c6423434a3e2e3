//! Obeys a comment command. The gate is worked out from the ledger, with no checkout.

use super::pull_request::{self, Trigger};
use super::recompute::{Gate, Recompute};
use super::replay::Judge;
use super::{Handled, Job, gating, history, overtaken, settle};
use crate::domain::Result;
use crate::github::conversation::CommentId;
use crate::github::stamp::{Progress, Reviewer};
use crate::ledger::Ledger;
use crate::ledger::marker::LedgerMark;
use crate::report;
use crate::report::replies::Answer;

pub(super) fn left_to_others() -> Handled {
    Handled::Noted("This run cannot post; a `workflow_run` job or the next review applies the command.".into())
}

/// With no `comment`, the commands in threads are meant: a fork's own run could not act on them.
/// `is_altered` says that one may have been edited or deleted.
pub(super) fn obey(job: &Job, number: u64, comment: Option<CommentId>, is_altered: bool) -> Result<Handled> {
    if !job.posts {
        return Ok(left_to_others());
    }
    let mut judge = Judge::new(job, Vec::new());
    let mut conversation = job.conversation(number)?;
    let mut note = String::new();
    for round in 0..settle::ROUNDS {
        let head = conversation.pull.head;
        let stamp = job.stamp(gating::subject_of(&conversation.pull), Reviewer::default(), Progress::Relayed);
        let log = job.gate_log(head, &stamp.subject)?;
        let stored = history::stored_ledger(&conversation)?;
        let mut ledger = stored.clone().unwrap_or_default();
        let is_of_head = stored.is_some() && history::is_current(job, &ledger, &conversation)?;
        let is_current = is_of_head && log.agrees_with(&ledger);
        judge.heads = history::heads(&ledger, is_of_head, &conversation);
        judge.shown = ledger.shown_obstacles().filter(|_| is_current).or_else(|| log.results_before(&stamp));
        settle::recall(&conversation, &mut ledger)?;
        let mut decided = settle::decide(&mut judge, &conversation, &mut ledger)?;

        if is_current {
            ledger.shrink(ledger.last_id, LedgerMark::fits);
            settle::republish(job, &conversation, &decided, &mut ledger, &mut None);
        }
        let gate = Recompute {
            job,
            conversation: &conversation,
            heads: &judge.heads,
            log: &log,
            stamp: &stamp,
            is_current,
            is_altered,
        };
        let moved = gate.from(&ledger)?;
        let gate_follows = moved == Gate::Follows;
        note =
            if gate_follows { format!("{}.", report::headline(&ledger)) } else { "The gate is left as it is.".into() };

        let mut asked_for_review = false;
        for ruling in decided.replay.rulings.iter_mut().filter(|_| round == 0) {
            let is_meant = comment.map_or(ruling.thread.is_some(), |comment| ruling.comment.id == comment);
            let justifies = ruling.answers.iter().any(|answer| matches!(answer, Answer::Justified(_)));
            ruling.answers.extend((justifies && moved == Gate::Left).then_some(Answer::AwaitsReview));
            asked_for_review |= is_meant && comment.is_some() && ruling.answers.contains(&Answer::Reviewing);
            if is_meant || settle::is_owed(ruling) {
                settle::answer(job, number, ruling);
            }
        }
        if asked_for_review && conversation.pull.open {
            return pull_request::review(job, conversation.pull, Trigger::Asked);
        }
        if moved == Gate::NeedsReview {
            return pull_request::review(job, conversation.pull, Trigger::Outdated);
        }

        let (mut now, later_log) = (job.conversation(number)?, job.gate_log(head, &stamp.subject)?);
        let has_other_base = now.pull.base_branch != conversation.pull.base_branch;
        if now.pull.head != head || has_other_base || !later_log.has_same_others(&log, &stamp) {
            // A review has come between this run's look and its writes.
            let is_same_change = now.pull.head == head && !has_other_base;
            if is_current {
                overtaken::make_way(job, &conversation, now, Some(&later_log).filter(|_| is_same_change))?;
                now = job.conversation(number)?;
            }
            job.give_way(head, &stamp, later_log)?;
        } else {
            let is_newer = |found: &Ledger| stored.as_ref().is_none_or(|stored| !stored.has_same_results(found));
            if !settle::has_news(&conversation, &now) && !history::stored_ledger(&now)?.as_ref().is_some_and(is_newer) {
                break;
            }
        }
        conversation = now;
    }
    Ok(Handled::Noted(note))
}
