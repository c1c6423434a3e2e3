//! Records a person's decision in the local ledger.

use crate::change::Repo;
use crate::domain::{Approval, FindingId, Keyword, Problem, Remark, Result};
use crate::ledger::{Decision, Ledger, LocalLedger, REASON_EXAMPLES, is_real_reason};

/// Records why a finding may stay.
pub fn justify(repo: &Repo, id: FindingId, reason: &str) -> Result<Ledger> {
    let approval = approval(repo, reason)?;
    record_decision(repo, |ledger| match ledger.entry(id) {
        None => Err(no_such_finding(id)),
        Some(entry) if entry.is_gone() => {
            Err(Problem::new(format!("{id} is already {}", entry.status.word()), "there is nothing to justify"))
        }
        Some(entry) => Ok(Decision::Justify { id, approval, at: entry.grew_at.unwrap_or(0) }),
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
                "say why, in at least three words of which two are not stock words such as \"fine\"; for example, {}",
                REASON_EXAMPLES.join(", or ")
            ),
        ));
    }
    Ok(Approval { by: repo.user_name(), reason: reason.to_owned() })
}

/// Locks the ledger, adds the decision that is made from it, and saves it.
fn record_decision(repo: &Repo, decision: impl FnOnce(&Ledger) -> Result<Decision>) -> Result<Ledger> {
    let mut stored = LocalLedger::read_for_update(repo)?;
    if stored.ledger.run == 0 {
        return Err(Problem::new("this branch has not been reviewed yet", "run `tiercel review` first"));
    }
    let decision = decision(&stored.ledger)?;
    // A new reason replaces the old one.
    if let Decision::Justify { id: again, .. } = &decision {
        stored.decisions.retain(|earlier| !matches!(earlier, Decision::Justify { id, .. } if id == again));
    }
    stored.decisions.push(decision);
    stored.ledger.apply(&stored.decisions);
    stored.save()?;
    Ok(stored.ledger)
}
