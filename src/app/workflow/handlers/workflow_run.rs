//! Handles `workflow_run`: does the work of a run whose token could not post.

use super::{comment, pull_request};
use crate::app::workflow::job::{Job, cannot_read};
use crate::app::workflow::outcome::Handled;
use crate::app::workflow::policy::review::Trigger;
use crate::app::workflow::publish::CommentEvent;
use crate::app::workflow::state::load;
use crate::domain::Result;
use crate::github::event::ReadOnlyRun;
use crate::github::{PullRequest, pulls};

/// Reviews, or applies the commands of, each open pull request at the ended run's commit.
pub fn finish(job: &Job, ended: &ReadOnlyRun) -> Result<Handled> {
    // GitHub names the pull request, by the run's own head. Nothing that the run made has a say.
    let listed = pulls::open_from(&job.client, &ended.owner, &ended.branch).map_err(cannot_read)?;
    let mut handled = Handled::unrelated("no open pull request is at that run's commit");
    for number in listed.iter().filter(|pull| pull.is_open_at(ended.head)).map(|pull| pull.number) {
        handled = if ended.was_comment {
            comment::apply_commands(job, CommentEvent { number, comment: None, is_altered: true })?
        } else {
            let pull = PullRequest { head: ended.head, ..load::conversation(job, number)?.pull };
            pull_request::review(job, pull, Trigger::AfterReadOnlyRun)?
        };
    }
    Ok(handled)
}
