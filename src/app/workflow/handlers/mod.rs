//! A handler for each kind of event.
//!
//! To add one, give `Event` a variant in `github/event.rs`, write its handler here (see `comment.rs`), and call that
//! from [`dispatch`].

mod comment;
mod commit;
mod pull_request;
mod workflow_run;

use super::job::Job;
use super::outcome::Handled;
use super::policy::review::Trigger;
use super::publish::{CommentEvent, CommentSource};
use crate::domain::Result;
use crate::github::event::Event;

/// Passes an event to its handler.
pub fn dispatch(job: &Job, event: Event) -> Result<Handled> {
    match event {
        Event::Unrelated(why) => Ok(Handled::unrelated(&why)),
        Event::PullRequest { pull, may_be_read_only, cause } => {
            pull_request::review(job, pull, Trigger::Event { may_be_read_only, cause })
        }
        Event::Comment { may_be_read_only: true, .. } => Ok(comment::cannot_post()),
        Event::Comment { number, comment, is_altered, commands, .. } => {
            let event = CommentEvent { number, source: CommentSource::Comment(comment), is_altered };
            comment::handle(job, &event, Some(&commands))
        }
        Event::MergeGroup { head, base, number } => commit::review_queued(job, head, base, number),
        Event::Push { head, base } => commit::review_pushed(job, head, &base),
        Event::ReadOnlyRunEnded(ended) => workflow_run::finish(job, &ended),
    }
}
