//! Keeps the words of the checks that have findings, so that a comment's run can show them without a checkout.

use std::collections::BTreeMap;

use super::Ledger;
use crate::domain::{Evaluation, RuleText};

/// The most bytes of prose and examples that are kept, which is about what a summary can show.
const MAX_SIZE: usize = 14_000;

impl Ledger {
    /// Stores this run's words, and drops those that no entry needs. The open blockers' checks get room first, and all
    /// prose gets it before any example.
    pub(super) fn record_rules(&mut self, evaluation: &Evaluation) {
        let mut known = std::mem::take(&mut self.rules);
        known.extend(evaluation.checks.iter().filter_map(|check| Some((check.id.clone(), check.rule.clone()?))));
        let mut entries: Vec<_> = self.entries.iter().collect();
        entries.sort_by_key(|entry| (entry.is_gone(), entry.tier));
        let mut needed: Vec<_> = entries.into_iter().filter_map(|entry| known.remove_entry(&entry.check)).collect();

        let mut room = MAX_SIZE;
        let parts: [fn(&mut RuleText) -> &mut String; 2] = [|rule| &mut rule.prose, |rule| &mut rule.example];
        for part in parts {
            for text in needed.iter_mut().map(|(_, rule)| part(rule)) {
                match room.checked_sub(text.len()) {
                    Some(left) => room = left,
                    None => text.clear(),
                }
            }
        }
        self.rules = BTreeMap::from_iter(needed);
    }
}
