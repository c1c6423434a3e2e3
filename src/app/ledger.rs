//! Records a person's decision in the local ledger.

use crate::change::Repo;
use crate::domain::{Approval, FindingId, Keyword, Problem, Remark, Result};
use crate::ledger::{Decision, Ledger, LocalLedger, REASON_EXAMPLES, says_something};

pub fn justify(repo: &Repo, id: FindingId, reason: &str) -> Result<Ledger> {
    let approval = approval(repo, reason)?;
    decide(repo, |ledger| match ledger.entry(id) {
        None => Err(no_such_finding(id)),
        Some(entry) if entry.is_gone() => {
            Err(Problem::new(format!("{id} is already {}", entry.status.word()), "there is nothing to justify"))
        }
        Some(entry) => Ok(Decision::Justify { id, approval, at: entry.grew_at.unwrap_or(0) }),
    })
}

/// `commit` is the start of the SHA that the person means, if they named one.
pub fn override_review(repo: &Repo, commit: Option<&str>, reason: &str) -> Result<Ledger> {
    let approval = approval(repo, reason)?;
    decide(repo, |ledger| match commit.filter(|commit| !ledger.head.starts_with(commit)) {
        Some(commit) => Err(Problem::new(
            format!("the latest review was of {}, not {commit}", ledger.head),
            "run `tiercel review` first; if that word is no commit, put the whole reason in quotes",
        )),
        None => Ok(Decision::Override { approval, covers: ledger.shown_obstacles() }),
    })
}

pub fn answer(repo: &Repo, about: Option<FindingId>, text: &str) -> Result<Ledger> {
    decide(repo, |ledger| match about.filter(|id| ledger.entry(*id).is_none()) {
        Some(id) => Err(no_such_finding(id)),
        None if text.trim().is_empty() => Err(Problem::new("the answer is empty", "write it after the command")),
        None => Ok(Decision::Answer { remark: Remark { about, by: repo.user_name(), text: text.to_owned() } }),
    })
}

pub fn go_on(repo: &Repo) -> Result<Ledger> {
    decide(repo, |ledger| at_the_cap(ledger).map(|()| Decision::Continue))
}

pub fn accept(repo: &Repo) -> Result<Ledger> {
    decide(repo, |ledger| at_the_cap(ledger).map(|()| Decision::Accept { by: repo.user_name() }))
}

fn at_the_cap(ledger: &Ledger) -> Result<()> {
    let too_early =
        || Problem::new("the adversarial review is not waiting for a choice", "run `tiercel review --adversarial`");
    ledger.current_adversarial().filter(|adversarial| adversarial.awaits_choice()).map(drop).ok_or_else(too_early)
}

fn no_such_finding(id: FindingId) -> Problem {
    Problem::new(format!("this branch has no finding {id}"), "`tiercel ledger show` lists the IDs")
}

fn approval(repo: &Repo, reason: &str) -> Result<Approval> {
    if !says_something(reason) {
        return Err(Problem::new(
            format!("`{reason}` gives no reason"),
            format!("say why; for example, {}", REASON_EXAMPLES.join(", or ")),
        ));
    }
    Ok(Approval { by: repo.user_name(), reason: reason.to_owned() })
}

fn decide(repo: &Repo, decision: impl FnOnce(&Ledger) -> Result<Decision>) -> Result<Ledger> {
    let mut stored = LocalLedger::read_for_update(repo)?;
    if stored.ledger.run == 0 {
        return Err(Problem::new("this branch has not been reviewed yet", "run `tiercel review` first"));
    }
    let decision = decision(&stored.ledger)?;
    // A new reason replaces the old one.
    stored.decisions.retain(|earlier| !matches!((earlier, &decision), (Decision::Justify { id, .. }, Decision::Justify { id: again, .. }) if id == again));
    stored.decisions.push(decision);
    stored.ledger.apply(&stored.decisions);
    stored.save()?;
    Ok(stored.ledger)
}
