//! Handles a comment that holds a `/tiercel` command.

use super::pull_request;
use crate::app::workflow::job::Job;
use crate::app::workflow::outcome::Handled;
use crate::app::workflow::policy::review::Trigger;
use crate::app::workflow::publish::{CommentEvent, CommentOutcome, publish_commands};
use crate::domain::Result;

/// The result for a run that has to leave the command to another.
pub fn cannot_post() -> Handled {
    Handled::Noted("This run cannot post; a `workflow_run` job or the next review applies the command.".into())
}

/// Applies the pull request's commands, then reviews it if they call for that.
pub fn apply_commands(job: &Job, event: CommentEvent) -> Result<Handled> {
    if !job.posts {
        return Ok(cannot_post());
    }
    match publish_commands(job, event)? {
        CommentOutcome::Done(note) => Ok(Handled::Noted(note)),
        CommentOutcome::ReviewRequested(pull) => pull_request::review(job, pull, Trigger::Requested),
        CommentOutcome::ReviewOutdated(pull) => pull_request::review(job, pull, Trigger::Outdated),
    }
}
