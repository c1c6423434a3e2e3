//! Handles a comment that holds a `/tiercel` command.

use super::pull_request;
use crate::app::workflow::job::Job;
use crate::app::workflow::outcome::Handled;
use crate::app::workflow::policy::review::Trigger;
use crate::app::workflow::publish::{CommentEvent, CommentOutcome, publish_commands};
use crate::app::workflow::requests;
use crate::domain::Result;
use crate::ledger::Command;

/// The result for a run that has to leave the command to another.
pub fn cannot_post() -> Handled {
    Handled::Noted("This run cannot post; a `workflow_run` job or the next review applies the command.".into())
}

/// Does what a comment asks for. `commands` are those that the event shows, if it shows any.
pub fn handle(job: &Job, event: &CommentEvent, commands: Option<&[Command]>) -> Result<Handled> {
    if !job.posts {
        return Ok(cannot_post());
    }
    let handled = if commands.is_some_and(|commands| commands.iter().all(Command::is_request)) {
        Handled::Noted("The gate is left as it is.".into())
    } else {
        apply_commands(job, event)?
    };
    if commands.is_none_or(|commands| commands.iter().any(Command::is_request)) {
        requests::answer(job, event)?;
    }
    Ok(handled)
}

/// Applies the pull request's commands, then reviews it if they call for that.
fn apply_commands(job: &Job, event: &CommentEvent) -> Result<Handled> {
    match publish_commands(job, event)? {
        CommentOutcome::Done(note) => Ok(Handled::Noted(note)),
        CommentOutcome::ReviewRequested(pull) => pull_request::review(job, pull, Trigger::Requested),
        CommentOutcome::ReviewOutdated(pull) => pull_request::review(job, pull, Trigger::Outdated),
    }
}
