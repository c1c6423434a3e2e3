//! Makes one finding of those that have one cause.

use super::candidate::Candidate;
use super::places::{self, MAX_PLACES};
use super::relocate::Relocated;
use crate::agent::reply::{Sameness, compare, shared_words};
use crate::domain::{Assessment, Finding, OtherPlace, Status, Thresholds};
use crate::text;

/// The least words of a description that can tell one cause from another.
const MIN_TELLING_WORDS: usize = 5;
/// The percentage of words that two descriptions of one line share if they are one finding.
const MIN_SHARED_WORDS: usize = 70;
/// The characters that are kept of a merged finding's description.
const MAX_PLACE_MESSAGE: usize = 200;

/// Merges each new finding into the gravest that has its cause. One that the ledger has already keeps its own entry.
pub(super) fn merge(
    mut candidates: Vec<Candidate>,
    previous: &[Relocated],
    thresholds: Thresholds,
    warnings: &mut Vec<String>,
) -> Vec<Candidate> {
    candidates.sort_by_key(|it| (it.finding.assessment().map(Assessment::rank), it.earlier.is_none()));
    let mut kept: Vec<Candidate> = Vec::new();
    for candidate in candidates {
        let may_take_it = |other: &&mut Candidate| {
            let is_open = other.earlier.is_none_or(|index| previous[index].finding.status == Status::Open);
            candidate.earlier.is_none()
                && is_open
                && can_list(&other.finding, &candidate.finding)
                && (is_named_duplicate(other, &candidate)
                    || is_restated(&other.finding, &candidate.finding, thresholds))
        };
        match kept.iter_mut().find(may_take_it) {
            Some(other) => warnings.extend(absorb(&mut other.finding, &candidate.finding)),
            None => kept.push(candidate),
        }
    }
    kept
}

/// Whether `finding` can stand for `other` with nothing lost: it has room for its places, and is no less proven. A
/// finding keeps one script, so a proven blocker with another stays apart.
fn can_list(finding: &Finding, other: &Finding) -> bool {
    let is_proven = |finding: &Finding| finding.assessment().is_some_and(|assessment| assessment.proven);
    let needs_its_script = other
        .assessment()
        .zip(finding.assessment())
        .is_some_and(|(its, own)| its.proven && its.counts_towards_threshold() && its.repro != own.repro);
    !needs_its_script
        && finding.line().is_some()
        && other.line().is_some()
        && finding.other_places().len() + other.other_places().len() < MAX_PLACES
        && is_proven(finding) >= is_proven(other)
}

/// Whether the second look at either names the other, or both name a third.
fn is_named_duplicate(one: &Candidate, other: &Candidate) -> bool {
    one.same_cause_as == Some(other.id)
        || other.same_cause_as.is_some_and(|id| id == one.id || one.same_cause_as == Some(id))
}

/// Whether `other` says what `finding` does: in the same words anywhere, or in like words on its lines. Words are only
/// a guess, so they never take away a finding that a threshold needs.
fn is_restated(finding: &Finding, other: &Finding, thresholds: Thresholds) -> bool {
    let Some((assessment, its)) = finding.assessment().zip(other.assessment()) else { return false };
    let is_needed = its.counts_towards_threshold() && thresholds.of(its.category).is_some_and(|needed| needed > 1);
    if is_needed || assessment.category != its.category || other.message.split_whitespace().count() < MIN_TELLING_WORDS
    {
        return false;
    }
    let code = other.excerpt.as_ref().map_or("", |excerpt| &excerpt.text);
    let is_on_its_lines = places::of(other).is_some_and(|place| places::is_at(finding, &place));
    has_same_words(finding, other)
        || (is_on_its_lines
            && compare(&finding.message, &other.message, code) == Sameness::Same
            && shared_words(&finding.message, &other.message, code) >= MIN_SHARED_WORDS)
}

/// Whether two descriptions differ in nothing but case and white space.
fn has_same_words(one: &Finding, other: &Finding) -> bool {
    text::collapse_whitespace(&one.message).eq_ignore_ascii_case(&text::collapse_whitespace(&other.message))
}

/// Lists the places of `other` in `finding`. Returns a warning that quotes it, if no new place can.
fn absorb(finding: &mut Finding, other: &Finding) -> Option<String> {
    let message = (!has_same_words(finding, other)).then(|| text::clip(&other.message, MAX_PLACE_MESSAGE).into_owned());
    let own = OtherPlace { message, ..places::of(other)? };
    let warning = own.message.as_ref().filter(|_| places::has(finding, &own)).map(|message| {
        format!("two findings at {} have one cause, so this is not listed apart: {message}", text::code(&own.label()))
    });
    for place in [own].into_iter().chain(other.other_places().iter().cloned()) {
        places::add(finding, place);
    }
    warning
}
