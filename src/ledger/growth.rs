//! Tells when a finding has become more than its justification was for.

use super::Entry;
use crate::domain::{Extent, Finding, Resolution, Status};
use crate::model::reply::{Sameness, compare};

impl Entry {
    /// Whether `finding`, which continues this entry, is graver, reaches further, says more or is in other code.
    pub(super) fn is_outgrown_by(&self, finding: &Finding) -> bool {
        let assessments = finding.assessment().zip(self.assessment());
        let critiques = finding.critique().zip(self.critique());
        finding.tier < self.tier
            || (finding.path() != self.path() && !self.is_same_anywhere())
            || assessments.is_some_and(|(now, then)| now.severity < then.severity)
            || critiques.is_some_and(|(now, then)| now.priority < then.priority)
            || finding.extent.as_ref().zip(self.known_extent()).is_some_and(|(now, then)| !then.covers(now))
            || self.lacks_a_claim_of(finding)
            || self.is_in_other_function_as(finding)
            || self.comes_back_elsewhere_as(finding)
    }

    /// An adversarial finding has no twins, and a test keeps its name wherever it fails.
    pub(super) fn is_same_anywhere(&self) -> bool {
        self.assessment().is_some() || self.anchor.is_name()
    }

    /// A closed finding keeps the extent that it was closed with, and may grow back to that.
    pub(super) fn extent_after(&self, finding: &Finding) -> Option<Extent> {
        let keeps_own = self.status != Status::Open && finding.extent.is_some() && !self.is_outgrown_by(finding);
        self.known_extent().filter(|_| keeps_own).or_else(|| finding.extent.clone())
    }

    /// An entry that was stored without one may have its size at the start of its message.
    fn known_extent(&self) -> Option<Extent> {
        let is_of_whole_change = self.path().is_none() && !self.anchor.is_name();
        let size = || self.message.split(' ').next()?.parse().ok().filter(|_| is_of_whole_change);
        self.extent.clone().or_else(|| size().map(Extent::of_size))
    }

    /// An entry that was stored without claims has its message for one. With neither, nothing tells.
    fn lacks_a_claim_of(&self, finding: &Finding) -> bool {
        let known = self.extent.as_ref().map_or(std::slice::from_ref(&self.message), |extent| &extent.claims);
        let code = finding.excerpt.as_ref().map_or("", |excerpt| &excerpt.text);
        let is_new = |claim: &String| known.iter().all(|known| compare(known, claim, code, false) != Sameness::Same);
        known.iter().any(|known| !known.is_empty()) && finding.extent.iter().flat_map(|it| &it.claims).any(is_new)
    }

    /// A function that is renamed, or gets another signature, leaves its findings one of their neighbours.
    fn is_in_other_function_as(&self, finding: &Finding) -> bool {
        let within = |extent: &Option<Extent>| extent.as_ref().and_then(|extent| extent.within);
        within(&self.extent).is_some_and(|then| within(&finding.extent) != Some(then))
            && (0..2).all(|side| self.anchor.around[side] != finding.anchor.around[side])
    }

    /// Once its code has gone, the same text between other lines is new code.
    fn comes_back_elsewhere_as(&self, finding: &Finding) -> bool {
        let around = |finding: &Finding| {
            let traced = finding.assessment().and_then(|assessment| assessment.trace.line.as_ref());
            traced.unwrap_or(&finding.anchor).around
        };
        matches!(self.resolution, Some(Resolution::Commit { .. } | Resolution::LeftChange))
            && around(&self.finding) != around(finding)
    }
}
