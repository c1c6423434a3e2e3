//! Handles `workflow_run`: does the work of a run whose token could not post.

use super::{comment, pull_request};
use crate::app::workflow::job::{Job, cannot_read};
use crate::app::workflow::outcome::Handled;
use crate::app::workflow::policy::review::Trigger;
use crate::app::workflow::publish::{CommentEvent, CommentSource};
use crate::app::workflow::state::load;
use crate::domain::{Result, Verdict};
use crate::github::event::ReadOnlyRun;
use crate::github::{PullRequest, pulls, stamp};

/// Reviews, or applies the commands of, each open pull request at the ended run's commit.
pub fn finish(job: &Job, ended: &ReadOnlyRun) -> Result<Handled> {
    let mut handled = Handled::unrelated("no open pull request that needs it is at that run's commit");
    for number in open_at_head(job, ended)? {
        let pull = load::conversation(job, number)?.pull;
        match &ended.commenter {
            None => handled = finish_review(job, PullRequest { head: ended.head, ..pull }, ended)?,
            Some(author) if pull.from_fork => {
                let source = CommentSource::ThreadOfFork(author.clone());
                handled = comment::handle(job, &CommentEvent { number, source, is_altered: true }, None)?;
            }
            Some(_) => {}
        }
    }
    Ok(handled)
}

/// Finishes a review. A run is mostly cancelled for a later one, whose verdict this job may well come after. So it
/// then only makes sure that a fork's pass still holds.
fn finish_review(job: &Job, pull: PullRequest, ended: &ReadOnlyRun) -> Result<Handled> {
    if !ended.was_cancelled {
        return pull_request::review(job, pull, Trigger::AfterReadOnlyRun);
    }
    let gate_log = load::gate_log(job, pull.head, &stamp::subject_of(&pull))?;
    if pull.from_fork && gate_log.shown().is_some_and(|shown| shown.verdict == Some(Verdict::Pass)) {
        return pull_request::review(job, pull, Trigger::Outdated);
    }
    Ok(Handled::Noted("That run was cancelled, so the gate is left to the next one.".into()))
}

/// The numbers of the open pull requests at the run's head. GitHub names them: nothing that the run made has a say.
fn open_at_head(job: &Job, ended: &ReadOnlyRun) -> Result<Vec<u64>> {
    let mut from_branch = Vec::new();
    for pull in pulls::open_from(&job.client, &ended.owner, &ended.branch).map_err(cannot_read)? {
        // Dependabot's run may have been able to commit its findings.
        let is_at_head = match pull.head() {
            Some(head) if ended.is_dependabots => {
                pulls::is_same_change(&job.client, &ended.head.to_string(), head).map_err(cannot_read)?
            }
            _ => pull.is_open_at(ended.head),
        };
        from_branch.extend(is_at_head.then_some(pull.number));
    }
    // After a comment, the owner that GitHub names is the base's.
    if from_branch.is_empty() && ended.commenter.is_some() {
        let all = pulls::all_open(&job.client).map_err(cannot_read)?;
        return Ok(all.iter().filter(|pull| pull.is_open_at(ended.head)).map(|pull| pull.number).collect());
    }
    Ok(from_branch)
}
