//! Reads the reply of a second look. Only a plain withdrawal with a reason refutes its finding.

use crate::adversarial::candidate::Candidate;
use crate::adversarial::{Context, finding};
use crate::agent::reply::{self, Claim, Form, MIN_SIMILARITY, Reply, Sameness, compare, shared_words};
use crate::domain::{Category, Finding, FindingId, Fingerprint, Result};
use crate::text::{self, static_regex};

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
    /// It is withdrawn only because this other finding has its cause.
    Duplicate(FindingId),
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
        (None, Some(reason)) if is_clear => ruling_for(reason, candidates, index),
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

/// What a withdrawal of `candidates[index]` comes to. Its reason has to say something of the code, and not rest on
/// another finding, which may be withdrawn in turn.
fn ruling_for(reason: String, candidates: &[Candidate], index: usize) -> Ruling {
    static_regex!(
        DUPLICATE,
        r"(?ix) \bduplicate\ (?:of|finding) | ^\W*(?:an?\ )?duplicate\W*$ | \bduplicates\ F\d
        | \bsame\ (?:root\ )?cause | \bmerged?\ (?:it\ )?(?:into|with) | \b(?:subsumed|superseded)\b
        | \b(?:covered|reported|tracked)\ (?:by|in|as|under)\ (?:F\d|(?:the\ |an)other\ finding) | \bsame\ as\ F\d"
    );
    static_regex!(
        CONTRAST,
        r"(?i)\b(?:unlike|whereas|not the same(?: root)?(?: cause)?|(?:same )?(?:root )?cause is in the base)\b"
    );
    let own = &candidates[index];
    let is_named = |other: &&Candidate| {
        other.id != own.id && reason.split(|it: char| !it.is_alphanumeric()).any(|word| word == other.id.to_string())
    };
    let is_echo = text::collapse_whitespace(&reason) == text::collapse_whitespace(&own.finding.message);
    let is_duplicate = DUPLICATE.is_match(&CONTRAST.replace_all(&reason, ""));
    match candidates.iter().find(is_named) {
        Some(other) if is_duplicate => Ruling::Duplicate(other.id),
        Some(_) if !CONTRAST.is_match(&reason) => Ruling::Unclear,
        _ if is_duplicate || is_echo || reply::is_bare_verdict(&reason) => Ruling::Unclear,
        _ => Ruling::Refuted(reason),
    }
}

/// Whether a claim that repeats `first` may rate it lower: it describes the finding, doubts nothing, is not gainsaid by
/// the rest of the reply, and does not call the same words a matter of style or speed.
pub(super) fn may_lower(reply: &Reply, claim: &Claim, first: &Finding) -> bool {
    let is_unexplained = claim.message.trim() == first.message.trim();
    let is_other_kind = reply::category_in(&claim.category).is_some_and(|category| category > Category::Correctness)
        && first.assessment().is_some_and(|first| first.category <= Category::Correctness);
    let has_no_ground = claim.message.trim().is_empty() || (is_unexplained && is_other_kind);
    !(has_no_ground || reply::has_not_checked(&claim.message) || reply.demands_a_block())
}

/// The index of the candidate that a claim repeats, if any.
fn repeated_by(claim: &Claim, finding: &Finding, candidates: &[Candidate]) -> Option<usize> {
    let score = |candidate: &Candidate| {
        let other = &candidate.finding;
        let is_same_file = finding.path() == other.path();
        let is_near = is_same_file && finding.line().unwrap_or(0).abs_diff(other.line().unwrap_or(0)) <= NEAR;
        let is_verbatim = finding.location == other.location && finding.message == other.message;
        let has_its_id = claim.id.parse().ok() == Some(candidate.id) && (is_same_file || claim.path.is_empty());
        let words = shared_words(&finding.message, &other.message, "");
        let sameness = compare(&other.message, &finding.message, "");
        // An ID or a line alone does not make a milder remark of another kind the same finding.
        let (kind, grade) = other.assessment().map(|it| (it.category, it.severity)).unzip();
        let is_as_kind = reply::category_in(&claim.category) <= kind;
        let is_as_grave = is_as_kind && claim.named_severity() <= grade;
        let is_repeat = is_verbatim
            || (has_its_id && (is_as_kind || words >= MIN_SIMILARITY / 2))
            || (is_near && (sameness == Sameness::Same || (sameness == Sameness::Unknown && is_as_grave)))
            || (is_same_file && words >= MIN_SIMILARITY);
        is_repeat.then_some((is_verbatim, has_its_id, is_near, words))
    };
    let scored = candidates.iter().enumerate().filter_map(|(index, candidate)| Some((score(candidate)?, index)));
    scored.max_by_key(|(score, _)| *score).map(|(_, index)| index)
}
