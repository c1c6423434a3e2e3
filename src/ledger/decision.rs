//! What people have decided. Decisions are the record, and statuses are worked out from them afresh.

use serde::{Deserialize, Serialize};

use super::{Entry, Ledger};
use crate::domain::{Approval, Extent, Finding, FindingId, Impact, Remark, Resolution, Status, Tag, TrackedFinding};

pub const REASON_EXAMPLES: [&str; 3] = [
    "it conflicts with a non-goal: \"offline use is a stated non-goal of this service\"",
    "it is out of scope and tracked elsewhere: \"the old client goes away in PROJ-482\"",
    "the finding misreads the code, and you say how: \"this host is only reached from the test harness\"",
];

/// Words that carry no reason, however many are strung together.
const FILLER: &str = "a about accepted actually agree all am an and any anyway applicable apply are as at bad be because by can cannot \
    cant care design disagree do does doesnt dont done error expected false finding fine fix fixed fixing for good here i ignore \
    ignored ignoring im important in intended intentional irrelevant is isnt issue it its just know later leave lgtm looks matter me \
    merge minor my n na necessary need needed nit nitpick no none nope not now of ok okay on one only optional out please positive \
    problem purpose real really reason relevant scope seems skip so suggestion tbd thanks that thats the this to todo trust \
    unnecessary very way we whatever will wont wontfix works wrong yes";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Decision {
    Justify {
        id: FindingId,
        approval: Approval,
        /// When it was written.
        #[serde(default)]
        at: i64,
    },
    /// Someone resolved the finding's thread by hand.
    Quiet { id: FindingId, by: String },
    Override {
        approval: Approval,
        /// The blockers and errors that its author saw, or the results that they came from. With none, it is for whatever the commit has.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        covers: Option<Vec<Tag>>,
    },
    /// A justification of this finding, or an override, that was given against another base.
    OtherBase { id: Option<FindingId>, by: String },
    /// Something for the adversarial reviewer to read.
    Answer { remark: Remark },
    /// More adversarial rounds may be started.
    Continue,
    /// The adversarial findings stand as they are, for a head that the rounds did not reach.
    Accept { by: String },
}

/// An approval that no longer holds.
#[derive(Clone, Debug, PartialEq)]
pub struct Lapse {
    /// None for an override.
    pub id: Option<FindingId>,
    pub by: String,
    pub cause: LapseCause,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LapseCause {
    OtherBase,
    /// There is more now than its author saw.
    Outgrown,
}

impl Ledger {
    /// Replaces the effect of all earlier decisions with that of these.
    pub fn apply(&mut self, decisions: &[Decision]) {
        (self.overridden, self.accepted, self.lapses) = (None, None, Vec::new());
        for entry in &mut self.entries {
            if matches!(entry.resolution, Some(Resolution::Justification(_) | Resolution::ThreadResolved { .. })) {
                (entry.status, entry.resolution) = (Status::Open, None);
            }
        }
        decisions.iter().for_each(|decision| self.apply_one(decision));
        self.update_adversarial();
        // An override answers only for what the justifications have left.
        for decision in decisions {
            let Decision::Override { approval, covers } = decision else { continue };
            let is_seen = |seen: &Vec<Tag>| {
                self.obstacles(|entry| self.impact(entry) == Impact::Blocks).all(|tag| seen.contains(&tag))
                    || self.has_only(seen)
            };
            if covers.as_ref().is_none_or(is_seen) {
                self.overridden = Some(approval.clone());
            } else {
                self.lapses.push(Lapse { id: None, by: approval.by.clone(), cause: LapseCause::Outgrown });
            }
        }
        let mut lapses = std::mem::take(&mut self.lapses);
        lapses.retain(|lapse| lapse.id.is_none_or(|id| self.entry(id).is_some_and(Entry::is_open)));
        lapses.dedup();
        self.lapses = if self.overridden.is_some() { Vec::new() } else { lapses };
    }

    fn apply_one(&mut self, decision: &Decision) {
        match decision {
            Decision::Justify { id, approval, at }
                if self.entry(*id).is_some_and(|entry| entry.grew_at > Some(*at)) =>
            {
                self.lapses.push(Lapse { id: Some(*id), by: approval.by.clone(), cause: LapseCause::Outgrown });
            }
            Decision::Justify { id, approval, .. } => self.close(*id, Resolution::Justification(approval.clone())),
            Decision::Quiet { id, by }
                if self.entry(*id).is_some_and(|entry| self.impact(entry) == Impact::Advisory) =>
            {
                self.close(*id, Resolution::ThreadResolved { by: by.clone() });
            }
            Decision::OtherBase { id, by } => {
                self.lapses.push(Lapse { id: *id, by: by.clone(), cause: LapseCause::OtherBase });
            }
            Decision::Accept { by } => self.accepted = Some(by.clone()),
            Decision::Quiet { .. } | Decision::Override { .. } | Decision::Answer { .. } | Decision::Continue => {}
        }
    }

    fn close(&mut self, id: FindingId, resolution: Resolution) {
        if let Some(entry) = self.entry_mut(id).filter(|entry| entry.status == Status::Open) {
            (entry.status, entry.resolution) = (Status::Justified, Some(resolution));
        }
    }

    /// What an override that is given now is for. None where the ledger has had no room to name all of it.
    pub fn shown_obstacles(&self) -> Option<Vec<Tag>> {
        let is_shown = |entry: &Entry| !entry.is_gone() && self.impact(entry) != Impact::Advisory;
        (self.unlisted.blocking == 0).then(|| self.obstacles(is_shown).collect())
    }

    /// What an override is for that was given with nothing shown: what the first review after it has found.
    pub fn first_met_by(&mut self, command: Tag, is_reviewed: bool) -> Option<Vec<Tag>> {
        match self.shown_obstacles().filter(|_| is_reviewed) {
            Some(obstacles) => Some(self.early_overrides.entry(command).or_insert(obstacles).clone()),
            None => self.early_overrides.get(&command).cloned(),
        }
    }

    /// A name for each of the chosen findings, for each required check that met an error, and for a failed review.
    fn obstacles(&self, is_chosen: impl Fn(&Entry) -> bool) -> impl Iterator<Item = Tag> {
        let findings = self.entries.iter().filter(move |entry| is_chosen(entry)).map(|entry| {
            let particulars = entry.particulars.as_ref().map_or("", |particulars| particulars.as_str());
            let extent = serde_json::to_string(&entry.extent.as_ref().and_then(Extent::steady)).unwrap_or_default();
            Tag::of(&[entry.fingerprint.as_str(), particulars, &extent])
        });
        let errors = self.checks.iter().filter(|check| check.outcome.is_error() && self.fail_on.blocks(check.tier));
        let unnamed = [("failure", self.failure.is_some()), ("unlisted", self.unlisted.blocking > 0)];
        let unnamed = unnamed.into_iter().filter(|(_, is_there)| *is_there).map(|(name, _)| name);
        findings.chain(errors.map(|check| check.id.as_str()).chain(unnamed).map(|name| Tag::of(&[name])))
    }

    /// The findings that were there when they were last looked for, and that block unless they are justified.
    pub fn grave_findings(&self) -> Vec<TrackedFinding> {
        self.entries
            .iter()
            .filter(|entry| !entry.is_gone() && self.impact(entry) != Impact::Advisory)
            .map(Entry::tracked)
            .collect()
    }

    /// Whether every one of a check's findings has been justified, as it is now.
    pub fn waives(&self, findings: &[Finding]) -> bool {
        let is_justified = |(finding, index): (&Finding, Option<usize>)| {
            let entry = index.map(|index| &self.entries[index]);
            entry.is_some_and(|entry| {
                matches!(entry.resolution, Some(Resolution::Justification(_) | Resolution::ThreadResolved { .. }))
                    && !entry.is_outgrown_by(finding)
            })
        };
        findings.iter().zip(super::matching::pair(&self.entries, findings, &[], &[])).all(is_justified)
    }
}

/// Whether a reason has at least three words, two of which are not stock phrases.
pub fn says_something(reason: &str) -> bool {
    let lower = reason.to_lowercase().replace(['\'', '’'], "");
    // Chinese, Japanese and Thai put no spaces between words.
    if lower.chars().filter(|character| character.is_alphabetic() && *character >= '\u{0E00}').count() >= 8 {
        return true;
    }
    let words: Vec<_> =
        lower.split(|character: char| !character.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let mut telling: Vec<_> = words.iter().filter(|word| word.len() > 1 || word.parse::<u8>().is_ok()).collect();
    telling.retain(|word| !FILLER.split(' ').any(|filler| filler == **word));
    telling.sort();
    telling.dedup();
    words.len() >= 3 && telling.len() >= 2
}
