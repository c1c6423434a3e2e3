//! Obeys a comment command. The gate is worked out from the ledger, with no checkout.

use super::pull_request::{self, Trigger};
use super::replay::Judge;
use super::{Handled, Job, history, overtaken, settle};
use crate::domain::{Result, Verdict};
use crate::github::conversation::{CommentId, Conversation};
use crate::ledger::Ledger;
use crate::ledger::marker::LedgerMark;
use crate::report::replies::Answer;
use crate::{report, verdict};

/// With no `comment`, the commands in threads are meant: a fork's own run could not act on them.
pub(super) fn obey(job: &Job, number: u64, comment: Option<CommentId>, may_be_read_only: bool) -> Result<Handled> {
    if may_be_read_only || !job.posts {
        return Ok(Handled::Noted(
            "This run cannot post; a `workflow_run` job or the next review applies the command.".into(),
        ));
    }
    let mut judge = Judge::new(job, Vec::new());
    let mut conversation = job.conversation(number)?;
    let mut note = String::new();
    for round in 0..settle::ROUNDS {
        let stored = history::stored_ledger(&conversation)?;
        let is_current = stored.as_ref().map_or(Ok(false), |ledger| history::is_current(job, ledger, &conversation))?;
        let mut ledger = stored.clone().unwrap_or_default();
        judge.heads = history::heads(&ledger, is_current, &conversation);
        settle::recall(&conversation, &mut ledger)?;
        let mut decided = settle::decide(&mut judge, &conversation, &mut ledger)?;

        if is_current {
            ledger.shrink(ledger.last_id, LedgerMark::fits);
            settle::republish(job, &conversation, &decided, &mut ledger, &mut None);
        }
        let gate_follows = recompute_gate(job, &conversation, &ledger, is_current)?;
        note =
            if gate_follows { format!("{}.", report::headline(&ledger)) } else { "The gate is left as it is.".into() };

        let mut asked_for_review = false;
        for ruling in decided.replay.rulings.iter_mut().filter(|_| round == 0) {
            let is_meant = comment.map_or(ruling.thread.is_some(), |comment| ruling.comment.id == comment);
            let justifies = ruling.answers.iter().any(|answer| matches!(answer, Answer::Justified(_)));
            ruling.answers.extend((justifies && !gate_follows).then_some(Answer::AwaitsReview));
            asked_for_review |= is_meant && comment.is_some() && ruling.answers.contains(&Answer::Reviewing);
            if is_meant || settle::is_owed(ruling) {
                settle::answer(job, number, ruling);
            }
        }
        if asked_for_review && conversation.pull.open {
            return pull_request::review(job, conversation.pull, Trigger::Asked);
        }

        let now = job.conversation(number)?;
        if is_current && now.pull.head != conversation.pull.head {
            overtaken::make_way(job, &conversation, now)?;
            break;
        }
        let is_newer = |found: &Ledger| Some(&found.digest) != stored.as_ref().map(|stored| &stored.digest);
        if !settle::has_news(&conversation, &now) && !history::stored_ledger(&now)?.as_ref().is_some_and(is_newer) {
            break;
        }
        conversation = now;
    }
    Ok(Handled::Noted(note))
}

/// Returns whether the gate now says what the ledger does.
fn recompute_gate(job: &Job, conversation: &Conversation, ledger: &Ledger, is_current: bool) -> Result<bool> {
    let head = conversation.pull.head;
    let status = job.gate_of(head)?;
    let (shown, description) = status.map_or((None, None), |status| (status.verdict(), status.description));
    let heads = history::heads(ledger, is_current, conversation);
    let verdict = verdict::standing(ledger).verdict;
    let headline = report::headline(ledger);
    match shown {
        _ if is_current && shown == Some(verdict) && description.as_ref() == Some(&headline) => return Ok(true),
        _ if ledger.overridden.is_some() => settle::write_gates(job, ledger, &heads)?,
        Some(Verdict::Pass) if !is_current && description.is_some_and(|text| text.starts_with(report::OVERRIDDEN)) => {
            job.set_gate(head, Verdict::Error, "The override was taken back; comment /tiercel review")?;
            return Ok(false);
        }
        // The rounds being spent is the one error that a comment can mend.
        Some(Verdict::Error) if is_current && ledger.accepted.is_some() => settle::write_gates(job, ledger, &heads)?,
        // A review that is under way looks again after it writes. One that broke is not mended by a justification.
        None | Some(Verdict::Error) => return Ok(false),
        _ if !is_current => return Ok(false),
        _ => settle::write_gates(job, ledger, &heads)?,
    }
    Ok(true)
}
