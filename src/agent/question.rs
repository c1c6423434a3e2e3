//! What a caller asks of a model, and the options in which the callers differ.

use super::reply::{Claim, ClaimProblem, Reader, Reply};
use crate::model::Schema;
use crate::redact::Redactor;

/// The part of a session that stays the same from turn to turn.
pub struct Question<'a> {
    /// The system prompt. The description of the tools is added to it.
    pub instructions: &'a str,
    /// Text that many questions share, and that a provider may cache.
    pub preamble: &'a str,
    /// The reply's own fields. `refuted` and `lookups` are added in the turns that allow them.
    pub reply_schema: Schema,
    /// Why a claim cannot be used as it is. If one cannot, the model is told why and asked once more.
    pub claim_problem: ClaimProblem<'a>,
    /// Claims of an earlier run, which stand unless the model refutes them by their IDs.
    pub standing_claims: &'a [Claim],
    pub cache_rule: CacheRule<'a>,
    /// Is shown each reply that is not from the cache, before the model is asked to correct it.
    pub on_first_reply: Option<&'a dyn Fn(&Reply)>,
}

/// Which final replies are cached. After any other, a re-run asks again.
#[derive(Clone, Copy)]
pub enum CacheRule<'a> {
    /// Those with no flaw, and no claim that has a problem.
    Clear,
    /// Those that the caller takes as a verdict, which may be in prose or hold a claim that it drops.
    Verdict(&'a dyn Fn(&Reply) -> bool),
}

impl<'a> Question<'a> {
    /// A question with no standing claims, which caches clear replies.
    pub fn new(
        instructions: &'a str,
        preamble: &'a str,
        reply_schema: Schema,
        claim_problem: ClaimProblem<'a>,
    ) -> Self {
        Self {
            instructions,
            preamble,
            reply_schema,
            claim_problem,
            standing_claims: &[],
            cache_rule: CacheRule::Clear,
            on_first_reply: None,
        }
    }

    /// The reader for a turn that follows the reply `earlier`, and allows no lookups.
    pub(super) fn reader<'r>(&'r self, earlier: &'r Reply, redactor: &'r Redactor) -> Reader<'r> {
        let may_be_undecided = self.reply_schema.has_field("undecided");
        Reader { earlier, may_look_up: false, may_be_undecided, claim_problem: self.claim_problem, redactor }
    }
}
