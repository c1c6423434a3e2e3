//! People's decisions, and their effect on the ledger. The decisions are the record: statuses are derived from them
//! each time.

use serde::{Deserialize, Serialize};

use super::{Entry, Ledger, matching};
use crate::domain::{Approval, Extent, Finding, FindingId, Impact, Remark, Resolution, Status, Tag, TrackedFinding};

/// A command or action of a person who was allowed to give it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Decision {
    /// A finding may stay.
    Justify {
        id: FindingId,
        approval: Approval,
        /// When it was written.
        #[serde(default)]
        at: i64,
    },
    /// Someone resolved the finding's thread by hand.
    #[serde(rename = "quiet")]
    ResolveThread { id: FindingId, by: String },
    /// The commit may merge in spite of its blockers and errors.
    Override {
        approval: Approval,
        /// The blockers and errors that its author saw, or the results that they came from. `None` covers whatever the
        /// commit has.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        covers: Option<Vec<Tag>>,
    },
    /// A justification of this finding, or an override, that was given against another base.
    OtherBase { id: Option<FindingId>, by: String },
    /// Something for the adversarial reviewer to read.
    Answer { remark: Remark },
    /// More adversarial rounds may be started.
    Continue,
    /// The last round's adversarial findings count for a head that no round has reviewed.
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

/// Why an approval no longer holds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LapseCause {
    /// It was given against another base branch.
    OtherBase,
    /// There is more now than its author saw.
    Outgrown,
}

impl Ledger {
    /// Replaces the effect of all earlier decisions with that of these.
    pub fn apply(&mut self, decisions: &[Decision]) {
        self.undo_decisions();
        for decision in decisions {
            self.apply_unless_override(decision);
        }
        self.refresh_adversarial();
        // Overrides come last, since they need to cover only what the justifications have left.
        for decision in decisions {
            if let Decision::Override { approval, covers } = decision {
                self.apply_override(approval, covers.as_deref());
            }
        }
        self.drop_irrelevant_lapses();
    }

    /// Reopens what people have closed, and forgets overrides and acceptances.
    fn undo_decisions(&mut self) {
        self.overridden = None;
        self.accepted = None;
        self.lapses.clear();
        for entry in self.entries.iter_mut().filter(|entry| is_closed_by_person(entry)) {
            entry.status = Status::Open;
            entry.resolution = None;
        }
    }

    /// Applies one decision of any other kind than an override.
    fn apply_unless_override(&mut self, decision: &Decision) {
        match decision {
            Decision::Justify { id, approval, at } => {
                let has_grown_since = self.entry(*id).is_some_and(|entry| entry.grew_at > Some(*at));
                if has_grown_since {
                    self.lapses.push(Lapse { id: Some(*id), by: approval.by.clone(), cause: LapseCause::Outgrown });
                } else {
                    self.justify(*id, Resolution::Justification(approval.clone()));
                }
            }
            Decision::ResolveThread { id, by } => {
                if self.entry(*id).is_some_and(|entry| self.impact(entry) == Impact::Advisory) {
                    self.justify(*id, Resolution::ThreadResolved { by: by.clone() });
                }
            }
            Decision::OtherBase { id, by } => {
                self.lapses.push(Lapse { id: *id, by: by.clone(), cause: LapseCause::OtherBase });
            }
            Decision::Accept { by } => self.accepted = Some(by.clone()),
            Decision::Override { .. } | Decision::Answer { .. } | Decision::Continue => {}
        }
    }

    /// Applies an override if it `covers` every blocker and error that there is now. Otherwise it lapses.
    fn apply_override(&mut self, approval: &Approval, covers: Option<&[Tag]>) {
        let covers_all = covers.is_none_or(|seen| {
            let blockers = self.entries.iter().filter(|entry| self.impact(entry) == Impact::Blocks);
            self.blocker_tags(blockers).iter().all(|tag| seen.contains(tag)) || self.has_only_results(seen)
        });
        if covers_all {
            self.overridden = Some(approval.clone());
        } else {
            self.lapses.push(Lapse { id: None, by: approval.by.clone(), cause: LapseCause::Outgrown });
        }
    }

    /// Keeps only the lapses that still leave something open.
    fn drop_irrelevant_lapses(&mut self) {
        let mut lapses = std::mem::take(&mut self.lapses);
        if self.overridden.is_none() {
            lapses.retain(|lapse| lapse.id.is_none_or(|id| self.entry(id).is_some_and(Entry::is_open)));
            lapses.dedup();
            self.lapses = lapses;
        }
    }

    /// Marks an entry as justified, if it is open.
    fn justify(&mut self, id: FindingId, resolution: Resolution) {
        if let Some(entry) = self.entry_mut(id).filter(|entry| entry.status == Status::Open) {
            entry.status = Status::Justified;
            entry.resolution = Some(resolution);
        }
    }

    /// What an override covers if it is given now. `None` where the ledger has had no room to list every blocker.
    pub fn override_scope(&self) -> Option<Vec<Tag>> {
        (self.unlisted.blocking == 0).then(|| self.blocker_tags(self.entries_that_can_block()))
    }

    /// What an override covers that was given before there was a review: what the first review after it has found.
    pub fn early_override_scope(&mut self, command: Tag, is_reviewed: bool) -> Option<Vec<Tag>> {
        if is_reviewed && let Some(tags) = self.override_scope() {
            return Some(self.early_overrides.entry(command).or_insert(tags).clone());
        }
        self.early_overrides.get(&command).cloned()
    }

    /// A hash for each of `entries`, each required check that met an error, a failed review and any unlisted blockers.
    fn blocker_tags<'a>(&self, entries: impl Iterator<Item = &'a Entry>) -> Vec<Tag> {
        let mut tags: Vec<_> = entries.map(tag_of).collect();
        let errors = self.checks.iter().filter(|check| check.outcome.is_error() && self.fail_on.blocks(check.tier));
        tags.extend(errors.map(|check| Tag::of(&[check.id.as_str()])));
        if self.failure.is_some() {
            tags.push(Tag::of(&["failure"]));
        }
        if self.unlisted.blocking > 0 {
            tags.push(Tag::of(&["unlisted"]));
        }
        tags
    }

    /// The entries that were there when they were last looked for, and that are not merely advisory.
    fn entries_that_can_block(&self) -> impl Iterator<Item = &Entry> {
        self.entries.iter().filter(|entry| !entry.is_gone() && self.impact(entry) != Impact::Advisory)
    }

    /// The findings that were there when they were last looked for, and that can block unless they are justified.
    pub fn potential_blockers(&self) -> Vec<TrackedFinding> {
        self.entries_that_can_block().map(Entry::tracked).collect()
    }

    /// Whether a person has justified every one of a check's findings, and none has grown since.
    pub fn has_justified_all(&self, findings: &[Finding]) -> bool {
        let paired = matching::pair(&self.entries, findings, &[], &[]);
        findings.iter().zip(paired).all(|(finding, index)| {
            let entry = index.map(|index| &self.entries[index]);
            entry.is_some_and(|entry| is_closed_by_person(entry) && !entry.has_grown_into(finding))
        })
    }
}

/// Whether a decision closed the entry, as opposed to a commit or a comment in the code.
fn is_closed_by_person(entry: &Entry) -> bool {
    matches!(entry.resolution, Some(Resolution::Justification(_) | Resolution::ThreadResolved { .. }))
}

/// The hash by which an override names a finding. It changes when the finding's numbers or size do.
fn tag_of(entry: &Entry) -> Tag {
    let particulars = entry.particulars.as_ref().map_or("", |particulars| particulars.as_str());
    let extent = entry.extent.as_ref().and_then(Extent::deterministic_part);
    Tag::of(&[entry.fingerprint.as_str(), particulars, &serde_json::to_string(&extent).unwrap_or_default()])
}
