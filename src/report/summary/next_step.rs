//! What a pull request's author has to do next. It stands straight under the summary's title.

use super::findings::by_check;
use crate::domain::{Kind, Verdict};
use crate::ledger::{Entry, Ledger};
use crate::report::links::Links;
use crate::report::rule::Rule;
use crate::report::wording;
use crate::text::count;
use crate::verdict::{self, Tally};

/// The usual ways past the blockers or errors, or else that there is nothing to do.
pub fn render(ledger: &Ledger, tally: &Tally<'_>) -> Option<String> {
    let next = match tally.verdict {
        Verdict::Pass if verdict::waived(ledger).next().is_some() && ledger.overridden.is_none() => {
            "**Before you merge:** read the waivers below. Nothing else blocks.".into()
        }
        Verdict::Pass if tally.advisories > 0 && ledger.overridden.is_none() => {
            "**Nothing blocks the merge.** The findings below are advice.".into()
        }
        Verdict::Pass => "**Nothing to do:** the gate is open.".into(),
        _ if ledger.awaits_choice() && tally.blockers == 0 => return None,
        _ => format!("**To clear it:** {}.", way_out(ledger, tally)),
    };
    let held_back = ledger.with_fixes_held_back();
    let is_ready = |entry: &&Entry| entry.is_open() && entry.has_fix_to_commit() && !held_back.contains(&entry.id);
    let fixable = ledger.entries.iter().filter(is_ready).count();
    if fixable == 0 {
        return Some(next);
    }
    Some(format!("{next} Comment `/tiercel fix` for the ready fix of {}.", count(fixable, "finding")))
}

/// How a maintainer gets past all blockers and errors.
pub fn override_hint(ledger: &Ledger, tally: &Tally<'_>) -> Option<String> {
    let is_shut = tally.verdict != Verdict::Pass && !(ledger.awaits_choice() && tally.blockers == 0);
    is_shut.then(|| {
        format!("A maintainer can override this commit:\n\n```\n/tiercel override {} REASON\n```", ledger.head)
    })
}

/// What opens a gate that is shut.
fn way_out(ledger: &Ledger, tally: &Tally<'_>) -> String {
    let mut groups = by_check(ledger, true);
    groups.retain(|group| group.iter().any(|entry| entry.is_open()));
    let is_blocked = tally.verdict == Verdict::Blocked;
    if is_blocked && let Some(first) = groups.iter().flatten().find(|entry| entry.is_open()) {
        let who = wording::who_may_justify(ledger);
        format!("{}, or {who}comment `/tiercel justify {} REASON`", mending(ledger, &groups), first.id)
    } else if is_blocked && ledger.unlisted.blocking == 0 {
        "change the plan, since accepting a P0 or a failed source verification does not approve it".into()
    } else if is_blocked {
        "push a fix for the blockers that have no ID, since the ledger is too full to justify them".into()
    } else if tally.errors.iter().any(|check| check.kind == Kind::Command) {
        "mend the cause, then re-run the job".into()
    } else {
        "mend the cause, then re-run the job or comment `/tiercel review`".into()
    }
}

/// All that has to be done to mend the blockers of these checks.
fn mending(ledger: &Ledger, groups: &[Vec<&Entry>]) -> String {
    let links = &Links::default();
    let remedies = |entry: &Entry| Rule { id: &entry.check, text: ledger.rules.get(&entry.check), links }.remedies();
    if let [only] = groups {
        return remedies(only[0]).join(", ");
    }
    let mut steps = Vec::new();
    for step in groups.iter().filter_map(|group| remedies(group[0]).into_iter().next()) {
        if !steps.contains(&step) {
            steps.push(step);
        }
    }
    let last = steps.pop().unwrap_or_default();
    if steps.is_empty() { last } else { format!("{} and {last}", steps.join(", ")) }
}
