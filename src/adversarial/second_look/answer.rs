//! Reads the reply of a second look. Only a plain withdrawal with a reason refutes its finding.

use crate::adversarial::candidate::Candidate;
use crate::adversarial::{Context, finding};
use crate::agent::reply::{Claim, Form, MIN_SIMILARITY, Reply, Sameness, compare, shared_words};
use crate::domain::{Finding, Fingerprint, Result};

/// The distance in lines within which a claim may be a finding again.
const NEAR: u32 = 2;

/// What one reply says.
pub(super) struct Answer {
    pub ruling: Ruling,
    /// The faults that it alleges and nobody has raised.
    pub new_claims: Vec<Claim>,
}

/// What a reply says of the finding that it was asked about.
pub(super) enum Ruling {
    /// With the claim that repeats it, and that claim as a finding.
    Upheld(Box<(Claim, Finding)>),
    /// With the reason.
    Refuted(String),
    Unclear,
}

/// Reads the reply about `candidates[index]`. What it repeats of the other candidates is ignored.
pub(super) fn read(
    context: &Context<'_>,
    reply: &Reply,
    candidates: &[Candidate],
    index: usize,
    program: &Fingerprint,
) -> Result<Answer> {
    let mut repeats = Vec::new();
    let mut new_claims = Vec::new();
    let mut is_clear = true;
    for claim in &reply.claims {
        let finding = finding::from_claim(context, claim, program)?;
        match repeated_by(claim, &finding, candidates) {
            Some(repeated) if repeated == index => repeats.push((claim.clone(), finding)),
            Some(_) => {}
            None if claim.form == Form::Json && finding.path().is_some() => new_claims.push(claim.clone()),
            // It may be the finding in other words.
            None => is_clear = false,
        }
    }
    let gravest =
        repeats.into_iter().min_by_key(|(_, finding)| finding.assessment().map(|it| (it.severity, it.category)));
    let ruling = match (gravest, withdrawal(reply, &candidates[index].id.to_string())) {
        (Some(repeat), _) => Ruling::Upheld(repeat.into()),
        (None, Some(reason)) if is_clear => Ruling::Refuted(reason),
        (None, _) => Ruling::Unclear,
    };
    Ok(Answer { ruling, new_claims })
}

/// The reason for which the reply withdraws the finding with this ID, if it plainly does and gives one.
fn withdrawal(reply: &Reply, id: &str) -> Option<String> {
    let mut listed = ["withdrawn", "refuted"].into_iter().flat_map(|list| reply.retracted(list));
    let (_, reason) = listed.find(|(named, reason)| named.eq_ignore_ascii_case(id) && !reason.is_empty())?;
    Some(reason)
}

/// The index of the candidate that a claim repeats, if any.
fn repeated_by(claim: &Claim, finding: &Finding, candidates: &[Candidate]) -> Option<usize> {
    let score = |candidate: &Candidate| {
        let other = &candidate.finding;
        let is_same_file = finding.path() == other.path();
        let is_near = is_same_file && finding.line().unwrap_or(0).abs_diff(other.line().unwrap_or(0)) <= NEAR;
        let is_verbatim = finding.location == other.location && finding.message == other.message;
        let has_its_id = claim.id.parse().ok() == Some(candidate.id);
        let words = shared_words(&finding.message, &other.message, "");
        let is_repeat = is_verbatim
            || has_its_id
            || (is_near && compare(&other.message, &finding.message, "") != Sameness::Different)
            || (is_same_file && words >= MIN_SIMILARITY);
        is_repeat.then_some((is_verbatim, has_its_id, is_near, words))
    };
    let scored = candidates.iter().enumerate().filter_map(|(index, candidate)| Some((score(candidate)?, index)));
    scored.max_by_key(|(score, _)| *score).map(|(_, index)| index)
}
