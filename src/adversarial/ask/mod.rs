//! Shows the change to the reviewer: an agent gets a throwaway copy, and a plain model the diff, its context and tools.

mod checkout;
mod diff;
mod grouping;
mod other_parts;
mod parts;

use super::Context;
use super::prompt::Prompt;
use super::review::{self, Review};
use crate::agent::Session;
use crate::agent::reply::Claim;
use crate::domain::{AgentConversation, Transcript};
use crate::model::Model;
use checkout::is_safe;

/// Asks the reviewer in one round.
struct Reviewer<'a> {
    context: &'a Context<'a>,
    model: &'a Model,
    prompt: &'a Prompt,
    session: Session<'a>,
}

/// Has `model` review the change. `conversation` is the one that an agent may resume, and afterwards the one that the
/// next round may.
pub(super) fn ask(
    context: &Context<'_>,
    model: &Model,
    prompt: &Prompt,
    conversation: &mut Option<AgentConversation>,
) -> (Review, Transcript) {
    let limits = &context.policy.limits;
    let session = Session::new(model, context.tools.clone(), limits);
    let mut reviewer = Reviewer { context, model, prompt, session };
    let previous = conversation.take().filter(|previous| previous.model == model.name && is_safe(previous));
    // An agent runs the change's code, which a fork's may not where there is a token that can write.
    let review = if model.is_agent() && context.source_context.may_run_code {
        reviewer.review_checkout(previous, conversation)
    } else {
        reviewer.review_diff()
    };
    (review.unwrap_or_else(Review::failed), reviewer.session.transcript)
}

/// Why a claim that would block cites nothing real. It then gets one more chance to.
fn citation_problem(context: &Context<'_>, claim: &Claim) -> Option<String> {
    if !review::counts_towards_threshold(claim) {
        return None;
    }
    context.citations.in_repository(claim).ok()?.doubt
}
