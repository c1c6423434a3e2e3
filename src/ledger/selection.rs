//! The findings that a command names: by ID, by a range of IDs, or by their check.

use super::{Entry, Ledger};
use crate::domain::{CheckId, Finding, FindingId, Presence};
use crate::text::{split_word, static_regex};

/// What a command names.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Selection {
    pub ids: Vec<FindingId>,
    /// The first and the last ID of each range.
    pub ranges: Vec<(FindingId, FindingId)>,
    pub checks: Vec<CheckId>,
}

impl Selection {
    /// Splits the IDs and ranges at the start of a text from the rest.
    pub fn leading(mut text: &str) -> (Self, &str) {
        let mut selection = Self::default();
        loop {
            let (word, after) = split_word(text);
            let mut more = selection.clone();
            if items(word).next().is_none() || !items(word).all(|item| more.add(item)) {
                return (selection, text);
            }
            (selection, text) = (more, after);
        }
    }

    /// Takes the further IDs and ranges that `text` starts with after "and", and returns the rest.
    pub fn take_joined<'t>(&mut self, mut text: &'t str) -> &'t str {
        while let ("and" | "&", after) = split_word(text) {
            let (more, rest) = Self::leading(after);
            self.ids.extend(more.ids);
            self.ranges.extend(more.ranges);
            text = rest;
        }
        text
    }

    /// Adds an ID or a range such as `F1-F9`. Returns whether `item` is one.
    fn add(&mut self, item: &str) -> bool {
        static_regex!(RANGE, r"^[Ff]([0-9]{1,9})(?:[-–—]|\.\.)[Ff]?([0-9]{1,9})$");
        if let Some(ends) = RANGE.captures(item) {
            let [one, other] = [1, 2].map(|end| FindingId(ends[end].parse().unwrap_or(0)));
            self.ranges.push((one.min(other), one.max(other)));
            return true;
        }
        item.parse().map(|id| self.ids.push(id)).is_ok()
    }

    /// If nothing is named yet, takes the checks that `text` starts with, and returns the rest. `known` are the checks
    /// that there are. With `needs_namespace`, a slug alone is an ordinary word.
    pub fn take_checks<'t>(&mut self, mut text: &'t str, known: &[&CheckId], needs_namespace: bool) -> &'t str {
        if !self.is_empty() {
            return text;
        }
        loop {
            let (word, after) = split_word(text);
            // After the first, a bare word is the start of the reason.
            let needs_namespace = needs_namespace || !self.checks.is_empty();
            let named = |name: &str| {
                let is_name = name.contains('#') || !needs_namespace;
                let checks: Vec<_> = known.iter().filter(|id| is_name && id.has_name(name)).collect();
                (!checks.is_empty()).then_some(checks)
            };
            match items(word).map(named).collect::<Option<Vec<_>>>() {
                Some(checks) if !checks.is_empty() => {
                    self.checks.extend(checks.into_iter().flatten().copied().cloned())
                }
                _ => return text.trim_start_matches([':', '-', '—', ' ']),
            }
            text = after;
        }
    }

    /// The IDs that stand anywhere in a text, whatever is around them.
    pub fn mentioned_in(text: &str) -> Vec<FindingId> {
        static_regex!(ID, r"(?-u:\b)[Ff][0-9]{1,9}(?-u:\b)");
        ID.find_iter(text).filter_map(|id| id.as_str().parse().ok()).collect()
    }

    /// Whether it names nothing.
    pub fn is_empty(&self) -> bool {
        self.ids.is_empty() && !self.has_groups()
    }

    /// Whether it has a range or a check, whose meaning depends on the moment.
    pub fn has_groups(&self) -> bool {
        !self.ranges.is_empty() || !self.checks.is_empty()
    }

    /// Whether a finding is in one of its ranges, or of one of its checks.
    pub fn groups_hold(&self, id: FindingId, check: &CheckId) -> bool {
        self.checks.contains(check) || self.ranges.iter().any(|(first, last)| (first..=last).contains(&&id))
    }

    /// The ID at each end of each range.
    pub fn range_ends(&self) -> impl Iterator<Item = FindingId> {
        self.ranges.iter().flat_map(|(first, last)| [*first, *last])
    }
}

impl Ledger {
    /// The checks that have run or have an entry.
    pub fn known_checks(&self) -> Vec<&CheckId> {
        let mut known: Vec<_> = self.checks.iter().map(|check| &check.id).collect();
        known.extend(self.entries.iter().map(|entry| &entry.check));
        known.sort();
        known.dedup();
        known
    }

    /// The open entries that are `chosen`, and those whose fixes can be made only together with a chosen one's.
    pub fn with_tied_fixes(&self, is_chosen: impl Fn(&Entry) -> bool) -> Vec<&Entry> {
        let findings: Vec<_> = self.entries.iter().map(|entry| &entry.finding).collect();
        let are_tied = Finding::with_tied_fixes(&findings, |index| is_chosen(&self.entries[index]));
        self.entries
            .iter()
            .zip(are_tied)
            .filter(|(entry, is_tied)| *is_tied && entry.is_open())
            .map(|it| it.0)
            .collect()
    }

    /// The open entries whose fix would also change what is waived.
    pub fn with_fixes_held_back(&self) -> Vec<FindingId> {
        let is_waived = |entry: &Entry| entry.presence() == Presence::Justified;
        let waived: Vec<_> = self.entries.iter().filter(|entry| is_waived(entry)).collect();
        let is_barred = |entry: &Entry| is_waived(entry) || waived.iter().any(|it| entry.has_fix_on_line_of(it));
        self.with_tied_fixes(is_barred).iter().map(|entry| entry.id).collect()
    }

    /// The entries in a selection's ranges and checks that are neither fixed nor withdrawn.
    pub fn in_groups<'a>(&'a self, selection: &'a Selection) -> impl Iterator<Item = &'a Entry> {
        self.entries.iter().filter(|entry| !entry.is_gone() && selection.groups_hold(entry.id, &entry.check))
    }
}

/// The items of a word that has commas between them, without the marks around each.
fn items(word: &str) -> impl Iterator<Item = &str> {
    word.split(',').map(|item| item.trim_matches(['`', ':', '*', '?'])).filter(|item| !item.is_empty())
}
