//! What the adversarial reviewer is told of a pull request.

use super::{Job, history, settle};
use crate::adversarial::{AdversarialInput, Cadence, Options};
use crate::change::Oid;
use crate::domain::Result;
use crate::github::conversation::Conversation;
use crate::github::pulls;

/// `None` where there is to be no adversarial review. With `inherit`, one that the pull request has had goes on
/// although this workflow does not ask for it, so that a comment cannot drop its blockers.
pub(super) fn for_pull_request(
    job: &Job,
    conversation: &Conversation,
    head: Oid,
    inherit: bool,
) -> Result<Option<AdversarialInput>> {
    let ledger = history::stored_ledger(conversation)?.unwrap_or_default();
    let inherited = || {
        ledger.adversarial.as_ref().filter(|_| inherit).map(|adversarial| Options {
            depth: Some(adversarial.depth).filter(|_| adversarial.iteration > 0),
            prove: false,
        })
    };
    let Some(options) = job.inputs()?.adversarial.or_else(inherited) else { return Ok(None) };

    let last_override = ledger.overridden.clone();
    let (ledger, decisions) = settle::decided_ledger(job, conversation, head)?;
    let history = crate::source::AdversarialHistory { last_override, ..ledger.history(&decisions) };

    let mut criteria =
        vec![("The pull request".to_owned(), format!("{}\n\n{}", conversation.title, conversation.body))];
    let issues = pulls::linked_issues(&job.client, conversation.pull.number);
    let issues = job.optional("read the linked issues", "issues: read", issues).unwrap_or_default();
    criteria.extend(
        issues.into_iter().map(|issue| ("A linked issue".into(), format!("{}\n\n{}", issue.title, issue.body))),
    );
    Ok(Some(AdversarialInput { options, cadence: Cadence::EachHead, history, criteria }))
}
