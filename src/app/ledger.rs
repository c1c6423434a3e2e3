//! Records a person's decision in the local ledger.

use crate::change::Repo;
use crate::domain::{Approval, FindingId, Keyword, Problem, Remark, Result};
use crate::ledger::{Decision, Entry, Ledger, LocalLedger, REASON_EXAMPLES, Selection, is_real_reason};

/// Records why findings may stay. `words` are their IDs, ranges or checks, and then the reason.
pub fn justify(repo: &Repo, words: &str) -> Result<Ledger> {
    record_decisions(repo, |ledger| {
        let (mut selection, rest) = Selection::leading(words);
        let reason = selection.take_checks(rest, &ledger.known_checks(), false).trim();
        if selection.is_empty() {
            let first = words.split_whitespace().next().unwrap_or_default();
            let help = "start with an ID such as `F3`, a range such as `F1-F9`, or a check's ID";
            return Err(Problem::new(format!("`{first}` names no finding or check of this branch"), help));
        }
        let approval = approval(repo, reason)?;
        let mut entries: Vec<_> = ledger.in_groups(&selection).collect();
        if let Some(end) = selection.range_ends().find(|id| id.0 > ledger.last_id) {
            return Err(no_such_finding(end));
        }
        for id in &selection.ids {
            let entry = ledger.entry(*id).ok_or_else(|| no_such_finding(*id))?;
            if entry.is_gone() {
                return Err(Problem::new(
                    format!("{id} is already {}", entry.status.word()),
                    "there is nothing to justify",
                ));
            }
            entries.push(entry);
        }
        if entries.is_empty() {
            return Err(Problem::new("that names no open finding", "`tiercel ledger show` lists the IDs"));
        }
        let justify = |entry: &Entry| Decision::Justify {
            id: entry.id,
            approval: approval.clone(),
            at: entry.grew_at.unwrap_or(0),
        };
        Ok(entries.into_iter().map(justify).collect())
    })
}

/// Records an override of the latest review. `commit` is the start of the SHA that the person means, if they named one.
pub fn override_review(repo: &Repo, commit: Option<&str>, reason: &str) -> Result<Ledger> {
    let approval = approval(repo, reason)?;
    record_decision(repo, |ledger| {
        if let Some(commit) = commit
            && !ledger.head.starts_with(commit)
        {
            return Err(Problem::new(
                format!("the latest review was of {}, not {commit}", ledger.head),
                "run `tiercel review` first; if that word is no commit, put the whole reason in quotes",
            ));
        }
        Ok(Decision::Override { approval, covers: ledger.override_scope() })
    })
}

/// Records an answer for the adversarial reviewer, about one finding or none.
pub fn answer(repo: &Repo, about: Option<FindingId>, text: &str) -> Result<Ledger> {
    record_decision(repo, |ledger| {
        if let Some(id) = about
            && ledger.entry(id).is_none()
        {
            return Err(no_such_finding(id));
        }
        if text.trim().is_empty() {
            return Err(Problem::new("the answer is empty", "write it after the command"));
        }
        Ok(Decision::Answer { remark: Remark { about, by: repo.user_name(), text: text.to_owned() } })
    })
}

/// Lets an adversarial review that has run out of rounds continue.
pub fn continue_review(repo: &Repo) -> Result<Ledger> {
    record_decision(repo, |ledger| require_awaiting_choice(ledger).map(|()| Decision::Continue))
}

/// Ends an adversarial review that has run out of rounds, with its findings as they stand.
pub fn accept(repo: &Repo) -> Result<Ledger> {
    record_decision(repo, |ledger| require_awaiting_choice(ledger).map(|()| Decision::Accept { by: repo.user_name() }))
}

/// Requires that the adversarial review is waiting to be continued or accepted.
fn require_awaiting_choice(ledger: &Ledger) -> Result<()> {
    if ledger.current_adversarial().is_some_and(|adversarial| adversarial.awaits_choice()) {
        return Ok(());
    }
    Err(Problem::new("the adversarial review is not waiting for a choice", "run `tiercel review --adversarial`"))
}

/// The error for an ID that the ledger lacks.
fn no_such_finding(id: FindingId) -> Problem {
    Problem::new(format!("this branch has no finding {id}"), "`tiercel ledger show` lists the IDs")
}

/// An approval by git's user, if the reason says something.
fn approval(repo: &Repo, reason: &str) -> Result<Approval> {
    if !is_real_reason(reason) {
        return Err(Problem::new(
            format!("`{reason}` gives no reason"),
            format!(
                "say why, in more than stock words such as \"fine\"; for example, {}",
                REASON_EXAMPLES.join(", or ")
            ),
        ));
    }
    Ok(Approval { by: repo.user_name(), reason: reason.to_owned() })
}

/// Locks the ledger, adds the decision that is made from it, and saves it.
fn record_decision(repo: &Repo, decision: impl FnOnce(&Ledger) -> Result<Decision>) -> Result<Ledger> {
    record_decisions(repo, |ledger| Ok(vec![decision(ledger)?]))
}

/// Like `record_decision`, for several at once.
fn record_decisions(repo: &Repo, decisions: impl FnOnce(&Ledger) -> Result<Vec<Decision>>) -> Result<Ledger> {
    let mut stored = LocalLedger::read_for_update(repo)?;
    if stored.ledger.run == 0 {
        return Err(Problem::new("this branch has not been reviewed yet", "run `tiercel review` first"));
    }
    for decision in decisions(&stored.ledger)? {
        // A new reason replaces the old one.
        if let Decision::Justify { id: again, .. } = &decision {
            stored.decisions.retain(|earlier| !matches!(earlier, Decision::Justify { id, .. } if id == again));
        }
        stored.decisions.push(decision);
    }
    stored.ledger.apply(&stored.decisions);
    stored.save()?;
    Ok(stored.ledger)
}
