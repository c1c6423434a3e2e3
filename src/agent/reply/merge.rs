//! Keeps the claims of one reply through the next, unless that repeats or refutes them.

use super::labels::category_in;
use super::prose::explains;
use super::similarity::{MIN_SIMILARITY, Sameness, compare, shared_words};
use super::{Claim, Flaw, Form, Reply};
use crate::domain::{Category, Severity};
use crate::text;

/// A claim of the earlier reply that the later one has not yet been seen to deal with.
struct Pending<'a> {
    claim: &'a Claim,
    /// Whether it could be used as it was.
    was_usable: bool,
}

/// Returns `later`, with each claim of `earlier` that it neither repeats nor refutes.
pub(super) fn merge(earlier: &Reply, mut later: Reply, is_usable: impl Fn(&Claim) -> bool) -> Reply {
    let mut pending: Vec<_> =
        earlier.claims.iter().map(|claim| Pending { claim, was_usable: is_usable(claim) }).collect();
    let mut notes = earlier.notes.clone();
    for (id, reason) in later.retracted("refuted") {
        let reason = text::clip(&text::collapse_whitespace(&reason), 200).into_owned();
        for refuted in pending.extract_if(.., |pending| pending.claim.reference_id().eq_ignore_ascii_case(&id)) {
            notes.push(format!("the model took back its finding {}: {reason}", refuted.claim.short_message()));
        }
    }
    if earlier.flaw == Some(Flaw::Contradiction) && later.flaw.is_none() && later.claims.is_empty() {
        notes.push("the model at first did not approve, and had no finding when it was asked for one".into());
    }

    remove_repeated(&mut pending, &later.claims);
    for Pending { claim, .. } in pending {
        if claim.form == Form::Prose && !claim.alleges_fault() {
            notes.push(format!("the model did not repeat its remark {}", claim.short_message()));
        } else {
            later.claims.push(Claim { is_inherited: true, ..claim.clone() });
        }
    }
    later.notes = [notes, later.notes].concat();
    later
}

/// Removes each pending claim that one of `later` takes the place of.
fn remove_repeated(pending: &mut Vec<Pending<'_>>, later: &[Claim]) {
    // Prose may take several sentences to say what is one claim.
    pending
        .retain(|Pending { claim, .. }| claim.form != Form::Prose || !later.iter().any(|next| explains(claim, next)));
    // Otherwise each later claim stands in for one earlier claim at most, the surest pairs first.
    let mut unpaired: Vec<_> = later.iter().collect();
    for stands_in in [is_repeated, is_reworded, is_corrected, may_be_replaced] {
        pending.retain(|earlier| {
            let successor =
                unpaired.iter().position(|next| !is_milder(next, earlier.claim) && stands_in(earlier, next));
            if let Some(index) = successor {
                unpaired.remove(index);
            }
            successor.is_none()
        });
    }
}

/// Whether `later` counts for less than `earlier`, which asking again must not bring about. In JSON, a severity or
/// category that was missing or unknown counted as the most severe.
fn is_milder(later: &Claim, earlier: &Claim) -> bool {
    let was_json = earlier.form == Form::Json;
    let severity = earlier.named_severity().or(was_json.then_some(Severity::High));
    let category = category_in(&earlier.category).or(was_json.then_some(Category::Security));
    (was_json && later.form != Form::Json)
        || later.named_severity().zip(severity).is_some_and(|(later, earlier)| later > earlier)
        || category_in(&later.category).zip(category).is_some_and(|(later, earlier)| later > earlier)
}

/// Whether `later` gives the ID of `earlier`, or much the same message.
fn is_alike(earlier: &Claim, later: &Claim) -> bool {
    later.id == earlier.reference_id() || shared_words(&earlier.message, &later.message, "") >= MIN_SIMILARITY
}

/// Whether both have the same quote or, if `earlier` has none, nearly the same line.
fn is_same_place(earlier: &Claim, later: &Claim) -> bool {
    if earlier.quote.is_empty() { earlier.is_near(later) } else { earlier.quote == later.quote }
}

/// Whether `later` says the same of the same place, in much the same words.
fn is_repeated(earlier: &Pending<'_>, later: &Claim) -> bool {
    is_reworded(earlier, later) && is_alike(earlier.claim, later)
}

/// Whether `later` is about the same place, and not about another kind of fault.
fn is_reworded(earlier: &Pending<'_>, later: &Claim) -> bool {
    let Pending { claim, was_usable } = *earlier;
    let is_same_kind = claim.check == later.check && claim.category == later.category && claim.path == later.path;
    is_same_place(claim, later)
        && (is_same_kind || !was_usable)
        && compare(&claim.message, &later.message, &claim.quote) != Sameness::Different
}

/// Whether `later` is a new attempt at a claim that could not be used.
fn is_corrected(earlier: &Pending<'_>, later: &Claim) -> bool {
    !earlier.was_usable && (is_alike(earlier.claim, later) || earlier.claim.is_near(later))
}

/// Whether `later` may be a claim that could not be located or read, and so cannot be recognised either. Any new
/// claim that is not mild may be.
fn may_be_replaced(earlier: &Pending<'_>, later: &Claim) -> bool {
    let Pending { claim, was_usable } = *earlier;
    let is_mild = later.named_severity().is_some_and(|severity| severity > Severity::High);
    let may_be_it = claim.form == Form::Broken || (claim.form == Form::Json && claim.check == later.check);
    !was_usable && may_be_it && (!is_mild || claim.named_severity() == later.named_severity())
}
