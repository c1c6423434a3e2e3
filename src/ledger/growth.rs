//! Tells when a finding has become more than its justification was for.

use super::Entry;
use crate::agent::reply::{Sameness, compare};
use crate::domain::{Extent, Finding, OtherPlace, Resolution, Status};

impl Entry {
    /// Whether `finding`, which continues this entry, is more serious, is larger, alleges more or is in other code.
    pub(super) fn has_grown_into(&self, finding: &Finding) -> bool {
        let assessments = finding.assessment().zip(self.assessment());
        let critiques = finding.critique().zip(self.critique());
        finding.tier < self.tier
            || (finding.path() != self.path() && !self.is_independent_of_path())
            || assessments.is_some_and(|(now, then)| now.severity < then.severity)
            || critiques.is_some_and(|(now, then)| now.priority < then.priority)
            || finding.extent.as_ref().zip(self.recorded_extent()).is_some_and(|(now, then)| !then.covers(now))
            || self.lacks_a_claim_of(finding)
            || self.lacks_a_place_of(finding)
            || self.is_in_other_function_as(finding)
            || self.comes_back_elsewhere_as(finding)
    }

    /// Whether it is the same finding in any file. An adversarial finding has no duplicates, and a test keeps its name
    /// wherever it fails.
    pub(super) fn is_independent_of_path(&self) -> bool {
        self.assessment().is_some() || self.anchor.is_name()
    }

    /// The extent to store once `finding` continues this entry. A closed entry keeps the extent that it was closed
    /// with, so the finding may shrink and grow back to that.
    pub(super) fn extent_after(&self, finding: &Finding) -> Option<Extent> {
        let keeps_own = self.status != Status::Open && finding.extent.is_some() && !self.has_grown_into(finding);
        if keeps_own && let Some(own) = self.recorded_extent() {
            return Some(own);
        }
        finding.extent.clone()
    }

    /// Its extent. An entry on the whole change that was stored without one may have its size at the start of its
    /// message.
    fn recorded_extent(&self) -> Option<Extent> {
        let is_on_whole_change = self.path().is_none() && !self.anchor.is_name();
        if self.extent.is_some() || !is_on_whole_change {
            return self.extent.clone();
        }
        let size = self.message.split(' ').next()?.parse().ok()?;
        Some(Extent::of_size(size))
    }

    /// Whether `finding` alleges something new. An entry that was stored without claims has its message as its one
    /// claim. With no message either, nothing counts as new.
    fn lacks_a_claim_of(&self, finding: &Finding) -> bool {
        let known = self.extent.as_ref().map_or(std::slice::from_ref(&self.message), |extent| &extent.claims);
        let code = finding.excerpt.as_ref().map_or("", |excerpt| &excerpt.text);
        let is_new = |claim: &String| known.iter().all(|known| compare(known, claim, code) != Sameness::Same);
        known.iter().any(|known| !known.is_empty()) && finding.extent.iter().flat_map(|it| &it.claims).any(is_new)
    }

    /// Whether `finding` lists more places than this entry, or one with other code.
    fn lacks_a_place_of(&self, finding: &Finding) -> bool {
        let known = self.other_places();
        let is_new = |place: &OtherPlace| known.iter().all(|known| known.anchor.text != place.anchor.text);
        finding.other_places().len() > known.len() || finding.other_places().iter().any(is_new)
    }

    /// Whether `finding` is in another function. Both neighbouring lines have to differ too, since a function that is
    /// only renamed, or gets another signature, keeps one of them.
    fn is_in_other_function_as(&self, finding: &Finding) -> bool {
        let within = |extent: &Option<Extent>| extent.as_ref().and_then(|extent| extent.within);
        within(&self.extent).is_some_and(|then| within(&finding.extent) != Some(then))
            && (0..2).all(|side| self.anchor.around[side] != finding.anchor.around[side])
    }

    /// Whether this entry's code had gone, and `finding` is on the same text between other lines, which makes it new
    /// code.
    fn comes_back_elsewhere_as(&self, finding: &Finding) -> bool {
        let around = |finding: &Finding| {
            let traced = finding.assessment().and_then(|assessment| assessment.trace.line.as_ref());
            traced.unwrap_or(&finding.anchor).around
        };
        matches!(self.resolution, Some(Resolution::Commit { .. } | Resolution::LeftChange))
            && around(&self.finding) != around(finding)
    }
}
