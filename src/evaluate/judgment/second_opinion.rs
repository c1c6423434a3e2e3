//! What a second opinion does to the findings that would block. One falls only where the reply is clear about it.

use serde_json::json;

use super::claim::{self, Verifier};
use super::prompt;
use crate::evaluate::RawFinding;
use crate::model::reply::{Claim, Reply};
use crate::text;

/// A finding that would block.
pub(super) struct Contested<'a> {
    /// The index of its check.
    pub check: usize,
    pub claim: &'a Claim,
    pub raw_finding: RawFinding,
    /// It did after the last review, on the same evidence, and so falls only by name.
    pub has_blocked: bool,
}

pub(super) enum Ruling {
    Confirmed,
    /// With the reason, which may be empty.
    Refuted(String),
    /// It stands, since the second opinion says nothing clear of it.
    Unanswered,
}

/// The text that asks for it. The key of the cache takes it without line numbers.
pub(super) fn request(contested: &[Contested<'_>], numbered: bool) -> String {
    let describe = |(index, Contested { claim, .. }): (usize, &Contested<'_>)| {
        let line = if numbered { claim.line } else { 0 };
        let Claim { check, path, quote, message, .. } = claim;
        json!({ "id": id(index), "check": check, "path": path, "line": line, "quote": quote, "message": message })
            .to_string()
    };
    let listed: Vec<_> = contested.iter().enumerate().map(describe).collect();
    format!("\n{}\n{}\n", prompt::SECOND_OPINION, text::fenced("data", &listed.join("\n")))
}

/// One ruling for each contested finding.
pub(super) fn rulings(contested: &[Contested<'_>], reply: &Reply, verifier: &Verifier<'_>) -> Vec<Ruling> {
    let mut confirmed = vec![false; contested.len()];
    let mut is_clear = reply.flaw.is_none() && reply.all("undecided").is_empty();
    for claim in &reply.claims {
        let meant = meant_by(claim, contested, verifier);
        meant.iter().for_each(|&index| confirmed[index] = true);
        // A claim that matches none may be any of them in other words.
        is_clear &= !meant.is_empty();
    }
    let refuted = reply.retracted("refuted");
    // A reply may also list just the findings that stand. It has then left out the others on purpose.
    let refutes_the_rest = reply.has_only(&["findings", "undecided", "lookups", "summary", "reasoning", "verdict"]);
    let ruling = |(index, is_confirmed): (usize, bool)| match refuted.iter().find(|(name, _)| is_id(name, index)) {
        _ if is_confirmed => Ruling::Confirmed,
        _ if reply.upholds(&id(index)) => Ruling::Unanswered,
        Some((_, reason)) if is_clear => Ruling::Refuted(reason.clone()),
        None if is_clear && refutes_the_rest && !contested[index].has_blocked => Ruling::Refuted(String::new()),
        _ => Ruling::Unanswered,
    };
    confirmed.into_iter().enumerate().map(ruling).collect()
}

/// The contested findings that a claim repeats: the one whose ID it gives, and those on its lines.
pub(super) fn meant_by(claim: &Claim, contested: &[Contested<'_>], verifier: &Verifier<'_>) -> Vec<usize> {
    let (raw_finding, check) = (verifier.raw_finding(claim), verifier.check_named(&claim.check));
    let rivals = verifier.rival_places(claim);
    let is_meant = |&index: &usize| {
        let finding = &contested[index];
        let is_there =
            raw_finding.as_ref().is_some_and(|raw_finding| claim::overlap(raw_finding, &finding.raw_finding))
                || rivals.iter().any(|lines| (lines.start..=lines.end).contains(&finding.claim.line));
        is_id(&claim.id, index) || (is_there && check.is_none_or(|check| check == finding.check))
    };
    (0..contested.len()).filter(is_meant).collect()
}

fn id(index: usize) -> String {
    format!("C{}", index + 1)
}

fn is_id(name: &str, index: usize) -> bool {
    name.eq_ignore_ascii_case(&id(index))
}
