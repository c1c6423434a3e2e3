//! What a second opinion does to the findings that would block. One is dropped only where the reply is clear about it.

use serde_json::json;

use super::verifier::Verifier;
use super::{overlap, prompt};
use crate::agent::Numbering;
use crate::agent::citation::ambiguous_places;
use crate::agent::reply::{Claim, Reply};
use crate::evaluate::RawFinding;
use crate::text;

/// A finding that would block, and so gets a second opinion.
pub(super) struct Candidate<'a> {
    /// The index of its check.
    pub check: usize,
    pub claim: &'a Claim,
    pub raw_finding: RawFinding,
    /// Whether it blocked after the last review, on the same evidence. It can then be refuted only by its ID.
    pub has_blocked: bool,
}

/// What the second opinion says of one candidate.
pub(super) enum Opinion {
    Confirmed,
    /// With the reason, which may be empty.
    Refuted(String),
    /// It stands, since the second opinion says nothing clear of it.
    Unanswered,
}

/// The text that asks for a second opinion on the candidates.
pub(super) fn request(candidates: &[Candidate<'_>], numbering: Numbering) -> String {
    let describe = |(index, Candidate { claim, .. }): (usize, &Candidate<'_>)| {
        let line = numbering.apply(claim.line);
        let Claim { check, path, quote, message, .. } = claim;
        json!({ "id": id(index), "check": check, "path": path, "line": line, "quote": quote, "message": message })
            .to_string()
    };
    let listed: Vec<_> = candidates.iter().enumerate().map(describe).collect();
    format!("\n{}\n{}\n", prompt::SECOND_OPINION, text::fenced("data", &listed.join("\n")))
}

/// One opinion for each candidate.
pub(super) fn opinions(candidates: &[Candidate<'_>], reply: &Reply, verifier: &Verifier<'_>) -> Vec<Opinion> {
    let mut confirmed = Vec::new();
    let mut is_clear = reply.flaw.is_none() && reply.listed("undecided").is_empty();
    for claim in &reply.claims {
        let repeated = repeated_by(claim, candidates, verifier);
        // A claim that matches none may be any of them in other words.
        is_clear &= !repeated.is_empty();
        confirmed.extend(repeated);
    }
    let refuted = reply.retracted("refuted");
    // A reply may also list just the findings that stand. It has then left out the others on purpose.
    let refutes_the_rest = reply.has_only(&["findings", "undecided", "lookups", "summary", "reasoning", "verdict"]);
    let opinion = |index: usize| {
        if confirmed.contains(&index) {
            Opinion::Confirmed
        } else if !is_clear || reply.upholds(&id(index)) {
            Opinion::Unanswered
        } else if let Some((_, reason)) = refuted.iter().find(|(name, _)| is_id(name, index)) {
            Opinion::Refuted(reason.clone())
        } else if refutes_the_rest && !candidates[index].has_blocked {
            Opinion::Refuted(String::new())
        } else {
            Opinion::Unanswered
        }
    };
    (0..candidates.len()).map(opinion).collect()
}

/// The indices of the candidates that a claim repeats: the one whose ID it gives, and those on its lines.
pub(super) fn repeated_by(claim: &Claim, candidates: &[Candidate<'_>], verifier: &Verifier<'_>) -> Vec<usize> {
    let raw_finding = verifier.raw_finding(claim);
    let check = verifier.check_named(&claim.check);
    let possible_places = ambiguous_places(claim, verifier.chunk);
    let is_repeated = |&index: &usize| {
        let candidate = &candidates[index];
        let is_there = raw_finding.as_ref().is_some_and(|it| overlap::share_a_line(it, &candidate.raw_finding))
            || possible_places.iter().any(|lines| (lines.start..=lines.end).contains(&candidate.claim.line));
        is_id(&claim.id, index) || (is_there && check.is_none_or(|check| check == candidate.check))
    };
    (0..candidates.len()).filter(is_repeated).collect()
}

/// The ID under which the model is shown the candidate with this index.
fn id(index: usize) -> String {
    format!("C{}", index + 1)
}

/// Whether `name` is that ID, in either case.
fn is_id(name: &str, index: usize) -> bool {
    name.eq_ignore_ascii_case(&id(index))
}
