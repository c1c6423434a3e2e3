//! Tells a model which claims it has made so far, and how to retract one.

use schemars::JsonSchema;
use serde_json::json;

use super::Claim;
use crate::text;

/// The most claims that a reminder lists.
const MAX_LISTED: usize = 100;

/// An entry of the list `refuted`, in which a model retracts claims.
#[derive(JsonSchema)]
#[expect(dead_code, reason = "only its schema is used: replies are read leniently")]
pub struct Refutation {
    id: String,
    reason: String,
    stands: bool,
}

/// The text that lists `claims` for the model, or nothing if there are none.
pub fn reminder(claims: &[Claim]) -> String {
    reminder_with_problems(claims, |_| None)
}

/// A reminder that also says why a claim cannot be used. It has no line numbers, so that it can be in a cache key.
pub(super) fn reminder_with_problems(claims: &[Claim], problem: impl Fn(&Claim) -> Option<String>) -> String {
    if claims.is_empty() {
        return String::new();
    }
    let describe = |claim: &Claim| {
        let mut entry = json!({
            "id": claim.reference_id(),
            "path": claim.path,
            "quote": text::clip(&claim.quote, 500),
            "message": text::clip(&claim.message, 1000),
        });
        if let Some(problem) = problem(claim) {
            entry["unusable_because"] = problem.into();
        }
        entry.to_string()
    };
    format!(
        "\n# What you have reported so far\n\nEach of these counts against the change. Report it again if it holds. If \
         it does not, add a list `refuted` to your reply, with an object that has its `id` and a `reason`.\n\n{}\n",
        text::fenced("data", &text::first_lines(claims.iter().map(describe).collect(), MAX_LISTED))
    )
}
