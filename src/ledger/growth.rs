//! Tells when a finding has become more than its justification was for.

use super::Entry;
use crate::domain::{Extent, Finding, Status};

impl Entry {
    /// Whether `finding`, which continues this entry, is graver, reaches further or is in another file.
    pub(super) fn is_outgrown_by(&self, finding: &Finding) -> bool {
        let assessments = finding.assessment.as_ref().zip(self.assessment.as_ref());
        let critiques = finding.critique.as_ref().zip(self.critique.as_ref());
        finding.tier < self.tier
            || (finding.path != self.path && !self.is_same_anywhere())
            || assessments.is_some_and(|(now, then)| now.severity < then.severity)
            || critiques.is_some_and(|(now, then)| now.priority < then.priority)
            || finding.extent.as_ref().zip(self.known_extent()).is_some_and(|(now, then)| !then.covers(now))
    }

    /// An adversarial finding has no twins, and a test keeps its name wherever it fails.
    pub(super) fn is_same_anywhere(&self) -> bool {
        self.assessment.is_some() || self.anchor.is_name()
    }

    /// A closed finding keeps the extent that it was closed with, and may grow back to that.
    pub(super) fn extent_after(&self, finding: &Finding) -> Option<Extent> {
        let keeps_own = self.status != Status::Open && finding.extent.is_some() && !self.is_outgrown_by(finding);
        self.known_extent().filter(|_| keeps_own).or_else(|| finding.extent.clone())
    }

    /// An entry that was stored without one has its size at the start of its message.
    fn known_extent(&self) -> Option<Extent> {
        self.extent.clone().or_else(|| self.message.split(' ').next()?.parse().ok().map(Extent::of_size))
    }
}
