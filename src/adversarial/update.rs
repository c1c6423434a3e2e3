//! What a round does to an earlier finding. A blocker is closed only when its code has changed or the reviewer retracts
//! it by its ID, and never while its proof holds.

use super::proof::{Proof, Prover};
use super::relocate::Relocated;
use super::review::Review;
use super::{Context, places};
use crate::domain::{Assessment, Depth, Finding, Fingerprint, Status};

/// What becomes of an earlier finding that the reviewer has not raised again.
pub(super) enum Disposition {
    /// With a warning, where that is against the reviewer's word.
    Kept(Box<Finding>, Option<String>),
    /// With the reviewer's reason.
    Withdrawn(String),
    Closed,
}

/// Applies one review to the earlier findings.
pub(super) struct Updater<'a> {
    pub context: &'a Context<'a>,
    pub prover: &'a Prover<'a>,
    pub review: &'a Review,
    pub depth: Depth,
    /// The hash of the change's code.
    pub program: &'a Fingerprint,
}

impl Updater<'_> {
    /// Decides on an earlier finding that no claim repeats.
    pub fn not_raised_again(&self, previous: &Relocated) -> Disposition {
        let old = &previous.finding;
        let Some(assessment) = old.assessment() else { return Disposition::Closed };
        match old.status {
            Status::Open => self.open_finding(previous, assessment),
            Status::Justified if assessment.trace.line.is_none() || previous.is_found => {
                Disposition::Kept(old.to_finding().into(), None)
            }
            Status::Justified | Status::Fixed | Status::Withdrawn => Disposition::Closed,
        }
    }

    /// Decides on such a finding that is open.
    fn open_finding(&self, previous: &Relocated, assessment: &Assessment) -> Disposition {
        let old = &previous.finding;
        let mut finding = old.to_finding();
        let is_upheld = old.id.is_some_and(|id| self.review.upheld.contains(&id));
        let withdrawal = self.review.withdrawn.iter().find(|(id, _)| old.id == Some(*id) && !is_upheld);
        if assessment.trace.change == self.context.digest && withdrawal.is_none() {
            return Disposition::Kept(finding.into(), None);
        }

        let is_called_fixed = old.id.is_some_and(|id| self.review.fixed.contains(&id));
        let may_be_fixed =
            !assessment.counts_towards_threshold() || assessment.trace.program.as_ref() != Some(self.program);
        // Silence on code that nobody has touched is more likely forgetfulness than a fix.
        let is_revised = if assessment.counts_towards_threshold() {
            previous.is_code_revised && old.other_places().is_empty()
        } else {
            previous.is_file_revised || self.depth == Depth::Single
        };
        let would_close = !is_upheld && (withdrawal.is_some() || (is_called_fixed && may_be_fixed) || is_revised);
        let proof =
            if assessment.proven || would_close { self.retest(previous, &mut finding) } else { Proof::Inconclusive };

        let id = old.id.map(|id| id.to_string()).unwrap_or_default();
        let is_deleted = |path| matches!(self.context.change.tree().file(path), Ok(None));
        let is_gone = proof != Proof::Proven
            && is_called_fixed
            && !is_upheld
            && old.path().is_some_and(is_deleted)
            && old.other_places().is_empty();
        if is_proven(&finding) && !is_gone {
            let why = match proof {
                Proof::Proven => "its script still fails. Mend the code, or justify it if the script no longer fits",
                _ if self.context.input.options.prove => {
                    "it is proven, and its script no longer runs. Justify it if it is mended"
                }
                _ => "it is proven, and its script has not been seen to pass. Review with `--prove`, or justify it",
            };
            Disposition::Kept(finding.into(), would_close.then(|| format!("{id} stays open: {why}")))
        } else if let Some((_, reason)) = withdrawal {
            Disposition::Withdrawn(reason.clone())
        } else if would_close || proof == Proof::Refuted {
            Disposition::Closed
        } else if is_called_fixed && !may_be_fixed {
            let warning =
                format!("{id} stays open: it is called fixed, but no code has changed. Mend it, or justify it");
            Disposition::Kept(finding.into(), Some(warning))
        } else {
            Disposition::Kept(finding.into(), None)
        }
    }

    /// Merges `new` with the earlier finding that it repeats. Asking again must not weaken a blocker.
    pub fn raised_again(&self, new: Finding, previous: &Relocated) -> Finding {
        let old = &previous.finding;
        let mut finding = Finding { fingerprint: old.fingerprint.clone(), anchor: old.anchor.clone(), ..new };
        if old.status == Status::Open {
            for place in old.other_places() {
                places::add(&mut finding, place.clone());
            }
        }
        let before = old.assessment().filter(|before| old.status == Status::Open && before.doubt.is_none());
        let (Some(detail), Some(before)) = (finding.adversarial_mut(), before) else {
            self.prover.test(&mut finding);
            return finding;
        };

        let now = &mut detail.assessment;
        let mut kept = old.to_finding();
        if now.doubt.is_some() {
            self.retest(previous, &mut kept);
            return kept;
        }
        let proof = if before.proven { self.retest(previous, &mut kept) } else { Proof::Inconclusive };
        let is_revised =
            if before.counts_towards_threshold() { previous.is_code_revised } else { previous.is_file_revised };
        let is_still_proven = is_proven(&kept);
        if !is_revised || is_still_proven {
            now.category = now.category.min(before.category);
            now.severity = now.severity.min(before.severity);
        }
        let rating = now.rating();
        now.first_rating.take_if(|first| *first == rating);
        let tested = kept.assessment().cloned();
        // The reviewer still sees the fault in the same code, so a script that passes has more likely lost sight of it.
        let holds_fast = before.counts_towards_threshold() && !is_revised;
        let is_first_run = now.repro.is_none() || now.repro == before.repro;
        let is_upheld_without_script = before.proven && now.verified && now.repro.is_none();
        let may_demote = (!holds_fast || (is_first_run && !before.proven)) && !is_upheld_without_script;
        let old_script_decides = is_still_proven || (now.repro.is_none() && proof == Proof::Refuted);
        match tested {
            Some(tested) if old_script_decides => {
                now.repro = tested.repro;
                now.proven = tested.proven;
                now.unproven = tested.unproven;
                now.doubt = tested.doubt;
                detail.evidence = kept.evidence().map(str::to_owned);
            }
            _ => {
                if now.repro.is_none() && !is_revised && !previous.has_moved {
                    now.repro = tested.and_then(|tested| tested.repro);
                }
                self.prover.test(&mut finding);
            }
        }
        if let Some(detail) = finding.adversarial_mut().filter(|_| !may_demote)
            && detail.assessment.doubt.take().is_some()
        {
            detail.assessment.repro = None;
        }
        finding
    }

    /// Runs an earlier finding's script again. One that passes shows nothing any more if its file has only moved, or
    /// while the finding has other places, which it may not try.
    fn retest(&self, previous: &Relocated, finding: &mut Finding) -> Proof {
        let proof = self.prover.test(finding);
        let has_only_moved = previous.has_moved && !previous.is_code_revised;
        if proof == Proof::Refuted
            && (has_only_moved || !finding.other_places().is_empty())
            && let Some(detail) = finding.adversarial_mut()
        {
            detail.assessment.doubt = None;
            detail.assessment.repro = None;
            return Proof::Inconclusive;
        }
        proof
    }
}

/// Whether it was proven by a script that is still there, and has not passed since.
fn is_proven(finding: &Finding) -> bool {
    finding.assessment().is_some_and(|assessment| assessment.proven && assessment.repro.is_some())
}
