//! What a round does to an earlier finding. A blocker goes only when its code has changed or the reviewer lets go of
//! it by name, and never while its proof holds.

use super::Context;
use super::carry::Known;
use super::proof::{Proof, Prover};
use super::reply::Review;
use crate::domain::{Depth, Finding, Fingerprint, Status};

pub(super) enum Fate {
    /// With a warning, where that is against the reviewer's word.
    Stays(Box<Finding>, Option<String>),
    /// With the reviewer's reason.
    Withdrawn(String),
    Gone,
}

/// For a finding that the reviewer has not raised again.
pub(super) fn fate(
    context: &Context<'_>,
    prover: &Prover<'_, '_>,
    known: &Known,
    review: &Review,
    depth: Depth,
    program: &Fingerprint,
) -> Fate {
    let earlier = &known.finding;
    let Some(assessment) = earlier.assessment().filter(|_| earlier.is_standing()) else { return Fate::Gone };
    let mut finding = earlier.to_finding();
    if earlier.status == Status::Justified {
        let is_line_gone = assessment.trace.line.is_some() && !known.is_found;
        return if is_line_gone { Fate::Gone } else { Fate::Stays(finding.into(), None) };
    }
    let id = earlier.id.map(|id| id.to_string()).unwrap_or_default();
    let is_upheld = earlier.id.is_some_and(|id| review.upheld.contains(&id));
    let withdrawal = review.withdrawn.iter().find(|(id, _)| earlier.id == Some(*id) && !is_upheld);
    if assessment.trace.change == context.digest && withdrawal.is_none() {
        return Fate::Stays(finding.into(), None);
    }

    let is_called_fixed = earlier.id.is_some_and(|id| review.fixed.contains(&id));
    let may_be_fixed = !assessment.is_grave() || assessment.trace.program.as_ref() != Some(program);
    // Silence on code that nobody has touched is more likely forgetfulness than a fix.
    let is_revised =
        if assessment.is_grave() { known.is_code_revised } else { known.is_file_revised || depth == Depth::Single };
    let would_go = !is_upheld && (withdrawal.is_some() || (is_called_fixed && may_be_fixed) || is_revised);
    let proof = if assessment.proven || would_go { retest(prover, known, &mut finding) } else { Proof::Unsettled };
    if is_proven(&finding) {
        let why = match proof {
            Proof::Proven => "its script still fails. Mend the code, or justify it",
            _ => "it is proven, and its script has not been seen to pass. Review with `--prove`, or justify it",
        };
        return Fate::Stays(finding.into(), would_go.then(|| format!("{id} stays open: {why}")));
    }
    match withdrawal {
        Some((_, reason)) => Fate::Withdrawn(reason.clone()),
        None if would_go || proof == Proof::Refuted => Fate::Gone,
        None if is_called_fixed && !may_be_fixed => {
            let warning =
                format!("{id} stays open: it is called fixed, but no code has changed. Mend it, or justify it");
            Fate::Stays(finding.into(), Some(warning))
        }
        None => Fate::Stays(finding.into(), None),
    }
}

/// For a claim that repeats an earlier finding. Asking again must not wear a blocker down.
pub(super) fn continued(prover: &Prover<'_, '_>, claim: Finding, known: &Known) -> Finding {
    let earlier = &known.finding;
    let mut finding = Finding { fingerprint: earlier.fingerprint.clone(), anchor: earlier.anchor.clone(), ..claim };
    let before = earlier.assessment().filter(|before| earlier.status == Status::Open && before.doubt.is_none());
    let (Some(detail), Some(before)) = (finding.adversarial_mut(), before) else {
        prover.test(&mut finding);
        return finding;
    };

    let now = &mut detail.assessment;
    let mut kept = earlier.to_finding();
    let proof = if before.proven || now.doubt.is_some() { retest(prover, known, &mut kept) } else { Proof::Unsettled };
    if now.doubt.is_some() {
        return kept;
    }
    let is_revised = if before.is_grave() { known.is_code_revised } else { known.is_file_revised };
    if !is_revised || is_proven(&kept) {
        (now.category, now.severity) = (now.category.min(before.category), now.severity.min(before.severity));
    }
    let holds = is_proven(&kept);
    match kept.assessment().cloned() {
        Some(tested) if holds || (now.repro.is_none() && proof == Proof::Refuted) => {
            (now.repro, now.proven, now.unproven, now.doubt) =
                (tested.repro, tested.proven, tested.unproven, tested.doubt);
            detail.evidence = kept.evidence().map(str::to_owned);
        }
        tested => {
            if now.repro.is_none() && !is_revised && !known.has_moved {
                now.repro = tested.and_then(|tested| tested.repro);
            }
            prover.test(&mut finding);
        }
    }
    finding
}

/// Runs an earlier finding's script again. One that passes because its file has only moved shows nothing any more.
fn retest(prover: &Prover<'_, '_>, known: &Known, finding: &mut Finding) -> Proof {
    let proof = prover.test(finding);
    match finding.adversarial_mut().map(|detail| &mut detail.assessment) {
        Some(assessment) if proof == Proof::Refuted && known.has_moved && !known.is_code_revised => {
            (assessment.doubt, assessment.repro) = (None, None);
            Proof::Unsettled
        }
        _ => proof,
    }
}

/// Whether it was proven by a script that is still there, and has not passed since.
fn is_proven(finding: &Finding) -> bool {
    finding.assessment().is_some_and(|assessment| assessment.proven && assessment.repro.is_some())
}
