//! Records a person's decision in the local ledger.

use crate::change::Repo;
use crate::domain::{Approval, FindingId, Keyword, Problem, Result};
use crate::ledger::{Decision, Ledger, LocalLedger, REASON_EXAMPLES, says_something};

pub fn justify(repo: &Repo, id: FindingId, reason: &str) -> Result<Ledger> {
    decide(repo, reason, |ledger, approval| match ledger.entry(id) {
        None => Err(Problem::new(format!("this branch has no finding {id}"), "`tiercel ledger show` lists the IDs")),
        Some(entry) if entry.is_gone() => {
            Err(Problem::new(format!("{id} is already {}", entry.status.word()), "there is nothing to justify"))
        }
        Some(_) => Ok(Decision::Justify { id, approval }),
    })
}

/// `commit` is the start of the SHA that the person means, if they named one.
pub fn override_review(repo: &Repo, commit: Option<&str>, reason: &str) -> Result<Ledger> {
    decide(repo, reason, |ledger, approval| match commit.filter(|commit| !ledger.head.starts_with(commit)) {
        Some(commit) => Err(Problem::new(
            format!("the latest review was of {}, not {commit}", ledger.head),
            "run `tiercel review` first",
        )),
        None => Ok(Decision::Override { approval }),
    })
}

fn decide(repo: &Repo, reason: &str, decision: impl FnOnce(&Ledger, Approval) -> Result<Decision>) -> Result<Ledger> {
    if !says_something(reason) {
        return Err(Problem::new(
            format!("`{reason}` gives no reason"),
            format!("say why; for example, {}", REASON_EXAMPLES.join(", or ")),
        ));
    }
    let mut stored = LocalLedger::read_for_update(&repo.private_folder(), &repo.branch())?;
    if stored.ledger.run == 0 {
        return Err(Problem::new("this branch has not been reviewed yet", "run `tiercel review` first"));
    }
    let decision = decision(&stored.ledger, Approval { by: repo.user_name(), reason: reason.to_owned() })?;
    // A new reason replaces the old one.
    stored.decisions.retain(|earlier| !matches!((earlier, &decision), (Decision::Justify { id, .. }, Decision::Justify { id: again, .. }) if id == again));
    stored.decisions.push(decision);
    stored.ledger.apply(&stored.decisions);
    stored.save()?;
    Ok(stored.ledger)
}
